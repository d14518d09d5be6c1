"""A method is its class and one line of the registry."""

import subprocess
import sys
from inspect import signature
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import cross_val_score

import tamiz
from tamiz.core.estimator import TableRegressor
from tamiz.core.traits import NUMBERS, Cost
from tamiz.methods.names import METHODS, Method, names_of

LEARNERS = names_of("standard", "tree", "imbalance-aware")
BOTH = [name for name in LEARNERS if METHODS[name].classifier and METHODS[name].regressor]


class MidrangeRegressor(TableRegressor):
    """Half way between the extremes.

    References
    ----------
    Rider, "The midrange of a sample as an estimator of the population midrange", Journal of the
    American Statistical Association 52, 1957.
    """

    plans = (NUMBERS,)
    cost = Cost(0.0, 1e-3)

    def fit_rows(self, rows, weight=None):
        self.middle_ = (rows.y.min() + rows.y.max()) / 2
        return self

    def predict_rows(self, values):
        return np.full(len(values), self.middle_)


@pytest.mark.usefixtures("without_reports")
@pytest.mark.parametrize(("fixed_cost", "status"), [(0.0, "done"), (1e9, "skipped")])
def test_a_new_method_needs_one_line(fixed_cost, status, make_table, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "tamiz.midrange", SimpleNamespace(Regressor=MidrangeRegressor))
    monkeypatch.setattr(MidrangeRegressor, "cost", Cost(fixed_cost, 1e-3))
    for name in set(LEARNERS) - {"linear"}:  # for speed
        monkeypatch.setattr(METHODS[name].traits(0), "plans", ())
        monkeypatch.setattr(METHODS[name].traits(0), "portfolio", lambda aim: [])
    line = Method("midrange", "standard", None, "midrange.Regressor")
    monkeypatch.setitem(METHODS, line.name, line)
    table = make_table(150).drop(columns="y")
    results = tamiz.compare(table, target="amount", out=tmp_path / "run", jobs=1).results
    assert set(results.loc[results["method"] == "midrange", "status"]) == {status}
    assert line.describe()["paper"].endswith("the American Statistical Association 52, 1957.")


def test_help_starts_without_numpy():
    check = "import sys, tamiz.methods.names; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))
def test_every_method_is_described(method):
    for cls in {method.traits(0), method.traits(2)}:
        described = cls.__doc__.partition("Parameters\n")[2]
        assert [name for name in signature(cls).parameters if name not in described] == []
        assert ">>>" in cls.__doc__
        if method.kind != "preparation" and method.name not in ("none", "constant", "size-ratio"):
            assert cls.paper.endswith(".")


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("y", [np.arange(60) / 7, np.arange(60) * 3, 18 + np.arange(60) % 12])
def test_a_measurement_is_not_taken_for_classes(name, y):
    with pytest.raises(tamiz.InputError, match="task='regression'"):
        clone(tamiz.make(name)).fit(np.arange(60.0)[:, None], y)


@pytest.mark.parametrize("y", [np.arange(120) % 2, 3 + np.arange(120) % 6, 1 + np.arange(240) % 20])
def test_numbered_classes_are_classes(y):
    model = tamiz.make("knn")
    assert is_classifier(model)
    assert cross_val_score(model, y[:, None], y, cv=2).min() == 1


def test_a_stated_task_is_believed():
    y = np.arange(60) * 3
    assert tamiz.make("knn", "classification").fit(y[:, None], y).predict([[9]]) == [9]


@pytest.mark.parametrize("name", [name for name in LEARNERS if METHODS[name].classifier])
def test_every_classifier_gives_probabilities(name, make_table):
    table = make_table(90)
    X = table[["a", "b", "site"]]
    y = table["y"].where((table["a"] > -0.6) | METHODS[name].two_classes_only, "low")
    model = tamiz.make(name, random_state=0).fit(X, y)
    proba = model.predict_proba(X)
    assert proba.shape == (90, y.nunique()) and proba.min() >= 0
    np.testing.assert_allclose(proba.sum(axis=1), 1)
    chosen = proba[np.arange(90), np.searchsorted(model.classes_, model.predict(X))]
    np.testing.assert_allclose(chosen, proba.max(axis=1))
