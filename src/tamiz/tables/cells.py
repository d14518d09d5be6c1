"""A table whose cells have been found but not yet interpreted."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tamiz.core.errors import InputError, visible
from tamiz.tables.files import check_shape

# A row's number as an editor or a spreadsheet shows it, and its cells.
Row = tuple[int, list[str]]
# Raises an error if a table with these column names is of no use.
Check = Callable[[list[str]], None]

_CELLS_PER_BATCH = 50_000


class Merge(NamedTuple):
    """Cells that a workbook shows as one. Rows count from 1 and columns from 0, ends included."""

    top: int
    left: int
    bottom: int
    right: int


class Repairs(Counter[str]):
    """How often each repair was made."""

    def add(self, description: str, count: int | np.integer = 1) -> None:
        if count:
            self[description] += int(count)


@dataclass
class Cells:
    """Columns of text, or of values that their source has typed, indexed by row number."""

    frame: pd.DataFrame
    repairs: Repairs = field(default_factory=Repairs)
    units: dict[str, str] = field(default_factory=dict)
    # Whether 1.100 is a fraction unless the table shows otherwise.
    point_is_usual: bool = True
    # Whether a header gave every column's type, which leaves nothing to infer.
    declared: bool = False
    has_header: bool = True


def gather(rows: Iterator[Row], names: Sequence[str]) -> pd.DataFrame:
    """Rows as long as `names`, as columns of trimmed text."""
    width = len(names)
    check_shape(0, width)
    numbers: list[np.ndarray] = [np.empty(0, dtype=np.int64)]
    pieces: dict[str, list[pa.Array]] = {name: [] for name in names}
    n_rows = 0
    while batch := list(islice(rows, max(_CELLS_PER_BATCH // width, 200))):
        n_rows += len(batch)
        check_shape(n_rows, width)
        numbers.append(np.array([number for number, _ in batch]))
        columns = zip(*(cells for _, cells in batch), strict=True)
        for name, column in zip(names, columns, strict=True):
            pieces[name].append(pa.array(column, pa.large_string()))
    texts = {name: _trimmed(pieces.pop(name)) for name in names}
    return pd.DataFrame(texts, copy=False).set_axis(np.concatenate(numbers))


def _trimmed(pieces: list[pa.Array]) -> pd.Series:
    return trim(pd.Series(pa.chunked_array(pieces, pa.large_string()), dtype="str"))


def trim(texts: pd.Series) -> pd.Series:
    return texts.str.strip(" \t\r\n\0\xa0\u200b\u202f\u3000\ufeff")


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype)


def first_of(column: pd.Series, wrong: pd.Series | np.ndarray) -> str:
    """The place and content of the first wrong cell, to open a message."""
    at = int(np.asarray(wrong).argmax())
    return f"column {column.name!r}, row {column.index[at]}: {str(column.iloc[at])[:60]!r}"


def fold(name: object) -> str:
    """A name without the differences of case and spacing that typing brings."""
    return tidy(unicodedata.normalize("NFKC", str(name)).casefold())


def tidy(text: str) -> str:
    """A name or label on one line, with single spaces and no control codes."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return text if text.isprintable() else visible(text)


def unaccented(name: object) -> str:
    """A folded name without its accents."""
    letters = unicodedata.normalize("NFD", fold(name))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def matching_columns(columns: Iterable[str], name: str) -> list[str]:
    """The column called exactly `name`, or else those that differ only in case and spaces."""
    columns = list(columns)
    if name in columns:
        return [name]
    wanted = fold(name).replace(" ", "")
    return [column for column in columns if fold(column).replace(" ", "") == wanted]


def find_column(columns: Iterable[str], name: str) -> str:
    """The column that `name` means, regardless of case and spaces."""
    columns = list(columns)
    found = matching_columns(columns, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"Column {name!r} could be any of {listed(found)}. Spell it exactly.")
    by_fold = {fold(column): column for column in columns}
    near = [by_fold[key] for key in difflib.get_close_matches(fold(name), by_fold)]
    hint = f"Did you mean {listed(near)}?" if near else f"The columns are {listed(columns)}."
    raise InputError(f"There is no column {name!r}. {hint}")


def listed(names: Sequence[str], most: int = 15) -> str:
    shown = ", ".join(repr(str(name)[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def distinct_names(names: Sequence[str], repairs: Repairs) -> list[str]:
    """Column names without stray spaces, with blank and repeated ones numbered."""
    names = list(map(tidy, names))
    taken = set(names)
    seen: Counter[str] = Counter()
    result = []
    for position, name in enumerate(names, start=1):
        seen[name] += 1
        if not name or seen[name] > 1:
            repairs.add("repeated column names numbered", bool(name))
            name = f"{name} ({seen[name]})" if name else f"column {position}"
            while name in taken:
                name += "_"
            taken.add(name)
        result.append(name)
    return result
