"""Gaussian processes, which learn how much each input matters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.linalg import solve

from tamiz.core.parameters import check_count
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.methods.calibration import Calibration, rare_first
from tamiz.methods.fitting import add_note, seed_from
from tamiz.methods.standard.balancing import BalancingClassifier
from tamiz.methods.standard.base import EncodedEstimator, EncodedRegressor
from tamiz.methods.standard.relevance import Kernel, inverse
lazy from tamiz.core.traits import Aim, Size

EXACT_ROWS, CENTRES = 1500, 800
_CALIBRATED_ROWS = 2000


class _GaussianProcess(EncodedEstimator):
    cost = Cost(0.03, 0.2, one_hot=0.2, most_rows=50_000)
    _reach, _ranked = 3.0, True
    max_rows: int
    random_state: Any
    kernel_: Kernel
    centres_: np.ndarray
    coef_: np.ndarray

    @classmethod
    def seconds(cls, size: Size, parameters: Mapping[str, object]) -> float:
        return cls.cost.seconds(size) + 3e-5 * min(size.n_rows, 50_000)

    def _sample(self, classes: np.ndarray) -> np.ndarray:
        """The rows to use, in an order of which every beginning is a fair sample of each class."""
        if len(classes) > check_count("max_rows", self.max_rows, 2):
            add_note(self, "It was fitted on a random sample of the rows (see max_rows).")
        return rare_first(classes, self.max_rows, self.random_state)

    def _solve(self, inputs: np.ndarray, targets: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """Fit, and give the first rows' class scores as each would be if it were left out."""
        kernel, exact = self.kernel_, len(inputs) <= EXACT_ROWS
        self.centres_ = inputs if exact else inputs[:CENTRES].copy()
        system = kernel.between(self.centres_, self.centres_)
        if exact:
            system[np.diag_indices_from(system)] += kernel.noise / weight
            if targets.shape[1] == 1:
                self.coef_ = solve(system, targets, assume_a="pos")
                return targets[:0]
            precision = inverse(system)[0]
            self.coef_ = precision @ targets
            return targets - self.coef_ / np.diag(precision)[:, None]
        # Every row counts, but the function is a sum over the centres alone.
        system, moment, root = kernel.noise * system, 0.0, np.sqrt(weight)[:, None]
        for part in np.array_split(np.arange(len(inputs)), 1 + len(inputs) // 2000):
            basis = kernel.between(inputs[part], self.centres_)
            basis *= root[part]
            system += basis.T @ basis
            moment += basis.T @ (root[part] * targets[part])
        system[np.diag_indices_from(system)] += 1e-11 * np.trace(system)
        precision = inverse(system)[0]
        self.coef_ = precision @ moment
        first = slice(_CALIBRATED_ROWS if targets.shape[1] > 1 else 1)
        basis = kernel.between(inputs[first], self.centres_)
        leverage = (weight[first] * (basis @ precision * basis).sum(axis=1)).clip(0, 0.999)
        return targets[first] - (targets[first] - basis @ self.coef_) / (1 - leverage[:, None])


@stored("gaussian-process-regressor")
class GaussianProcessRegressor(_GaussianProcess, EncodedRegressor):
    """A Gaussian process with a Matérn kernel and a length scale for each input.

    The scales and the noise are learnt on 300 rows. The fit is exact up to 1,500 rows; beyond, it
    is a sum over 800 of them (the subset of regressors).

    Parameters
    ----------
    max_rows : int, default=50000
        Larger tables are sampled.
    random_state : int, default=0
        Draws the samples.

    Attributes
    ----------
    kernel_ : Kernel
        Its `relevance` is one over the length scale of each encoded input.

    References
    ----------
    Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> GaussianProcessRegressor().fit(X, y).predict([[20], [70]]).round().tolist()
    [40.0, 140.0]
    """

    log_target = True

    def __init__(self, max_rows: int = 50_000, random_state: Any = 0) -> None:
        self.max_rows = max_rows
        self.random_state = random_state

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        return [{}]

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self.kernel_ = Kernel.learn(inputs, y, seed_from(self.random_state))
        used = self._sample(np.zeros(len(y), int))
        self._solve(
            inputs[used], y[used, None], np.ones(len(used)) if weight is None else weight[used]
        )

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return self.kernel_.weighted_sum(inputs, self.centres_, self.coef_)[:, 0]


@stored("gaussian-process-classifier")
class GaussianProcessClassifier(_GaussianProcess, BalancingClassifier):
    """A Gaussian process fitted to each class's indicator, with a length scale for each input.

    The kernel is Gaussian, and every class weighs the same. Scores become probabilities through
    each row's leave-one-out score, which costs no further fit.

    Parameters
    ----------
    balanced : bool, default=False
        Give the probabilities as if all classes were equally common.
    max_rows, random_state
        As in `GaussianProcessRegressor`.

    References
    ----------
    Rasmussen and Williams, "Gaussian Processes for Machine Learning", section 6.5, 2006.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> GaussianProcessClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    calibration_: Calibration

    def __init__(
        self, balanced: bool = False, max_rows: int = 50_000, random_state: Any = 0
    ) -> None:
        self.balanced = balanced
        self.max_rows = max_rows
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self.kernel_ = Kernel.learn(inputs, y, seed_from(self.random_state))
        used, shares = self._sample(y), self.shares_[self.shares_ > 0]
        y, weight = y[used], np.ones(len(used)) if weight is None else weight[used]
        weight = weight * weight.sum() / len(shares) / np.bincount(y, weight)[y]
        scores = self._solve(inputs[used], np.eye(len(shares))[y] - 1 / len(shares), weight)
        self.calibration_ = Calibration.learn_evenly(scores, y[: len(scores)], shares)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return self.calibration_.apply(self.kernel_.weighted_sum(inputs, self.centres_, self.coef_))
