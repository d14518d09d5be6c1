"""Our own fits for small tables agree with scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.neural_network import MLPRegressor

from tamiz.methods.standard.least_squares import PENALTIES, ridge
from tamiz.methods.standard.tiny_network import fit_tiny_network


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_columns", [3, 50])
@pytest.mark.parametrize(
    ("penalty", "peer"), [(0, LinearRegression()), (2.0, Ridge(2.0)), (None, RidgeCV(PENALTIES))]
)
def test_ridge(penalty, peer, n_columns, weighted):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, n_columns))
    X[:, 2] = X[:, 1]
    y, weight = 3 + X[:, 0] + rng.normal(size=30), rng.uniform(0.5, 3, 30) if weighted else None
    line, peer = ridge(X, y, weight, penalty), peer.fit(X, y, weight)
    assert line.coef_ == pytest.approx(peer.coef_)
    assert line.intercept_ == pytest.approx(peer.intercept_)
    assert penalty is not None or line.error == pytest.approx(-peer.best_score_)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_tiny_network_descends_as_far():
    ratios = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(40, 3))
        y = np.sin(2 * X[:, 0]) + X[:, 1] ** 2 + 0.2 * rng.normal(size=40)
        first, second, _ = fit_tiny_network(X, y, 8, 1.0, 60, seed)
        errors = np.tanh(X @ first[:-1] + first[-1]) @ second[:-1, 0] + second[-1] - y
        loss = (errors @ errors + (first[:-1] ** 2).sum() + (second[:-1] ** 2).sum()) / 80
        options = {"activation": "tanh", "solver": "lbfgs", "alpha": 1, "max_iter": 60}
        peer = MLPRegressor(hidden_layer_sizes=(8,), random_state=seed, **options).fit(X, y)
        ratios.append(loss / peer.loss_)
    assert np.mean(ratios) == pytest.approx(1, abs=0.05)
