"""A run's model works in scikit-learn as any other estimator does."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tamiz

INPUTS = ["a", "b", "c", "site"]


@pytest.fixture(scope="module")
def run(make_table):
    methods = ["c45-cs", "logistic", "linear", "m5p"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tamiz.studies.common.launch.write_report", lambda *_: None)
        return tamiz.compare(
            make_table(), target=["y", "amount"], method=methods, prepare="none", quiet=True
        )


@pytest.mark.parametrize("target", ["y", "amount"])
def test_it_predicts_as_the_run_does(run, make_table, target):
    new, model = make_table(50, seed=1), run.estimator(target)
    expected = run.predict(new, dataset=target)["prediction"].tolist()
    assert model.predict(new[new.columns[::-1]]).tolist() == expected
    assert model.predict(new[INPUTS].to_numpy()).tolist() == expected
    assert pickle.loads(pickle.dumps(model)).predict(new).tolist() == expected


def test_probabilities_follow_the_sorted_classes(run, make_table):
    new, model = make_table(50, seed=1), run.estimator("y")
    assert model.classes_.tolist() == ["fault", "sound"]
    expected = run.predict(new, dataset="y")[["probability_fault", "probability_sound"]]
    assert model.predict_proba(new) == pytest.approx(expected.to_numpy())


def test_a_clone_learns_from_its_own_rows_alone(run, make_table):
    table, model = make_table(seed=2), run.estimator("amount")
    before, copy = model.predict(table), clone(model)
    with pytest.raises(NotFittedError):
        copy.predict(table)
    table["site"] = table["site"].replace("south", "east")
    shifted = table["amount"] + 100 * (table["site"] == "east")
    assert copy.fit(table, shifted).score(table, shifted) > 0.99
    assert (run.estimator("amount").predict(make_table(seed=2)) == before).all()
    baseline = clone(run.estimator("amount", "baseline")).fit(table, shifted)
    assert baseline.predict(table)[0] == shifted.median()


def test_it_is_cross_validated(run, make_table):
    table, model = make_table(seed=3), run.estimator("y")
    assert cross_val_score(model, table[INPUTS], table["y"], scoring="roc_auc").min() > 0.9
    proba = cross_val_predict(model, table[INPUTS], table["y"], method="predict_proba")
    assert roc_auc_score(table["y"] == "fault", proba[:, 0]) > 0.9
    shuffled = np.random.default_rng(0).permutation(table["y"])
    assert cross_val_score(model, table[INPUTS], shuffled, scoring="roc_auc").mean() < 0.62


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_it_ends_a_pipeline_that_changes_the_columns(run, make_table, output):
    table = make_table(seed=4)
    steps = (OneHotEncoder(sparse_output=False), ["site"]), (StandardScaler(), ["a", "b", "c"])
    columns = make_column_transformer(*steps).set_output(transform=output)
    pipeline = make_pipeline(columns, run.estimator("amount"))
    assert cross_val_score(pipeline, table[INPUTS], table["amount"], cv=2).min() > 0.8


def test_what_does_not_fit_is_named(run, make_table):
    table = make_table(60)
    with pytest.raises(tamiz.InputError, match="no column 'b'"):
        run.estimator("y").predict(table.drop(columns="b"))
    with pytest.raises(tamiz.InputError, match="label 'north'"):
        run.estimator("y").fit(table, table["site"].sort_values())


def test_a_format_1_run_gives_one_too():
    run = tamiz.Run(Path(__file__).parents[1] / "fixtures/format-1/compare")
    new = pd.DataFrame(run.models("cost").values[:3], columns=run.models("cost").schema.names)
    new = new.mask(np.tile(run.models("cost").schema.n_levels > 0, (3, 1)))
    assert (
        run.estimator("cost").predict(new).tolist()
        == run.predict(new, dataset="cost")["prediction"].tolist()
    )
    with pytest.raises(tamiz.InputError, match="does not explain"):
        run.explanation("cost")
