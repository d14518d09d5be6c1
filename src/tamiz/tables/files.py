"""A file's bytes, and the limits on how much is read."""

import codecs
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from tamiz.core.errors import AmbiguityError, InputError, visible

MAX_BYTES = 2**30
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
# Real tables pack to a fifth or so. What swells far more is refused before it is unpacked.
MAX_SWELLING = 200
ALWAYS_UNPACKED = 2**26
# Parsed XML and JSON can take 30 times the memory of their text.
_ALWAYS_PARSED = 2**23

_CHUNK = 2**22
_UTF8_LETTER = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x89][\x80-\xbf]")
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of the source in front of any InputError."""
    try:
        yield
    except InputError as error:
        error.args = (f"{visible(source)}: {error}",)
        raise


def check_size(n_bytes: int, n_packed: int = MAX_BYTES, allowed: int = ALWAYS_UNPACKED) -> None:
    """Refuse content that is too large, in itself or for the size of its compressed file."""
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"it is too large: it unpacks to more than the limit of {MAX_BYTES / 2**30:g} GB. "
            "Save only the rows and columns that you need."
        )
    if n_bytes > max(allowed, MAX_SWELLING * n_packed):
        raise InputError(
            f"it is too large: it unpacks to more than the limit of {MAX_SWELLING} times its "
            "size. If it is a real table, save it as plain CSV."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    _check_count(n_rows, MAX_ROWS, "rows")
    _check_count(n_columns, MAX_COLUMNS, "columns")
    _check_count(n_rows * n_columns, MAX_CELLS, "cells")


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it has more than the limit of {limit:,} {what}. Use a part of it.")


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """A file that is within the size limit, with any failure to read it put in plain words."""
    try:
        check_size(path.expanduser().stat().st_size)
        with path.expanduser().open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError("there is no such file. Check its name and folder.") from None
    except IsADirectoryError:
        raise InputError("this is a folder. Name a file inside it.") from None
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError("the gzip file is damaged or cut short. Get a fresh copy.") from None
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror}).") from None


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is gzipped."""
    with opened(path) as file:
        source = file if file.seekable() else io.BytesIO(file.read(MAX_BYTES + 1))
        is_packed = source.read(2) == b"\x1f\x8b"
        source.seek(0)
        stream = gzip.GzipFile(fileobj=source) if is_packed else source
        size = _measure(stream, source)
        stream.seek(0)
        return stream.read(size)


def _measure(stream: io.BufferedIOBase, source: io.BufferedIOBase) -> int:
    """The size of a stream, which is refused at the first limit without being kept in memory."""
    chunk = stream.read(_CHUNK)
    has_rows = not chunk.lstrip().startswith((b"<", b"{"))
    line_end, separator = (max(marks, key=chunk.count) for marks in (b"\n\r", b",;\t|"))
    size = n_lines = n_separators = 0
    while chunk:
        size += len(chunk)
        check_size(size, source.tell(), ALWAYS_UNPACKED if has_rows else _ALWAYS_PARSED)
        if has_rows:
            codes = np.frombuffer(chunk, np.uint8)
            n_lines += int(np.count_nonzero(codes == line_end))
            n_separators += int(np.count_nonzero(codes == separator))
            _check_count(n_lines - 1, MAX_ROWS, "rows")
            _check_count(n_separators, MAX_CELLS, "cells")
        chunk = stream.read(_CHUNK)
    return size


def to_utf8(
    content: bytes,
    encoding: str | None = None,
    repairs: Counter[str] | None = None,
    usual: str | None = None,
) -> bytes:
    """Text as UTF-8 without a byte-order mark. Any other encoding is named in `repairs`.

    `usual` is the encoding to expect besides UTF-8 and UTF-16, in place of Windows-1252.
    """
    if encoding:
        text, name = _decoded_as(content, encoding), codecs.lookup(encoding).name
    else:
        text, name = _decoded(content, usual or "cp1252")
    if repairs is not None and not name.lower().startswith("utf-8"):
        repairs[f"text read as {name} (see --encoding)"] += 1
    return text.encode(errors="backslashreplace").removeprefix(codecs.BOM_UTF8)


def _decoded_as(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"row {line} is not {encoding} text. Retype its accents and symbols or, if the whole "
            "file is in another encoding, name that with --encoding."
        ) from None
    except LookupError, ValueError:
        raise InputError(
            f"--encoding cannot be {encoding!r}. Use a name such as utf-8, cp1250 or shift_jis."
        ) from None


def _decoded(content: bytes, usual: str) -> tuple[str, str]:
    # The library's test for prose is all but switched off, since a table of units fails it.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", usual],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise AmbiguityError(
            "it is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with --encoding, "
            "or save it as UTF-8 CSV.",
            "encoding",
            "Which encoding was the file saved in?",
            ["utf-8", "cp1250", "cp1251", "shift_jis", "gb18030", "mac_roman"],
        )
    if match.encoding == "cp1252" and _UTF8_LETTER.search(content):
        # Either encoding would garble a part, so the first line that is not UTF-8 is named.
        _decoded_as(content, "UTF-8")
    return str(match), _ENCODINGS.get(match.encoding, match.encoding)


def lines_of(text: bytes) -> io.TextIOWrapper:
    """The lines of UTF-8 text, whatever ends them, without a second copy of it."""
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
