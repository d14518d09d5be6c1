"""Linear models, which keep only their coefficients: predicting is one matrix product."""

from typing import Any

import numpy as np
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.svm import LinearSVC, LinearSVR

from tamiz.core.parameters import check_number
from tamiz.core.stored import stored
from tamiz.core.traits import CLASSES, NUMBERS, SEVERAL_CLASSES, Aim, Cost
from tamiz.methods.fitting import add_note, seed_from
from tamiz.methods.standard.base import EncodedClassifier, EncodedRegressor, softmax
from tamiz.methods.standard.least_squares import ridge

ROWS_PER_COEFFICIENT = 5  # with fewer, plain least squares mostly fits the noise


def fit_logistic(
    inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None, C: float, max_iter: int
) -> LogisticRegression:
    """Multiplying the weights by C is the same as setting it, whatever scikit-learn calls it."""
    scaled = C * (np.ones(len(y)) if weight is None else weight)
    return LogisticRegression(max_iter=max_iter).fit(inputs, y, scaled)


class CoefficientClassifier(EncodedClassifier):
    """Keeps `coef_` and `intercept_`, which apply to the encoded inputs."""

    coef_: np.ndarray
    intercept_: np.ndarray
    n_iter_: int

    def _keep(self, model: Any) -> None:
        self.coef_, self.intercept_ = np.array(model.coef_), np.array(model.intercept_)
        self.n_iter_ = int(np.max(model.n_iter_))

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return softmax(inputs @ self.coef_.T + self.intercept_)


class CoefficientRegressor(EncodedRegressor):
    """Keeps `coef_` and `intercept_`, which take encoded inputs to z-scores of the target."""

    coef_: np.ndarray
    intercept_: float

    def _keep(self, model: Any) -> None:
        self.coef_, self.intercept_ = np.array(model.coef_), np.asarray(model.intercept_).item()

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.coef_ + self.intercept_


@stored("linear")
class LinearRegressor(CoefficientRegressor):
    """Least squares, or ridge regression where rows are few.

    Parameters
    ----------
    alpha : float, optional
        Ridge penalty on the standardised inputs; 0 is plain least squares. By default it is 0,
        unless there are under five rows for each coefficient: then leave-one-out error chooses it.

    References
    ----------
    Hoerl and Kennard, "Ridge regression", Technometrics 12, 1970.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> LinearRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    log_target = True
    plans = (NUMBERS,)
    cost = Cost(0.0003, 0.05, one_hot=1)

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        return [{}]

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        if self.alpha is None and 2 < len(y) < ROWS_PER_COEFFICIENT * inputs.shape[1]:
            add_note(self, "Rows are few for so many inputs, so a ridge penalty was added.")
            self._keep(ridge(inputs, y, weight))
        else:
            self._keep(ridge(inputs, y, weight, check_number("alpha", self.alpha or 0, 0)))


@stored("logistic")
class LogisticClassifier(CoefficientClassifier):
    """Multinomial logistic regression with a ridge penalty.

    Parameters
    ----------
    C : float, default=1.0
        Inverse strength of the penalty on the standardised inputs.
    max_iter : int, default=500

    References
    ----------
    le Cessie and van Houwelingen, "Ridge estimators in logistic regression", Applied Statistics 41,
    1992.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> LogisticClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = CLASSES
    tuned = True
    cost = Cost(0.002, 0.3, one_hot=0.4, per_class=True)

    def __init__(self, C: float = 1.0, max_iter: int = 500) -> None:
        self.C = C
        self.max_iter = max_iter

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        return [{}]

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self._keep(fit_logistic(inputs, y, weight, self.C, self.max_iter))


@stored("linear-svm-classifier")
class LinearSVMClassifier(CoefficientClassifier):
    """Linear support vector machine, by LIBLINEAR, with squared hinge loss.

    Probabilities are a softmax of the margins: they rank rows, but are not calibrated.

    Parameters
    ----------
    C : float, default=1.0
        Cost of a margin error.
    max_iter : int, default=200

    References
    ----------
    Fan, Chang, Hsieh, Wang and Lin, "LIBLINEAR", JMLR 9, 2008.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> LinearSVMClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)
    cost = Cost(0.005, 0.3, one_hot=0.1, per_class=True)

    def __init__(self, C: float = 1.0, max_iter: int = 200) -> None:
        self.C = C
        self.max_iter = max_iter

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        model = LinearSVC(C=self.C, dual=False, max_iter=self.max_iter, random_state=0)
        self._keep(model.fit(inputs, y, weight))


@stored("linear-svm-regressor")
class LinearSVMRegressor(CoefficientRegressor):
    """Linear support vector regression, by LIBLINEAR.

    Parameters
    ----------
    C : float, default=1.0
        Cost of an error beyond `epsilon`.
    epsilon : float, default=0.1
        Errors that cost nothing, in standard deviations of the target.
    max_iter : int, default=2000
        Passes over the rows.
    random_state : int, default=0
        Sets the order in which the solver visits rows.

    References
    ----------
    Ho and Lin, "Large-scale linear support vector regression", JMLR 13, 2012.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> LinearSVMRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    plans = (NUMBERS,)
    cost = Cost(0.005, 1.0, one_hot=0.1)
    n_iter_: int

    def __init__(
        self, C: float = 1.0, epsilon: float = 0.1, max_iter: int = 2000, random_state: Any = 0
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.max_iter = max_iter
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        model = LinearSVR(
            C=self.C,
            epsilon=self.epsilon,
            tol=1e-3,
            max_iter=self.max_iter,
            random_state=seed_from(self.random_state),
        )
        self._keep(model.fit(inputs, y, weight))
        self.n_iter_ = int(model.n_iter_)
