import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import tamiz
from tamiz.methods.names import names_of
from tamiz.resampling import SMOTE, NoResampling, RandomUnderSampler


@pytest.mark.parametrize("name", names_of("resampler"))
def test_public_and_sweep_entry_points_agree(name, rows):
    sampler = tamiz.make(name, random_state=0)
    before = rows.values.copy()
    X, y = clone(sampler).fit_resample(rows.values, rows.y)
    result = sampler.resample_rows(rows)
    np.testing.assert_array_equal(result.values, X)
    np.testing.assert_array_equal(result.y, y)
    np.testing.assert_array_equal(rows.values, before)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", names_of("resampler"))
def test_works_in_an_imblearn_pipeline_under_grid_search(name, routing):
    imblearn = pytest.importorskip("imblearn")
    sampler = tamiz.make(name, random_state=0)
    assert imblearn.base.is_sampler(sampler)
    y = np.where(np.arange(90) % 5, "common", "rare")
    X = np.random.default_rng(0).normal(size=(90, 2)) + 2 * (y == "rare")[:, None]
    pipeline = imblearn.pipeline.make_pipeline(sampler, LogisticRegression())
    grid = {f"{pipeline.steps[0][0]}__pos_label": [None, "rare"]}
    with sklearn.config_context(enable_metadata_routing=routing):
        search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", error_score="raise")
        assert search.fit(X, y).best_score_ > 0.8


def test_pos_label_is_obeyed_even_for_the_commoner_class(rows):
    sampler = SMOTE(pos_label=0)
    assert len(sampler.fit_resample(rows.values, rows.y)[1]) == len(rows)
    assert sampler.pos_label_ == 0
    assert sampler.notes_ == ["Positive rows were not the fewer, so none were added."]


def test_unchanged_rows_are_the_same_object(rows):
    balanced = RandomUnderSampler().resample_rows(rows)
    for name in ["none", "ros", "rus", "smote", "ahc", "smote-rsb"]:
        assert tamiz.make(name).resample_rows(balanced) is balanced


def test_no_resampling_takes_any_target():
    X, y = np.eye(3), np.array([0.1, 0.2, 0.3])
    assert NoResampling().fit_resample(X, y) == (X, y)


def test_containers_come_back_as_they_went_in():
    frame = pd.DataFrame({"n": np.arange(20), "kind": list("ab") * 10}, index=np.arange(20) + 7)
    y = pd.Series(pd.Categorical(["yes"] * 6 + ["no"] * 14, ["yes", "maybe", "no"]), name="y")
    expected, new_y = SMOTE(random_state=0).fit_resample(frame, y)
    assert (new_y.name, new_y.dtype) == ("y", y.dtype)
    assert new_y.index.equals(expected.index)
    for X in [pl.from_pandas(frame), frame.to_numpy()]:
        found = SMOTE(random_state=0).fit_resample(X, list(y))[0]
        assert type(found) is type(X)
        assert np.asarray(found).tolist() == expected.to_numpy().tolist()
    assert SMOTE().fit_resample(frame[["n"]].to_numpy(), y)[0].dtype == np.int64
