import gzip
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

from tamiz.core.errors import AmbiguityError, InputError
from tamiz.tables.reading import as_frame, find_column, read_table

HEADER = "site,sown,yield,plants\n"
BODY = "Peñón,2010-04-03,1234.5,12\nSur,2010-04-15,-0.25,7\nPeñón,2011-12-01,,30\n"
CLEAN = HEADER + BODY
SPANISH = (
    "site;sown;yield;plants\n"
    "Peñón;03/04/2010;1.234,5;12\nSur;15/04/2010;-0,25;7\nPeñón;01/12/2011;s/d;30\n"
)
EXPECTED = pd.DataFrame(
    {
        "site": pd.Categorical(["Peñón", "Sur", "Peñón"]),
        "sown": pd.to_datetime(["2010-04-03", "2010-04-15", "2011-12-01"]),
        "yield": [1234.5, -0.25, np.nan],
        "plants": [12, 7, 30],
    }
)
SAME_TABLE = {
    "clean": CLEAN,
    "spanish": SPANISH,
    "cp1252": SPANISH.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + SPANISH,
    "title": "Trial of 2010,,,\n,,,\n" + CLEAN,
    "metadata": "Exported,2020-01-01\nAuthor,the lab\n\n" + CLEAN,
    "comments": "# one, two, three, four\n# five\n" + CLEAN,
    "commented header": "# a trial\n#" + CLEAN,
    "group names": "Where,,Result,\n" + CLEAN,
    "units": HEADER + ",,kg/ha,per m2\n" + BODY,
    "total": CLEAN + "Total,,1234.25,49\n",
    "statistics": CLEAN + "Mean,,617,16\nSD,,873,12\n",
    "footnote": CLEAN + "\nSource: the field book,,,\n",
    "blank rows": CLEAN.replace("\nSur", "\n\n,,,\n  \nSur"),
    "repeated header": CLEAN.replace("\nSur", f"\n{HEADER}Sur"),
    "spaces": CLEAN.replace(",", " , ").replace("Sur", '"Sur"'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "label case": CLEAN.replace("\nPeñón,2011", "\nPEÑÓN,2011"),
    "decomposed accent": CLEAN.replace("ón,2011", "o\u0301n,2011"),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands space": SPANISH.replace("1.234", "1\xa0234"),
    "minus sign": CLEAN.replace("-0.25", "−0.25"),
    "brackets": CLEAN.replace("-0.25", "(0.25)"),
    "units in cells": CLEAN.replace(".5,", ".5 kg,").replace(".25,", ".25 kg,"),
    "month first": SPANISH.replace("03/04", "4/3")
    .replace("15/04", "4/15")
    .replace("01/12", "12/1"),
    "month names": CLEAN.replace("2010-04-03", "3 de abril de 2010").replace(
        "2010-04-15", "15-Apr-10"
    ),
    **{mark: CLEAN.replace(",,", f",{mark},") for mark in ["NA", "?", "-", "#DIV/0!", "-999"]},
}


@pytest.mark.parametrize("variant", SAME_TABLE)
def test_untidy_files_give_the_clean_table(read, variant):
    assert_frame_equal(read(SAME_TABLE[variant]), EXPECTED)


def test_repairs_are_counted(read):
    assert read(CLEAN).attrs["repairs"] == {}
    assert read("Trial\n" + SPANISH + "Total;;1;49\n").attrs["repairs"] == {
        "rows above the table skipped": 1,
        "totals and notes below the table skipped": 1,
        "thousands marks removed": 1,
        "decimal commas read": 2,
        "marks read as missing values": 1,
    }


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks(tmp_path, suffix):
    path = tmp_path / f"book.{suffix}"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["A trial"]}).to_excel(book, sheet_name="Cover", index=False)
        EXPECTED.to_excel(book, sheet_name="Plots", index=False, startrow=2, startcol=1)
        pd.DataFrame({"x": [1.125, "2,5"]}).to_excel(book, sheet_name="Extra", index=False)
    assert_frame_equal(read_table(path), EXPECTED)
    assert_frame_equal(read_table(path, sheet=2), EXPECTED)
    assert read_table(path, sheet="extra")["x"].tolist() == [1.125, 2.5]
    with pytest.raises(InputError, match=r"--sheet.*'Plots'"):
        read_table(path, sheet="Nope")


