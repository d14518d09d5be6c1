"""Agreement with Weka 3.9.7, trained on the even rows of each set and tested on the odd."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from tamiz import trees
from tamiz.tables.reading import read_table


@cache
def split(path):
    frame = read_table(path).drop(columns="Instance_name", errors="ignore")
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    return X[::2], y[::2], X[1::2], y[1::2]


def runs(shared, learner, task):
    summary = pd.read_csv(shared / "reference/weka/summary.csv")
    chosen = summary[(summary.learner == learner) & (summary.task == task)]
    assert len(chosen) >= 9
    for run in chosen.itertuples():
        yield run, *split(shared / "data/arff" / task / f"{run.dataset}.arff")


def has_predictions(run):
    """Of the other runs, only the size and the error were kept."""
    large = run.dataset in ("cpu_act", "houses", "letter", "waveform-5000")
    if run.learner in ("M5P-R", "M5Rules", "REPTree"):
        return not large
    return run.learner in ("J48", "M5P", "AlternatingModelTree")


def share_the_same(shared, run, predictions):
    """The share of Weka's predictions that are reproduced."""
    path = shared / f"reference/weka/predictions/{run.dataset}.{run.learner}.csv"
    theirs = pd.read_csv(path, dtype=str, keep_default_na=False).predicted
    if run.task == "classification":
        return np.mean(theirs.to_numpy() == predictions.astype(str))
    return np.mean(np.abs(theirs.astype(float) - predictions) < 1e-5 * run.rmse)


def error(run, predictions, y):
    """Ours and Weka's: the share misclassified, or the root mean squared error."""
    if run.task == "classification":
        return np.mean(predictions != y), 1 - run.accuracy
    return np.sqrt(np.mean((predictions - y) ** 2)), run.rmse


@pytest.mark.parametrize(
    ("learner", "task", "tree"),
    [
        ("J48", "classification", trees.C45Classifier()),
        ("J48-U", "classification", trees.C45Classifier(prune=False)),
        ("J48-S", "classification", trees.C45Classifier(subtree_raising=False)),
        ("M5P", "regression", trees.M5PRegressor()),
        ("M5P-U", "regression", trees.M5PRegressor(smooth=False)),
        ("M5P-N", "regression", trees.M5PRegressor(prune=False)),
        ("M5P-R", "regression", trees.M5RegressionTree()),
        ("M5Rules", "regression", trees.M5RulesRegressor()),
        ("AlternatingModelTree", "regression", trees.AlternatingModelTree()),
    ],
)
def test_sizes_and_predictions_are_reproduced(shared, learner, task, tree):
    for run, X, y, X_test, y_test in runs(shared, learner, task):
        predictions = tree.fit(X, y).predict(X_test)
        size = run.rules if learner == "M5Rules" else run.tree_size
        assert np.isnan(size) or tree.size_ == size, run.dataset
        if has_predictions(run):
            assert share_the_same(shared, run, predictions) > 0.9995, run.dataset
        ours, theirs = error(run, predictions, y_test)
        assert ours == pytest.approx(theirs, rel=1e-3), run.dataset


@pytest.mark.parametrize(
    ("task", "tree"),
    [("classification", trees.REPTreeClassifier()), ("regression", trees.REPTreeRegressor())],
)
def test_reptree_differs_only_by_ties(shared, task, tree):
    n_different = 0
    for run, X, y, X_test, y_test in runs(shared, "REPTree", task):
        predictions = tree.fit(X, y).predict(X_test)
        differs = has_predictions(run) and share_the_same(shared, run, predictions) < 1
        n_different += differs or tree.size_ != run.tree_size
        ours, theirs = error(run, predictions, y_test)
        assert ours == pytest.approx(theirs, rel=0.01), run.dataset
    assert n_different <= 1


@pytest.mark.parametrize(
    ("task", "kind"),
    [("classification", trees.RandomTreeClassifier), ("regression", trees.RandomTreeRegressor)],
)
def test_the_random_tree_errs_as_much_on_average(shared, task, kind):
    ratios = []
    for run, X, y, X_test, y_test in runs(shared, "RandomTree", task):
        fits = (kind(random_state=seed).fit(X, y) for seed in range(5))
        ours, theirs = np.mean([error(run, fit.predict(X_test), y_test) for fit in fits], axis=0)
        ratios.append(ours / theirs)
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
