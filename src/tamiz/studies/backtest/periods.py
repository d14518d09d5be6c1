"""One zone's events, and the division of their time into learning and test periods."""

import math
from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.seismic.quality import day_text
from tamiz.seismic.selection import Selection, events_in, select_events
from tamiz.seismic.spacetime.evidence import FEWEST_EVENTS
from tamiz.studies.common.table_splits import time_cut, training_share
lazy from tamiz.seismic.zones import Zone
lazy from tamiz.studies.backtest.settings import BacktestSettings

_MOST_FITS = 1000
# By default, days are forecast until they should hold this many events.
_EVENTS_IN_DAYS = 200
# A catalog that is silent for this many of its usual gaps has ended.
_LONGEST_SILENCE = 20


@dataclass(frozen=True)
class ZoneTest:
    """What is tested in one zone. Times are days since 1970.

    Attributes
    ----------
    zone : as the user gave it, which may be without an edge.
    edges : the split, each moment of fitting again, and the end.
    days : the starts of the days that are forecast.
    poisson_rate : the events a day before the split.
    """

    zone: Zone
    selection: Selection
    edges: np.ndarray
    days: np.ndarray
    poisson_rate: float

    @property
    def tested(self) -> slice:
        """The test events, among those of `selection.history`."""
        return slice(*np.searchsorted(self.selection.history.days, self.edges[[0, -1]]))


def plan_test(catalog: pd.DataFrame, zone: Zone, settings: BacktestSettings) -> ZoneTest:
    """Divide a zone's time. The split is the only choice that sees later events."""
    end = _end(to_days(catalog["time"]), settings.end_day)
    first = float(to_days(events_in(catalog, zone, settings)[0]["time"])[0])
    if training_share(settings.split):
        usable = select_events(catalog, zone, settings).start
        split = time_cut(settings.split, np.array([usable, end]))
    else:
        split = time_cut(settings.split, np.array([-math.inf, math.inf]))
    if not first < split < end:
        side, remedy = ("before", "a later") if split <= first else ("after", "an earlier")
        raise InputError(
            f"No event lies {side} the split on {day_text(split)}: the events run from "
            f"{day_text(first)} to {day_text(end)}. Choose {remedy} --split."
        )
    selection = select_events(catalog, zone, settings, until=split)
    days = selection.history.days
    early, before = np.searchsorted(days, [selection.start, split])
    size = f"of magnitude {selection.history.mc:g} or more"
    if before - early < FEWEST_EVENTS:
        raise InputError(
            f"Only {before - early} events {size} lie before the split on {day_text(split)}, and "
            f"the model needs {FEWEST_EVENTS}. Choose a later --split, a lower --mc or a wider "
            "zone."
        )
    if before == len(days):
        raise InputError(
            f"No event {size} lies after the split on {day_text(split)}: the last is on "
            f"{day_text(days[-1])}. Choose an earlier --split, lower --mc or widen the zone."
        )
    # Years that were found incomplete would make the constant rate too easy to beat.
    since, skipped = (selection.start, early) if settings.start is None else (first, 0)
    rate = float(before - skipped) / (split - since)
    edges = _edges(split, end, settings.refit_every)
    usual = int(np.clip(_EVENTS_IN_DAYS / rate, 100, 1000))
    count = usual if settings.days is None else settings.days
    return ZoneTest(zone, selection, edges, _days(split, end, count), rate)


def _end(days: np.ndarray, asked: float) -> float:
    """The end that was asked for or, if the catalog stops well before it, just after its last."""
    last = float(days.max())
    usual_gap = (last - days.min()) / len(days)
    return asked if asked <= last + max(_LONGEST_SILENCE * usual_gap, 1) else last + 1e-6


def _edges(split: float, end: float, every: float | None) -> np.ndarray:
    if every is not None and (end - split) / every > _MOST_FITS:
        raise InputError(
            f"--refit-every {every:g} would fit the models more than {_MOST_FITS:,} times. "
            f"Give at least {math.ceil((end - split) / _MOST_FITS)} days, or a later --split."
        )
    return np.append(np.arange(split, end, every or end - split + 1), end)


def _days(split: float, end: float, count: int) -> np.ndarray:
    """Whole days in UTC, each in the middle of an equal part of the test period."""
    whole = np.arange(math.ceil(split), math.floor(end), dtype=float)
    count = min(count, len(whole))
    return whole[(2 * np.arange(count) + 1) * len(whole) // max(2 * count, 1)]
