"""Finding the table among a sheet's titles, units, blank rows and footnotes."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from statistics import median_low

from tamiz.core.errors import InputError
from tamiz.tables.cells import Cells, Repairs, Row, Selector, distinct_names, fold, gather
from tamiz.tables.dates import CLOCK, DATE
from tamiz.tables.files import check_shape
from tamiz.tables.marks import AMONG_VALUES, DASHES
from tamiz.tables.numbers import NUMBER

NO_HEADER = "headers not found, so columns are numbered (see --header-row)"

_HEAD_ROWS = 300
_FOOT_ROWS = 30
_VALUE = re.compile(rf"[−–]?{NUMBER}-?|\([0-9.,]+\)|{DATE}|{CLOCK}")
_UNIT = re.compile(r"[(\[].*[)\]]|[^\d<>]*(?:[^\W\d][-^]?\d[^\d<>]*)*")
_TOTAL = re.compile(r"(grand |sub)?(total(s|es| general)?|suma?|mean|promedio):?")
# These are also grades and treatments, which a short table may hold only once.
_STATISTIC = re.compile(
    r"(media|average|mediana?|sd|std\.?( dev\.?)?|desv.*|m[ií]n(imum|imo)?|m[aá]x(imum|imo)?|cv):?"
)
_NOTE = re.compile(r"[#*]|(source|fuente|not[ea]s?)\b.*:|`{3}")


def find_table(rows: Iterator[Row], header_row: int | None, select: Selector | None) -> Cells:
    """The table in the rows. `header_row` is the header's number, 0 for none or None to find it."""
    repairs = Repairs()
    rows = _without_blanks(rows, header_row or 0, repairs)
    head = [(number, [c.strip() for c in cells]) for number, cells in islice(rows, _HEAD_ROWS)]
    if not head:
        raise InputError("it holds no table. Check that it was saved in full.")
    check_shape(0, max(len(cells) for _, cells in head))
    top = _Top([cells for _, cells in head])
    at, has_header = top.find_header() if header_row is None else (0, header_row > 0)
    repairs.add("rows above the table skipped", at)
    header = head[at][1] if has_header else []
    below = head[at + has_header :]
    names = _names(header, head[at - 1][1] if at else [], [cells for _, cells in below])
    repairs.add(NO_HEADER, not has_header)
    blank = [not name for name in names]
    names = distinct_names(names, repairs)
    units = {}
    if has_header and below and top.is_units(at + 1):
        units = dict(zip(names, below.pop(0)[1], strict=False))
        repairs.add("rows of units skipped")
    body = _regular(_without_footer(chain(below, rows), repairs), header, len(names), repairs)
    wanted = set(select(names) if select and has_header else names)
    frame = gather(body, names, [j for j, name in enumerate(names) if name in wanted])
    unnamed = [name for name, flag in zip(names, blank, strict=True) if flag and name in wanted]
    empty = [name for name in unnamed if has_header and (frame[name] == "").all()]
    return Cells(frame.drop(columns=empty), repairs, units, has_header=has_header)


def _without_blanks(rows: Iterator[Row], first: int, repairs: Repairs) -> Iterator[Row]:
    blanks = 0
    for row in rows:
        if row[0] < first:
            continue
        if not "".join(row[1]).strip():
            blanks += 1
            continue
        if blanks:
            repairs.add("blank rows skipped", blanks)
            blanks = 0
        yield row


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _is_value(cell: str) -> bool:
    return len(cell) < 50 and _VALUE.fullmatch(cell) is not None


def _is_word(cell: str) -> bool:
    return cell.lower() not in AMONG_VALUES and not _is_value(cell)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and _is_word(cells[0])


