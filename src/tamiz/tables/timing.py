"""Finding, unasked, the date, year or counter along which a table's rows must be split."""

import numpy as np
import pandas as pd

from tamiz.core.schema import is_nominal
from tamiz.tables.date_parts import DateParts, is_year
from tamiz.tables.headings import Heading, heading_kind
from tamiz.tables.likeness import PLENTY, counts_up, label_codes, label_means, likeness, persistence
from tamiz.tables.roles import is_identifier
lazy from tamiz.tables.likeness import Scores

_FEWEST_TIMES = 12
_LONGEST_AGE = 20_000  # a count that starts beyond this is a date, such as 20240131 or a serial day


def find_time(table: Scores, columns: list[str], batches: str | None) -> str | None:
    """The first of `columns` that is a time and matters as one: dates, then years, then others."""
    frame = table.frame
    dates = [name for name in columns if pd.api.types.is_datetime64_any_dtype(frame[name])]
    years = sorted((c for c in columns if is_year(frame[c])), key=lambda c: -frame[c].nunique())
    for name in dict.fromkeys([*dates, *years, *columns]):
        column, kind = frame[name], heading_kind(name)
        if is_nominal(column) or column.count() < 0.95 * len(column):
            continue
        parts = DateParts.of(frame, name, columns)
        times = pd.Series(parts.times(frame)) if parts.columns else column
        calendar = name in dates or name in years
        if parts.columns and not calendar:
            # A month and a day may be of several years, unless the rows run through them once.
            calendar = not years and times.dropna().is_monotonic_increasing
        counter = kind is None and counts_up(column) and not is_identifier(column, table.targets)
        if kind is Heading.TIME and not calendar:
            calendar = bool(column.min() > _LONGEST_AGE)
            # A duration, such as a survival time, neither orders the rows nor ticks evenly.
            counter = _one_way(column.astype(float).diff()) or _ticks_evenly(column.astype(float))
        others = None if batches in (name, *parts.names) else batches
        if (calendar or counter) and _matters(table, times, calendar, others):
            return name
    return None


def _one_way(steps: pd.Series) -> bool:
    signs = np.sign(steps.astype(float))
    return bool(abs(signs.sum()) >= 0.8 * signs.abs().sum() > 0)


def _ticks_evenly(column: pd.Series) -> bool:
    ticks = column.dropna().drop_duplicates().sort_values().diff()
    return bool(((ticks - ticks.median()).abs() <= ticks.median() / 8).mean() > 0.6)


def _matters(table: Scores, column: pd.Series, calendar: bool, batches: str | None) -> bool:
    known = column.notna().to_numpy()
    times = label_codes(column[known])
    if times.max() + 1 < _FEWEST_TIMES:
        return False
    outcomes = np.hstack(table.outcomes)[known]
    groups = np.zeros(len(times), int)
    if batches:
        groups = label_codes(table.frame[batches][known])
    orders = _one_way(pd.Series(times).groupby(groups).diff())
    if not groups.any():
        # One row at each tick is a series, however it was sorted since.
        orders |= times.max() + 1 == len(times) and _ticks_evenly(column)
        if calendar and orders and times.max() + 1 >= PLENTY:
            return True
    elif (spans := pd.Series(times).groupby(groups).agg(["min", "max"])).diff(axis=1)[
        "max"
    ].median() > times.max() / 5:
        if not (calendar or _ticks_evenly(column)):
            return False  # a schedule, dense where each batch's own curve bends
        # Batches that last are measured from their own means, to show what they share at a time.
        outcomes = outcomes - label_means(outcomes, groups)[0][groups]
        if likeness(outcomes, times, ordered=not calendar).p_value.min() < 0.001:
            return True
    else:
        outcomes, times = label_means(outcomes, groups)[0], label_codes(spans["min"])
        orders = True
    # Along anything but a calendar, a smooth curve is an effect to be found, as that of an age is.
    serial = persistence(outcomes, times, curve=not (calendar and orders))
    return bool(serial.max() > 2.5 + np.log(len(serial)) / 4)
