"""The columns that together give a row's date, such as a year, a month and a day."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
lazy import numpy as np

from tamiz.core.clock import time_from
from tamiz.core.schema import Schema, is_nominal
from tamiz.tables.cells import unaccented
from tamiz.tables.dates import MONTHS
from tamiz.tables.headings import Heading, heading_kind, heading_unit
from tamiz.tables.likeness import is_whole

# What can follow each unit, best first, with the range of its greatest value. Days that stop at 7
# are those of a week, and not of a month.
_FINER = {
    "year": [("month", 1, 12), ("day", 32, 366), ("week", 6, 53), ("quarter", 1, 4)],
    "month": [("day", 8, 31)],
    "day": [("hour", 0, 24)],
}
_MONTH_NUMBERS = {name: i + 1 for i, names in enumerate(MONTHS) for name in names.split("|")}


@dataclass(frozen=True)
class DateParts:
    """Columns by their unit, the longest first. It is empty for a time that is not a calendar's."""

    columns: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame, time: str, free: Sequence[str]) -> DateParts:
        """If `time` is a year or a month, it and those `free` columns that divide it."""
        column = frame[time]
        if is_year(column) and not is_whole(column):
            return cls({"year": time})
        unit = "year" if is_year(column) else "month"
        if unit == "month" and (is_nominal(column) or not _is_part(column, unit, 1, 12)):
            return cls()
        found = {unit: time}
        while finer := [
            (part[0], name)
            for part in _FINER.get(unit, ())
            for name in free
            if _is_part(frame[name], *part)
        ]:
            unit, name = finer[0]
            found[unit] = name
        return cls(found if len(found) > 1 else {})

    @property
    def names(self) -> list[str]:
        return list(self.columns.values())

    def among(self, inputs: Collection[str]) -> DateParts:
        """Down to the first that is no input."""
        n_kept = [*(name in inputs for name in self.names), False].index(False)
        return DateParts(dict(list(self.columns.items())[:n_kept]))

    def parameters(self, schema: Schema) -> dict[str, Any]:
        """Those of the `calendar` step, for rows in this schema."""
        labels = dict(zip(schema.names, schema.levels, strict=True)).get(
            self.columns.get("month", "")
        )
        months = {"months": [_month_number(label) or 1 for label in labels]} if labels else {}
        return {"parts": self.columns, **months} if self.columns else {}

    def times(self, frame: pd.DataFrame) -> np.ndarray:
        schema = Schema.of(frame[self.names])
        positions = {unit: j for j, unit in enumerate(self.columns)}
        months = self.parameters(schema).get("months")
        return time_from(schema.encode(frame[self.names]), positions, months)


def is_year(column: pd.Series) -> bool:
    """By its heading or, under one such as `time`, by values that are all recent years."""
    if is_nominal(column) or not pd.api.types.is_numeric_dtype(column):
        return False
    kind = heading_kind(str(column.name))
    return kind is Heading.YEAR or (
        kind is Heading.TIME and bool(column.dropna().between(1600, 2100).all())
    )


def _is_part(column: pd.Series, unit: str, least: int, greatest: int) -> bool:
    if heading_unit(str(column.name)) != unit or column.count() < 0.95 * len(column):
        return False
    if is_nominal(column):
        return unit == "month" and all(map(_month_number, column.dropna().unique()))
    return is_whole(column) and bool(column.min() >= 0 and least <= column.max() <= greatest)


def _month_number(label: object) -> int | None:
    return _MONTH_NUMBERS.get(unaccented(str(label)).lower().rstrip("."))
