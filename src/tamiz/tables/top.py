"""Telling titles, the header and units from data in the first rows of a sheet."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median_low

from tamiz.tables.marks import DASHES
from tamiz.tables.rows import extent, filled, is_comment, is_value, is_word
from tamiz.tables.units import looks_like_unit

# A mistyped number or a detection limit opens like this, and most units do not.
_LIKE_NUMBER = re.compile(r"[-+<>≤≥~]? ?[.,]?\d")


class Top:
    """The first rows of a sheet, and what the later ones say a row of data looks like."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        plain = [cells for cells in rows if not is_comment(cells)] or rows
        sample = plain[len(plain) // 2 :][:40]
        self.usual_fill = median_low(len(filled(cells)) for cells in sample)
        values = Counter(j for cells in sample for j, cell in enumerate(cells) if is_value(cell))
        words = Counter(j for cells in sample for j, cell in enumerate(cells) if is_word(cell))
        self.value_columns = {j for j in values if values[j] >= words[j]}

    def find_header(self) -> tuple[int, bool]:
        """Where the table starts, and whether that row is a header."""
        start = next((i for i, cells in enumerate(self.rows) if not is_comment(cells)), 0)
        wide = [i for i in range(start, len(self.rows)) if self._is_wide(self.rows[i])] or [start]
        if start and self._is_commented_header(start - 1):
            return start - 1, True
        if not self.value_columns:
            return self._header_of_labels(wide)
        first_data = next((i for i in wide if self.is_data(self.rows[i], whole=True)), wide[-1])
        above = [i for i in wide if i < first_data and not self.is_data(self.rows[i])]
        if above:
            return max(above, key=lambda i: len(set(filter(is_word, self.rows[i])))), True
        return self._without_words_above(start, wide[0])

    def _without_words_above(self, start: int, first: int) -> tuple[int, bool]:
        """The header is a series such as years, names few columns, or is not there."""
        cells = self.rows[first]
        if is_series(cells) or not self.is_data(cells) or self._has_unique_label(first):
            return first, True
        length = len(self.rows[first])
        for i in range(first - 1, start - 1, -1):
            cells = self.rows[i]
            if len(cells) == length and extent(cells) > 1:
                return i, not self.is_data(cells)
        return first, False

    def _has_unique_label(self, at: int) -> bool:
        """Whether a row has a word of its own in a column whose other words recur."""
        for j, cell in enumerate(self.rows[at]):
            below = Counter(cells[j] for cells in self.rows[at + 1 :] if len(cells) > j)
            if is_word(cell) and cell not in below and min(below.values(), default=0) > 2:
                return True
        return False

    def _header_of_labels(self, wide: list[int]) -> tuple[int, bool]:
        at = wide[0]
        if len(wide) > 1 and len(self.rows[at]) < len(self.rows[wide[1]]) - 1:
            at = wide[1]
        first = self.rows[at]
        others = [cells for cells in self.rows[at + 1 :] if cells != first]
        recur = all(any(cells[j : j + 1] == [c] for cells in others) for j, c in enumerate(first))
        return at, not recur

    def _is_wide(self, cells: list[str]) -> bool:
        return 2 * (len(filled(cells)) + (not cells[0])) > self.usual_fill

    def is_data(self, cells: list[str], whole: bool = False) -> bool:
        """Whether a row has values, and no words, where the table has values."""
        own = [cell for j, cell in enumerate(cells) if j in self.value_columns]
        if whole and len(filled(cells)) < self.usual_fill:
            return False
        return any(map(is_value, own)) and not any(map(is_word, own))

    def _is_commented_header(self, at: int) -> bool:
        comment, following = self.rows[at], self.rows[at + 1]
        if len(filled(comment)) < self.usual_fill or extent(comment) > len(following) + 1:
            return False
        if self.value_columns:
            return any(map(is_value, following)) or self.is_units(at + 1, strictly=True)
        return len(comment) > 1 and not comment[0].startswith("# ")

    def is_units(self, at: int, strictly: bool = False) -> bool:
        cells, later = self.rows[at], self.rows[at + 1 :]
        if not later or not self.value_columns:
            return False
        if all(cell in DASHES or cell[0] in "([" for cell in filled(cells)):
            return not any(map(is_value, cells))
        own = [cell for j, cell in enumerate(cells) if j in self.value_columns]
        words = list(filter(is_word, own))
        if strictly or set(filter(is_value, own)) - {"1"}:
            return False
        labels = [(j, c) for j, c in enumerate(cells) if j not in self.value_columns and is_word(c)]
        # Cells like "1000 kg" are units only in a row that lacks the labels of the data.
        unlabelled = not labels and len(self.value_columns) < self.usual_fill
        n_like_numbers = sum(bool(_LIKE_NUMBER.match(cell)) for cell in own)
        if 2 * n_like_numbers > len(words) and not (unlabelled and " " in " ".join(words)):
            return False
        labels = [(j, c) for j, c in labels if self.rows[at - 1][j : j + 1] != [c]]
        if cells == self.rows[at - 1] or any(r[j : j + 1] == [c] for j, c in labels for r in later):
            return False
        # A plot that reads "lost, lost, lost" has a label, and one word that is no unit.
        return len(set(words)) > bool(labels) or any(map(looks_like_unit, words))


def is_series(cells: list[str]) -> bool:
    """Whether a row's numbers step evenly, once or over again, as years in a header do."""
    numbers = [cell for cell in cells if is_value(cell)]
    if not all(cell.isdecimal() for cell in numbers):
        return False
    cycle = list(dict.fromkeys(numbers))
    steps = {int(b) - int(a) for a, b in pairwise(cycle)}
    enough = len(cycle) > 2 or all(len(cell) == 4 for cell in cycle)
    even = len(steps) == 1 and min(steps) > 0
    return enough and even and numbers == cycle * (len(numbers) // len(cycle))
