"""The methods that make the default plan strong."""

import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.svm import SVC

from tamiz import make
from tamiz.methods.standard import gaussian_process, relevance, tuned_svm

CLASSIFIERS = ["extra-trees", "lightgbm", "discriminant", "tuned-svm", "gaussian-process"]
REGRESSORS = ["extra-trees", "lightgbm", "tuned-svm", "gaussian-process"]


def mean_error(model, X, y):
    return np.abs(model.predict(X) - y).mean()


@pytest.mark.parametrize("huge", [1e8, -9.99e36, 1e300])
@pytest.mark.parametrize("name", ["random-forest", "gradient-boosting", *REGRESSORS])
def test_one_huge_value_does_not_erase_its_column(name, huge, rng):
    X = rng.normal(size=(300, 2))
    y = 2 * X[:, 0]
    clean = mean_error(make(name, "regression").fit(X[:200], y[:200]), X[200:], y[200:])
    X[0, 0] = huge
    model = make(name, "regression").fit(X[:200], y[:200])
    assert mean_error(model, X[200:], y[200:]) < clean + 0.1


@pytest.mark.parametrize("smooth", [True, False])
def test_the_likelihood_has_the_right_gradient(smooth, rng):
    arguments = (rng.normal(size=(30, 3)), rng.normal(size=(30, 2)), smooth, 0.5)
    value, gradient = (lambda p, i=i: relevance._cost(p, *arguments)[i] for i in (0, 1))
    assert check_grad(value, gradient, rng.normal(size=5) - 1) < 1e-5


def test_the_gaussian_process_is_scikit_learns_and_finds_its_input(rng):
    X = rng.normal(size=(150, 4))
    model = make("gaussian-process", "regression").fit(X, np.sin(2 * X[:, 2]) + rng.random(150) / 5)
    kernel = model.kernel_
    assert kernel.relevance[2] > 4 * np.delete(kernel.relevance, 2).max()
    gram = kernel.between(model.centres_, model.centres_)
    y = (gram + kernel.noise * np.eye(150)) @ model.coef_
    theirs = GaussianProcessRegressor(
        Matern(1 / kernel.relevance), alpha=kernel.noise, optimizer=None
    )
    np.testing.assert_allclose(model._apply(X), theirs.fit(model.centres_, y).predict(X), atol=1e-6)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_sum_over_centres_is_near_the_exact_process(task, rng, monkeypatch):
    X = rng.normal(size=(500, 2))
    y = np.sin(X[:, 0]) + X[:, 1] + rng.normal(0, 0.5, 500)
    y, answer = (y > 0, "predict_proba") if task == "classification" else (y, "predict")
    exact = getattr(make("gaussian-process", task).fit(X, y), answer)(X)
    monkeypatch.setattr(gaussian_process, "EXACT_ROWS", 100)
    monkeypatch.setattr(gaussian_process, "CENTRES", 100)
    sparse = make("gaussian-process", task).fit(X, y)
    assert len(sparse.centres_) == 100
    assert np.abs(getattr(sparse, answer)(X) - exact).mean() < 0.02


@pytest.mark.parametrize("n_classes", [2, 4])
def test_pairwise_margins_are_libsvms(n_classes, rng):
    X, y = rng.normal(size=(80, 3)), np.arange(80) % n_classes
    gram = X @ X.T
    coef, intercept = tuned_svm._pairwise_machines(gram, y, np.ones(80), 1.0)
    theirs = SVC(kernel="precomputed", decision_function_shape="ovo").fit(gram, y)
    margins = theirs.decision_function(gram).reshape(80, -1) * (-1 if n_classes == 2 else 1)
    np.testing.assert_allclose(gram @ coef + intercept, margins, atol=1e-9)


def test_discriminant_analysis_is_scikit_learns_where_rows_are_many(rng):
    y = np.arange(3000) % 3
    X = rng.uniform(size=(3000, 2)) @ [[3, 2], [0, 1]] + np.c_[y, y**2] / 4
    theirs = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(make("discriminant").fit(X, y).predict_proba(X), theirs, atol=0.02)


def test_the_quadratic_form_tells_spreads_apart(rng):
    y = np.arange(400) % 2
    X = rng.normal(size=(400, 3)) * (1 + 3 * y[:, None])
    assert make("discriminant", quadratic=True).fit(X, y).score(X, y) > 0.85


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_probabilities_are_at_the_real_shares_unless_balanced(name, rng):
    X = rng.normal(size=(2500, 2))
    truth = expit(2 * X[:, 0] - 3.5)
    y = rng.random(2500) < truth
    model = make(name).fit(X[:1000], y[:1000])
    assert np.abs(model.predict_proba(X[1000:])[:, 1] - truth[1000:]).mean() < 0.05
    plain, balanced = model.predict(X[1000:]), model.set_params(balanced=True).predict(X[1000:])
    assert plain[y[1000:]].mean() < 0.5 < 0.7 < balanced[y[1000:]].mean()


@pytest.mark.parametrize("name", ["tuned-svm", "gaussian-process"])
def test_a_sample_keeps_every_class(name, rng):
    y = np.r_[np.zeros(295, int), 1, 1, 1, 1, 2]
    model = make(name, max_rows=40, balanced=True).fit(rng.normal(10 * y[:, None], 1, (300, 2)), y)
    assert model.predict([[0, 0], [10, 10]]).tolist() == [0, 1]
    assert "sample" in model.notes_[0]


def test_absolute_loss_aims_at_the_median(rng):
    X = rng.uniform(size=(600, 1))
    y = X[:, 0] + 10 * (rng.random(600) < 0.15)
    assert mean_error(make("lightgbm", "regression", loss="absolute").fit(X, y), X, X[:, 0]) < 0.2
    assert mean_error(make("lightgbm", "regression").fit(X, y), X, X[:, 0]) > 1