def test_parquet_and_frames(tmp_path):
    EXPECTED.to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), EXPECTED)
    text = EXPECTED.astype({"site": "str"})
    assert_frame_equal(as_frame(pl.from_pandas(text)), EXPECTED)
    assert_frame_equal(as_frame(text.convert_dtypes(dtype_backend="pyarrow")), EXPECTED)


def test_the_callers_frame_is_not_changed():
    frame = pd.DataFrame({" x ": ["1,5", None], 0: [1.0, 2.0]}, index=[7, 7])
    before = frame.copy()
    tidy = as_frame(frame, nominal=["0"])
    assert_frame_equal(frame, before)
    assert frame.attrs == {}
    assert tidy["x"].iloc[0] == 1.5
    assert tidy["0"].tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("cells", "option", "choice", "first"),
    [
        (["1.100", "2.250"], "decimal", ",", 1100),
        (["1,100", "2,250"], "decimal", ",", 1.1),
        (["1.100", "2.250"], "decimal", ".", 1.1),
        (["03/04/2010", "05/04/2010"], "date_order", "dmy", pd.Timestamp("2010-04-03")),
        (["03/04/2010", "05/04/2010"], "date_order", "mdy", pd.Timestamp("2010-03-04")),
        (["14/03/21", "15/03/21"], "date_order", "ymd", pd.Timestamp("2014-03-21")),
        (["<0,05", "0,2"], "below_limit", "half", 0.025),
        (["< 0.05", "0.2"], "below_limit", "zero", 0),
    ],
)
def test_an_ambiguous_cell_names_the_option_that_settles_it(read, cells, option, choice, first):
    text = "id;x\n" + "".join(f"a;{cell}\n" for cell in cells)
    with pytest.raises(AmbiguityError, match=f"'x', row 2.*{option.replace('_', '.')}") as asked:
        read(text)
    error = pickle.loads(pickle.dumps(asked.value))
    assert error.option == option
    assert choice in error.choices
    assert cells[0] in error.question
    assert read(text, **{option: choice})["x"].iloc[0] == first


def test_other_columns_settle_the_decimal_mark(read):
    assert read("a;b\n1.100;2,5\n")["a"].tolist() == [1100]
    assert read("a;b\n1.100;2.5\n")["a"].tolist() == [1.1]


@pytest.mark.parametrize("n_rows", [2, 10, 500])
@pytest.mark.parametrize("typo", ["1O.5", "abc", "1..5", "12 kg"])
@pytest.mark.parametrize("at", [0, -1])
def test_a_typo_is_named_and_never_makes_a_column_nominal(read, n_rows, typo, at):
    cells = [f"{i}.5" for i in range(n_rows)]
    cells[at] = typo
    text = "site,x,y\n" + "".join(f"s{i},{cell},{i % 7}\n" for i, cell in enumerate(cells))
    with pytest.raises(InputError, match=f"'x', row {at % n_rows + 2}: '{typo}'"):
        read(text)
    assert read(text, missing=[typo])["x"].isna().sum() == 1
    assert typo in read(text, nominal=[" X"])["x"].cat.categories
    assert len(read(text, ignore=["x"])) == n_rows


def test_sizes_with_words_are_labels(read):
    frame = read("doors\n" + "2\n3\n4\n5more\n" * 5)
    assert list(frame["doors"].cat.categories) == ["2", "3", "4", "5more"]


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        ("oct mar aug", "mar aug oct"),
        ("Diciembre Enero Abril", "Enero Abril Diciembre"),
        ("sábado mar lunes", "lunes mar sábado"),
        ("Na K none", "K Na none"),
        ("aa Aa AA", "AA Aa aa"),
        ("- + -", "+ -"),
    ],
)
def test_labels_and_their_order(read, labels, order):
    frame = read("x,y\n" + "".join(f"{label},1\n" for label in labels.split()))
    assert list(frame["x"].cat.categories) == order.split()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_symbols_survive_every_encoding(read, encoding):
    frame = read("Nº;m²;€\n±;µg/kg;°C\nÑ;½;–ü\n".encode(encoding))
    assert frame.to_dict("list") == {"Nº": ["±", "Ñ"], "m²": ["µg/kg", "½"], "€": ["°C", "–ü"]}


