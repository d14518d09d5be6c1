"""Choosing the first year to learn from, and the Mc that holds from then on."""

import numpy as np
from scipy.special import xlogy
lazy import pandas as pd

from tamiz.core.schema import to_days
from tamiz.seismic.aftershocks import is_aftershock
from tamiz.seismic.completeness import NOTABLE_CHANGE, Recording, new_years
from tamiz.seismic.features.completeness import TOLERANCE

_YEAR = 365.25
_SPARSE = 1 / 3
_CLEAR_LOG_LIKELIHOOD = 15.0
_FEWEST_LATER_YEARS = 3
_ENOUGH_YEARS = 20
_WORTHWHILE_GAIN = 2.0
# A gap takes this share of the span and hides so many mainshocks.
GAP_SHARE, _GAP_MAINSHOCKS = 0.1, 30
# With fewer mainshocks after it, in number or share, a gap costs less than the earlier years give.
_FEWEST_AFTER, _LEAST_SHARE_AFTER = 60, 0.2


def usable_start(events: pd.DataFrame, mc: float | None) -> float:
    """The first event's day or, if the early years are incomplete, a later one.

    Years are passed over if they come before a long gap, or have far fewer mainshocks than the
    later ones. They are also passed over if they miss events of the given `mc` or, with none given,
    if the higher Mc that they need would cost over half the events. That leaves 20 years or half
    the span at least.
    """
    days, magnitudes = to_days(events["time"]), events["magnitude"].to_numpy(float)
    level = Recording(events).mc_from(0) if mc is None else mc
    complete = magnitudes >= level - TOLERANCE
    columns = events[["magnitude", "latitude", "longitude"]].to_numpy(float)[complete].T
    mainshocks = days[complete][~is_aftershock(days[complete], *columns)]
    start = max(_after_gaps(days, mainshocks), _after_sparse_years(days, complete, mainshocks))
    recording = Recording(events[days >= start])
    latest = days[-1] - min(_ENOUGH_YEARS * _YEAR, (days[-1] - start) / 2)
    starts = [start, *(p.start for p in recording.periods[1:] if p.start <= latest)]
    levels = np.array([recording.mc_from(i) for i in range(len(starts))])
    # The margins guard against a chance estimate, which a stated Mc is not.
    stated = "mc_current" in events
    if mc is not None:
        margin = NOTABLE_CHANGE if stated else 2 * NOTABLE_CHANGE
        return starts[int(np.argmax(levels <= max(mc, levels.min()) + margin))]
    counts = np.array([recording.count_from(i, level) for i, level in enumerate(levels)])
    return starts[int(np.argmax(counts * (1 if stated else _WORTHWHILE_GAIN) >= counts.max()))]


def _after_gaps(days: np.ndarray, mainshocks: np.ndarray) -> float:
    """The day that ends the last silence too long to be real, or else the first day.

    Mainshocks judge it, since the years between two swarms or sequences are truly quiet.
    """
    gaps, span = np.diff(days), days[-1] - days[0]
    later = len(mainshocks) - np.searchsorted(mainshocks, days[1:])
    hides = len(mainshocks) * gaps > _GAP_MAINSHOCKS * (span - gaps)
    missing = (gaps > GAP_SHARE * span) & hides
    missing &= later >= max(_FEWEST_AFTER, _LEAST_SHARE_AFTER * len(mainshocks))
    return float(days[1:][missing].max(initial=days[0]))


def _after_sparse_years(days: np.ndarray, complete: np.ndarray, mainshocks: np.ndarray) -> float:
    """The new year at which the rate of mainshocks clearly triples for good, or the first day."""
    first, last = float(days[0]), float(days[-1])
    edges = new_years(first, last - _FEWEST_LATER_YEARS * _YEAR)
    if len(edges) == 0 or len(mainshocks) == 0:
        return first
    spans = np.array([edges - first, last - edges])

    def counts_around(times: np.ndarray) -> np.ndarray:
        before = np.searchsorted(times, edges)
        return np.array([before, len(times) - before])

    counts = counts_around(mainshocks)
    gain = xlogy(counts, counts / spans / (len(mainshocks) / (last - first))).sum(axis=0)
    # A great sequence hides other mainshocks, so all events must be sparse too.
    for early, late in (counts / spans, counts_around(days[complete]) / spans):
        gain[early >= _SPARSE * late] = 0
    return float(edges[gain.argmax()]) if gain.max() > _CLEAR_LOG_LIKELIHOOD else first
