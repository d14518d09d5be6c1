"""Rows that come in batches or in time are split so, unasked, and earn no false claim."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tamiz

pytestmark = pytest.mark.usefixtures("without_reports")
SIMULATED = runpy.run_path(Path(__file__).parents[2] / "benchmarks/dependence.py")
NUMBERS = {"method": "linear,reptree", "quiet": True}
CLASSES = {"method": "logistic,knn", "prepare": "none", "quiet": True}


def patients(heading="patient", seed=0):
    rng = np.random.default_rng(seed)
    each = {heading: rng.permutation(60), "age": rng.integers(20, 80, 60)}
    each |= {"height": rng.normal(170, 9, 60).round(1), "ill": rng.choice(["yes", "no"], 60)}
    visits = pd.DataFrame(each).loc[np.repeat(range(60), 6)]
    visits.insert(1, "pulse", rng.normal(70, 5, 360).round())
    return visits.sample(frac=1, random_state=rng)


def daily(**columns):
    n = len(next(iter(columns.values())))
    return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=n), **columns})


@pytest.mark.parametrize("kind", SIMULATED["KINDS"])
def test_nothing_is_claimed_and_a_plain_effect_is_found(kind):
    def claims(effect, seeds):
        entries = (SIMULATED["study"](kind, "numbers", effect, s, **NUMBERS) for s in range(seeds))
        return np.array([SIMULATED["claims"](entry) for entry in entries])

    assert claims(0, 8).any(axis=1).sum() <= 1
    assert claims(6, 3).all()


@pytest.mark.parametrize("heading", ["patient", "PatientID", "k"])
def test_patients_are_kept_together(heading):
    table = patients(heading)
    run = tamiz.compare(table, **CLASSES)
    entry = run.entry()
    assert entry["split"] == {"kind": "group", "column": heading}
    assert (entry["verdict"], entry["recommended"]["name"]) == ("no_better", "constant")
    assert run.models().schema.names == ["pulse", "age", "height"]
    assert entry["known_batches"]["searched"]["test"]["balanced_accuracy"] > 0.7
    assert "--independent" in str(run)
    held = run.predictions().assign(patient=lambda p: table[heading].to_numpy()[p["row"]])
    assert held.groupby(["split", "patient"])["fold"].nunique().max() == 1


@pytest.mark.parametrize(
    "options", [{"ignore": "patient"}, {"input": ["age", "height"], "target": "ill"}]
)
def test_leaving_the_label_out_does_not_make_rows_independent(options, tmp_path):
    patients().to_csv(tmp_path / "visits.csv", index=False)
    assert (
        tamiz.compare(tmp_path / "visits.csv", **CLASSES, **options).entry()["batches"] == "patient"
    )


def test_batches_with_no_label_are_found_by_their_measurements():
    run = tamiz.compare(patients().drop(columns="patient"), **CLASSES)
    assert run.entry()["split"] == {"kind": "group", "column": "height"}
    assert "height" in run.models().schema.names


def test_independent_asks_about_known_batches():
    entry = tamiz.compare(patients(), independent=True, **CLASSES).entry()
    assert (entry["split"]["kind"], entry["verdict"]) == ("random", "beats_baseline")


def test_a_test_file_of_known_patients_is_taken_at_its_word():
    table = patients()
    entry = tamiz.compare(table[:240], test=table[240:], **CLASSES).entry()
    assert (entry["split"]["kind"], entry.get("batches")) == ("file", None)


@pytest.mark.parametrize("levels", [np.arange(25) * 10, np.arange(6), list("ABCDEFGH")])
def test_a_dose_or_a_treatment_is_no_batch(levels):
    rng = np.random.default_rng(0)
    place = np.repeat(np.linspace(0, 3, len(levels)), 20)
    table = pd.DataFrame(
        {"given": np.repeat(levels, 20), "crop": 4 * np.sin(place) + rng.normal(size=len(place))}
    )
    entry = tamiz.compare(
        table.assign(rain=rng.random(len(place))), target="crop", **NUMBERS
    ).entry()
    assert (entry["split"]["kind"], entry["verdict"]) == ("random", "beats_baseline")


@pytest.mark.parametrize(
    "arrange", [lambda t: t, lambda t: t[::-1], lambda t: t.sample(frac=1, random_state=0)]
)
def test_a_random_walk_is_no_better_than_its_last_value(arrange):
    rng = np.random.default_rng(1)
    table = daily(noise=rng.normal(size=400), price=100 + rng.normal(size=400).cumsum())
    run = tamiz.compare(arrange(table), **NUMBERS)
    entry = run.entry()
    assert entry["split"] == {"kind": "time", "column": "date"}
    assert (entry["verdict"], entry["recommended"]["name"]) == ("no_better", "last value")
    ahead = run.predict(pd.DataFrame({"date": ["2021-02-05", "2021-06-01"], "noise": 0}))
    assert ahead["prediction"].tolist() == [table["price"].iloc[-1]] * 2
    near, far = ahead["upper"] - ahead["lower"]
    assert far > 2 * near


def test_the_season_is_used_and_the_noise_is_not():
    rng = np.random.default_rng(0)
    season = 12 - 9 * np.cos(2 * np.pi * np.arange(1095) / 365.25)
    run = tamiz.compare(
        daily(wind=rng.gamma(2, size=1095), temp=season + rng.normal(size=1095)), **NUMBERS
    )
    assert run.entry()["recommended"]["test"]["mae"] < 1
    new = pd.DataFrame({"date": ["2023-01-01", "2023-07-02", "2023-07-02"], "wind": [1, 1, 6]})
    assert run.predict(new)["prediction"].tolist() == pytest.approx([3, 21, 21], abs=0.7)


def test_a_trend_is_carried_forward():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"year": range(1961, 2021), "rain": rng.normal(600, 99, 60)})
    run = tamiz.compare(table.assign(crop=np.arange(60) / 15 + rng.normal(0, 0.3, 60)), **NUMBERS)
    assert run.entry()["recommended"]["test"]["mae"] < 0.4


@pytest.mark.parametrize("effect", [0, 20])
def test_the_saved_model_has_learned_every_row_and_the_tested_one_stays(effect):
    rng = np.random.default_rng(0)
    promo = rng.integers(2, size=300)
    sales = 50 + effect * promo + 40 * (np.arange(300) >= 205) + rng.normal(0, 4, 300)
    run = tamiz.compare(daily(promo=promo, sales=sales), **NUMBERS)
    tomorrow = pd.DataFrame({"date": ["2020-10-27"], "promo": [0]})
    assert run.predict(tomorrow)["prediction"][0] == pytest.approx(90, abs=5)
    assert run.predict(tomorrow, tested=True)["prediction"][0] == pytest.approx(50, abs=5)
    assert "fitted again on all 300 rows" in str(run)


def test_noise_and_relate_split_as_compare_does():
    table = SIMULATED["both"](np.random.default_rng(0), 3)
    noise = tamiz.noise(table, method="linear", level=20, layout="rows", repeats=3, quiet=True)
    relate = tamiz.relate(table, target="y", method="linear", prepare="none", quiet=True)
    for entry in (noise.entry(), relate.entry()):
        assert (entry["split"], entry["batches"]) == ({"kind": "time", "column": "date"}, "site")
    estimate = relate.predict(pd.DataFrame({"x": [2.0, -2.0]}))["prediction"]
    assert estimate[0] - estimate[1] == pytest.approx(12, abs=2)


def test_independent_tables_are_left_alone(shared):
    from tamiz.studies.common.table import Table
    from tamiz.studies.compare.settings import CompareSettings

    paths = [*shared.glob("data/arff/*/*"), *shared.glob("data/keel/*/*-1tra.dat")]
    assert len(paths) > 30
    for path in paths:
        assert Table.of(path.name, tamiz.read_table(path), CompareSettings()).found == (), path
