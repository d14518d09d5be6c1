"""Support vector machines that set their own kernel and cost from the training rows."""

from itertools import product
from typing import Any

import numpy as np
lazy from sklearn.svm import SVC, SVR

from tamiz.core.parameters import check_count
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.methods.calibration import Calibration, rare_first
from tamiz.methods.fitting import add_note, sample_positions, seed_from
from tamiz.methods.standard.balancing import BalancingClassifier
from tamiz.methods.standard.base import EncodedEstimator, EncodedRegressor
from tamiz.methods.standard.relevance import Kernel
lazy from tamiz.core.traits import Aim

COSTS, GAMMAS = (1.0, 10.0), (0.3, 1.0, 3.0)
_TUNING_ROWS, _FOLDS = 450, 3
_MAX_ITER = 60_000


class _TunedSVM(EncodedEstimator):
    cost = Cost(0.07, 1.0, 1.5, one_hot=0.02, per_class=True, most_rows=4000)
    _reach, _ranked = 3.0, True
    max_rows: int
    kernel_: Kernel
    support_vectors_: np.ndarray
    dual_coef_: np.ndarray
    intercept_: np.ndarray
    C_: float

    def _limit(self, n_rows: int) -> int:
        if n_rows > check_count("max_rows", self.max_rows, 2):
            add_note(self, "The SVM was fitted on a random sample of the rows (see max_rows).")
        return self.max_rows

    def _margins(self, inputs: np.ndarray) -> np.ndarray:
        sums = self.kernel_.weighted_sum(inputs, self.support_vectors_, self.dual_coef_)
        return sums + self.intercept_


@stored("tuned-svm-regressor")
class TunedSVMRegressor(_TunedSVM, EncodedRegressor):
    """Support vector regression with the kernel that a Gaussian process learns.

    The less noise that process finds, the higher the cost. Errors count by their size and not its
    square, so this suits absolute error and targets with outliers.

    Parameters
    ----------
    max_rows : int, default=4000
        Larger tables are sampled, since the work grows with the square of the rows.
    random_state : int, default=0
        Draws the samples.

    References
    ----------
    Drucker, Burges, Kaufman, Smola and Vapnik, "Support vector regression machines", NIPS 9, 1997.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> TunedSVMRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    def __init__(self, max_rows: int = 4000, random_state: Any = 0) -> None:
        self.max_rows = max_rows
        self.random_state = random_state

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        return [{}]

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self.kernel_ = Kernel.learn(inputs, y, seed_from(self.random_state))
        self.C_ = self.kernel_.noise**-0.5
        used = sample_positions(len(y), self._limit(len(y)), self.random_state)
        inputs, epsilon = inputs[used], min(0.03, 1 / self.C_)
        model = SVR(kernel="precomputed", C=self.C_, epsilon=epsilon, max_iter=_MAX_ITER)
        gram = self.kernel_.between(inputs, inputs)
        model.fit(gram, y[used], None if weight is None else weight[used])
        self.support_vectors_ = inputs[model.support_]
        self.dual_coef_, self.intercept_ = model.dual_coef_.T, np.array(model.intercept_)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return self._margins(inputs)[:, 0]


@stored("tuned-svm-classifier")
class TunedSVMClassifier(_TunedSVM, BalancingClassifier):
    """A Gaussian-kernel SVM whose cost and width are chosen by cross-validation.

    It tries C of 1 and 10, and gamma at 0.3, 1 and 3 times the usual, in three folds of up to 450
    rows. Every class weighs the same. The same folds calibrate its probabilities.

    Parameters
    ----------
    balanced : bool, default=False
        Give the probabilities as if all classes were equally common.
    max_rows, random_state
        As in `TunedSVMRegressor`.

    References
    ----------
    Cortes and Vapnik, "Support-vector networks", Machine Learning 20, 1995.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> TunedSVMClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    calibration_: Calibration

    def __init__(self, balanced: bool = False, max_rows: int = 4000, random_state: Any = 0) -> None:
        self.balanced = balanced
        self.max_rows = max_rows
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        used = rare_first(y, self._limit(len(y)), self.random_state)
        inputs, y, weight = (
            inputs[used],
            y[used],
            np.ones(len(used)) if weight is None else weight[used],
        )
        few = slice(max(_TUNING_ROWS, y.max() + 1))
        self._tune(inputs[few], y[few], weight[few])
        gram = self.kernel_.between(inputs, inputs)
        coef, self.intercept_ = _pairwise_machines(gram, y, weight, self.C_)
        support = coef.any(axis=1)
        self.support_vectors_, self.dual_coef_ = inputs[support], coef[support]

    def _tune(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray) -> None:
        shares, least = self.shares_[self.shares_ > 0], np.inf
        fold = np.argsort(np.argsort(y, kind="stable")) % _FOLDS
        alone = np.bincount(y)[y] == 1  # such a row stays in, or its class would have no machine
        usual = np.full(inputs.shape[1], 2 / (inputs.var(axis=0).sum() or 1.0))
        kernels = [Kernel(True, np.sqrt(gamma * usual), 0.0) for gamma in GAMMAS]
        grams = [(kernel, kernel.between(inputs, inputs)) for kernel in kernels]
        for (kernel, gram), cost in product(grams, COSTS):
            scores = np.empty((len(y), len(shares)))
            for k in np.unique(fold):
                held, rest = fold == k, (fold != k) | alone
                coef, offset = _pairwise_machines(gram[rest][:, rest], y[rest], weight[rest], cost)
                scores[held] = _class_scores(gram[held][:, rest] @ coef + offset, len(shares))
            calibration = Calibration.learn_evenly(scores, y, shares)
            if calibration.loss < least:
                self.kernel_, self.C_, self.calibration_ = kernel, cost, calibration
                least = calibration.loss

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        calibration = self.calibration_
        return calibration.apply(_class_scores(self._margins(inputs), len(calibration.offsets)))


def _pairwise_machines(
    gram: np.ndarray, y: np.ndarray, weight: np.ndarray, cost: float
) -> tuple[np.ndarray, np.ndarray]:
    """Every row's coefficient in the machine for each pair of classes, and their intercepts."""
    totals = np.bincount(y, weight)
    model = SVC(kernel="precomputed", C=cost, max_iter=_MAX_ITER, random_state=0)
    model.fit(gram, y, weight * totals.mean() / totals[y])
    first, second = np.triu_indices(len(totals), 1)
    own = y[model.support_, None]
    coef = np.zeros((len(y), len(first)))
    # scikit-learn lists a vector's coefficients against each of the other classes in turn.
    coef[model.support_] = (own == first) * model.dual_coef_[second - 1].T
    coef[model.support_] += (own == second) * model.dual_coef_[first].T
    sign = -1 if len(totals) == 2 else 1  # only with two classes does a margin favour the second
    return sign * coef, sign * model.intercept_


def _class_scores(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """A soft minimum of each class's margins over the others (Price et al. 1995)."""
    first, second = np.triu_indices(n_classes, 1)
    columns = [
        np.hstack([np.zeros((len(margins), 1)), -margins[:, first == c], margins[:, second == c]])
        for c in range(n_classes)
    ]
    return -np.column_stack([np.logaddexp.reduce(3 * column, axis=1) for column in columns])
