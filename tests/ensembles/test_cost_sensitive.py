import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from tamiz.methods.cost_sensitive import CostSensitiveC45, CostSensitiveNetwork, CostSensitiveSVM
from tamiz.methods.network import network_outputs, train_network

X, Y = make_classification(400, 6, weights=[0.9], random_state=0)
RATIO = (Y == 0).sum() / Y.sum()


def test_svm_finds_libsvms_boundary():
    ours = CostSensitiveSVM().fit(X, Y)
    theirs = SVC(kernel="linear", class_weight={0: 1, 1: RATIO}).fit(scale(X), Y)
    assert (ours.predict(X) == theirs.predict(scale(X))).mean() >= 0.99
    np.testing.assert_allclose(ours.weights_, theirs.coef_[0], atol=0.05)


def test_svm_stops_at_its_limit_and_says_so():
    model = CostSensitiveSVM(max_iter=2).fit(X, Y)
    assert model.n_iter_ == 2
    assert "iteration limit" in model.notes_[0]


@pytest.mark.parametrize("twice, odds", [(False, 1), (True, 4)])
def test_tree_costs_come_from_the_training_rows(twice, odds):
    constant, y = np.zeros((50, 1)), np.arange(50) < 10
    proba = CostSensitiveC45(min_expected_cost=twice).fit(constant, y).predict_proba(constant)
    np.testing.assert_allclose(proba[:, 1] / proba[:, 0], odds)


def test_network_multiplies_its_outputs_by_the_costs():
    model = CostSensitiveNetwork(random_state=0).fit(X, Y)
    outputs = network_outputs(model.layers_, scale(X))
    np.testing.assert_array_equal(model.predict(X), RATIO * outputs[:, 1] > outputs[:, 0])
    assert model.predict(X).sum() > outputs.argmax(axis=1).sum()


def test_network_learns_a_boundary_that_is_not_linear():
    points = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    y = points[:, 0] * points[:, 1] > 0
    assert CostSensitiveNetwork(random_state=0).fit(points, y).score(points, y) > 0.9


def test_one_update_follows_the_gradient_of_the_squared_error():
    def after(order):
        rng = np.random.default_rng(0)
        return train_network(X, Y, np.array(order, dtype=np.int64), [4, 3], 1.0, 0.0, rng)

    def error(layers):
        return ((network_outputs(layers, X[:1]) - np.eye(2)[Y[0]]) ** 2).sum() / 2

    start = after([])
    for layer, updated in zip(start, after([0]), strict=True):
        for link in np.ndindex(layer.shape):
            step, before = updated[link] - layer[link], error(start)
            layer[link] += 1e-7
            assert step == pytest.approx((before - error(start)) / 1e-7, abs=1e-6)
            layer[link] -= 1e-7