def _extent(cells: list[str]) -> int:
    """The length of a row without its trailing empty cells."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1].strip()), 0)


class _Top:
    """The first rows of a sheet, and what the later ones say a row of data looks like."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        plain = [cells for cells in rows if not _is_comment(cells)] or rows
        sample = plain[len(plain) // 2 :][:40]
        self.usual_fill = median_low(len(_filled(cells)) for cells in sample)
        values = Counter(j for cells in sample for j, cell in enumerate(cells) if _is_value(cell))
        words = Counter(j for cells in sample for j, cell in enumerate(cells) if _is_word(cell))
        self.value_columns = {j for j in values if values[j] >= words[j]}

    def find_header(self) -> tuple[int, bool]:
        """Where the table starts, and whether that row is a header."""
        start = next((i for i, cells in enumerate(self.rows) if not _is_comment(cells)), 0)
        wide = [i for i in range(start, len(self.rows)) if self._is_wide(self.rows[i])] or [start]
        if start and self._is_commented_header(start - 1):
            return start - 1, True
        if not self.value_columns:
            return self._header_of_labels(wide)
        first_data = next((i for i in wide if self._is_data(self.rows[i], whole=True)), wide[-1])
        above = [i for i in wide if i < first_data and not self._is_data(self.rows[i])]
        if above:
            return max(above, key=lambda i: len(set(filter(_is_word, self.rows[i])))), True
        return self._without_words_above(start, wide[0])

    def _without_words_above(self, start: int, first: int) -> tuple[int, bool]:
        """The header is a series such as years, names few columns, or is not there."""
        cells = self.rows[first]
        if _is_series(cells) or not self._is_data(cells) or self._has_unique_label(first):
            return first, True
        length = len(self.rows[first])
        for i in range(first - 1, start - 1, -1):
            cells = self.rows[i]
            if len(cells) == length and _extent(cells) > 1:
                return i, not self._is_data(cells)
        return first, False

    def _has_unique_label(self, at: int) -> bool:
        """Whether a row has a word of its own in a column whose other words recur."""
        for j, cell in enumerate(self.rows[at]):
            below = Counter(cells[j] for cells in self.rows[at + 1 :] if len(cells) > j)
            if _is_word(cell) and cell not in below and min(below.values(), default=0) > 2:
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
        return 2 * (len(_filled(cells)) + (not cells[0])) > self.usual_fill

    def _is_data(self, cells: list[str], whole: bool = False) -> bool:
        """Whether a row has values, and no words, where the table has values."""
        own = [cell for j, cell in enumerate(cells) if j in self.value_columns]
        if whole and len(_filled(cells)) < self.usual_fill:
            return False
        return any(map(_is_value, own)) and not any(map(_is_word, own))

    def _is_commented_header(self, at: int) -> bool:
        comment, following = self.rows[at], self.rows[at + 1]
        if len(_filled(comment)) < self.usual_fill or _extent(comment) > len(following) + 1:
            return False
        if self.value_columns:
            return any(map(_is_value, following)) or self.is_units(at + 1, strictly=True)
        return len(comment) > 1 and not comment[0].startswith("# ")

    def is_units(self, at: int, strictly: bool = False) -> bool:
        cells, later = self.rows[at], self.rows[at + 1 :]
        if not later or not self.value_columns:
            return False
        if all(cell in DASHES or cell[0] in "([" for cell in _filled(cells)):
            return not any(map(_is_value, cells))
        own = [cell for j, cell in enumerate(cells) if j in self.value_columns]
        if strictly or not all(_UNIT.fullmatch(cell) for cell in own):
            return False
        labels = [
            (j, c) for j, c in enumerate(cells) if j not in self.value_columns and _is_word(c)
        ]
        if cells == self.rows[at - 1] or any(r[j : j + 1] == [c] for j, c in labels for r in later):
            return False
        return sum(map(_is_word, own)) > bool(labels)


def _is_series(cells: list[str]) -> bool:
    """Whether a row's numbers step evenly, as years or wavelengths in a header do."""
    numbers = [cell for cell in cells if _is_value(cell)]
    if not all(cell.isdecimal() for cell in numbers):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    enough = len(numbers) > 2 or all(len(cell) == 4 for cell in numbers)
    return enough and len(steps) == 1 and min(steps) > 0


def _names(header: list[str], above: list[str], body: list[list[str]]) -> list[str]:
    """A name for each column, which is empty where the header has none."""
    lengths = Counter(len(cells) for cells in body)
    length = lengths.most_common(1)[0][0] if body else len(header)
    if not header:
        return [""] * max(_extent(cells) for cells in body if len(cells) == length)
    names = [header[0].removeprefix("#") or header[0], *header[1:]]
    if names[0] == "#" and len(names) == length + 1:
        names = names[1:]
    names = names[: max(_extent(names), length)]
    # A row of group names above the header fills its gaps and tells repeated names apart.
    counts = Counter(names)
    group = ""
    for j, title in enumerate(above[: len(names)] if _extent(above) > 1 else []):
        group = title or group
        if not names[j]:
            names[j] = title
        elif counts[names[j]] > 1 and group:
            names[j] = f"{names[j]} ({group})"
    return names


def _without_footer(rows: Iterator[Row], repairs: Repairs) -> Iterator[Row]:
    tail = deque(islice(rows, _HEAD_ROWS))
    for row in rows:
        tail.append(row)
        yield tail.popleft()
    last = list(tail)
    end = len(last)
    for at in range(len(last) - 1, max(len(last) - _FOOT_ROWS, 0), -1):
        if _is_footer(last[at], last[:at]):
            end = at
        elif len(_filled(last[at][1])) > 1:
            break
    repairs.add("totals and notes below the table skipped", len(last) - end)
    yield from last[:end]


def _is_footer(row: Row, earlier: list[Row]) -> bool:
    number, cells = row
    filled = _filled(cells)
    opening = filled[0].strip()
    j = cells.index(filled[0])
    peers = [other[j].strip() for _, other in earlier if len(other) > j]
    if opening in peers or not _is_word(opening):
        return False
    if _TOTAL.fullmatch(fold(opening)):
        return True
    if _STATISTIC.fullmatch(fold(opening)):
        after_total = any(_TOTAL.fullmatch(fold(peer)) for peer in peers[-5:])
        return after_total or len(earlier) > _FOOT_ROWS or _is_value(earlier[0][1][: j + 1][-1])
    usual = earlier[0][1]
    if len(usual) == 1 or any(
        _is_value(cell.strip()) for cell in filled[1:] if len(cells) == len(usual)
    ):
        return False
    if _NOTE.match(fold(opening)) and not any(_NOTE.match(fold(peer)) for peer in peers[:1]):
        return True
    apart = number > earlier[-1][0] + 1 and number - earlier[0][0] < 2 * len(earlier) + 2
    unlike = " " in opening and not any(" " in peer and _is_word(peer) for peer in peers[:10])
    if len(cells) < len(usual):
        return (len(filled) == 1 and (apart or " " in opening)) or (apart and unlike)
    return len(filled) == 1 and (apart or unlike)


def _regular(rows: Iterator[Row], header: list[str], width: int, repairs: Repairs) -> Iterator[Row]:
    """Rows of exactly `width` cells, leaving out comments and copies of the header."""
    heading = [cell.lower() for cell in header]
    opening = heading[0] if heading else None
    for row in rows:
        number, cells = row
        if cells[0].strip().lower() == opening and [c.strip().lower() for c in cells] == heading:
            repairs.add("repeated header rows skipped")
        elif len(cells) == width:
            yield row
        elif _is_comment(cells):
            repairs.add("comment rows skipped")
        elif _extent(cells) <= width < len(cells):
            yield number, cells[:width]
        else:
            remedy = (
                "Put quotes round any cell that holds the separator"
                if len(cells) > width
                else "Complete the row or remove it"
            )
            raise InputError(
                f"row {number} has {len(cells)} cells, but the table has {width} columns. "
                f"{remedy}. If the header was mistaken, give its number with --header-row."
            )
