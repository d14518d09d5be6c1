"""How each column of a training table was written, which new rows are later held to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tamiz.core.schema import Schema, is_nominal, to_days
from tamiz.core.stored import stored

LABELS, NUMBERS, DATES = "labels", "numbers", "dates"


@stored("column-record")
@dataclass(frozen=True)
class ColumnRecord:
    """One column of a training table.

    Attributes
    ----------
    name : str
    kind : {"labels", "numbers", "dates"}
    low, high : float or None
        The range of its values. Dates are days since 1970.
    unit : str
        The unit in its cells or under its heading, if any.
    decimal : {".", ",", None}
        The decimal mark of its file, if that showed one.
    date_order : {"dmy", "mdy", "ymd", None}
        The order of its dates, if they were written like 03/04/2010.
    table_units : list of str
        Where its own unit is not known, those that some column of its table had.
    """

    name: str
    kind: str
    low: float | None = None
    high: float | None = None
    unit: str = ""
    decimal: str | None = None
    date_order: str | None = None
    table_units: list[str] = field(default_factory=list)


def records_of(frame: pd.DataFrame, names: Sequence[str]) -> list[ColumnRecord]:
    """A record for each named column of a frame that `read_table` or `as_frame` gave."""
    units, orders = frame.attrs.get("units", {}), frame.attrs.get("date_orders", {})
    decimal = frame.attrs.get("decimal")
    records = []
    for name in names:
        column = frame[name]
        if is_nominal(column):
            records.append(ColumnRecord(name, LABELS))
            continue
        is_date = pd.api.types.is_datetime64_any_dtype(column)
        low, high = _range(to_days(column) if is_date else column.to_numpy(dtype=float))
        kind, unit = DATES if is_date else NUMBERS, units.get(name, "")
        records.append(ColumnRecord(name, kind, low, high, unit, decimal, orders.get(name)))
    return records


def records_from_rows(
    schema: Schema, values: np.ndarray, dates: Collection[str] = (), units: Sequence[str] = ()
) -> list[ColumnRecord]:
    """Records from encoded training rows, the names of those that are dates, and any units."""
    return [
        ColumnRecord(
            name, DATES if name in dates else NUMBERS, *_range(values[:, j]), table_units=[*units]
        )
        if labels is None
        else ColumnRecord(name, LABELS)
        for j, (name, labels) in enumerate(zip(schema.names, schema.levels, strict=True))
    ]


def _range(values: np.ndarray) -> tuple[float | None, float | None]:
    known = values[np.isfinite(values)]
    return (float(known.min()), float(known.max())) if len(known) else (None, None)
