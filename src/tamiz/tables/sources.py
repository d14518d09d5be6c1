"""Cells from any kind of source, which is told by its content and not its name."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import label_text
from tamiz.tables.arff import is_arff, read_arff
from tamiz.tables.cells import Cells, Check, Repairs, distinct_names, trim
from tamiz.tables.delimited import delimited_rows, find_delimiter
from tamiz.tables.examples import table_path
from tamiz.tables.files import check_shape, read_bytes, to_utf8
from tamiz.tables.layout import find_table
from tamiz.tables.options import TableOptions
from tamiz.tables.parquet import read_parquet
from tamiz.tables.summaries import without_summaries
from tamiz.tables.workbooks import SIGNATURES, read_sheet

_PARQUET = b"PAR1"


def load(
    path: str | Path,
    encoding: str | None = None,
    repairs: Repairs | None = None,
    usual: str | None = None,
) -> bytes:
    """A file's content: a workbook or Parquet as it is, and anything else as UTF-8 text."""
    content = read_bytes(Path(path))
    is_binary = content.startswith((_PARQUET, *SIGNATURES))
    return content if is_binary else to_utf8(content, encoding, repairs, usual)


def path_cells(
    path: str | Path, options: TableOptions, ignore: Sequence[str] = (), usual: str | None = None
) -> Cells:
    """The cells in a file, whose `usual` encoding is as in `to_utf8`."""
    repairs = Repairs()
    cells = file_cells(load(table_path(path), options.encoding, repairs, usual), options, ignore)
    cells.repairs.update(repairs)
    return cells


def file_cells(
    content: bytes,
    options: TableOptions,
    ignore: Sequence[str] = (),
    check: Check | None = None,
) -> Cells:
    """The cells in loaded content. A caller with a `check` sees to any summary rows itself."""
    if content.startswith(_PARQUET):
        return frame_cells(with_index_as_columns(read_parquet(content)))
    if content.startswith(SIGNATURES):
        repairs = Repairs()
        sheet = read_sheet(content, options.sheet, repairs)
        cells = find_table(
            sheet.rows, options.header_row, check, sheet.merges, sheet.percent_columns
        )
        cells.repairs.update(repairs)
        return cells if check else without_summaries(cells, options)
    if is_arff(content):
        return read_arff(content, ignore)
    if re.match(rb"\s*(<[?!a-zA-Z][^,;\t]*>|\{\s*\"|\[\s*\{|%PDF)", content[:1000]):
        raise InputError("it is a web page, XML, JSON or PDF, not a table. Save the table as CSV.")
    if content[:1000].count(0) > len(content[:1000]) / 4:
        raise InputError("it is not plain text. Save the table as UTF-8 CSV.")
    content = content.rstrip(b"\r\n") if content.endswith((b"\n\n", b"\n\r\n")) else content
    delimiter = find_delimiter(content)
    cells = find_table(delimited_rows(content, delimiter), options.header_row, check)
    cells.point_is_usual = delimiter in ", |"
    return cells if check else without_summaries(cells, options)


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame whose index, if it has a name that no column has, is a column too."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(named) if named else frame


def frame_cells(source: Any) -> Cells:
    """The cells of a pandas or Polars frame. Numbers, dates and categoricals keep their type."""
    frame = source.to_pandas() if hasattr(source, "to_pandas") else source
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"Expected a file's path or a pandas or Polars frame, not {type(source).__name__}."
        )
    check_shape(*frame.shape)
    repairs = Repairs()
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    frame = frame.set_axis(distinct_names(names, repairs), axis=1)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    columns = {name: _plain(column) for name, column in frame.items()}
    return Cells(pd.DataFrame(columns, index=frame.index), repairs)


def _plain(column: pd.Series) -> pd.Series:
    """A column as NumPy numbers, dates, a categorical or text."""
    kinds = pd.api.types
    column = column.infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if kinds.is_bool_dtype(column):
        return column.astype("category")
    if kinds.is_any_real_numeric_dtype(column):
        whole = kinds.is_signed_integer_dtype(column) and not column.hasnans
        return column.astype("int64" if whole else "float64")
    if isinstance(column.dtype, np.dtype | pd.DatetimeTZDtype) and column.dtype.kind == "M":
        return column
    if kinds.is_timedelta64_dtype(column):
        return (column / pd.Timedelta(days=1)).astype("float64")
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(label_text, na_action="ignore")
    return trim(column.astype("str").fillna(""))
