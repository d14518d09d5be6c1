"""What the cells of one row look like, before any column has a type."""

import re

from tamiz.tables.dates import CLOCK, DATE
from tamiz.tables.marks import AMONG_VALUES
from tamiz.tables.numbers import NUMBER

_VALUE = re.compile(rf"[−–]?{NUMBER}-?|\([0-9.,]+\)|{DATE}|{CLOCK}")


def filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date or a time."""
    return len(cell) < 50 and _VALUE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell is neither a value nor a mark for a missing one."""
    return cell.lower() not in AMONG_VALUES and not is_value(cell)


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and is_word(cells[0])


def extent(cells: list[str]) -> int:
    """The length of a row without its trailing empty cells."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1].strip()), 0)
