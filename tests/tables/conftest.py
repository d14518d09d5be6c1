import openpyxl
import pytest

from tamiz.tables.reading import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    """Saves rows as xlsx, with merged ranges and the number formats of some cells."""

    def save(rows, merged=(), formats=None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for cell, pattern in (formats or {}).items():
            book.active[cell].number_format = pattern
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save
