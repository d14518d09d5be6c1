"""How the trees' loops are compiled."""

from typing import Any

from numba import njit, types
from numba.extending import intrinsic

from tamiz.core.compiled import compiled

# Called from Python.
kernel = compiled(error_model="numpy")

# Called from kernels only, whose cached code includes them. Leaving out the wrappers that Python
# would need shortens compilation.
INNER: Any = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "forceinline": True,
}
inner = njit(**INNER)

# For vectorised arithmetic, which may fuse a multiplication with an addition.
fused = njit(fastmath={"contract"}, **INNER)

# For sums that may be taken in any order.
summing = njit(fastmath={"contract", "reassoc"}, **INNER)


def _borrow(typing_context: Any, arrays: Any) -> Any:
    """In a kernel: the same array, or tuple with arrays, without counting references to it.

    Counting takes an atomic operation for every array in every call, which doubles the time of a
    small tree. The original must outlive the result, as an argument from Python does.
    """

    def disown(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            position = context.data_model_manager[kind].get_field_position("meminfo")
            return builder.insert_value(value, value.type.elements[position](None), position)
        for i, member in enumerate(getattr(kind, "types", ())):
            item = disown(context, builder, member, builder.extract_value(value, i))
            value = builder.insert_value(value, item, i)
        return value

    return arrays(arrays), lambda context, builder, _, values: disown(
        context, builder, arrays, values[0]
    )


borrowed: Any = intrinsic(_borrow)
