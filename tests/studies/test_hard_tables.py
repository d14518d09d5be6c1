"""Small tables that once misled a default `compare`."""

import pandas as pd
import pytest

import tamiz

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_reports")]


@pytest.fixture
def study(shared):
    def run(name, **options):
        return tamiz.compare(shared / f"cases/tables/{name}.csv", quiet=True, jobs=1, **options)

    return run


@pytest.mark.parametrize("name", ["patients", "walk", "genotypes"])
def test_no_skill_is_claimed(study, name):
    entry = study(name).entry()
    assert entry["verdict"] == "no_better"
    assert entry["recommended"]["name"] == entry["baseline"]["name"]


@pytest.mark.parametrize(
    ("name", "options", "error"),
    [
        ("season", {"time": "date"}, 1.5),
        ("annual", {"time": "year"}, 0.35),
        ("huge-value", {}, 0.3),
        ("dose", {}, 0.3),
        ("panel", {}, 0.4),
    ],
)
def test_a_real_effect_is_found(study, name, options, error):
    entry = study(name, **options).entry()
    assert entry["verdict"] == "beats_baseline"
    assert entry["recommended"]["test"]["mae"] < error


def test_the_saved_model_knows_the_latest_level(study):
    day = pd.DataFrame({"date": [pd.Timestamp("2020-10-27")], "promo": [0]})
    assert study("shift", time="date").predict(day)["prediction"].item() == pytest.approx(90, abs=3)


def test_the_noise_beside_a_season_earns_nothing(study):
    importance = study("season", method="linear,m5p").entry()["importance"]
    assert importance["wind"] < 0.02 * importance["date"]


def test_intervals_follow_a_tree_s_size(study, shared):
    new = pd.read_csv(shared / "cases/tables/trees_new.csv").sort_values("dbh")
    result = study("trees").predict(new)
    inside = new["biomass"].between(result["lower"], result["upper"]).to_numpy()
    assert result["lower"].min() >= 0
    # The new trees are noisier: the true law, with the training rows' spread, covers 81 to 87%.
    assert inside.reshape(4, -1).mean(axis=1) == pytest.approx(0.86, abs=0.09)


def test_numbered_species_are_classes(study):
    assert study("coded", method="logistic").models().classes == ["1", "2", "3", "4"]


def test_a_stray_class_is_named_and_left_out(study):
    run = study("stray-class")
    assert "Left out, since no other row has that class" in str(run)
    assert run.entry()["searched"]["test"]["balanced_accuracy"] > 0.8


def test_a_huge_value_does_not_cost_a_forest_its_column(study):
    entry = study("huge-value", method="random-forest", prepare="none").entry()
    assert entry["searched"]["test"]["mae"] < 0.6  # 0.54 without that row, 1.5 without the column


def test_a_near_copy_of_the_target_gets_both_verdicts(study):
    assert study("leak", method="linear").entry()["without"]["columns"] == ["net_yield"]


@pytest.mark.parametrize(("name", "needed"), [("curing", "age_days"), ("factorial", "nitrogen")])
def test_a_measurement_or_a_treatment_is_an_input(study, name, needed):
    entry = study(name, method="linear,m5p").entry()
    assert (entry["split"]["kind"], entry["verdict"]) == ("random", "beats_baseline")
    assert entry["importance"][needed] > 0


def test_a_class_that_resampling_wipes_out_is_noted(study):
    run = study("separable", prepare="cnn", method="c45")
    assert "Resampling leaves almost no training rows" in str(run)


def test_known_genotypes_are_told_apart(study):
    known = study("genotypes", method="linear").entry()["known_batches"]
    assert known["verdict"] == "beats_baseline"


@pytest.fixture
def predicted(shared):
    def run(train, new, **reading):
        folder, options = shared / "cases/predict", {"prepare": "none", "method": "linear"}
        run = tamiz.compare(folder / train, reading=reading, quiet=True, jobs=1, **options)
        return run.predict(folder / new)["prediction"][0]

    return run


@pytest.mark.parametrize(
    ("train", "new", "reading"),
    [
        ("train-es.csv", "new-us-two.csv", {"decimal": ",", "date_order": "dmy"}),
        ("train-us.csv", "new-serial.csv", {}),
        ("train-pct.csv", "new-pct.xlsx", {}),
    ],
)
def test_new_rows_written_another_way_get_the_same_prediction(predicted, train, new, reading):
    assert predicted(train, new, **reading) == pytest.approx(3156, rel=0.03)


def test_new_rows_in_another_unit_are_refused(predicted):
    with pytest.raises(tamiz.InputError, match="ft²"):
        predicted("train-unit.csv", "new-ft.csv")
