"""Small tables that once misled a default `compare`."""

import pandas as pd
import pytest

import tamiz

pytestmark = pytest.mark.usefixtures("without_reports")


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
