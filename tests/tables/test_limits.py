import gzip
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tamiz.core.errors import InputError
from tamiz.tables import files
from tamiz.tables.reading import read_table

TABLE = pd.DataFrame({"a": [1, 5, 2, 9], "b": ["w", "x", "y", "z"]})


def rewrite(path, changes):
    """Replace the first of each pair of texts by the second, in a zip archive's members."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(*changes))


@pytest.mark.parametrize("what", ["rows", "columns", "cells"])
def test_limits_on_shape(read, monkeypatch, what):
    monkeypatch.setattr(files, f"MAX_{what.upper()}", 2)
    with pytest.raises(InputError, match=f"limit of 2 {what}"):
        read("a,b,c\n" + "1,2,3\n" * 3)


def test_the_limit_on_size_applies_after_unpacking(read, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="unpacks"):
        read(gzip.compress(b"1\n" * 5000))
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", " " * 10_000)
    with pytest.raises(InputError, match="unpacks"):
        read_table(tmp_path / "big.xlsx")


@pytest.mark.parametrize(
    ("piece", "n_pieces", "limit"),
    [(b"1\n", 12, "10,000,000 rows"), (b" ", 100, "200 times"), (b"ab,", 2, "20,000 columns")],
)
def test_a_small_gzip_is_refused_before_it_is_parsed(read, piece, n_pieces, limit):
    with pytest.raises(InputError, match=f"limit of {limit}"):
        read(gzip.compress(piece * 10**6) * n_pieces)


@pytest.mark.parametrize(("opening", "piece"), [(b"<quakeml>", b"<a/>"), (b'{"a":[', b"[],")])
def test_markup_that_swells_is_refused_sooner(read, opening, piece):
    with pytest.raises(InputError, match="limit of 200 times"):
        read(gzip.compress(opening + piece * 3_000_000))


def test_sparse_rows_count_in_full(read):
    header = "".join(f"@attribute a{j} real\n" for j in range(5000))
    with pytest.raises(InputError, match="200,000,000 cells"):
        read(f"@relation r\n{header}@data\n" + "{}\n" * 50_000)


def test_a_stray_cell_far_away(tmp_path):
    path = tmp_path / "t.xlsx"
    TABLE.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    book.active["CQ1048576"].number_format = "0.00"
    book.create_sheet("Notes")["CQ1048576"] = "x"
    book.save(path)
    assert read_table(path).shape == (4, 2)
    with pytest.raises(InputError, match=r"'Notes' is too large.*row 1,048,576 and column 95"):
        read_table(path, sheet="Notes")


def test_a_stray_cell_nearby_is_a_note(workbook):
    rows = [["a", "b"], [1, 2], [7, 3], [4, 9], *[[]] * 50, [None] * 9000 + [0]]
    assert read_table(workbook(rows)).shape == (3, 2)


def test_a_stray_cell_in_ods(tmp_path):
    TABLE.to_excel(tmp_path / "t.ods", index=False, engine="odf")
    stray = (
        b'<table:table-row table:number-rows-repeated="900000">'
        b"<table:table-cell/></table:table-row>"
        b'<table:table-row><table:table-cell table:number-columns-repeated="90"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    rewrite(tmp_path / "t.ods", (b"</table:table>", stray + b"</table:table>"))
    with pytest.raises(InputError, match="stray cell"):
        read_table(tmp_path / "t.ods")


def test_a_stray_cell_in_xls(read):
    dimensions = struct.pack("<HHIIHHH", 0x200, 14, 0, 65_536, 0, 256, 0)
    with pytest.raises(InputError, match="row 65,536 and column 256"):
        read(b"\xd0\xcf\x11\xe0" + dimensions)


def test_one_long_text_in_many_cells(workbook, monkeypatch):
    path = workbook([["x"]] * 100)
    rewrite(path, (b't="inlineStr"><is><t>x</t></is>', b't="s"><v>0</v>'))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 30_000}</t></si></sst>")
    monkeypatch.setattr(files, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match="too large"):
        read_table(path)


@pytest.mark.parametrize("nested", [False, True])
def test_parquet_is_measured_as_it_would_be_decoded(tmp_path, nested):
    column = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), ["x" * 10_000])
    if nested:
        column = pa.ListArray.from_arrays([0, len(column)], column)
    pq.write_table(pa.table({"t": column}), tmp_path / "t.parquet", store_schema=False)
    with pytest.raises(InputError, match="too large"):
        read_table(tmp_path / "t.parquet")
