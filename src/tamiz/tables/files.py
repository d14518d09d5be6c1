"""A file's bytes, and the limits on how much is read."""

from __future__ import annotations

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from tamiz.core.errors import InputError

MAX_BYTES = 2**30
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of the source in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"it unpacks to more than the limit of {MAX_BYTES / 2**30:g} GB. "
            "Save only the rows and columns that you need."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    for count, limit, what in [
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ]:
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
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short. Get a fresh copy.") from None
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror}).") from None


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is gzipped."""
    with opened(path) as file:
        content = file.read(MAX_BYTES + 1)
        check_size(len(content))
        return _gunzip(content) if content.startswith(b"\x1f\x8b") else content


def _gunzip(packed: bytes) -> bytes:
    # Measured first, so that a file past the limit is refused without filling memory.
    with gzip.open(io.BytesIO(packed)) as stream:
        size = stream.seek(MAX_BYTES + 1)
        check_size(size)
        stream.seek(0)
        return stream.read(size)


def to_utf8(content: bytes) -> bytes:
    """Text saved as UTF-8, UTF-16 or Windows-1252, as UTF-8 without a byte-order mark."""
    # The library's test for prose is all but switched off, since a table of units fails it.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 CSV.")
    return str(match).encode().removeprefix(codecs.BOM_UTF8)


def lines_of(text: bytes) -> io.TextIOWrapper:
    """The lines of UTF-8 text, whatever ends them, without a second copy of it."""
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
