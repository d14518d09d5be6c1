"""How a model's mean prediction moves with one input: partial dependence (Friedman 2001)."""

import numpy as np

_QUANTILES = np.linspace(0.02, 0.98, 15)
_NEARBY = 0.05
_MOST_LABELS = 12


def effect_points(column: np.ndarray, *, nominal: bool) -> np.ndarray:
    """Where to look: at the commonest labels, or at real values from low to high."""
    known = column[~np.isnan(column)]
    distinct, counts = np.unique(known, return_counts=True)
    if nominal:
        return np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_LABELS]])
    if len(distinct) <= len(_QUANTILES):
        return distinct
    return np.unique(np.quantile(known, _QUANTILES, method="nearest"))


def moved_to(
    points: np.ndarray,
    rows: np.ndarray,
    group: list[int],
    training: np.ndarray,
    rng: np.random.Generator,
    *,
    nominal: bool,
) -> np.ndarray:
    """`rows` once for each point, with the first input of `group` set to it.

    The rest of the group move with it, so that no row is unlike those that the model knows. They
    take their values from training rows at or near the point.
    """
    order = np.argsort(training[:, group[0]])
    ordered = training[order, group[0]]
    ordered = ordered[~np.isnan(ordered)]
    reach = max(1, round(_NEARBY * len(ordered)))
    moved = np.tile(rows, (len(points), 1, 1))
    for copy, point in zip(moved, points, strict=True):
        low, high = np.searchsorted(ordered, point), np.searchsorted(ordered, point, side="right")
        if not nominal and high - low < reach:
            near = min(reach, low, len(ordered) - high)
            low, high = low - near, high + near
        copy[:, group] = training[order[rng.integers(low, high, len(rows))]][:, group]
        copy[:, group[0]] = point
    return moved.reshape(-1, rows.shape[1])
