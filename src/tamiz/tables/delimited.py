"""Rows of text separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from tamiz.core.errors import InputError
from tamiz.tables.cells import Row
from tamiz.tables.files import MAX_COLUMNS, check_shape, lines_of

_SAMPLE_LINES = 100
_SAMPLE_WIDTH = 100_000
_LONG_LINE = 1_000_000


def find_delimiter(text: bytes) -> str:
    """The separator that splits the most lines of the sample into one number of cells."""
    told = re.match(rb'"?sep=([,;\t|])', text)
    if told:
        return told[1].decode()
    lines = (line[:_SAMPLE_WIDTH] for line in lines_of(text) if line.strip())
    sample = list(islice(lines, 3 * _SAMPLE_LINES))
    sample = ([line for line in sample if line[0] != "#"] or sample)[:_SAMPLE_LINES]
    unquoted = re.sub(r'(?<![^\s,;|])"(?:[^"]|"")*"', "x", "".join(sample)).strip("\n").split("\n")
    if not sample:
        return ","
    # Commas and spaces also occur inside cells, so on equal evidence they come last.
    shares = {mark: _share_alike([line.count(mark) for line in unquoted]) for mark in "\t;|,"}
    best = max(shares, key=lambda mark: shares[mark] - 0.1 * (mark == ","))
    if shares[best] >= 0.5 and best in "".join(unquoted[: len(unquoted) // 2 + 1]):
        only_decimals = all(re.fullmatch(r"-?[\d.]+(,\d+)? *", line) for line in unquoted[1:])
        if best != "," or "," in unquoted[0] or not only_decimals:
            return best
        return ";"
    spaced = _share_alike([len(line.split()) - 1 for line in unquoted]) > 0.8
    if spaced and re.search(r'\d|" +"', sample[-1]):
        return " "
    return best if shares[best] else ","


def _share_alike(counts: list[int]) -> float:
    return max((counts.count(count) for count in set(counts) - {0}), default=0) / len(counts)


def delimited_rows(text: bytes, delimiter: str) -> Iterator[Row]:
    """The rows of UTF-8 text, each with the number of the line that it starts on."""
    text = re.sub(rb'\A"?sep=[,;\t|][^\r\n]*', b"", text)
    lines = _tidy_lines(text, delimiter)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and _swallows_rows(cells, delimiter):
                raise csv.Error("a quoted cell runs over whole rows")
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"row {number} cannot be split into cells ({error}). Look for a stray quotation "
            "mark there; one inside a quoted cell must be doubled."
        ) from None


def _tidy_lines(text: bytes, delimiter: str) -> Iterator[str]:
    """Lines in which a cell that only opens with a quotation, like "Old Mill" pit, is quoted."""
    ends = f"{delimiter}\n"
    padded = re.compile(f'" +(?=[{ends}]|$)')
    part_quoted = re.compile(f'(?<![^{ends}]) *"[^"{ends}]+"[^"{ends}][^{ends}]*')
    # Either needs text after a closing quote. Looking for that first is several times quicker.
    untidy = re.compile(f'(?:[^"]*+"[^"]*+"(?![^{ends}]))*+[^"]*+"')
    for line in lines_of(text):
        if len(line) > _LONG_LINE:
            check_shape(0, len(line.split(None if delimiter == " " else delimiter, MAX_COLUMNS)))
        if '"' in line and delimiter != " " and untidy.match(line):
            line = padded.sub('"', line)
            line = part_quoted.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', line)
        yield line


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    """Whether each line of a record would be a full row if its quotes were only characters."""
    counts = {line.count(delimiter) for line in delimiter.join(cells).split("\n")}
    return len(cells) > 2 and counts == {len(cells) - 1}
