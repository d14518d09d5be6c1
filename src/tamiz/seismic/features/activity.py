"""Indicators beyond the original 16: how active the zone has been."""

import math

import numpy as np

from tamiz.seismic.features.completeness import TOLERANCE
from tamiz.seismic.omori import omori
lazy from tamiz.seismic.history import History

_OMORI_SCALES = (0.01, 0.1, 1.0, 10.0)
_COUNT_DAYS = (1, 7, 30, 365)
_B_POSITIVE_EVENTS = 100
_PRIOR_EVENTS = 10
_MINUTE = 1 / 1440


def activity(history: History, times: np.ndarray, target: float) -> dict[str, np.ndarray]:
    """The extra indicators by name, from the events at or before each time."""
    counts = history.count(times)
    weights = 10 ** (0.8 * (history.magnitudes - history.mc))
    columns = {
        f"log_omori_{c:g}d": np.log10(omori(c, 1.1).sums(history.days, weights, times))
        for c in _OMORI_SCALES
    }
    for days in _COUNT_DAYS:
        columns[f"log_count_{days}d"] = np.log10(1 + counts - history.count(times - days))
    columns["log_days_since_target"] = np.log10(_since_target(history, times, target) + _MINUTE)
    columns["b_positive"] = _b_positive(history, counts)
    return columns


def _since_target(history: History, times: np.ndarray, target: float) -> np.ndarray:
    """Days since the last target earthquake, or since the first event if there was none."""
    marks = np.append(history.days[:1], history.days[history.is_target(target)])
    return times - marks[np.searchsorted(marks, times, side="right") - 1]


def _b_positive(history: History, counts: np.ndarray) -> np.ndarray:
    """The b-value of recent rises in magnitude (van der Elst 2021), drawn a little towards 1."""
    least = max(history.delta_m, 0.1)
    rises = np.diff(history.magnitudes, prepend=np.inf)
    used = rises >= least - TOLERANCE
    excess = np.where(used, rises - least + history.delta_m / 2, 0.0)
    first = np.maximum(counts - _B_POSITIVE_EVENTS, 0)
    number, total = (np.append(0.0, np.cumsum(values)) for values in (used, excess))
    return (number[counts] - number[first] + _PRIOR_EVENTS) / (
        math.log(10) * (total[counts] - total[first]) + _PRIOR_EVENTS
    )
