"""What is particular to each learner, on tables small enough to work out independently."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy

from tamiz import trees
from tamiz.core.order import MISSING, RANK_SHIFT, ROW
from tamiz.core.rows import Rows


def numeric_rows(values, y, n_classes=2):
    values = np.array(values, dtype=float).reshape(len(y), -1)
    return Rows(values, np.zeros(values.shape[1], dtype=np.int64), np.array(y), n_classes)


def test_the_order_ranks_every_kind_of_value():
    random = np.random.default_rng(0)
    values = np.column_stack(
        [
            random.normal(size=5000),
            1e9 + random.integers(0, 50, 5000) * 1e-4,
            random.choice([-0.0, 0.0, -2.0, 1e300, np.nan], 5000),
        ]
    )
    for column, entries in zip(values.T, numeric_rows(values, np.zeros(5000)).order, strict=True):
        assert sorted(entries & ROW) == list(range(5000))
        np.testing.assert_array_equal(column[entries & ROW], np.sort(column))
        known = entries[entries < MISSING]
        assert len(known) == np.isfinite(column).sum()
        ranks = np.unique(column[known & ROW], return_inverse=True)[1]
        np.testing.assert_array_equal(known >> RANK_SHIFT, ranks + 1)


def test_values_that_differ_only_by_rounding_are_not_split():
    X = [[0.3]] * 20 + [[0.1 + 0.2]] * 20
    assert trees.C45Classifier().fit(X, [0] * 20 + [1] * 20).size_ == 1


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("seed", range(10))
def test_the_screened_search_finds_the_exactly_best_cut(seed, n_classes):
    random = np.random.default_rng(seed)
    x, y = np.arange(2000.0), random.integers(0, n_classes, 2000)
    weight = random.lognormal(0, seed / 3, 2000)
    left = np.cumsum(np.eye(n_classes)[y] * weight[:, None], axis=0)
    sides = np.stack([left[:-1], np.maximum(left[-1] - left[:-1], 0)])
    entropy = -xlogy(sides, sides / sides.sum(axis=2, keepdims=True)).sum(axis=(0, 2))
    stump = trees.RandomTreeClassifier(max_depth=1).fit_rows(numeric_rows(x, y, n_classes), weight)
    assert stump.to_text().startswith(f"x0 < {entropy.argmin() + 0.5}:")


def test_c45_snaps_thresholds_to_rows_that_are_present():
    rows = numeric_rows([0, 1, 2, 3, 4, 10, 11, 12, 13], [0] * 5 + [1] * 4)
    weight = np.array([1, 1, 1, 1, 0, 1, 1, 1, 1.0])
    assert trees.C45Classifier().fit_rows(rows).to_text().startswith("x0 ≤ 4:")
    assert trees.C45Classifier().fit_rows(rows, weight).to_text().startswith("x0 ≤ 3:")


def test_c45_shares_a_row_without_a_value_among_the_leaves():
    rows = numeric_rows([0] * 6 + [1] * 2 + [np.nan], [0] * 6 + [1] * 3)
    tree = trees.C45Classifier().fit_rows(rows, np.full(9, 2.0))
    weights = tree.leaf_weights_rows(np.array([[0.0], [1.0], [np.nan]]))
    np.testing.assert_allclose(weights, [[12, 1.5], [0, 4.5], [9, 2.25]])


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_c45_leaves_still_hold_every_row_after_raising(seed, gaps):
    random = np.random.default_rng(seed)
    values = random.integers(0, 7, (300, 6)).astype(float)
    y = (values[:, :4].sum(axis=1) + random.normal(0, 3, 300) > 12).astype(np.int64)
    values[random.random(values.shape) < gaps] = np.nan
    weight = random.exponential(size=300)
    tree = trees.C45Classifier().fit_rows(Rows(values, np.array([7, 7, 7, 0, 0, 0]), y, 2), weight)
    # Each leaf's class proportions, weighted by the rows that reach it, add up to the class totals.
    np.testing.assert_allclose(weight @ tree.proba_rows(values), np.bincount(y, weight))


def test_a_label_without_rows_gets_its_parents_prediction():
    soil = pd.Categorical(["clay"] * 6 + ["sand"] * 4, ["clay", "loam", "sand"])
    tree = trees.C45Classifier().fit(pd.DataFrame({"soil": soil}), [0] * 6 + [1] * 4)
    assert tree.size_ == 4
    assert tree.predict_proba(pd.DataFrame({"soil": ["loam"]}))[0] == pytest.approx([0.6, 0.4])


def test_reptree_learns_a_label_that_only_held_out_rows_have():
    X = pd.DataFrame({"plot": ["a"] * 30 + ["b"] * 30 + list("cdefghijkl")})
    y = np.concatenate([np.zeros(30), np.full(30, 100), np.arange(40, 50)])
    np.testing.assert_allclose(trees.REPTreeRegressor().fit(X, y).predict(X), y)


@pytest.mark.parametrize("kind", [trees.REPTreeRegressor, trees.RandomTreeRegressor])
def test_limits_make_trees_smaller(kind):
    X = np.random.default_rng(0).random((600, 3))
    y = X.sum(axis=1)
    assert [kind(max_depth=depth).fit(X, y).size_ for depth in range(3)] == [1, 3, 7]
    full = kind().fit(X, y).size_
    assert kind(min_leaf=20).fit(X, y).size_ < full
    assert kind(min_variance=0.3).fit(X, y).size_ < full


@pytest.mark.parametrize("kind", [trees.M5PRegressor, trees.M5RulesRegressor])
@pytest.mark.parametrize("origin", [0, 1e7])
def test_m5_recovers_two_straight_pieces(kind, origin):
    x = np.random.default_rng(0).uniform(-1, 1, (500, 1))
    y = np.where(x[:, 0] > 0, 10 + 3 * x[:, 0], -2 * x[:, 0]) + origin
    tree = kind(smooth=False).fit(x + origin, y)
    np.testing.assert_allclose(tree.predict(x + origin) - origin, y - origin, atol=1e-5)
    assert tree.size_ == (3 if kind is trees.M5PRegressor else 2)


def test_one_alternating_split_fits_a_line_on_each_side_of_the_median():
    x = np.arange(1.0, 11).reshape(-1, 1)
    y = np.abs(x[:, 0] - 5.2)
    np.testing.assert_allclose(trees.AlternatingModelTree(1).fit(x, y).predict(x), y)
    halved = trees.AlternatingModelTree(1, shrinkage=0.5).fit(x, y)
    np.testing.assert_allclose(halved.predict(x), (y + y.mean()) / 2)
