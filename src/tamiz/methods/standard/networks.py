"""Networks with one hidden layer: the perceptron and the radial basis function network."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy from scipy.cluster.hierarchy import fcluster, ward
lazy from sklearn import neural_network
lazy from sklearn.cluster import KMeans

from tamiz.core.parameters import check_count, check_flag, check_number
from tamiz.core.stored import stored
from tamiz.core.traits import NUMBERS, SEVERAL_CLASSES, Cost, Size
from tamiz.methods.fitting import sample_positions, seed_from
from tamiz.methods.standard.base import (
    EncodedClassifier,
    EncodedEstimator,
    EncodedRegressor,
    softmax,
)
from tamiz.methods.standard.kernels import gaussians
from tamiz.methods.standard.least_squares import ridge
from tamiz.methods.standard.linear import CoefficientClassifier, CoefficientRegressor, fit_logistic
from tamiz.methods.standard.tiny_network import fit_tiny_network

QUICK_ROWS = 500  # beyond, scikit-learn's overhead no longer matters
FULL_BATCH_ROWS = 2000  # up to here L-BFGS is both quicker and better than Adam
ADAM_ROW_VISITS = 2_000_000
CLUSTERED_ROWS = 10_000
WIDTHS = (0.4, 1.0, 3.0)
_QUICK_COST = Cost(0.0005, 4.0, one_hot=0.1)


class _Network(EncodedEstimator):
    @classmethod
    def seconds(cls, size: Size, parameters: Mapping[str, object]) -> float:
        return (_QUICK_COST if parameters.get("quick") else cls.cost).seconds(size)


def _is_quick(asked: bool, n_rows: int, weight: np.ndarray | None) -> bool:
    return check_flag("quick", asked) and n_rows <= QUICK_ROWS and weight is None


class _Perceptron(_Network):
    cost = Cost(0.008, 7.0, one_hot=0.1, most_rows=20_000)  # more rows get fewer passes
    weights_: list[np.ndarray]
    biases_: list[np.ndarray]
    n_iter_: int

    def __init__(
        self,
        n_hidden: int | None = None,
        alpha: float = 1.0,
        max_iter: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_hidden = n_hidden
        self.alpha = alpha
        self.max_iter = max_iter
        self.random_state = random_state

    def _settings(self, n_rows: int) -> tuple[int, float, int, int]:
        """The number of units, the decay, the most steps or passes, and the seed."""
        limit = max(n_rows, 60) if n_rows <= FULL_BATCH_ROWS else max(ADAM_ROW_VISITS // n_rows, 3)
        return (
            check_count("n_hidden", self.n_hidden, if_none=min(max(int(n_rows**0.5), 8), 64)),
            check_number("alpha", self.alpha, 0),
            check_count("max_iter", self.max_iter, if_none=min(limit, 200)),
            seed_from(self.random_state),
        )

    def _train(
        self, model: Any, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None
    ) -> None:
        n_hidden, alpha, limit, seed = self._settings(len(y))
        if len(y) <= FULL_BATCH_ROWS:
            model.set_params(solver="lbfgs", alpha=alpha, tol=1e-3)
        else:
            # scikit-learn applies the whole penalty in every batch.
            model.set_params(batch_size=200, alpha=alpha * 200 / len(y), learning_rate_init=0.005)
        model.set_params(
            hidden_layer_sizes=(n_hidden,), activation="tanh", max_iter=limit, random_state=seed
        )
        self.n_iter_ = int(model.fit(inputs, y, weight).n_iter_)
        self.weights_ = [np.array(layer) for layer in model.coefs_]
        self.biases_ = [np.array(layer) for layer in model.intercepts_]

    def _outputs(self, inputs: np.ndarray) -> np.ndarray:
        hidden = np.tanh(inputs @ self.weights_[0] + self.biases_[0])
        return hidden @ self.weights_[1] + self.biases_[1]


@stored("mlp-classifier")
class MLPClassifier(_Perceptron, EncodedClassifier):
    """Multilayer perceptron with one layer of tanh units.

    It is trained by L-BFGS up to 2,000 rows and by Adam beyond.

    Parameters
    ----------
    n_hidden : int, optional
        By default the square root of the number of rows, from 8 to 64.
    alpha : float, default=1.0
        Weight decay.
    max_iter : int, optional
        L-BFGS steps (by default 60 to 200) or passes of Adam (fewer as rows grow).
    random_state : int, default=0

    References
    ----------
    Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors", Nature
    323, 1986.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> MLPClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self._train(neural_network.MLPClassifier(), inputs, y, weight)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return softmax(self._outputs(inputs))


