"""Catalogs whose column names are hidden in comments, or are left to a convention."""

import re
from dataclasses import replace

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import NotACatalogError, candidates
from tamiz.seismic.catalogs.fields import mostly
from tamiz.tables.cells import Cells, Check
from tamiz.tables.dates import DATE
from tamiz.tables.delimited import find_delimiter
from tamiz.tables.layout import NO_HEADER
from tamiz.tables.options import TableOptions
from tamiz.tables.sources import file_cells
from tamiz.tables.summaries import without_summaries

_MARK = r"(?:[#%!*]|//)+"
_COMMENTS = re.compile(rf"(?m)^[ \t]*{_MARK}.*".encode())
_HEAD_LINES = 500

_ZMAP = ["longitude", "latitude", "year", "month", "day", "magnitude", "depth"]
_ZMAP += ["hour", "minute", "second"]
_PYCSEP = ["longitude", "latitude", "magnitude", "time", "depth", "catalog_id", "event_id"]
# Each layout's columns, the fewest that it can have, and how some of their cells look.
_LAYOUTS = [
    (_ZMAP, 9, {"year": r"[12][0-9]{3}(?:[.,][0-9]*)?|[12]\.[0-9]+[eE]\+?0*3"}),
    (_PYCSEP, 6, {"time": f"{DATE}.*", "catalog_id": r"-?[0-9]*(?:\.0)?"}),
]


def table_cells(content: bytes, options: TableOptions, check: Check, by_number: bool) -> Cells:
    """The cells of a catalog that is a table. With `by_number`, it may go without names."""
    try:
        cells = _without_totals(file_cells(content, options, check=check), options)
        if cells.has_header or by_number:
            return cells
    except InputError:
        if options.header_row is None and (found := _from_comments(content, options, check)):
            return found
        raise
    if options.header_row is None and (found := _from_comments(content, options, check)):
        return found
    return _in_known_layout(cells)


def _without_totals(cells: Cells, options: TableOptions) -> Cells:
    """A row with a date is an event, however like a mean, so only one without starts a search."""
    names = list(cells.frame.columns)
    dates = [*candidates(names, "date"), *candidates(names, "time")]
    patterns = dict.fromkeys(dates[:1], ".*[0-9].*")
    if not dates and (days := candidates(names, "day")):
        # A mean of days is seldom whole, and a maximum has its label in the first column.
        patterns = {names[0]: ".*[0-9].*", days[0]: "[0-9]{1,2}"}
    last = cells.frame.tail(1).astype("str").fillna("")
    if patterns and all(mostly(last[name], pattern) for name, pattern in patterns.items()):
        return cells
    return without_summaries(cells, options) if cells.frame.dtypes.eq("str").all() else cells


def _from_comments(content: bytes, options: TableOptions, check: Check) -> Cells | None:
    """The table under the last comment that names a catalog's columns, one for each."""
    if not re.match(rf"\s*{_MARK}".encode(), content):
        return None
    text = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    bare = _COMMENTS.sub(b"", text)
    n_above = bare.count(b"\n", 0, len(bare) - len(bare.lstrip()))
    data = bare.lstrip()
    delimiter = find_delimiter(data)
    first_row = data.partition(b"\n")[0].decode()
    width = len(first_row.split(delimiter if delimiter != " " else None))
    comments = text.split(b"\n", n_above)[: min(n_above, _HEAD_LINES)]
    for comment in reversed(comments):
        names = _names_in(comment.decode())
        if not _name_a_catalog(names, check):
            continue
        if len(names) == width:
            header = delimiter.join(f'"{name}"' for name in names).encode()
            table = b"\n" * (n_above - 1) + header + b"\n" + data
            cells = file_cells(table, replace(options, header_row=n_above), check=check)
            cells.repairs.add("column names read from a comment")
            return cells
        if not candidates(names[:1], "longitude") and candidates(names[:2], "latitude"):
            # Both known layouts start with the longitude, and would swap these coordinates.
            raise InputError(
                f"a comment names {len(names)} columns, but the rows have {width}. "
                "Give each column one name, without spaces."
            )
    # No comment names the columns, but the comments may have hidden a known layout.
    if not data or not re.match(r"[-+0-9]", first_row):
        return None
    cells = _in_known_layout(file_cells(bare, replace(options, header_row=0)))
    return None if NO_HEADER in cells.repairs else cells


def _names_in(comment: str) -> list[str]:
    text = re.sub(rf"^\s*{_MARK}\s*(?:[^\W\d][\w ]*[:=]\s)?", "", comment).replace('"', "")
    # A unit in brackets belongs to the name before it.
    gap = r"[,;|\t]" if re.search(r"[,;|\t]", text) else r"\s+(?![\s(\[])"
    return [name.strip() for name in re.split(gap, text.strip())]


def _name_a_catalog(names: list[str], check: Check) -> bool:
    try:
        check(names)
    except NotACatalogError:
        return False
    return True


def _in_known_layout(cells: Cells) -> Cells:
    """Give ZMAP's or pyCSEP's names to the columns of a headerless table that has its layout."""
    for names, fewest, patterns in _LAYOUTS:
        frame = cells.frame.rename(columns=dict(zip(cells.frame, names, strict=False)))
        if frame.shape[1] >= fewest and all(
            frame[name].str.fullmatch(pattern).all() for name, pattern in patterns.items()
        ):
            cells.frame = frame
            del cells.repairs[NO_HEADER]
            break
    return cells
