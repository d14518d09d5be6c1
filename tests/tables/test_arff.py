import numpy as np
import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.tables.folds import fold_pairs
from tamiz.tables.reading import read_table

HEADER = "% note\n@RELATION r\n@attribute 'x y' REAL[0,9]\n@attribute c{z, 'a, b','?'} {2}\n@data\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.arff").write_text(text)
        return read_table(tmp_path / "t.arff", **options)

    return read


def test_quotes_comments_and_sparse_rows(read):
    frame = read(HEADER + "1e1 z\n'2', 'a, b' % why\n?,'?',{1}\n{}\n{1 ?}\n<null>,z,\n")
    np.testing.assert_array_equal(frame["x y"], [10, 2, np.nan, 0, 0, np.nan])
    assert list(frame["c"].cat.categories) == ["z", "a, b", "?"]
    assert frame["c"].cat.codes.tolist() == [0, 1, 2, 0, -1, 0]


def test_dates_and_strings(read):
    frame = read(
        '@relation r\n@attribute d date "dd/MM/yyyy HH:mm"\n@attribute s string\n@data\n'
        "'03/04/2010 15:30','it\\'s'\n"
    )
    assert frame.iloc[0].tolist() == [pd.Timestamp("2010-04-03 15:30"), "it's"]


@pytest.mark.parametrize(
    ("pattern", "text", "time"),
    [
        ("dd/MM/yy", "03/04/65", "1965-04-03"),
        ("yyyy-MM-dd H:m:s", "2001-04-03 1:2:3", "2001-04-03 01:02:03"),
        ("EEE MMM dd HH:mm:ss z yyyy", "Tue Apr 03 12:12:12 CEST 2001", "2001-04-03 10:12:12"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2001-04-03T12:00:00.250-03:00", "2001-04-03 15:00:00.25"),
        ("EEEE, MMMM d, ''yy h:mm a", "Tuesday, April 3, '01 12:05 AM", "2001-04-03 00:05"),
        ("hh 'o''clock' a, z", "01 o'clock PM, GMT+05:30", "1970-01-01 07:30"),
        ("yyyyMMddHHmm", "200104031205", "2001-04-03 12:05"),
        ("yyyy-DDD", "2001-093", "2001-04-03"),
        ("yyyy", "1850", "1850-01-01"),
    ],
)
def test_java_date_patterns(read, pattern, text, time):
    frame = read(f'@relation r\n@attribute t date "{pattern}"\n@data\n"{text}"\n?\n')
    assert frame["t"].tolist() == [pd.Timestamp(time), pd.NaT]


@pytest.mark.parametrize("text", ["2001-02-30 UTC", "2001-02-03 IST", "soon"])
def test_an_unreal_date_or_a_doubtful_zone_is_named(read, text):
    with pytest.raises(InputError, match=f"row 4: .*{text}"):
        read(f'@relation r\n@attribute t date "yyyy-MM-dd z"\n@data\n"{text}"\n')


def test_signs_inside_keel_labels(read):
    frame = read(
        "@relation r\n@attribute a {<5%, >5%}\n@attribute b {d'Or, n}\n@data\n<5%, d'Or\n>5%,n\n"
    )
    assert frame.to_dict("list") == {"a": ["<5%", ">5%"], "b": ["d'Or", "n"]}


def test_keel_roles_put_the_output_last(read):
    frame = read(
        "@relation r\n@attribute Class {positive, very negative}\n@attribute id integer [1,9]\n"
        "@attribute x real\n@input x\n@output Class\n@data\nvery negative , 1, 2.5\n"
    )
    assert frame.to_dict("list") == {"x": [2.5], "Class": ["very negative"]}
    assert frame["Class"].cat.categories[0] == "positive"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1", "1 values"),
        ("1,z,7", "3 values"),
        ("1,Z", "not among the declared"),
        ("one,z", "not a number"),
        ("1,z,{2.5}", "weight"),
        ("{5 1}", "sparse"),
        ("1,'z", "never closed"),
    ],
)
def test_faulty_rows_are_named(read, row, message):
    with pytest.raises(InputError, match=f"row 6: .*{message}"):
        read(HEADER + row)


def test_an_ignored_column_may_be_faulty(read):
    assert read(HEADER + "1,other", ignore=["C"])["x y"].tolist() == [1]


def test_real_files_have_their_published_shapes(shared):
    listing = (shared / "data/SOURCES.md").read_text().splitlines()
    entries = [line.split(" | ") for line in listing if line.startswith(("| arff/", "| keel/"))]
    assert len(entries) > 30
    for name, *_, rows, notes in entries:
        shape = read_table(shared / "data" / name[2:]).shape
        assert shape == (int(rows), int(notes.split()[0])), name


def test_fold_files_are_paired_in_order(tmp_path):
    folds = [tuple(tmp_path / f"a-b-10-{k}{p}.dat" for p in ("tra", "tst")) for k in (1, 2, 10)]
    whole = tmp_path / "a-b.dat"
    for path in [whole, *(path for fold in folds for path in fold)]:
        path.touch()
    assert fold_pairs([tmp_path]) == ({"a-b": folds}, [])
    assert fold_pairs([whole, folds[1][0]]) == ({"a-b": [folds[1]]}, [whole])
    folds[0][1].unlink()
    with pytest.raises(InputError, match="10-1tst"):
        fold_pairs([tmp_path])