def test_other_encodings_are_named_and_never_mixed(read):
    text = "site,y\nÑuble,1\nPeñón,2\n"
    assert list(read(text.encode("cp1252")).attrs["repairs"]) == [
        "text read as Windows-1252 (see --encoding)"
    ]
    assert read("site,y\nŁódź,1\n".encode("cp1250"), encoding="cp1250")["site"][0] == "Łódź"
    with pytest.raises(InputError, match="row 4 is not UTF-8"):
        read(text.encode() + "Biobío,3\n".encode("cp1252"))
    for name in ["klingon", "hex"]:
        with pytest.raises(InputError, match=f"encoding.? cannot be '{name}'"):
            read(text, encoding=name)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["100 m2", "107 m²", "9m^2"], [100, 107, 9]),
        (["10kg", "11 Kg", "12 kg."], [10, 11, 12]),
        (["R$ 10,50", "R$ 1.200,00", "-R$ 3,25"], [10.5, 1200, -3.25]),
        (["-$1.50", "($2.50)", "$-3.50", "$1,200.00"], [-1.5, -2.5, -3.5, 1200]),
        (["0,5\xa0%", "1,5 %", "−2%"], [0.5, 1.5, -2]),
        (["1 200,5 zł", "3,5 zł"], [1200.5, 3.5]),
        (["USD 12", "USD 7"], [12, 7]),
        (["12 kg ha-1", "14 kg/ha"], [12, 14]),
        (["4.5 meq/100g", "3 meq/100 g"], [4.5, 3]),
        (["35 公斤", "41公斤"], [35, 41]),
        (["1 day", "2 days"], [1, 2]),
        (["1 día", "2 días"], [1, 2]),
        (["₹1,20,000", "₹35,000"], [120_000, 35_000]),
        (["%12", "%3,5"], [12, 3.5]),
        (["12 cmol(+)/kg", "3.5 cmol(+)/kg"], [12, 3.5]),
        (['12"', '4.5"'], [12, 4.5]),
    ],
)
def test_units_and_currency_in_cells(read, cells, values):
    assert read("id;x\n" + "".join(f"a;{cell}\n" for cell in cells))["x"].tolist() == values


@pytest.mark.parametrize(
    "cells",
    [
        ["1A", "2A", "3A"],
        ["4th", "5th"],
        ["<40", ">=40"],
        ["P1", "P2"],
        ["REP 1", "REP 2"],
        ["0-20 cm", "20-40 cm"],
        ["2020Q1", "2021Q1"],
        ["12 kg", "500 g"],
        ["2 Mg/ha", "3 mg/ha"],
    ],
)
def test_codes_and_mixed_units_stay_labels(read, cells):
    assert read("y;x\n" + "".join(f"1;{cell}\n" for cell in cells))["x"].tolist() == cells


@pytest.mark.parametrize("cell", ["{} ± 0.2", "{} (0.2)", "PLN {}"])
def test_measurements_that_become_labels_are_pointed_out(read, cell):
    frame = read("id;x\n" + "".join(f"a;{cell.format(x)}\n" for x in (4.5, 3.2, 7.1)))
    assert "makes a column nominal (column 'x', row 2" in next(iter(frame.attrs["repairs"]))


def test_a_typo_among_units_is_named(read):
    with pytest.raises(InputError, match="row 8: 'about 9 kg'"):
        read("y,x\n" + "".join(f"1,{i} kg\n" for i in range(6)) + "1,about 9 kg\n")


def test_a_quotation_inside_a_cell(read):
    frame = read('id|place|y\n1|"Old Mill" pit, NW|2\n2|12" pipe|3\n3|"a|b"|4\n')
    assert frame["place"].tolist() == ['"Old Mill" pit, NW', '12" pipe', "a|b"]
    with pytest.raises(InputError, match=r"row 3.*stray quotation"):
        read('plot,site,y\n1,Sur,2\n2,",3\n3,",4\n')


