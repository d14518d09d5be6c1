"""Classifiers for which missing a row costs more the rarer its class is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit
lazy from scipy.optimize import minimize

from tamiz.core.encoding import Encoder, encode
from tamiz.core.estimator import generator
from tamiz.core.parameters import check_count, check_number
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.ensembles.base import ImbalancedClassifier
from tamiz.methods.fitting import NOT_CONVERGED
from tamiz.methods.network import network_outputs, train_network
from tamiz.trees import C45Classifier
lazy from tamiz.core.rows import Rows

# The hinge's corner is rounded over this much of the margin, so that it has a gradient.
_CORNER = 0.05


def _by_expected_cost(proba: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Shares whose largest is the cheapest class to predict."""
    at_stake = proba * costs
    return at_stake / at_stake.sum(axis=1, keepdims=True)


def _scaled(rows: Rows, weight: np.ndarray) -> tuple[Encoder, np.ndarray]:
    return encode(rows, None if (weight == 1).all() else weight)


@stored("c45-cs")
class CostSensitiveC45(ImbalancedClassifier):
    """C4.5 grown on rows weighted so that every class weighs the same.

    Parameters
    ----------
    confidence : float, default=0.25
    min_leaf : float, default=2
        As in `C45Classifier`.
    min_expected_cost : bool, default=True
        Whether a leaf predicts its cheapest class rather than its heaviest, so that the costs
        act a second time.
    pos_label : label, default=None
        The positive one of two classes; by default the rarer.

    References
    ----------
    Ting, "An instance-weighting method to induce cost-sensitive trees", IEEE Transactions on
    Knowledge and Data Engineering 14, 2002.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> CostSensitiveC45().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.001, 0.05, splits_rows=True)
    any_classes = True
    costs_: np.ndarray
    estimator_: C45Classifier

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: float = 2,
        *,
        min_expected_cost: bool = True,
        pos_label: Any = None,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.min_expected_cost = min_expected_cost
        self.pos_label = pos_label

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        self.costs_ = self._class_costs(rows, weight)
        costly = weight * self.costs_[rows.y]
        tree = C45Classifier(self.confidence, self.min_leaf)
        self.estimator_ = tree.fit_rows(rows, costly * (weight.sum() / costly.sum()))
        self.size_ = tree.size_

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        proba = self.estimator_.proba_rows(values)
        return _by_expected_cost(proba, self.costs_) if self.min_expected_cost else proba


@stored("svm-cs")
class CostSensitiveSVM(ImbalancedClassifier):
    """A linear SVM on standardised inputs, with a larger penalty for the rarer class.

    `predict_proba` is the logistic function of the margin: it ranks rows, but is not calibrated.

    Parameters
    ----------
    C : float, default=1.0
        The penalty for the commoner class. The other's is larger by the ratio of their sizes.
    max_iter : int, default=500
    pos_label : label, default=None
        The positive class; by default the rarer.

    References
    ----------
    Veropoulos, Campbell and Cristianini, "Controlling the sensitivity of support vector machines",
    IJCAI, 1999.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> CostSensitiveSVM().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.003, 0.2, one_hot=0.7)
    encoder_: Encoder
    weights_: np.ndarray
    bias_: float
    n_iter_: int

    def __init__(self, C: float = 1.0, *, max_iter: int = 500, pos_label: Any = None) -> None:
        self.C = C
        self.max_iter = max_iter
        self.pos_label = pos_label

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        self.encoder_, inputs = _scaled(rows, weight)
        penalties = self.C * weight * self._class_costs(rows, weight)[rows.y]
        # The primal is solved directly: liblinear's dual is slow to settle with large penalties.
        result = minimize(
            _svm_objective,
            np.zeros(inputs.shape[1] + 1),
            (inputs, 2.0 * rows.y - 1, penalties),
            method="L-BFGS-B",
            jac=True,
            options={"maxiter": self.max_iter, "ftol": 1e-7, "gtol": 0, "maxcor": 20},
        )
        self.weights_, self.bias_, self.n_iter_ = result.x[:-1], float(result.x[-1]), result.nit
        if result.nit >= self.max_iter:
            self._note(NOT_CONVERGED)

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        margin = self.encoder_.transform(values) @ self.weights_ + self.bias_
        return expit(np.column_stack([-margin, margin]))


def _svm_objective(
    parameters: np.ndarray, inputs: np.ndarray, signs: np.ndarray, penalties: np.ndarray
) -> tuple[float, np.ndarray]:
    """Half the squared weights plus the penalised hinge losses, and its gradient."""
    weights, bias = parameters[:-1], parameters[-1]
    shortfall = 1 + _CORNER / 2 - signs * (inputs @ weights + bias)
    slope = (shortfall / _CORNER).clip(0, 1)
    pull = penalties * slope
    value = weights @ weights / 2 + pull @ (shortfall - slope * (_CORNER / 2))
    pull *= signs
    return value, np.append(weights - pull @ inputs, -pull.sum())


@stored("nn-cs")
class CostSensitiveNetwork(ImbalancedClassifier):
    """A neural network whose outputs are multiplied by the class costs.

    Training ignores the costs: this is the paper's threshold moving.

    Parameters
    ----------
    hidden_layer_sizes : sequence of int, default=(15, 15)
    learning_rate : float, default=0.15
    momentum : float, default=0.1
    n_steps : int, default=10000
        Updates, each on one row drawn at random.
    pos_label : label, default=None
        The positive class; by default the rarer.
    random_state : int, RandomState or None, default=None

    References
    ----------
    Zhou and Liu, "Training cost-sensitive neural networks with methods addressing the class
    imbalance problem", IEEE Transactions on Knowledge and Data Engineering 18, 2006.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> CostSensitiveNetwork(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.008, 0.03, one_hot=0.5)
    encoder_: Encoder
    costs_: np.ndarray
    layers_: list[np.ndarray]

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] = (15, 15),
        *,
        learning_rate: float = 0.15,
        momentum: float = 0.1,
        n_steps: int = 10_000,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.n_steps = n_steps
        self.pos_label = pos_label
        self.random_state = random_state

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        hidden = np.ravel(self.hidden_layer_sizes).tolist()
        for size in hidden:
            check_count("hidden_layer_sizes", size)
        check_number("momentum", self.momentum, 0, 0.99)
        rng = generator(self.random_state)
        self.encoder_, inputs = _scaled(rows, weight)
        self.costs_ = self._class_costs(rows, weight)
        order = rng.choice(len(rows), self.n_steps, p=weight / weight.sum())
        rate, momentum = float(self.learning_rate), float(self.momentum)
        self.layers_ = train_network(inputs, rows.y, order, hidden, rate, momentum, rng)

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        outputs = network_outputs(self.layers_, self.encoder_.transform(values))
        return _by_expected_cost(outputs + np.finfo(float).tiny, self.costs_)
