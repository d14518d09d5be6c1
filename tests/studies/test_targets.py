"""Targets as people code them, inputs that mislead, and intervals that hold."""

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.evaluation.intervals import Intervals

pytestmark = pytest.mark.usefixtures("without_reports")
FEW = {"method": "reptree,knn", "prepare": "none", "quiet": True}


def coded(heading, centres):
    rng = np.random.default_rng(0)
    codes = np.tile(np.arange(len(centres)), 40)
    a, b = (np.array(centres)[codes] + rng.normal(0, 0.4, (len(codes), 2))).T
    return pd.DataFrame({"a": a, "b": b, heading: codes + 1})


@pytest.mark.parametrize(("heading", "n_datasets"), [("species", 1), ("y", 2)])
def test_numbered_classes_are_classes(heading, n_datasets):
    table = coded(heading, [(0, 0), (6, 0), (2, 2), (4, -2)])
    run = tamiz.compare(table, **FEW)
    assert set(run.predict(table)["prediction"]) == {1, 2, 3, 4}
    assert len(run.summary["datasets"]) == n_datasets


def test_grades_in_order_are_studied_both_ways_unless_a_setting_decides():
    table = coded("grade", [(i, 0) for i in range(6)])
    entries = tamiz.compare(table, **FEW).summary["datasets"]
    assert [(e["name"], e["metric"]) for e in entries] == [
        ("table", "mae"),
        ("table [as classes]", "balanced_accuracy"),
    ]
    few = coded("grade", [(i, 0) for i in range(3)])
    for options in ({"metric": "rmse"}, {"method": "m5p"}):
        (entry,) = tamiz.compare(few, **FEW | options).summary["datasets"]
        assert "rmse" in entry["searched"]["test"]


def test_counts_are_numbers_first_though_nothing_predicts_them():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 3))).assign(visits=rng.poisson(1.5, 300))
    entries = tamiz.compare(table, **FEW).summary["datasets"]
    assert [entry["name"] for entry in entries] == ["table", "table [as classes]"]


@pytest.mark.parametrize("labels", [("lo", "hi", "odd"), (0, 1, 9)])
def test_a_stray_label_is_named_and_left_out(labels):
    table = coded("y", [(0, 0), (3, 3)])
    table["y"] = np.array(labels)[np.where(table.index == 5, 2, table["y"] - 1)]
    run = tamiz.compare(table, **FEW)
    assert len(run.models().classes) == 2
    assert f"'{labels[2]}' (data row 6)" in str(run)


def test_the_positive_class_is_named_and_does_not_follow_the_split():
    table = coded("y", [(0, 0), (3, 3)]).replace({"y": {1: "cat", 2: "dog"}})
    runs = [tamiz.compare(table, seed=seed, split=0.63, **FEW) for seed in range(4)]
    assert {run.entry()["positive"] for run in runs} == {"dog"}
    assert "The positive class is 'dog'." in str(runs[0])


def test_too_many_classes_are_refused():
    table = pd.DataFrame({"x": np.arange(900.0) / 7, "y": [f"c{i % 300}" for i in range(900)]})
    with pytest.raises(tamiz.InputError, match="300 classes, and the limit is 200"):
        tamiz.compare(table)


def test_a_near_copy_of_the_target_gets_a_verdict_without_it():
    rng = np.random.default_rng(0)
    gross = rng.normal(6, 1.5, 300)
    table = pd.DataFrame({"rain": rng.random(300), "net": gross * rng.uniform(0.88, 0.92, 300)})
    run = tamiz.compare(table.assign(gross=gross), **FEW)
    assert run.entry()["verdict"] == "beats_baseline"
    assert run.entry()["without"]["columns"] == ["net"]
    assert run.entry()["without"]["verdict"] == "no_better"
    assert "Without net, test MAE" in str(run)