@stored("mlp-regressor")
class MLPRegressor(_Perceptron, EncodedRegressor):
    """Multilayer perceptron for a numeric target.

    Parameters
    ----------
    n_hidden, alpha, max_iter, random_state
        As in `MLPClassifier`.
    quick : bool, default=False
        Up to 500 unweighted rows, use Tamiz's compiled L-BFGS in place of scikit-learn's. It
        minimises the same loss several times as fast, from other first weights.

    References
    ----------
    Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors", Nature
    323, 1986.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> MLPRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    plans = (NUMBERS,)

    def __init__(
        self,
        n_hidden: int | None = None,
        alpha: float = 1.0,
        max_iter: int | None = None,
        random_state: Any = 0,
        quick: bool = False,
    ) -> None:
        super().__init__(n_hidden, alpha, max_iter, random_state)
        self.quick = quick

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        if _is_quick(self.quick, len(y), weight):
            first, second, self.n_iter_ = fit_tiny_network(inputs, y, *self._settings(len(y)))
            self.weights_, self.biases_ = [first[:-1], second[:-1]], [first[-1], second[-1]]
            return
        self._train(neural_network.MLPRegressor(), inputs, y, weight)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return self._outputs(inputs)[:, 0]


class _RadialNetwork(_Network):
    cost = Cost(0.005, 4.0, one_hot=0.1)
    centres_: np.ndarray
    spread_: float
    width_: float

    def __init__(
        self,
        n_centres: int | None = None,
        width: float | None = None,
        random_state: Any = 0,
        quick: bool = False,
    ) -> None:
        self.n_centres = n_centres
        self.width = width
        self.random_state = random_state
        self.quick = quick

    def _place_centres(self, inputs: np.ndarray, weight: np.ndarray | None) -> None:
        wanted = min(int(3 * len(inputs) ** 0.5), 200) if self.n_centres is None else self.n_centres
        check_count("n_centres", wanted)
        if self.width is not None:
            check_number("width", self.width, 1e-3)
        used = sample_positions(len(inputs), CLUSTERED_ROWS, self.random_state)
        wanted = min(wanted, len({row.tobytes() for row in inputs[used]}))
        if _is_quick(self.quick, len(inputs), weight):
            # With so few rows to a centre, Ward's merging is as tight as k-means, and far quicker.
            groups = fcluster(ward(inputs), wanted, "maxclust")
            members = groups == np.unique(groups)[:, None]
            self.centres_ = members @ inputs / members.sum(axis=1, keepdims=True)
        else:
            means = KMeans(wanted, n_init=1, max_iter=30, random_state=seed_from(self.random_state))
            means.fit(inputs[used], sample_weight=None if weight is None else weight[used])
            self.centres_ = means.cluster_centers_
        self.spread_ = float(inputs.var(axis=0).sum())

    def _hidden(self, inputs: np.ndarray, width: float) -> np.ndarray:
        return gaussians(inputs, self.centres_, 0.5 / (width**2 * self.spread_))


@stored("rbf-network-regressor")
class RBFNetworkRegressor(_RadialNetwork, CoefficientRegressor):
    """Gaussian units at k-means centres, with a linear output.

    The output is a ridge regression whose penalty is chosen by leave-one-out error.

    Parameters
    ----------
    n_centres : int, optional
        By default three times the square root of the number of rows, up to 200.
    width : float, optional
        The units' standard deviation, in root mean square distances of a row from the mean row.
        By default the best of 0.4, 1 and 3 by leave-one-out error, or 1 for classes.
    random_state : int, default=0
    quick : bool, default=False
        Up to 500 unweighted rows, find the centres by Ward's method in place of k-means.

    References
    ----------
    Moody and Darken, "Fast learning in networks of locally-tuned processing units", Neural
    Computation 1, 1989.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> RBFNetworkRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self._place_centres(inputs, weight)
        outputs = {
            width: ridge(self._hidden(inputs, width), y, weight)
            for width in (WIDTHS if self.width is None else [self.width])
        }
        self.width_ = min(outputs, key=lambda width: outputs[width].error)
        self._keep(outputs[self.width_])

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return super()._apply(self._hidden(inputs, self.width_))


@stored("rbf-network-classifier")
class RBFNetworkClassifier(_RadialNetwork, CoefficientClassifier):
    """RBF network with a logistic output.

    Parameters
    ----------
    n_centres, width, random_state, quick
        As in `RBFNetworkRegressor`.

    References
    ----------
    Moody and Darken, "Fast learning in networks of locally-tuned processing units", Neural
    Computation 1, 1989.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> RBFNetworkClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self._place_centres(inputs, weight)
        self.width_ = self.width or 1.0
        # Wide units differ little from row to row, so their weights have to be large.
        hidden = self._hidden(inputs, self.width_)
        self._keep(fit_logistic(hidden, y, weight, C=30.0, max_iter=300))

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return super()._apply(self._hidden(inputs, self.width_))
