"""Summaries of columns with holes, whatever their scale."""

import numpy as np

ROUNDING = 1e-14  # values that differ by less than this share of their size are the same value


def bounds(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least value and range. The range is 0 if it is constant or empty."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    varies = high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
    return np.where(np.isnan(low), 0.0, low), np.where(varies, high - low, 0.0)


def moments(values: np.ndarray, weight: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its known cells; 0 and 0 if it has none."""
    low, span = bounds(values)
    known = ~np.isnan(values)
    weight = np.ones(len(values)) if weight is None else weight
    total = np.maximum(weight @ known, np.finfo(float).tiny)
    # On [0, 1], squares neither overflow nor vanish.
    unit = np.where(known, (values - low) / np.where(span > 0, span, 1.0), 0.0)
    mean = weight @ unit / total
    variance = weight @ (known * (unit - mean) ** 2) / total
    return low + span * mean, span * np.sqrt(variance)
