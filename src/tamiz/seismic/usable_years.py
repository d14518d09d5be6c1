"""Choosing the first year to learn from, and the Mc that holds from then on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import xlogy

from tamiz.core.schema import to_days
from tamiz.seismic.aftershocks import is_aftershock
from tamiz.seismic.completeness import NOTABLE_CHANGE, Recording, new_years
from tamiz.seismic.features.completeness import TOLERANCE

if TYPE_CHECKING:
    import pandas as pd

_YEAR = 365.25
_SPARSE = 1 / 3
_CLEAR_LOG_LIKELIHOOD = 15.0
_FEWEST_LATER_YEARS = 3
_ENOUGH_YEARS = 20
_WORTHWHILE_GAIN = 2.0


def usable_start(events: pd.DataFrame, mc: float | None) -> float:
    """The first event's day or, if the early years are incomplete, a later one.

    Years are passed over if they have far fewer mainshocks than the later ones. They are also
    passed over if they miss events of the given `mc` or, with none given, if the higher Mc that
    they need would cost over half the events. That leaves 20 years or half the span at least.
    """
    days, magnitudes = to_days(events["time"]), events["magnitude"].to_numpy(float)
    level = Recording(days, magnitudes).mc_from(0) if mc is None else mc
    start = _after_sparse_years(events[magnitudes >= level - TOLERANCE], days[0], days[-1])
    recording = Recording(days[days >= start], magnitudes[days >= start])
    latest = days[-1] - min(_ENOUGH_YEARS * _YEAR, (days[-1] - start) / 2)
    starts = [start, *(p.start for p in recording.periods[1:] if p.start <= latest)]
    levels = np.array([recording.mc_from(i) for i in range(len(starts))])
    if mc is not None:
        return starts[int(np.argmax(levels <= max(mc, levels.min()) + 2 * NOTABLE_CHANGE))]
    counts = np.array([recording.count_from(i, level) for i, level in enumerate(levels)])
    return starts[int(np.argmax(counts * _WORTHWHILE_GAIN >= counts.max()))]


def _after_sparse_years(events: pd.DataFrame, first: float, last: float) -> float:
    """The new year at which the rate of mainshocks clearly triples for good, or else `first`."""
    edges = new_years(first, last - _FEWEST_LATER_YEARS * _YEAR)
    if len(edges) == 0 or events.empty:
        return first
    days = to_days(events["time"])
    columns = events[["magnitude", "latitude", "longitude"]].to_numpy(float).T
    mainshocks = days[~is_aftershock(days, *columns)]
    spans = np.array([edges - first, last - edges])

    def counts_around(times: np.ndarray) -> np.ndarray:
        before = np.searchsorted(times, edges)
        return np.array([before, len(times) - before])

    counts = counts_around(mainshocks)
    gain = xlogy(counts, counts / spans / (len(mainshocks) / (last - first))).sum(axis=0)
    # A great sequence hides other mainshocks, so all events must be sparse too.
    for early, late in (counts / spans, counts_around(days) / spans):
        gain[early >= _SPARSE * late] = 0
    return float(edges[gain.argmax()]) if gain.max() > _CLEAR_LOG_LIKELIHOOD else first
