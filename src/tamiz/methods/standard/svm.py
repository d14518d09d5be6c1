"""Support vector machines with kernels, by LIBSVM, with bounds on their work."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
lazy from sklearn.svm import SVC, SVR

from tamiz.core.parameters import check_choice, check_count
from tamiz.core.stored import stored
from tamiz.core.traits import NUMBERS, SEVERAL_CLASSES, Cost
from tamiz.methods.fitting import add_note, sample_positions
from tamiz.methods.standard.base import (
    EncodedClassifier,
    EncodedEstimator,
    EncodedRegressor,
    softmax,
)
from tamiz.methods.standard.kernels import blocks, sum_of_gaussians

KERNELS = ("rbf", "linear", "poly", "sigmoid")


def _worse_than_constant(model: Any, inputs: np.ndarray, y: np.ndarray) -> bool:
    checked = sample_positions(len(y), 1000, 0)
    predicted, y = model.predict(inputs[checked]), y[checked]
    if is_classifier(model):
        return bool((predicted == y).sum() < np.bincount(y).max())
    return bool(np.abs(predicted - y).sum() > np.abs(y - np.median(y)).sum())


class _KernelMachine(EncodedEstimator):
    cost = Cost(0.002, 0.5, 1.0, one_hot=1, most_rows=20_000)
    gamma_: float
    C_: float
    n_iter_: int

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        max_iter: int | None = None,
        max_rows: int = 20_000,
        random_state: Any = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.max_iter = max_iter
        self.max_rows = max_rows
        self.random_state = random_state

    def _rows_to_use(self, y: np.ndarray) -> np.ndarray:
        check_count("max_rows", self.max_rows, 2)
        if len(y) > self.max_rows:
            add_note(self, "The SVM was fitted on a random sample of the rows (see max_rows).")
        return sample_positions(len(y), self.max_rows, self.random_state)

    def _solve(
        self,
        model: Any,
        inputs: np.ndarray,
        y: np.ndarray,
        weight: np.ndarray | None,
        used: np.ndarray,
    ) -> Any:
        check_choice("kernel", self.kernel, KERNELS)
        if isinstance(self.gamma, str):
            check_choice("gamma", self.gamma, ("scale",))
        if self.max_iter is not None:
            check_count("max_iter", self.max_iter)
        spread = np.average(
            (inputs - np.average(inputs, axis=0, weights=weight)) ** 2, axis=0, weights=weight
        )
        self.gamma_ = float(1 / spread.sum() if self.gamma == "scale" else self.gamma)
        model.set_params(
            kernel=self.kernel,
            C=self.C,
            gamma=self.gamma_,
            degree=self.degree,
            coef0=self.coef0,
            max_iter=self.max_iter or int(np.clip(60 * len(used), 20_000, 60_000)),
        )
        inputs, y, weight = inputs[used], y[used], None if weight is None else weight[used]
        model.fit(inputs, y, weight)
        # Stopped early with a high cost, the solver can be far from any solution.
        while model.fit_status_ and model.C > 1 and _worse_than_constant(model, inputs, y):
            add_note(self, "The solver could not cope with so high a C, so a lower one was used.")
            model.set_params(C=model.C / 10).fit(inputs, y, weight)
        self.C_ = float(model.C)
        self.n_iter_ = int(np.max(model.n_iter_))
        return model


@stored("svm-classifier")
class SVMClassifier(_KernelMachine, EncodedClassifier):
    """Support vector classification.

    Probabilities are a softmax of the margins: they rank rows, but are not calibrated.

    Parameters
    ----------
    kernel : {"rbf", "linear", "poly", "sigmoid"}, default="rbf"
    C : float, default=1.0
        Cost of a margin error.
    gamma : float or "scale", default="scale"
        Kernel coefficient; "scale" is one over the total variance of the encoded inputs.
    degree : int, default=3
        Of the polynomial kernel.
    coef0 : float, default=0.0
        Constant term of the polynomial and sigmoid kernels.
    max_iter : int, optional
        By default 60 for each row, from 20,000 to 60,000.
    max_rows : int, default=20000
        Larger tables are sampled, since the work grows with the square of the rows.
    random_state : int, default=0
        Draws that sample.

    Attributes
    ----------
    C_ : float
        The cost used. It is cut by tens while the solver stops at `max_iter` with a model that
        fits the training rows worse than a constant does.

    References
    ----------
    Cortes and Vapnik, "Support-vector networks", Machine Learning 20, 1995.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> SVMClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        one_of_each_class = np.unique(y, return_index=True)[1]
        used = np.union1d(self._rows_to_use(y), one_of_each_class)
        self.model_ = self._solve(SVC(random_state=0), inputs, y, weight, used)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return softmax(self.model_.decision_function(inputs).reshape(len(inputs), -1))


@stored("svm-regressor")
class SVMRegressor(_KernelMachine, EncodedRegressor):
    """Support vector regression.

    Parameters
    ----------
    kernel, C, gamma, degree, coef0, max_iter, max_rows, random_state
        As in `SVMClassifier`.
    epsilon : float, default=0.1
        Errors that cost nothing, in standard deviations of the target.

    References
    ----------
    Drucker, Burges, Kaufman, Smola and Vapnik, "Support vector regression machines", NIPS 9, 1997.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> SVMRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    plans = (NUMBERS,)
    support_vectors_: np.ndarray
    dual_coef_: np.ndarray
    intercept_: float

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        epsilon: float = 0.1,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        max_iter: int | None = None,
        max_rows: int = 20_000,
        random_state: Any = 0,
    ) -> None:
        super().__init__(kernel, C, gamma, degree, coef0, max_iter, max_rows, random_state)
        self.epsilon = epsilon

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        model = self._solve(SVR(epsilon=self.epsilon), inputs, y, weight, self._rows_to_use(y))
        self.support_vectors_ = model.support_vectors_
        self.dual_coef_ = model.dual_coef_[0]
        self.intercept_ = float(model.intercept_[0])

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        vectors, coef = self.support_vectors_, self.dual_coef_
        if self.kernel == "linear":
            return inputs @ (coef @ vectors) + self.intercept_
        if self.kernel == "rbf":
            # Single precision is much quicker, and with small coefficients it errs by less than
            # the solver's own tolerance.
            if len(coef) > 1000 and np.linalg.norm(coef) * max(self.gamma_, 1.0) < 200:
                coef = coef.astype(np.float32)
            return sum_of_gaussians(inputs, vectors, self.gamma_, coef) + self.intercept_
        sums = [self._of_products(block @ vectors.T) @ coef for block in blocks(inputs, len(coef))]
        return np.concatenate(sums) + self.intercept_

    def _of_products(self, products: np.ndarray) -> np.ndarray:
        shifted = self.gamma_ * products + self.coef0
        return shifted**self.degree if self.kernel == "poly" else np.tanh(shifted)
