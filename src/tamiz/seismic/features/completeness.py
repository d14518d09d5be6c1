"""The bins to which magnitudes are rounded."""

import math

import numpy as np

# Magnitudes this close are equal. It covers values that were once stored in single precision.
TOLERANCE = 1e-5

_STEPS = (0.5, 0.25, 0.2, 0.1, 0.05, 0.01)
_BIN = 0.1


def magnitude_step(magnitudes: np.ndarray) -> float:
    """The step `delta_m` to which most magnitudes are rounded, or 0 if they are not rounded."""
    for step in _STEPS:
        on_grid = np.abs(magnitudes - step * np.round(magnitudes / step)) < TOLERANCE
        # Many magnitudes rounded to 0.1 fall on a coarser grid by chance, so those need more.
        if on_grid.sum() > (0.9 if step > _BIN else 0.7) * len(magnitudes):
            return step
    return 0.0


def is_complete(magnitudes: np.ndarray, mc: float, delta_m: float) -> np.ndarray:
    """Which magnitudes are at least Mc less half a bin."""
    return magnitudes >= mc - delta_m / 2 - TOLERANCE


def lower_edge(magnitude: float, delta_m: float) -> float:
    """The smallest true magnitude that is reported as `magnitude` or more after rounding."""
    if delta_m == 0:
        return magnitude
    return (math.ceil((magnitude - TOLERANCE) / delta_m) - 0.5) * delta_m
