"""Kernel values between rows and centres, by matrix products."""

import numpy as np

BLOCK_CELLS = 2**17  # a block of kernel values stays in the processor's cache
LEAST_EXPONENT = -60.0  # nearer to underflow, exp and the sums after it slow down many times


def _gaussian_factors(
    inputs: np.ndarray, centres: np.ndarray, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose product is -gamma times the squared distances."""
    left = np.column_stack([inputs, (inputs**2).sum(axis=1), np.ones(len(inputs))])
    right = np.vstack([-2 * centres.T, np.ones(len(centres)), (centres**2).sum(axis=1)])
    return left, -gamma * right


def _exponential(exponents: np.ndarray) -> np.ndarray:
    return np.exp(exponents.clip(LEAST_EXPONENT, 0.0, out=exponents), out=exponents)


def squared_distances(inputs: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Shape (n_rows, n_centres)."""
    left, right = _gaussian_factors(inputs, centres, -1.0)
    squares = left @ right
    return np.maximum(squares, 0.0, out=squares)


def gaussians(inputs: np.ndarray, centres: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma |x - c|²), of shape (n_rows, n_centres)."""
    left, right = _gaussian_factors(inputs, centres, gamma)
    return _exponential(left @ right)


def sum_of_gaussians(
    inputs: np.ndarray, centres: np.ndarray, gamma: float, heights: np.ndarray
) -> np.ndarray:
    """`gaussians(...) @ heights`, in blocks and in the precision of `heights`."""
    # Rows this far out are beyond every Gaussian's reach, and must not overflow single precision.
    factors = _gaussian_factors(inputs.clip(-1e12, 1e12), centres, gamma)
    left, right = (np.ascontiguousarray(factor, dtype=heights.dtype) for factor in factors)
    sums = [_exponential(block @ right) @ heights for block in blocks(left, len(centres))]
    return np.concatenate(sums, dtype=np.float64)


def blocks(inputs: np.ndarray, n_centres: int) -> list[np.ndarray]:
    """Runs of rows few enough to compare with every centre at once."""
    step = max(BLOCK_CELLS // max(n_centres, 1), 16)
    return [inputs[start : start + step] for start in range(0, len(inputs), step)]
