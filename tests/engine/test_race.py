"""Within a budget, cells race on samples, and the choice stays honest and repeatable."""

import re
import threading

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.engine.events import Advance, Estimate, Planned
from tamiz.engine.race import Race

pytestmark = pytest.mark.usefixtures("without_reports")
GRID = {
    "ignore": "amount",
    "prepare": "none,rus,ros,smote",
    "method": "c45-cs,rus-boost,under-bagging,naive-bayes,logistic",
    "quiet": True,
}
RACE = GRID | {"budget": 0.004}


@pytest.fixture(scope="module")
def table(make_table):
    return make_table(6000)


def test_the_leaders_do_as_well_as_the_whole_grid_and_the_rest_are_listed(table):
    heard = []
    raced = tamiz.compare(table, progress=heard.append, **RACE)
    whole = tamiz.compare(table, budget="none", **GRID)
    scores = [run.entry()["searched"]["test"]["balanced_accuracy"] for run in (raced, whole)]
    assert scores[0] > scores[1] - 0.01
    cells = raced.summary["cells"]
    assert cells["planned"] == cells["done"] + cells["skipped"] == whole.summary["cells"]["done"]
    notes = raced.results.query("status == 'skipped'")["note"]
    stage = r"dropped at stage \d of the race, on [\d,]+ rows \(balanced_accuracy 0\.\d+\)"
    assert notes.str.fullmatch(f"{stage}|too slow for the budget.*").all()
    assert notes.str.contains("stage 1").any()
    assert len(raced.findings.datasets[0].search.notes) < 10
    assert sum(isinstance(event, Estimate) for event in heard) == 1
    assert max(event.share for event in heard[:-1] if isinstance(event, Advance)) < 1


def test_a_race_ends_once_every_cell_left_can_be_a_leader(table, monkeypatch):
    sizes, drop_losers = [], Race.drop_losers

    def noted(race, *results):
        sizes.append(list(race.sizes))
        drop_losers(race, *results)

    monkeypatch.setattr(Race, "drop_losers", noted)
    monkeypatch.setattr(Race, "_affordable", lambda _, ranked: {ranked[0].name})
    tamiz.compare(table, **RACE)
    (planned,) = sizes
    assert len(planned) > 1


def test_a_race_is_the_same_after_a_resume_on_other_cores(table, tmp_path):
    stop = threading.Event()

    def listener(_):
        if list(tmp_path.glob(".work/race-1-*")):
            stop.set()

    with pytest.raises(tamiz.Cancelled):
        tamiz.compare(table, out=tmp_path, jobs=1, progress=listener, cancel=stop, **RACE)
    runs = tamiz.compare(table, out=tmp_path, jobs=2, **RACE), tamiz.compare(table, jobs=1, **RACE)
    pd.testing.assert_frame_equal(*(run.results.drop(columns="seconds") for run in runs))


def test_a_cluster_that_loses_a_worker_gives_the_local_results(table, cluster_that_loses_a_worker):
    runs = [tamiz.compare(table, **RACE | where) for where in (cluster_that_loses_a_worker, {})]
    assert runs[0].summary == runs[1].summary
    pd.testing.assert_frame_equal(*(run.predictions() for run in runs))
    pd.testing.assert_frame_equal(*(run.results.drop(columns="seconds") for run in runs))


@pytest.mark.parametrize("repeats", [1, 3])
def test_neither_test_nor_validation_labels_decide_the_race(table, repeats, monkeypatch):
    from tamiz.engine.race import Race

    seen, start = [], Race.__init__

    def spy(race, dataset, fold, kept):
        start(race, dataset, fold, kept)
        seen.append((np.r_[race._pool, race._held], np.concatenate([f.held for f in kept])))

    monkeypatch.setattr(Race, "__init__", spy)
    tamiz.compare(table, repeats=repeats, **RACE | {"budget": 0.004 * repeats})
    assert len(seen) == repeats
    assert all(len(raced) > 2000 and not np.isin(raced, held).any() for raced, held in seen)


def test_a_race_among_shuffled_labels_earns_no_trust(table):
    def recommended(seed):
        shuffled = table[:3000].assign(y=np.random.default_rng(seed).permutation(table["y"][:3000]))
        return tamiz.compare(shuffled, **RACE | {"budget": 0.002}).entry()["recommended"]["name"]

    assert [recommended(seed) for seed in range(6)].count("constant") >= 5


@pytest.mark.parametrize("budget", ["soon", 0])
def test_a_bad_budget_is_refused(table, budget):
    with pytest.raises(tamiz.InputError, match=re.escape("`budget`: ")):
        tamiz.compare(table, budget=budget)


@pytest.mark.parametrize(("folds", "validated"), [(2, 2), (3, 1), (4, 2), (5, 2)])
def test_a_race_takes_the_folds_that_can_be_spared(table, folds, validated):
    run = tamiz.compare(table, folds=folds, jobs=1, **RACE)
    held = pd.read_parquet(run.path / "predictions" / f"{run.entry()['file']}.parquet")
    assert held.query("part == 'validation'")["fold"].nunique() == validated
    assert (run.summary["cells"]["skipped"] > 0) == (folds > 2)


@pytest.mark.parametrize(
    ("n_rows", "options", "n_folds"),
    [
        (120, {"ignore": "amount"}, 5),
        (400, {"ignore": "amount"}, 3),
        (400, {"ignore": "amount", "method": "logistic"}, 5),
        (400, {"target": "amount"}, 5),
        (2000, {"target": "amount"}, 3),
    ],
)
def test_only_slow_searches_get_fewer_folds(make_table, n_rows, options, n_folds):
    said = []

    def listener(event):
        said.append(str(event))
        if isinstance(event, Planned):
            raise tamiz.Cancelled

    with pytest.raises(tamiz.Cancelled):
        tamiz.compare(make_table(n_rows), repeats=1, progress=listener, quiet=True, **options)
    assert f"on {n_folds + 1} folds" in " ".join(said)
