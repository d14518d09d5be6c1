"""Reading a table from a file or a frame."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.tables.cells import Cells, find_column, is_text, matching_columns
from tamiz.tables.dates import COMPACT, compact_dates
from tamiz.tables.files import naming
from tamiz.tables.headings import Heading, heading_kind
from tamiz.tables.kinds import ColumnReader, typed_labels, visible_labels
from tamiz.tables.marks import DASHES
from tamiz.tables.options import TableOptions, as_list
from tamiz.tables.sources import frame_cells, path_cells

__all__ = ["as_frame", "find_column", "read_table"]


def read_table(
    path: str | Path,
    *,
    sheet: str | int | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    below_limit: str | None = None,
    missing: Sequence[str] = (),
    keep_case: bool = False,
    encoding: str | None = None,
    nominal: Sequence[str] = (),
    ignore: Sequence[str] = (),
    needed: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, xls, ods, Parquet, ARFF or KEEL file, gzipped or not.

    Parameters
    ----------
    path : str or Path
        Or "example:fires", a table that comes with Tamiz.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1. By default the first table.
    header_row : int, optional
        The row with the column names, from 1, or 0 if there is none. By default it is found.
    decimal : {".", ","}, optional
        The decimal mark, needed only if nothing in the file settles a number like 1.100.
    date_order : {"dmy", "mdy", "ymd"}, optional
        Needed only if nothing in the column settles a date like 03/04/2010.
    below_limit : {"half", "limit", "zero", "missing"}, optional
        What to use for a cell like <0.05. By default such a cell is an error.
    missing : list of str
        Marks for a missing value besides the usual ones.
    keep_case : bool, default False
        Whether labels that differ only in case are different.
    encoding : str, optional
        A text file's encoding, such as "cp1250". Not needed for UTF-8, UTF-16 or Windows-1252.
    nominal : list of str
        Columns to read as labels whatever they hold. Names that the table lacks are passed over.
    ignore : list of str
        Columns that will not be used. They are returned too, as labels if they have a fault.
    needed : list of str, optional
        The only columns that will be used. All others are treated as in `ignore`.

    Returns
    -------
    DataFrame
        Numbers, datetimes and categoricals. ``attrs["repairs"]`` counts each kind of repair.

    Examples
    --------
    >>> import pathlib, tamiz
    >>> _ = pathlib.Path("plots.csv").write_text("site;yield\\nnorth;4,25\\nsouth;3,5\\n")
    >>> tamiz.read_table("plots.csv")["yield"].tolist()
    [4.25, 3.5]
    """
    options = TableOptions(
        sheet=sheet,
        header_row=header_row,
        decimal=decimal,
        date_order=date_order,
        below_limit=below_limit,
        missing=as_list(missing),
        keep_case=keep_case,
        encoding=encoding,
    )
    with naming(path):
        cells = path_cells(path, options, as_list(ignore))
        return _typed(cells, options, as_list(nominal), as_list(ignore), needed)


def as_frame(
    table: Any,
    nominal: Sequence[str] = (),
    *,
    ignore: Sequence[str] = (),
    needed: Sequence[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A tidied copy of a pandas or Polars frame, with the options of `read_table`.

    Text columns are read as they would be from a file. Others keep their values, except that
    numbers such as 20240131 become dates.
    """
    options["missing"] = as_list(options.get("missing"))
    return _typed(
        frame_cells(table), TableOptions(**options), as_list(nominal), as_list(ignore), needed
    )


def _typed(
    cells: Cells,
    options: TableOptions,
    nominal: list[str],
    ignore: list[str],
    needed: Sequence[str] | None,
) -> pd.DataFrame:
    names = list(cells.frame.columns)

    def matching(wanted: Sequence[str]) -> set[str]:
        return {match for name in wanted for match in matching_columns(names, name)}

    forced, unused = matching(nominal), matching(ignore)
    if needed is not None:
        unused |= set(names) - matching(needed)
    reader = ColumnReader(cells, options)
    columns = {}
    for name, column in cells.frame.items():
        if cells.declared or not is_text(column):
            columns[name] = typed_labels(column) if name in forced else visible_labels(column)
            continue
        try:
            columns[name] = reader.labels(column) if name in forced else reader.read(column)
        except InputError:
            if name not in unused:
                raise
            columns[name] = reader.labels(column)
    frame = pd.DataFrame(columns, index=cells.frame.index).reset_index(drop=True)
    if not cells.declared:
        _date_numbers(frame, cells)
    frame.attrs["repairs"] = dict(cells.repairs)
    marks = {options.decimal} if options.decimal else reader.numbers.marks_used
    written = {
        "units": {name: unit for name, unit in cells.units.items() if unit not in DASHES},
        "decimal": next(iter(marks)) if len(marks) == 1 else None,
        "date_orders": reader.date_orders,
    }
    frame.attrs |= {key: value for key, value in written.items() if value}
    return frame


def _date_numbers(frame: pd.DataFrame, cells: Cells) -> None:
    """Turn numbers such as 20240131 into dates. Within one month, they may as well be codes."""
    for name, column in frame.select_dtypes("number").items():
        kind, days = heading_kind(name), compact_dates(column)
        if days is None or kind in (Heading.ID, Heading.BATCH):
            continue
        if kind is Heading.TIME or (days.dt.month.nunique() > 1 and days.nunique() > 3):
            frame[name], cells.units[name] = days, COMPACT
            cells.repairs.add(f"numbers in {name!r} read as dates", days.count())
