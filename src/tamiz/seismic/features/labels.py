"""When rows are issued, and what happened after each."""

import numpy as np

from tamiz.seismic.features.indicators import FIRST_ROW
lazy from tamiz.seismic.history import History


def event_times(history: History) -> np.ndarray:
    """The time of each event from the 70th on. Simultaneous events share one row."""
    return np.unique(history.days[FIRST_ROW - 1 :])


def clock_times(history: History, start: float, end: float, step: float) -> np.ndarray:
    """Every `step` days from `start` to before `end`, leaving out times before the 70th event."""
    times = start + step * np.arange(np.ceil((end - start) / step))
    return times[(times < end) & (history.count(times) >= FIRST_ROW)]


def labels(
    history: History, times: np.ndarray, target: float, horizon: float
) -> tuple[np.ndarray, np.ndarray]:
    """Whether a target earthquake falls in (t, t + horizon], for each time t.

    Returns the labels, 0 or 1, and the index in `history` of the first such earthquake, or -1.
    """
    times = np.asarray(times, dtype=float)
    targets = np.flatnonzero(history.is_target(target))
    following = np.searchsorted(history.days[targets], times, side="right")
    # Days are floats: without the slack, a gap of exactly one horizon could fall on either side.
    hit = np.append(history.days[targets], np.inf)[following] <= times + horizon + 1e-9
    return hit.astype(np.int64), np.where(hit, np.append(targets, -1)[following], -1)
