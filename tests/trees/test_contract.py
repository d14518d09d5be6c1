"""What every tree promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import check_estimator

from tamiz import trees
from tamiz.core.errors import InputError


def outputs(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


def holds_rows_out(model):
    return "n_folds" in model.get_params()


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks_pass(model):
    excused = {}
    if holds_rows_out(model):
        reason = "a weighted row is held out whole, but its copies are held out one by one"
        excused = {"check_sample_weight_equivalence_on_dense_data": reason}
    check_estimator(model, expected_failed_checks=excused)


@pytest.mark.parametrize("factor", [1e-8, 1e8, 0.3])
def test_units_change_nothing(model, table, factor):
    X, y = table
    scaled = X.assign(rain=X.rain * factor, depth=X.depth * factor)
    y_factor = 1 if is_classifier(model) else factor
    rescaled = clone(model).fit(scaled[::2], y[::2] if is_classifier(model) else y[::2] * factor)
    model.fit(X[::2], y[::2])
    assert rescaled.size_ == model.size_ > 1
    np.testing.assert_allclose(outputs(rescaled, scaled) / y_factor, outputs(model, X), atol=1e-6)


def test_a_weight_counts_a_row_that_many_times(model, table):
    X, y = table
    if holds_rows_out(model):
        model.set_params(prune=False)
    weight = np.random.default_rng(1).integers(0, 4, len(y))
    copies = np.repeat(np.arange(len(y)), weight)
    repeated = clone(model).fit(X.iloc[copies], y[copies])
    model.fit(X, y, sample_weight=weight)
    assert model.size_ == repeated.size_
    np.testing.assert_allclose(outputs(model, X), outputs(repeated, X), atol=1e-6)


def test_rows_without_weight_are_absent(model, table):
    X, y = table
    present = np.random.default_rng(2).random(len(y)) < 0.5
    subset = clone(model).fit(X[present], y[present])
    assert model.fit(X, y, sample_weight=present).to_text() == subset.to_text()


@pytest.mark.parametrize("n_rows", [1, 2, 400])
def test_a_constant_target_is_predicted(model, table, n_rows):
    X, _ = table
    constant = "only" if is_classifier(model) else 0.1
    predictions = model.fit(X[:n_rows], [constant] * n_rows).predict(X)
    assert model.size_ == 1
    assert predictions.tolist() == pytest.approx([constant] * len(X))


def test_columns_that_say_nothing_give_one_node(model, table):
    _, y = table
    X = np.tile([np.nan, 3.0], (len(y), 1))
    assert model.fit(X, y).size_ == 1
    assert np.isfinite(outputs(model, X)).all()


def test_an_unseen_label_counts_as_missing(model, table):
    X, y = table
    model.fit(X, y)
    unseen = outputs(model, X.assign(soil="peat"))
    np.testing.assert_array_equal(unseen, outputs(model, X.assign(soil=None)))
    assert np.isfinite(unseen).all()


def test_thousands_of_labels_are_usable(model):
    if "max_nodes" in model.get_params():
        model.set_params(max_nodes=3000)
    random = np.random.default_rng(0)
    codes = random.integers(0, 2000, (6000, 2))
    X = pd.DataFrame(codes).astype("category")
    y = codes[:, 0] % 2
    assert model.fit(X, y).score(X, y) > 0.7


def test_a_very_deep_tree_is_grown_used_and_printed():
    x = np.arange(3000.0).reshape(-1, 1)
    y = np.arange(3000) % 2
    tree = trees.RandomTreeClassifier().fit(x, y)
    assert tree.score(x, y) == 1
    assert tree.predict_proba([[np.nan]])[0] == pytest.approx([0.5, 0.5])
    assert "|   " * 2000 in tree.to_text()
    assert "continues" in tree.to_svg()


@pytest.mark.parametrize("value", [-1, "3", np.nan, [1]])
def test_bad_parameters_are_named(model, table, value):
    for name in model.get_params().keys() - {"random_state"}:
        with pytest.raises(InputError, match=f"{name}=.* cannot be used"):
            clone(model).set_params(**{name: value}).fit(*table)
