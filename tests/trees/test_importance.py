import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.tree import DecisionTreeRegressor

from tamiz import trees


@pytest.mark.parametrize("name", trees.__all__)
def test_planted_columns_lead(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1500, 3)), columns=["noise", "strong", "more noise"])
    X["soil"] = rng.choice(["clay", "sand", "silt"], 1500)
    y = 3 * X["strong"] + 3 * (X["soil"] == "sand")
    X.loc[::50, "strong"] = np.nan
    tree = getattr(trees, name)()
    shares = tree.fit(X, y > 1 if is_classifier(tree) else y).feature_importances_
    assert shares.sum() == pytest.approx(1)
    assert shares[1] > shares[3] > max(0.05, shares[0], shares[2])


def test_a_regression_tree_agrees_with_scikit_learn():
    X = np.random.default_rng(0).normal(size=(300, 3))
    y = X @ [3, 2, 0]
    ours = trees.REPTreeRegressor(max_depth=3, prune=False).fit(X, y)
    theirs = DecisionTreeRegressor(max_depth=3).fit(X, y)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


@pytest.mark.parametrize("tree", [trees.REPTreeRegressor(), trees.M5PRegressor()])
def test_a_single_leaf_credits_no_column(tree):
    assert tree.fit(np.eye(6), np.ones(6)).feature_importances_.tolist() == [0] * 6


def test_the_alternating_tree_finds_its_columns_in_a_wide_table():
    X = np.random.default_rng(0).normal(size=(400, 300))
    tree = trees.AlternatingModelTree(2).fit(X, np.where(X[:, 290] > 0, 5, 1) * X[:, 280])
    assert set(tree.feature_importances_.argsort()[-2:]) == {280, 290}
