from datetime import datetime

import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema
from tamiz.tables.new_rows import read_like
from tamiz.tables.options import TableOptions
from tamiz.tables.reading import read_table
from tamiz.tables.records import records_from_rows, records_of

MARCH_4 = pd.Timestamp("2020-03-04")
SPANISH_DATES = ["28/05/2021", "22/03/2019"]


@pytest.fixture
def save(tmp_path, workbook):
    """Saves a column `x`. A float is a workbook's percent cell, and a datetime its date."""

    def save(cells, name="x", separator=";", beside="a"):
        if not isinstance(cells[0], str):
            shares = {f"B{i + 2}": "0%" for i, cell in enumerate(cells) if isinstance(cell, float)}
            return workbook([["id", name], *(["a", cell] for cell in cells)], formats=shares)
        lines = [f"id{separator}{name}", *(f"{beside}{separator}{cell}" for cell in cells)]
        (tmp_path / "t.csv").write_text("\n".join(lines))
        return tmp_path / "t.csv"

    return save


@pytest.fixture
def predict(save):
    def read(training, new, name="x", old=False, options=None, **layout):
        frame = read_table(save(training, name))[[name]]
        schema, dates = Schema.of(frame), frame.select_dtypes("datetime")
        records = (
            records_from_rows(schema, schema.encode(frame), dates)
            if old
            else records_of(frame, [name])
        )
        return read_like(save(new, name, **layout), records, options or TableOptions())[
            name
        ].tolist()

    return read


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize(
    ("training", "new", "right"),
    [
        (["1,381", "1,43"], ["1.125", "1.5"], [1.125, 1.5]),
        (["1,381", "1,43"], ["1,125"], [1.125]),
        (["500,5", "7.730"], ["2.500"], [2500]),
        (["500", "7730"], ["2,500"], [2500]),
        (["5%", "59%"], [0.3], [30]),
        ([0.05, 0.59], ["30 %"], [0.3]),
        (["5", "59"], [0.3], [30]),
        (["0.05", "0.59"], ["30%"], [0.3]),
        (["5%", "59%"], ["30"], [30]),
        (["500 m²", "7730 m²"], ["2500 m2"], [2500]),
        (["500", "7730"], ["2500 m²"], [2500]),
        (["43000", "44000"], [datetime(2020, 3, 4)], [43894]),
        (SPANISH_DATES, ["03/04/2020", "03/25/2020"], [MARCH_4, pd.Timestamp("2020-03-25")]),
        (SPANISH_DATES, ["43894"], [MARCH_4]),
        (["1", "9"], ["5000"], [5000]),
        (["a", "b", "c", "7"], ["7"], ["7"]),
    ],
)
def test_new_rows_get_the_training_scale(predict, training, new, right, old):
    assert predict(training, new, old=old) == right


@pytest.mark.parametrize(
    ("training", "new", "right"),
    [
        (SPANISH_DATES, ["04/03/2020"], [MARCH_4]),
        (["0.1%", "40%"], [0.3], [30]),
        (["0,5", "7.730,5"], ["2.500"], [2500]),
    ],
)
def test_what_only_a_record_settles(predict, training, new, right):
    assert predict(training, new) == right


@pytest.mark.parametrize(
    ("training", "new", "how", "cause"),
    [
        (["500 m²", "7730 m²"], ["2500 ft²"], {}, "'ft²'.*'m²'"),
        (["$5", "$70"], ["€20"], {}, "'€'"),
        (["5 kg", "70 kg"], ["20%"], {}, "'%'.*'kg'"),
        (["5 kg", "70 kg"], ["20 kg", "900 g"], {}, "in 'kg'"),
        (["500", "7730"], ["2500 ft²"], {"name": "area (m²)"}, "heading"),
        (["5", "70"], ["20 m"], {"name": "depth_cm"}, "heading"),
        (["5", "70"], ["9000 g"], {}, "no unit on record"),
        (["5%", "59%"], ["0.3"], {}, "100 times smaller"),
        (["0%", "59%"], ["0.3"], {}, "fraction"),
        ([0.05, 0.59], ["30"], {}, "100 times larger"),
        (["2", "9"], ["2100", "3500", "4800", "6000", "8800"], {}, "1,000 times larger"),
        (["500", "9000"], ["0.06", "0.2", "0.35", "0.5", "0.8"], {}, "10,000 times smaller"),
        (["0", "1"], ["0.5%"], {}, "percentage"),
        (SPANISH_DATES, ["2020"], {}, "held dates"),
        (SPANISH_DATES, ["20200304"], {}, "held dates"),
        (["2021-05-28", "2019-03-22"], ["04/03/2020"], {}, "date.order"),
        (["5", "70"], ["2020-03-04"], {}, "is a date"),
        (["5", "70"], ["2020-03-04"], {"old": True}, "is a date"),
        (["5", "70"], ["high"], {}, "'high'.*numbers"),
        (["0,5", "7.730,5"], ["2.500"], {"separator": ","}, "decimal"),
        (["1,381", "1,43"], ["1.125"], {"beside": "2,5"}, "decimal"),
    ],
)
def test_new_rows_that_differ_are_refused(predict, training, new, how, cause):
    with pytest.raises(InputError, match=f"row .*{cause}"):
        predict(training, new, **how)


def test_a_column_far_from_the_training_range_gets_a_note(save):
    records = records_of(read_table(save(["500", "900"])), ["x"])
    frame = read_like(save(["850", "5400", "9700"]), records, TableOptions())
    assert "far outside the training range" in next(iter(frame.attrs["repairs"]))


def test_an_option_outranks_the_training_file(predict):
    assert predict(SPANISH_DATES, ["03/04/2020"], options=TableOptions(date_order="mdy")) == [
        MARCH_4
    ]


def test_a_row_of_units_is_held_to_as_well(read, tmp_path):
    records = records_of(read("plot,y\n,t/ha\nP1,2.5\nP2,7\n"), ["y"])
    (tmp_path / "new.csv").write_text("plot,y\n,qq/ha\nP1,5\n")
    with pytest.raises(InputError, match=r"'qq/ha'.*'t/ha'"):
        read_like(tmp_path / "new.csv", records, TableOptions())
