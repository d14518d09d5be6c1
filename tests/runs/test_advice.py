"""The user's own advice, and the inputs that a form asks for."""

import io

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.runs.inputs import inputs_of, places_of

pytestmark = pytest.mark.usefixtures("without_reports")
QUICK = {"prepare": "none", "quiet": True}


def test_advice_for_a_class_is_saved_and_shown_by_the_command(make_table, command, tmp_path):
    table = make_table().drop(columns="amount")
    run = tamiz.compare(table, method="naive-bayes", out=tmp_path / "run", **QUICK)
    assert "advice" not in run.predict(table)
    run.advise({"fault": "=Replace it", "sound": " "})
    table.to_csv("new.csv", index=False)
    shown = pd.read_csv(io.StringIO(command("predict", "run", "new.csv")[1]), keep_default_na=False)
    pairs = set(zip(shown["prediction"], shown["advice"], strict=True))
    assert pairs == {("fault", "'=Replace it"), ("sound", "")}
    with pytest.raises(tamiz.InputError, match="'Fault' is not one of the classes"):
        run.advise({"Fault": "Replace it"})
    assert [each.label for each in run.advice()] == ["fault"]


def test_a_range_holds_its_lower_end_and_bad_ranges_change_nothing():
    table = pd.DataFrame({"wind": np.arange(61) % 7, "area": [5.0] * 50 + [1.0, 9.0] * 5 + [2.0]})
    run = tamiz.compare(table, method="linear", **QUICK)
    run.advise({(5, None): "Large", (None, 5): "Small"})
    for bad, cause in [
        ({(0, 6): "a", (5, 9): "b"}, "overlap"),
        ({(3, 3): "a"}, "is empty"),
        ({("nan", 3): "a"}, "cannot end a range"),
        ({"high": "a"}, "Give a range"),
    ]:
        with pytest.raises(tamiz.InputError, match=cause):
            run.advise(bad)
    predicted = run.predict(table.head(1), model="baseline")
    assert (predicted["prediction"][0], predicted["advice"][0]) == (5, "Large")
    assert predicted.attrs["notes"] == []


def test_each_quantity_of_a_relate_run_has_its_own_advice(make_table):
    table = make_table(60)[["a", "b", "amount"]]
    run = tamiz.relate(table, method="linear", repeats=1, **QUICK)
    run.advise({(None, None): "Order early."}, dataset="amount")
    estimates = run.predict(pd.DataFrame({"a": [0.1]})).set_index("column")
    assert estimates["advice"].to_dict() == {"b": "", "amount": "Order early."}


@pytest.mark.parametrize(
    ("names", "scale", "expected"),
    [
        (("Longitud (°)", "LAT"), 1, True),
        (("X", "Y"), 1, False),
        (("lon", "lat"), 1000, False),
        (("longevity", "latency"), 1, None),
    ],
)
def test_inputs_and_coordinates_are_described(make_table, names, scale, expected):
    table = make_table(60).drop(columns=["y", "c"])
    table[["a", "b"]] *= scale
    table = table.rename(columns=dict(zip("ab", names, strict=True)))
    models = tamiz.compare(table, method="linear", **QUICK).models()
    inputs = inputs_of(models)
    assert [one.record.name for one in inputs] == [*names, "site"]
    assert inputs[0].usual in table[names[0]].tolist()
    assert (inputs[2].labels, inputs[2].usual) == (["north", "south"], table["site"].mode()[0])
    places = places_of(models)
    assert (places and places.in_degrees) is expected
    assert places is None or (places.east, places.north) == names
