"""Regression ensembles that fit one learner many times.

scikit-learn's own cannot tell a member which columns are nominal, and its boosters refuse missing
values or other learners. Here a resample is a vector of weights, so trees share one sorted order.
"""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from tamiz.core.estimator import TableRegressor, generator
from tamiz.core.foreign import as_member
from tamiz.core.parameters import check_choice, check_count, check_number
from tamiz.core.rows import Rows
from tamiz.core.stored import stored
from tamiz.core.traits import NUMBERS, Cost
from tamiz.methods.fitting import add_note, forget_notes
from tamiz.methods.names import make

LOSSES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": np.abs,
    "square": np.square,
    "exponential": lambda error: 1 - np.exp(-error),
}


class _Repeated(TableRegressor):
    plans = (NUMBERS,)
    ensemble = True
    estimator: Any
    n_estimators: int
    random_state: Any
    estimators_: list[Any]

    def _rounds(self) -> Iterator[tuple[Any, np.random.Generator]]:
        """Start a fit, and yield a new member for each round with the generator to draw from."""
        check_count("n_estimators", self.n_estimators)
        forget_notes(self)
        self.estimators_ = []
        rng = generator(self.random_state)
        for _ in range(self.n_estimators):
            yield new_member(self.estimator, 0, rng), rng

    def _each_prediction(self, values: np.ndarray) -> np.ndarray:
        return np.array([member.predict_rows(values) for member in self.estimators_])

    def _finish(self) -> Self:
        record_members(self, self.estimators_)
        return self


def new_member(given: Any, n_classes: int, rng: np.random.Generator) -> Any:
    """An unfitted member, seeded from `rng`, from a method's name or any estimator."""
    if isinstance(given, str):
        given = make(given, "classification" if n_classes else "regression")
    return as_member(given, n_classes, rng, standardise=True)


def record_members(ensemble: Any, members: list[Any]) -> None:
    """Give an ensemble its members' notes, and their total size if each has one."""
    for member in members:
        for note in getattr(member, "notes_", []):
            add_note(ensemble, f"In a member: {note[0].lower()}{note[1:]}")
    vars(ensemble).pop("size_", None)
    if all(hasattr(member, "size_") for member in members):
        ensemble.size_ = sum(member.size_ for member in members)


def _shares(n_rows: int, weight: np.ndarray | None) -> np.ndarray:
    return np.full(n_rows, 1 / n_rows) if weight is None else weight / weight.sum()


def _bootstrap(shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How often each row is drawn."""
    return rng.multinomial(np.count_nonzero(shares), shares).astype(float)


@stored("bagging-regressor")
class BaggingRegressor(_Repeated):
    """The mean of learners fitted on bootstrap samples.

    Parameters
    ----------
    estimator : str or estimator, default="reptree"
        A method's name, a Tamiz estimator or any scikit-learn regressor.
    n_estimators : int, default=10
    random_state : int, default=0

    References
    ----------
    Breiman, "Bagging predictors", Machine Learning 24, 1996.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> BaggingRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    cost = Cost(0.001, 0.35, splits_rows=True)

    def __init__(
        self, estimator: Any = "reptree", n_estimators: int = 10, random_state: Any = 0
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        shares = _shares(len(rows), weight)
        for member, rng in self._rounds():
            self.estimators_.append(member.fit_rows(rows, _bootstrap(shares, rng)))
        return self._finish()

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return self._each_prediction(values).mean(axis=0)


@stored("adaboost-r2")
class AdaBoostR2Regressor(_Repeated):
    """AdaBoost.R2: resample towards large errors, predict the weighted median.

    Parameters
    ----------
    estimator : str or estimator, default="reptree"
    n_estimators : int, default=50
        Boosting stops sooner if a member's mean loss reaches a half, or it makes no error.
    loss : {"linear", "square", "exponential"}, default="linear"
    random_state : int, default=0

    References
    ----------
    Drucker, "Improving regressors using boosting techniques", ICML, 1997.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> AdaBoostR2Regressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    estimator_weights_: np.ndarray

    def __init__(
        self,
        estimator: Any = "reptree",
        n_estimators: int = 50,
        loss: str = "linear",
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.loss = loss
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        check_choice("loss", self.loss, LOSSES)
        shares = _shares(len(rows), weight)
        votes: list[float] = []
        for member, rng in self._rounds():
            member.fit_rows(rows, _bootstrap(shares, rng))
            error = np.abs(member.predict_rows(rows.values) - rows.y) * (shares > 0)
            loss = LOSSES[self.loss](error / (error.max() or 1.0))
            mean_loss = shares @ loss
            if not 0 < mean_loss < 0.5:
                if mean_loss == 0 or not votes:
                    add_note(self, "Boosting could not improve on one member, which is used alone.")
                    self.estimators_, votes = [member], [1.0]
                break
            beta = mean_loss / (1 - mean_loss)
            self.estimators_.append(member)
            votes.append(-np.log(beta))
            shares = shares * beta ** (1 - loss)
            shares /= shares.sum()
        self.estimator_weights_ = np.array(votes)
        return self._finish()

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        each = self._each_prediction(values)
        order = each.argsort(axis=0)
        below = self.estimator_weights_[order].cumsum(axis=0)
        median, row = (below >= below[-1] / 2).argmax(axis=0), np.arange(len(values))
        return each[order[median, row], row]


@stored("additive-regression")
class AdditiveRegressor(_Repeated):
    """Additive regression: from the mean, each member fits what is left over.

    Parameters
    ----------
    estimator : str or estimator, default="reptree"
    n_estimators : int, default=30
    learning_rate : float, default=0.2
        The share of each member's prediction that is added (Weka's shrinkage).
    random_state : int, default=0

    References
    ----------
    Friedman, "Stochastic gradient boosting", Computational Statistics and Data Analysis 38, 2002.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> AdditiveRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    mean_: float

    def __init__(
        self,
        estimator: Any = "reptree",
        n_estimators: int = 30,
        learning_rate: float = 0.2,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        check_number("learning_rate", self.learning_rate, 0, 1)
        self.mean_ = float(np.average(rows.y, weights=weight))
        residual = rows.y - self.mean_
        for member, _ in self._rounds():
            member.fit_rows(Rows(rows.values, rows.n_levels, residual, 0), weight)
            self.estimators_.append(member)
            residual = residual - self.learning_rate * member.predict_rows(rows.values)
            if not residual.any():
                break
        return self._finish()

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return self.mean_ + self.learning_rate * self._each_prediction(values).sum(axis=0)
