"""Reading new rows as the training rows were read."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from tamiz.core.errors import AmbiguityError, InputError
from tamiz.core.schema import is_nominal, label_text
from tamiz.tables.cells import Cells, Repairs, find_column, first_of, is_text, matching_columns
from tamiz.tables.dates import order_of
from tamiz.tables.files import naming
from tamiz.tables.kinds import ColumnReader, typed_labels
from tamiz.tables.marks import DASHES
from tamiz.tables.numbers import NUMBER, NumberReader
from tamiz.tables.options import TableOptions
from tamiz.tables.records import LABELS, ColumnRecord, records_of
from tamiz.tables.scales import held_to, is_plausible
from tamiz.tables.sources import frame_cells, path_cells


def read_like(
    table: Any,
    records: Sequence[ColumnRecord],
    options: TableOptions,
    study: TableOptions | None = None,
    optional: Collection[str] = (),
    as_written: Collection[str] = (),
) -> pd.DataFrame:
    """The recorded columns of a file or frame, in the kind, unit and scale that they had.

    Parameters
    ----------
    table : str, Path or frame
    records : list of ColumnRecord
    options : TableOptions
        What the user says of this table.
    study : TableOptions, optional
        What was said of the training table. Its decimal mark, date order and encoding count
        only where the new table does not show its own.
    optional : list of str
        The columns that may be absent.
    as_written : list of str
        Other columns to give, untouched, if they are there.

    Returns
    -------
    DataFrame
        A column under each record's name. ``attrs["repairs"]`` counts each kind of repair, and
        ``attrs["unused"]`` names the other columns that hold anything.
    """
    study = study or TableOptions()
    kept = {k: v for k, v in study.given().items() if k in ("missing", "below_limit", "keep_case")}
    options = TableOptions(**kept | options.given())
    is_frame = hasattr(table, "columns")
    with naming("table" if is_frame else table):
        cells = frame_cells(table) if is_frame else path_cells(table, options, (), study.encoding)
        found = {
            record.name: find_column(cells.frame, record.name)
            for record in records
            if record.name not in optional or matching_columns(cells.frame, record.name)
        }
        reader = _Reader(cells, options, study)
        columns = {
            record.name: reader.read(cells.frame[found[record.name]], record)
            for record in records
            if record.name in found
        }
        for name in as_written:
            if len(matches := matching_columns(cells.frame, name)) == 1:
                columns[name] = cells.frame[matches[0]]
    frame = pd.DataFrame(columns, index=cells.frame.index).reset_index(drop=True)
    others = cells.frame.drop(columns=list(found.values())).items()
    unused = [name for name, column in others if (column.notna() & (column != "")).any()]
    frame.attrs = {"repairs": dict(cells.repairs), "unused": unused}
    return frame


def held_like(frame: pd.DataFrame, training: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """These columns of a table that has been read, held to those of a training table."""
    units, columns = frame.attrs.get("units", {}), {}
    for record in records_of(training, names):
        own = frame[find_column(frame.columns, record.name)].set_axis(range(1, len(frame) + 1))
        if record.kind != LABELS and not is_nominal(own):
            own = held_to(own, units.get(own.name, ""), record, Repairs())
        columns[record.name] = own
    return pd.DataFrame(columns).set_axis(frame.index)


class _Reader:
    def __init__(self, cells: Cells, options: TableOptions, study: TableOptions) -> None:
        self.study = study
        self.cells = cells
        self.options = options

    def read(self, column: pd.Series, record: ColumnRecord) -> pd.Series:
        if record.kind == LABELS:
            if is_text(column) and not self.cells.declared:
                return ColumnReader(self.cells, self.options).labels(column)
            return typed_labels(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            if pd.api.types.is_bool_dtype(column.cat.categories):
                return column.astype(float)
            column = column.astype(object).map(label_text, na_action="ignore").astype("str")
        values, found = (
            self._values(column.fillna(""), record) if is_text(column) else (column, None)
        )
        values = values.rename(column.name)
        if is_nominal(values) and values.notna().any():
            wrong = values.notna() & ~column.str.fullmatch(NUMBER)
            raise InputError(
                f"{first_of(column, wrong)} cannot be used, since in training the column held "
                f"{record.kind}{f' in {record.unit!r}' if record.unit else ', all in one unit'}. "
                "Correct it, or use --missing if it marks a missing value."
            )
        self.cells.repairs.update(found.repairs if found else {})
        unit = (found or self.cells).units.get(str(column.name), "")
        return held_to(values, "" if unit in DASHES else unit, record, self.cells.repairs)

    def _values(self, texts: pd.Series, record: ColumnRecord) -> tuple[pd.Series, Cells]:
        try:
            return self._attempt(texts)
        except AmbiguityError as doubt:
            if doubt.option == "decimal" and (mark := self._decimal_mark(texts, record)):
                return self._attempt(texts, decimal=mark)
            if doubt.option == "date_order" and (order := self._date_order(record)):
                values, found = self._attempt(texts, date_order=order)
                found.repairs.add(f"dates read in the order {order} (see --date-order)", len(texts))
                return values, found
            raise

    def _attempt(self, texts: pd.Series, **settled: Any) -> tuple[pd.Series, Cells]:
        """A column read by itself, so that any doubt in it is raised and nothing is assumed."""
        alone = Cells(texts.to_frame(), Repairs(), dict(self.cells.units), point_is_usual=False)
        return ColumnReader(alone, replace(self.options, **settled)).read(texts), alone

    @cached_property
    def _mark_shown(self) -> str | None:
        marks = NumberReader(self.cells, self.options).marks_in_table
        return next(iter(marks)) if len(marks) == 1 else None

    def _decimal_mark(self, texts: pd.Series, record: ColumnRecord) -> str | None:
        """The mark that the file or the training file suggests, unless the range speaks against."""
        usual = "." if self.cells.point_is_usual and not texts.str.contains(",").any() else None
        trained = record.decimal or self.study.decimal
        habits = {usual, trained} - {None}
        likely = self._mark_shown or (habits.pop() if len(habits) == 1 else None)
        fitting = [m for m in ".," if is_plausible(self._attempt(texts, decimal=m)[0], record)]
        if likely and fitting != [trained]:
            return likely if likely in fitting or not fitting else None
        return fitting[0] if len(fitting) == 1 else None

    def _date_order(self, record: ColumnRecord) -> str | None:
        """The order that other columns show, or else that of a training file written alike."""
        if self._orders_shown:
            return next(iter(self._orders_shown)) if len(self._orders_shown) == 1 else None
        marks = {self._mark_shown, record.decimal or self.study.decimal} - {None}
        return (record.date_order or self.study.date_order) if len(marks) < 2 else None

    @cached_property
    def _orders_shown(self) -> set[str | None]:
        orders = set()
        for _, column in self.cells.frame.items():
            with suppress(AmbiguityError):
                orders.add(order_of(column, None) if is_text(column) else None)
        return orders - {None}
