"""Finding, unasked, the date, year or counter along which a table's rows must be split."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tamiz.core.schema import is_nominal
from tamiz.tables.headings import Heading, heading_kind
from tamiz.tables.likeness import PLENTY, counts_up, label_codes, label_means, likeness, persistence
from tamiz.tables.roles import is_identifier

if TYPE_CHECKING:
    from tamiz.tables.likeness import Scores

_FEWEST_TIMES = 12


def find_time(table: Scores, columns: list[str], batches: str | None) -> str | None:
    """The first of `columns`, dates before numbers, that is a time and matters as one."""
    dates = [name for name in columns if pd.api.types.is_datetime64_any_dtype(table.frame[name])]
    for name in dict.fromkeys([*dates, *columns]):
        column, kind = table.frame[name], heading_kind(name)
        if is_nominal(column) or column.count() < 0.95 * len(column):
            continue
        calendar = name in dates or (kind is Heading.YEAR and column.between(1000, 2200).any())
        counter = kind in (Heading.TIME, Heading.YEAR) or (
            kind is None and counts_up(column) and not is_identifier(column, table.targets)
        )
        if (calendar or counter) and _matters(table, name, calendar, batches):
            return name
    return None


def _matters(table: Scores, name: str, calendar: bool, batches: str | None) -> bool:
    known = table.frame[name].notna().to_numpy()
    times = label_codes(table.frame[name][known])
    if times.max() + 1 < _FEWEST_TIMES:
        return False
    outcomes = np.hstack(table.outcomes)[known]
    groups = np.zeros(len(times), int)
    if batches not in (None, name):
        groups = label_codes(table.frame[batches][known])
    steps = np.sign(pd.Series(times).groupby(groups).diff())
    orders = abs(steps.sum()) >= 0.8 * steps.abs().sum() > 0
    if not groups.any():
        if calendar and orders and times.max() + 1 >= PLENTY:
            return True
    elif (spans := pd.Series(times).groupby(groups).agg(["min", "max"])).diff(axis=1)[
        "max"
    ].median() > times.max() / 5:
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
