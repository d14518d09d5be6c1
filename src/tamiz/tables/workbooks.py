"""Rows of an xlsx, xls or ods workbook."""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from tamiz.core.errors import InputError
from tamiz.tables.cells import Merge, Repairs, Row, fold, listed
from tamiz.tables.files import check_shape, check_size
from tamiz.tables.surveys import Survey, XlsxSurveyor, survey_ods, survey_xls

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_DAMAGE = (CalamineError, BadZipFile, ParseError, zlib.error, EOFError, RuntimeError, ValueError)
# Past this, empty columns only separate the table from stray cells.
_NEAR_COLUMNS = 256


@dataclass
class Sheet:
    """A sheet's rows, in which a cell that is merged downwards is repeated in each row."""

    rows: Iterator[Row]
    merges: list[Merge]
    percent_columns: set[int]


def read_sheet(content: bytes, wanted: str | int | None, repairs: Repairs) -> Sheet:
    """A sheet, given by name or by number from 1; else the first that holds a table."""
    try:
        book = _Book(content)
        name = book.first_table(repairs) if wanted is None else book.named(str(wanted))
        sheet, survey = book.load(name)
        values = sheet.to_python(skip_empty_area=False)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"it cannot be opened as a workbook ({error}). If it is a zip archive, unpack it; "
            "otherwise save it again as xlsx or CSV, without a password."
        ) from None
    width = len(values[0]) if values else 0
    merges = [
        Merge(top, left, min(bottom, len(values)), min(right, width - 1))
        for top, left, bottom, right in survey.merges
        if top <= len(values) and left < width
    ]
    _fill_down(values, merges, repairs)
    far = [j for j in sorted(survey.filled) if _NEAR_COLUMNS <= j < width]
    if far:
        values = [row[:_NEAR_COLUMNS] + [row[j] for j in far] for row in values]
    rows = (
        (number, list(map(_text, row)) if row.count("") < len(row) else [])
        for number, row in enumerate(values, start=1)
    )
    return Sheet(rows, merges, _percent_columns(values, survey, repairs))


def _percent_columns(values: list[list], survey: Survey, repairs: Repairs) -> set[int]:
    """The columns whose numbers are mostly shown as percentages."""
    columns = set()
    for j, n_percent in survey.percent.items():
        n_numbers = sum(isinstance(row[j], int | float) for row in values if j < len(row))
        if 2 * n_percent >= n_numbers:
            columns.add(j)
        if n_percent < n_numbers:
            note = f"percent cells among plain numbers in column {j + 1} read as 0.3 for 30%"
            repairs.add(note, n_percent)
    return columns


def _fill_down(values: list[list], merges: list[Merge], repairs: Repairs) -> None:
    check_shape(0, sum(merge.bottom - merge.top for merge in merges) // max(len(values), 1))
    for top, left, bottom, right in merges:
        # A block that is most of the sheet's width is a title or a note.
        if left == right or 2 * (right - left + 1) <= len(values[0]):
            for row in values[top:bottom]:
                if row.count("") < len(row):
                    row[left] = values[top - 1][left]
                    repairs.add("merged cells repeated in each of their rows")


class _Book:
    """A workbook whose sheets are checked against the limits before they are loaded."""

    def __init__(self, content: bytes) -> None:
        self.surveyor = None
        self.ods: dict[str, Survey] = {}
        if content.startswith(b"PK"):
            archive = ZipFile(io.BytesIO(content))
            check_size(sum(member.file_size for member in archive.infolist()), len(content))
            if "content.xml" in archive.namelist():
                self.ods = survey_ods(archive)
            else:
                self.surveyor = XlsxSurveyor(archive)
        # The library loads every sheet of an ods or xls file as it opens it.
        for survey in [] if content.startswith(b"PK") else survey_xls(content):
            survey.check()
        for name, survey in self.ods.items():
            survey.check(name)
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.latest: dict[str, tuple[CalamineSheet, Survey]] = {}

    def load(self, name: str) -> tuple[CalamineSheet, Survey]:
        if name not in self.latest:
            survey = self.surveyor.survey(name) if self.surveyor else self.ods.get(name, Survey())
            survey.check(name)
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=not self.ods)
            check_shape(sheet.total_height, sheet.total_width)
            if not self.ods:
                ranges = sheet.merged_cell_ranges
                survey.merges = [Merge(a[0] + 1, a[1], b[0] + 1, b[1]) for a, b in ranges]
            self.latest = {name: (sheet, survey)}
        return self.latest[name]

    def first_table(self, repairs: Repairs) -> str:
        """The first visible sheet with rows of numbers, or else the largest."""
        sheets = self.book.sheets_metadata
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if not names:
            raise InputError(
                f"every sheet is hidden. Give --sheet one of {listed(self.book.sheet_names)}."
            )
        chosen = next(filter(self._has_numbers, names), None) or max(names, key=self._area)
        repairs.add(f"sheets besides {chosen!r} not read (see --sheet)", len(names) - 1)
        return chosen

    def _area(self, name: str) -> int:
        sheet, _ = self.load(name)
        return sheet.height * sheet.width

    def _has_numbers(self, name: str) -> bool:
        """Whether several of the top rows hold a number, unlike those of a cover sheet."""
        rows = self.load(name)[0].to_python(nrows=100)
        return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) >= 3

    def named(self, wanted: str) -> str:
        names = self.book.sheet_names
        known = {str(number): name for number, name in enumerate(names, start=1)}
        known |= {fold(name): name for name in names}
        if fold(wanted) not in known:
            raise InputError(f"it has no sheet {wanted!r}. Give --sheet one of {listed(names)}.")
        return known[fold(wanted)]


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a true number from being doubted as one with a thousands mark.
    return text + "0" if re.search(r"\.\d{3}$", text) else text
