"""Scores and diagnostic curves for probability forecasts."""

import numpy as np

_RELIABILITY_EDGES = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1])
_CURVE_POINTS = 200


def log2_likelihood(probability: np.ndarray | float, y: np.ndarray) -> np.ndarray:
    """For each row, in bits, the log of the chance given to what happened."""
    return np.log2(np.where(y == 1, probability, 1 - probability))


def brier(probability: np.ndarray | float, y: np.ndarray) -> float:
    return float(np.mean((probability - y) ** 2))


def reliability(
    probability: np.ndarray, y: np.ndarray, edges: np.ndarray = _RELIABILITY_EDGES
) -> dict[str, np.ndarray]:
    """In bins of forecast probability: the mean forecast, the share that came true, the rows."""
    bins = np.digitize(probability, edges[1:-1])
    rows = np.bincount(bins)
    used = rows > 0
    forecast, observed = (np.bincount(bins, v)[used] / rows[used] for v in (probability, y))
    return {"forecast": forecast, "observed": observed, "rows": rows[used]}


def molchan(on_clock: np.ndarray, before_targets: np.ndarray) -> dict[str, np.ndarray]:
    """Share of target earthquakes missed against share of time under alarm.

    Takes the forecasts at evenly spaced times, and the one in force just before each target.
    """
    levels = np.quantile(before_targets, np.linspace(1, 0, _CURVE_POINTS), method="nearest")
    time = 1 - np.searchsorted(np.sort(on_clock), levels) / len(on_clock)
    missed = np.searchsorted(np.sort(before_targets), levels) / len(before_targets)
    return {"time": np.r_[0, time, 1], "missed": np.r_[1, missed, 0]}
