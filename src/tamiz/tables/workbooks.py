"""Rows of an xlsx, xls or ods workbook."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from tamiz.core.errors import InputError
from tamiz.tables.cells import Repairs, Row, fold, listed
from tamiz.tables.files import check_shape, check_size

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_rows(content: bytes, sheet: str | int | None, repairs: Repairs) -> Iterator[Row]:
    """The rows of a sheet, given by name or by number from 1; else of the first table."""
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                check_size(sum(member.file_size for member in archive.infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = _first_table(book, repairs) if sheet is None else _named(book, str(sheet))
        rows = chosen.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(
            f"it cannot be opened as a workbook ({error}). If it is a zip archive, unpack it; "
            "otherwise save it again as xlsx or CSV, without a password."
        ) from None
    return ((number, list(map(_text, row))) for number, row in enumerate(rows, start=1))


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    check_shape(sheet.total_height, sheet.total_width)
    return sheet


def _first_table(book: CalamineWorkbook, repairs: Repairs) -> CalamineSheet:
    """The first visible sheet with rows of numbers, or else the largest."""
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if not names:
        raise InputError(f"every sheet is hidden. Give --sheet one of {listed(book.sheet_names)}.")
    with_numbers = filter(_has_numbers, (_sheet(book, name) for name in names))
    sheet = next(with_numbers, None) or max(
        (_sheet(book, name) for name in names), key=lambda sheet: sheet.height * sheet.width
    )
    repairs.add(f"sheets besides {sheet.name!r} not read (see --sheet)", len(names) - 1)
    return sheet


def _has_numbers(sheet: CalamineSheet) -> bool:
    """Whether several of the top rows hold a number, unlike those of a cover sheet."""
    rows = sheet.to_python(nrows=100)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) >= 3


def _named(book: CalamineWorkbook, wanted: str) -> CalamineSheet:
    names = book.sheet_names
    known = {str(number): name for number, name in enumerate(names, start=1)}
    known |= {fold(name): name for name in names}
    if fold(wanted) not in known:
        raise InputError(f"it has no sheet {wanted!r}. Give --sheet one of {listed(names)}.")
    return _sheet(book, known[fold(wanted)])


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a true number from being doubted as one with a thousands mark.
    return text + "0" if re.search(r"\.\d{3}$", text) else text
