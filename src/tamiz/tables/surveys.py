"""What the workbook library does not tell about a sheet, found before it is loaded.

The library fills a whole rectangle with cells, so one stray cell far away can take gigabytes.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

from tamiz.core.errors import InputError
from tamiz.tables.cells import Merge
from tamiz.tables.files import check_shape, check_size

MAX_SPARSE_AREA = 4_000_000
_LEAST_SHARE_FILLED = 0.05
_LEAST_XLS_CELL_BYTES = 6

# The opening tag of a cell that is not empty, up to its attributes.
_CELL = rb"<(?:\w+:)?c(?=\s[^>]*[^/>]>(?!</))"
_COLUMN = rb"""(?=[^>]*\sr=["']([A-Z]{1,9}))"""
_PERCENT_FORMATS = {"9", "10"}


@dataclass
class Survey:
    """One sheet's extent, its cells in each column, and the size of their text."""

    height: int = 0
    filled: Counter[int] = field(default_factory=Counter)
    percent: Counter[int] = field(default_factory=Counter)
    text_size: int = 0
    merges: list[Merge] = field(default_factory=list)

    def check(self, name: str | None = None) -> None:
        width = max(self.filled, default=-1) + 1
        area = self.height * width
        if area > MAX_SPARSE_AREA and self.filled.total() < _LEAST_SHARE_FILLED * area:
            raise InputError(
                f"{f'sheet {name!r}' if name else 'a sheet'} is too large: it reaches row "
                f"{self.height:,} and column {width:,}, past the limit of {MAX_SPARSE_AREA:,} "
                "cells for a sheet that is nearly empty. Delete any stray cell there, or copy the "
                "table to a new workbook."
            )
        check_shape(self.height, width)
        check_size(self.text_size)


class XlsxSurveyor:
    """Surveys the sheets of an xlsx workbook one at a time."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.paths = {path.lower(): path for path in archive.namelist()}

    def _part(self, path: str) -> bytes:
        found = self.paths.get("xl/" + path.lower().removeprefix("/").removeprefix("xl/"))
        return self.archive.read(found) if found else b"<none/>"

    def survey(self, name: str) -> Survey:
        links = fromstring(self._part("_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        sheets = fromstring(self._part("workbook.xml")).iterfind(".//{*}sheet")
        own = next((sheet.attrib for sheet in sheets if sheet.get("name") == name), {})
        link = next((value for key, value in own.items() if key.endswith("}id")), None)
        xml = self._part(targets.get(link, ""))
        rows = re.finditer(_CELL + rb"""[^>]*\sr=["'][A-Z]+(\d{1,18})""", xml)
        survey = Survey(max((int(row[1]) for row in rows), default=0), _by_column(xml, b""))
        if styles := "|".join(self._percent_styles).encode():
            survey.percent = _by_column(xml, rb"""[^>]*\ss=["'](?:%b)["']""" % styles)
        if max(self._text_lengths, default=0) > 200:
            uses = Counter(re.findall(rb"""t=["']s["'][^>]*>\s*<[\w:]*v>(\d{1,9})<""", xml))
            survey.text_size = sum(n * uses[b"%d" % i] for i, n in enumerate(self._text_lengths))
        return survey

    @cached_property
    def _percent_styles(self) -> list[str]:
        styles = fromstring(self._part("styles.xml"))
        # A sign in quotes or after a backslash is only printed, and does not scale the number.
        formats = _PERCENT_FORMATS | {
            each.get("numFmtId")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
            if "%" in re.sub(r'"[^"]*"|[\\_*].', "", each.get("formatCode", ""))
        }
        used = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        return [str(number) for number, style in used if style.get("numFmtId") in formats]

    @cached_property
    def _text_lengths(self) -> list[int]:
        """The length of each text that is stored once and may be used by any number of cells."""
        return list(map(len, re.split(rb"<(?:\w+:)?si\b", self._part("sharedStrings.xml"))[1:]))


def _by_column(xml: bytes, condition: bytes) -> Counter[int]:
    counts = Counter(re.findall(_CELL + _COLUMN + condition, xml))
    return Counter({_position(letters): count for letters, count in counts.items()})


def _position(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(letters[::-1])) - 1


def survey_xls(content: bytes) -> list[Survey]:
    """The extent that each sheet of an xls workbook declares, and at most how many cells it has."""
    # A DIMENSIONS record: the first row and the end of the rows, then the same for columns.
    record = rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0"
    return [
        Survey(
            int.from_bytes(rows, "little"),
            Counter({int.from_bytes(columns, "little") - 1: len(content) // _LEAST_XLS_CELL_BYTES}),
        )
        for rows, columns in re.findall(record, content, re.DOTALL)
    ]


def survey_ods(archive: ZipFile) -> dict[str, Survey]:
    """Every sheet of an ods workbook, by name. A row or a cell there may stand for many."""
    surveys, survey, number = {}, Survey(), 1
    for _, element in iterparse(archive.open("content.xml")):
        tag = _local(element.tag)
        if tag == "table":
            surveys[_attributes(element.attrib).get("name", "")] = survey
            survey, number = Survey(), 1
        elif tag == "table-row":
            n_rows, j = int(_attributes(element.attrib).get("number-rows-repeated", 1)), 0
            for cell in element:
                about = _attributes(cell.attrib)
                n_columns = int(about.get("number-columns-repeated", 1))
                if "value-type" in about:
                    check_shape(0, j + n_columns)
                    columns = dict.fromkeys(range(j, j + n_columns), n_rows)
                    survey.filled.update(columns)
                    survey.percent.update(columns if about["value-type"] == "percentage" else ())
                    survey.height = number + n_rows - 1
                    survey.text_size += n_rows * n_columns * sum(map(len, cell.itertext()))
                    down, across = (
                        max(int(about.get(f"number-{way}-spanned", 1)), 1)
                        for way in ("rows", "columns")
                    )
                    if down * across > 1:
                        survey.merges.append(Merge(number, j, number + down - 1, j + across - 1))
                j += n_columns
            number += n_rows
            element.clear()
    return surveys


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(qualified: dict[str, str]) -> dict[str, str]:
    return {_local(name): value for name, value in qualified.items()}
