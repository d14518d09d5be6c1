"""How the trees' loops are compiled."""

from numba import njit

# Called from Python.
kernel = njit(cache=True, error_model="numpy")

# Called from kernels only, whose cached code includes them. Leaving out the wrappers that Python
# would need shortens compilation.
_INNER = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "forceinline": True,
}
inner = njit(**_INNER)

# For vectorised arithmetic, which may fuse a multiplication with an addition.
fused = njit(fastmath={"contract"}, **_INNER)

# For sums that may be taken in any order.
summing = njit(fastmath={"contract", "reassoc"}, **_INNER)