def test_control_codes_are_spelled_out(read):
    for frame in [
        read("a\x1b[2J,y\nb\x07\u202e,1\n"),
        read("@relation r\n@attribute a\x1b[2J {b\x07\u202e,c}\n@data\nb\x07\u202e\n"),
        as_frame(pd.DataFrame({"a\x1b[2J": pd.Categorical(["b\x07\u202e"])})),
    ]:
        assert frame[r"a\x1b[2J"].tolist() == [r"b\x07\u202e"]


def test_case_can_be_kept(read):
    assert read("x\nab\nAB\nab\n", keep_case=True)["x"].tolist() == ["ab", "AB", "ab"]


@pytest.mark.parametrize(
    ("text", "columns", "n_rows"),
    [
        ("a,b,c,d\n,,3,\n", "a b c d", 1),
        ("a,b,c\nx,,\n", "a b c", 1),
        ("a,b,c\nx,1,2\ny,,\n", "a b c", 2),
        ("a,b,c\nx,NA,NA\ny,1,2\nz,3,4\n", "a b c", 3),
        ("a,b\nx,y\nz,w\n", "a b", 2),
        ("a,b\n", "a b", 0),
        ("400.5,class\n" + "1.5,a\n2.5,b\n" * 3, "400.5 class", 6),
        ("x\n1,5\n2,25\n", "x", 2),
        ("site,2001,2002\nSur,1.5,2.5\n", "site 2001 2002", 1),
        ("size,y\nbaja,1\nmedia,2\nalta,3\nmedia,4\n", "size y", 4),
        ("size,y\nbaja,1\nalta,7\nmedia,2\n", "size y", 3),
        ("colour,y\n#ff0000,1\n#00ff00,2\n", "colour y", 2),
        ("#,y\n1,a\n2,b\n", "# y", 2),
        ("a  b\n 1  2\n10 20\n", "a b", 2),
        ('a,b\n"x\ny",1\nz,2\n', "a b", 2),
    ],
)
def test_no_row_of_data_is_taken_for_anything_else(read, text, columns, n_rows):
    frame = read(text)
    assert (list(frame), len(frame)) == (columns.split(), n_rows)


def test_a_file_without_a_header_keeps_its_first_row(read):
    frame = read("5.1,3.5,a\n4.9,3.0,b\n")
    assert frame["column 1"].tolist() == [5.1, 4.9]
    assert list(read("x,y\na,b\nc,d\n", header_row=2)) == ["a", "b"]
    assert len(read("x,y\na,b\n", header_row=0)) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "row 3 has 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8\n", "row 4 has 2 cells"),
        ('a,b\n1,"x\n2,y\n', "row 2.*quotation"),
        ("a,b\n2010-01-01,1\n2010-02-30,2\n", "row 3: '2010-02-30' is not a date"),
        ("<!DOCTYPE html><html></html>", "web page"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
        (b"PK\x03\x04 broken", "workbook"),
        (CLEAN.encode("utf-16-be"), "not plain text"),
        (b"PAR1 broken", "Parquet"),
    ],
)
def test_unusable_files_are_named_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(content)


def test_find_column():
    assert find_column(["Grain yield", "x"], " grain  YIELD") == "Grain yield"
    assert find_column(["x", "X"], "X") == "X"
    with pytest.raises(InputError, match=r"'yeild'.*Did you mean 'yield'"):
        find_column(["yield", "x"], "yeild")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("residential_building.xlsx", (372, 109)),
        ("building_material_intensity.csv", (910, 85)),
        ("building_material_intensity_codebook.csv", (84, 7)),
        ("fars.dat.gz", (100_968, 30)),
        ("lasrosas_corn.tsv", (3443, 9)),
    ],
)
def test_real_tables(shared, name, shape):
    frame = read_table(shared / "data/tables" / name)
    assert frame.shape == shape
    assert frame.columns.is_unique
