"""Summaries of columns with holes, whatever their scale."""

import numpy as np

ROUNDING = 1e-14  # values that differ by less than this share of their size are the same value
_TINY = np.finfo(float).tiny


def bounds(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least value and range. The range is 0 if it is constant or empty."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    varies = high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
    return np.where(np.isnan(low), 0.0, low), np.where(varies, high - low, 0.0)


def moments(values: np.ndarray, weight: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its known cells; 0 and 0 if it has none."""
    low, span = bounds(values)
    weight = np.ones(len(values)) if weight is None else weight
    # On [0, 1], squares neither overflow nor vanish.
    unit = (values - low) / np.where(span > 0, span, 1.0)
    holes = np.isnan(unit)
    total = np.maximum(weight @ ~holes, _TINY)
    unit[holes] = 0
    mean = weight @ unit / total
    unit -= mean
    unit[holes] = 0
    variance = weight @ np.square(unit, out=unit) / total
    return low + span * mean, span * np.sqrt(variance)
