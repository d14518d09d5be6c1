"""Column names and units from a header of one or several rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from tamiz.tables.cells import Merge, Row
from tamiz.tables.rows import extent, is_value, is_word
from tamiz.tables.top import Top, is_series
from tamiz.tables.units import looks_like_unit

_MOST_ROWS = 4


class Header:
    """The place of the header among the first rows of a sheet.

    Attributes
    ----------
    found : bool
        Whether there is a header at all.
    first, last : int
        The positions of its first and last rows of names.
    end : int
        The position of the first row of data.
    """

    def __init__(self, head: list[Row], header_row: int | None, merges: Sequence[Merge]) -> None:
        self.numbers = [number for number, _ in head]
        self.rows = [cells for _, cells in head]
        self.merges = [merge for merge in merges if merge.top <= self.numbers[-1]]
        self.top = Top(self.rows)
        self.used = {j for cells in self.rows for j, cell in enumerate(cells) if cell}
        at, self.found = self.top.find_header() if header_row is None else (0, header_row > 0)
        self.main = self.first = self.last = at
        self.found = self.found or self._heads_next(at - 1)
        while self.found and self.last - at < _MOST_ROWS and self._heads_next(self.last):
            self.last += 1
        while self.found and at - self.first < _MOST_ROWS and self._heads_next(self.first - 1):
            self.first -= 1
        self.stacked = self.first < self.last
        self.end = self.last + self.found
        if self.found and self.end < len(head) and self.top.is_units(self.end):
            self.end += 1
            # A row of methods or descriptions may come before the units.
            following = self.rows[self.end]
            self.end += any(map(looks_like_unit, following)) and self.top.is_units(self.end)
        self.n_unit_rows = self.end - self.last - self.found

    def _cell(self, at: int, j: int) -> str:
        return self.rows[at][j] if j < len(self.rows[at]) else ""

    def _merged(self, at: int) -> list[range]:
        number = self.numbers[at]
        here = (merge for merge in self.merges if merge.top <= number <= merge.bottom)
        return [range(merge.left, merge.right + 1) for merge in here if merge.right > merge.left]

    def _groups(self, at: int) -> list[range]:
        """The columns under each cell that heads several: merged, repeated or followed by gaps."""
        # A group lies within the groups above it.
        rows = self.rows[min(at, self.main) : at + 1]
        pairs = (enumerate(pairwise(["", *cells])) for cells in rows)
        starts = sorted({j for row in pairs for j, (left, cell) in row if cell not in ("", left)})
        gaps = [range(*ends) for ends in pairwise([*starts, max(self.used, default=0) + 1])]
        spans = [span for span in self._merged(at) or gaps if self._cell(at, span[0])]
        return [span for span in spans if 1 < len(self.used.intersection(span)) < len(self.used)]

    def _heads_next(self, at: int) -> bool:
        """Whether a row names groups of columns, which the next row names one by one."""
        if not 0 <= at < len(self.rows) - 2 or self.rows[at][0].startswith("#"):
            return False
        below = self.rows[at + 1]
        number = self.numbers[at]
        groups = [
            group
            for group in self._groups(at)
            if sum(bool(self._cell(at + 1, j)) for j in group) > 1
            or (group in self._groups(at + 1) and is_word(below[group[0]]))
        ]
        if not groups or len(self.rows[at]) < extent(below) - 1:
            return False
        if any(merge.top <= number < merge.bottom for merge in self.merges):
            return True
        grouped = {j for group in groups for j in group}
        under_values = [self._cell(at + 1, j) for j in self.top.value_columns]
        if any(map(is_word, under_values)) and not any(map(is_value, under_values)):
            return True
        # Each other column has its name in just one of the two rows.
        others = self.used - grouped
        interlock = all(bool(self._cell(at, j)) != bool(self._cell(at + 1, j)) for j in others)
        own = [self._cell(at + 1, j) for j in sorted(grouped)]
        labels = others - self.top.value_columns
        unlabelled = bool(labels) and not any(self._cell(at + 1, j) for j in others)
        return interlock and (bool(self._merged(at)) or unlabelled or is_series(own))

    def names_and_units(self) -> tuple[list[str], list[str]]:
        """A name and a unit for each column, which are empty where the header has none."""
        body = self.rows[self.last + self.found :]
        lengths = Counter(map(len, body))
        length = lengths.most_common(1)[0][0] if body else len(self.rows[self.last])
        if not self.found:
            blanks = [""] * max(extent(cells) for cells in body if len(cells) == length)
            return blanks, blanks
        header = self.rows[self.last]
        names = [header[0].removeprefix("#") or header[0], *header[1:]]
        if names[0] == "#" and len(names) == length + 1:
            names = names[1:]
        if self.stacked:
            names += [""] * (length - len(names))
        names = names[: max(extent(names), length)]
        units = [self._cell(self.end - 1, j) if self.n_unit_rows else "" for j in range(len(names))]
        # Even a loose row above the header fills its gaps and tells repeated names apart.
        loose = not self.stacked and self.first > 0 and extent(self.rows[self.first - 1]) > 1
        for at in range(self.last - 1, self.first - 1 - loose, -1):
            self._add_row_above(at, names, units)
        for group in self._merged(self.last):
            for j in self.used.intersection(group[1:], range(len(names))):
                names[j] = names[j] or names[group[0]]
        return names, units

    def _add_row_above(self, at: int, names: list[str], units: list[str]) -> None:
        group_of = {j: self._cell(at, group[0]) for group in self._groups(at) for j in group}
        counts = Counter(names)
        pairs = Counter((name, group_of.get(j)) for j, name in enumerate(names))
        for j, name in enumerate(names):
            title = group_of.get(j, self._cell(at, j))
            is_unit = self.stacked and looks_like_unit(name)
            if not name:
                names[j] = self._cell(at, j)
            elif title in ("", name):
                continue
            elif j not in group_of and (is_unit or at >= self.main):
                names[j], units[j] = title, units[j] or name
            elif is_unit or (self.stacked and is_value(name)):
                names[j] = f"{title} {name}"
            elif counts[name] > 1 and (at <= self.first or pairs[name, title] < counts[name]):
                names[j] = f"{name} ({title})"