def test_a_measurement_that_counts_up_is_an_input_but_a_row_number_is_not():
    rng = np.random.default_rng(0)
    age = np.arange(1, 121)
    table = pd.DataFrame({"No.": age, "age_days": age, "heat": rng.normal(size=120)})
    run = tamiz.compare(table.assign(strength=8 * np.log(age) + rng.normal(size=120)), **FEW)
    assert run.models().schema.names == ["age_days", "heat"]
    assert run.entry()["verdict"] == "beats_baseline"
    by_class = tamiz.compare(table.assign(kind=np.repeat(["a", "b"], 60)), **FEW)
    assert by_class.models().schema.names == ["heat"]
    exact = tamiz.compare(table.assign(strength=8 * np.log(age)), **FEW)
    assert exact.models().schema.names == ["age_days", "heat"]
    by_size = tamiz.compare(table.assign(strength=np.sort(rng.normal(size=120))), **FEW)
    assert by_size.models().schema.names == ["heat"]


def test_one_wild_input_does_not_decide_a_score():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.normal(size=120)}).eval("y = 2 * a")
    table["y"] += rng.normal(0, 0.3, 120)
    table.loc[7, "a"] = 1e9
    run = tamiz.compare(table, method="linear,extra-trees", quiet=True)
    assert run.entry()["verdict"] == "beats_baseline"
    assert run.entry()["searched"]["test"]["mae"] < 0.4


def test_class_counts_after_resampling_are_kept_and_a_collapse_is_noted():
    table = coded("y", [(0, 0)] * 4 + [(20, 20)]).assign(y=lambda t: t["y"] == 5)
    run = tamiz.compare(table, method="c45", prepare="cnn,ros", quiet=True)
    counts = run.findings.datasets[0].search.resampled
    assert counts["cnn"][0] < 5
    assert counts["ros"][0] == counts["ros"][1] > 100
    assert "almost no training rows of a class: cnn (" in str(run)


def test_each_figure_stands_under_its_own_name(make_table):
    run = tamiz.compare(make_table(90), target="amount", method="linear,m5p,knn,svm", quiet=True)
    scores = run.results.query("part == 'test'").set_index("name")["mae"]
    entry = run.entry()
    assert entry["searched"]["name"] == "winner of each split"
    for role in ("searched", "baseline", "recommended", "hindsight"):
        assert entry[role]["test"]["mae"] == pytest.approx(scores[entry[role]["name"]])
    assert len(run.predict(make_table(5), model=entry["searched"]["name"])) == 5


def forest(n, seed):
    rng = np.random.default_rng(seed)
    girth = rng.uniform(3, 80, n)
    return pd.DataFrame({"girth": girth, "mass": 0.1 * girth**2.4 * rng.lognormal(0, 0.25, n)})


def test_intervals_hold_in_each_quarter_of_a_skewed_target():
    run = tamiz.compare(forest(1500, 0), prepare="none,log", method="m5p,knn", quiet=True)
    new = forest(4000, 1)
    predicted = run.predict(new)
    inside = new["mass"].between(predicted["lower"], predicted["upper"])
    assert inside.groupby(pd.qcut(new["girth"], 4)).mean().between(0.85, 0.95).all()
    assert run.predict(new, model="m5p")[["prediction", "lower"]].min(axis=None) >= 0
    assert run.entry()["coverage"]["share"] == pytest.approx(0.9, abs=0.05)
    assert run.predict(pd.DataFrame({"girth": [0.5]}), model="m5p")["upper"].item() > 0.5


@pytest.mark.parametrize("n_rows", [400, 4000])
def test_intervals_narrow_where_the_errors_do(n_rows):
    rng = np.random.default_rng(0)
    predicted = rng.uniform(0, 10, n_rows)
    intervals = Intervals.fit(predicted + rng.normal(size=n_rows) * (11 - predicted), predicted)
    wide, narrow = np.diff(intervals.around(np.array([1.0, 9.0])), axis=0)[0]
    assert (wide, narrow) == pytest.approx((3.29 * 10, 3.29 * 2), rel=0.3)
