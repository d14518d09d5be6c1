"""A data frame as the text of a page's table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from tamiz.core.schema import is_nominal
from tamiz.web.templating import figure

type Writer = Callable[[float], str]


class Cell(NamedTuple):
    """`number` is what the cell is sorted by, if it has one."""

    text: str
    number: float | None = None


@dataclass(frozen=True)
class Grid:
    """`numeric` says of each column whether it holds numbers."""

    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[Cell, ...]]

    @classmethod
    def of(cls, frame: pd.DataFrame, writer: Callable[[str], Writer] = lambda _: figure) -> Grid:
        """`writer` gives the way to write a column's numbers, from its name."""
        columns = [column for _, column in frame.items()]
        return cls(
            [str(name) for name in frame.columns],
            [pd.api.types.is_numeric_dtype(c) and not is_nominal(c) for c in columns],
            list(zip(*(_cells(each, writer(str(each.name))) for each in columns), strict=True)),
        )


def _cells(column: pd.Series, write: Writer) -> list[Cell]:
    def cell(value: object) -> Cell:
        if isinstance(value, pd.Timestamp):
            return Cell(f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00"))
        if isinstance(value, int | float) and not isinstance(value, bool):
            return Cell(write(value), value)
        return Cell(str(value))

    return [Cell("") if pd.isna(value) else cell(value) for value in column.tolist()]
