"""Finding the table among a sheet's titles, units, blank rows and footnotes."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from tamiz.core.errors import InputError
from tamiz.tables.cells import Cells, Check, Merge, Repairs, Row, distinct_names, fold, gather
from tamiz.tables.clues import names_a_statistic
from tamiz.tables.files import check_shape
from tamiz.tables.header import Header
from tamiz.tables.rows import extent, filled, is_comment, is_value, is_word
from tamiz.tables.summaries import FOOTER
from tamiz.tables.units import FRACTION

NO_HEADER = "headers not found, so columns are numbered (see --header-row)"

_HEAD_ROWS = 300
_FOOT_ROWS = 30
_NOTE = re.compile(r"[#*]|(source|fuente|not[ea]s?)\b.*:|`{3}")


def find_table(
    rows: Iterator[Row],
    header_row: int | None,
    check: Check | None,
    merges: Sequence[Merge] = (),
    percent_columns: Collection[int] = (),
) -> Cells:
    """The table in the rows. `header_row` is the header's number, 0 for none or None to find it."""
    repairs = Repairs()
    rows = _without_blanks(rows, header_row or 0, repairs)
    head = [(number, [c.strip() for c in cells]) for number, cells in islice(rows, _HEAD_ROWS)]
    if not head:
        raise InputError("it holds no table. Check that it was saved in full.")
    check_shape(0, max(len(cells) for _, cells in head))
    header = Header(head, header_row, merges)
    repairs.add("rows above the table skipped", header.first)
    repairs.add("header rows joined into names", (header.last - header.first + 1) * header.stacked)
    repairs.add("rows of units skipped", header.n_unit_rows)
    repairs.add(NO_HEADER, not header.found)
    own_names, own_units = header.names_and_units()
    names = distinct_names(own_names, repairs)
    if check and header.found:
        check(names)
    units = {name: unit for name, unit in zip(names, own_units, strict=True) if unit}
    units |= {name: FRACTION for j, name in enumerate(names) if j in percent_columns}

    body = _without_footer(chain(head[header.end :], rows), repairs)
    body = _without_headings(body, merges, len(header.used), repairs) if merges else body
    body = _regular(body, [cells for _, cells in head[header.first : header.end]], names, repairs)
    frame = gather(body, names)
    unnamed = [name for name, own in zip(names, own_names, strict=True) if not own]
    empty = [n for n in unnamed if header.found and (frame[n] == "").all()]
    return Cells(frame.drop(columns=empty), repairs, units, has_header=header.found)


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
        elif len(filled(last[at][1])) > 1:
            break
    repairs.add(FOOTER, len(last) - end)
    yield from last[:end]


def _is_footer(row: Row, earlier: list[Row]) -> bool:
    number, cells = row
    present = filled(cells)
    opening = present[0].strip()
    j = cells.index(present[0])
    peers = [other[j].strip() for _, other in earlier if len(other) > j]
    if len(present) == 1 and number > earlier[-1][0] + 1 and not any(peers):
        return True
    if opening in peers or not is_word(opening):
        return False
    usual = earlier[0][1]
    if names_a_statistic(opening) and (len(cells) != len(usual) or len(present) == 1 < len(usual)):
        return True
    if len(usual) == 1 or any(
        is_value(cell.strip()) for cell in present[1:] if len(cells) == len(usual)
    ):
        return False
    if _NOTE.match(fold(opening)) and not any(_NOTE.match(fold(peer)) for peer in peers[:1]):
        return True
    apart = number > earlier[-1][0] + 1 and number - earlier[0][0] < 2 * len(earlier) + 2
    words = list(filter(is_word, peers[:10]))
    unlike = not words or (" " in opening and not any(" " in word for word in words))
    if len(cells) < len(usual):
        return (len(present) == 1 and (apart or " " in opening)) or (apart and unlike)
    return len(present) == 1 and (apart or unlike)


def _without_headings(
    rows: Iterator[Row], merges: Sequence[Merge], width: int, repairs: Repairs
) -> Iterator[Row]:
    """Rows less those that hold only a word merged across the table, such as "Block II"."""
    across = {each.top for each in merges if each.right - each.left + 1 >= width > 1}
    wide = {each.top for each in merges if each.right > each.left}
    for number, cells in rows:
        if number in across and len(filled(cells)) == 1:
            repairs.add("headings between rows skipped")
        else:
            repairs.add("cells merged across columns read in the first of them", number in wide)
            yield number, cells


def _regular(
    rows: Iterator[Row], header: list[list[str]], names: list[str], repairs: Repairs
) -> Iterator[Row]:
    """Rows with a cell for each name, leaving out comments and copies of the header's rows."""
    headings = [[cell.lower() for cell in cells] for cells in header]
    openings, width = {heading[0] for heading in headings}, len(names)
    for row in rows:
        number, cells = row
        if cells[0].strip().lower() in openings and [c.strip().lower() for c in cells] in headings:
            repairs.add("repeated header rows skipped")
        elif len(cells) == width:
            yield row
        elif is_comment(cells):
            repairs.add("comment rows skipped")
        elif extent(cells) <= width < len(cells):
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
