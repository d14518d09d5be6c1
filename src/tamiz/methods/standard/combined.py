"""Ensembles of different learners: voting and stacking."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.estimator import TableClassifier, TableEstimator, TableRegressor, generator
from tamiz.core.parameters import check_count
from tamiz.core.rows import Rows
from tamiz.core.stored import stored
from tamiz.core.traits import NUMBERS
from tamiz.methods.fitting import add_note, forget_notes
from tamiz.methods.standard.base import without_weightless
from tamiz.methods.standard.repeated import new_member, record_members


def _outputs(members: list[Any], values: np.ndarray) -> list[np.ndarray]:
    """Each member's probabilities, or its predictions as one column."""
    return [
        member.proba_rows(values)
        if isinstance(member, TableClassifier)
        else member.predict_rows(values)[:, None]
        for member in members
    ]


class _Voting(TableEstimator):
    plans = (NUMBERS,)
    ensemble = True
    estimators_: list[Any]

    def __init__(self, estimators: Sequence[Any] | None = None, random_state: Any = 0) -> None:
        self.estimators = estimators
        self.random_state = random_state

    def _fit_members(
        self, rows: Rows, weight: np.ndarray | None, rng: np.random.Generator
    ) -> list[Any]:
        given = self.estimators
        if given is None:
            given = ("c45", "reptree") if rows.n_classes else ("m5p", "reptree")
        if not isinstance(given, list | tuple) or not given:
            raise InputError(f"estimators={given!r} cannot be used. Give a list of learners.")
        # scikit-learn's ensembles take (name, estimator) pairs.
        learners = [item[-1] if isinstance(item, tuple) else item for item in given]
        return [new_member(item, rows.n_classes, rng).fit_rows(rows, weight) for item in learners]

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        forget_notes(self)
        self.estimators_ = self._fit_members(rows, weight, generator(self.random_state))
        record_members(self, self.estimators_)
        return self

    def _combine(self, values: np.ndarray) -> np.ndarray:
        return np.mean(_outputs(self.estimators_, values), axis=0)


@stored("voting-classifier")
class VotingClassifier(_Voting, TableClassifier):
    """The mean of several learners' probabilities.

    Parameters
    ----------
    estimators : list of str or estimators, optional
        Methods' names, Tamiz estimators or any scikit-learn ones. By default C4.5 and REPTree, or
        M5P and REPTree for a numeric target.
    random_state : int, default=0

    References
    ----------
    Kittler, Hatef, Duin and Matas, "On combining classifiers", IEEE Transactions on Pattern
    Analysis and Machine Intelligence 20, 1998.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> VotingClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        return self._combine(values)


@stored("voting-regressor")
class VotingRegressor(_Voting, TableRegressor):
    """The mean of several learners' predictions.

    Parameters
    ----------
    estimators, random_state
        As in `VotingClassifier`.

    References
    ----------
    Kittler, Hatef, Duin and Matas, "On combining classifiers", IEEE Transactions on Pattern
    Analysis and Machine Intelligence 20, 1998.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> VotingRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return self._combine(values)[:, 0]


class _Stacking(_Voting):
    final_estimator_: Any

    def __init__(
        self,
        estimators: Sequence[Any] | None = None,
        final_estimator: Any = None,
        n_folds: int = 5,
        random_state: Any = 0,
    ) -> None:
        super().__init__(estimators, random_state)
        self.final_estimator = final_estimator
        self.n_folds = n_folds

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        check_count("n_folds", self.n_folds, 2)
        rows, weight = without_weightless(rows, weight)
        super().fit_rows(rows, weight)
        self.final_estimator_ = None
        if len(rows) < 2 * self.n_folds:
            add_note(self, "Rows are too few to stack, so the members' mean is used.")
            return self
        rng = generator(self.random_state)
        outputs = self._held_out_outputs(rows, weight, rng)
        final = self.final_estimator
        if final is None:
            final = "logistic" if rows.n_classes else "linear"
        stacked = Rows(outputs, np.zeros(outputs.shape[1], np.int64), rows.y, rows.n_classes)
        self.final_estimator_ = new_member(final, rows.n_classes, rng).fit_rows(stacked, weight)
        record_members(self, [*self.estimators_, self.final_estimator_])
        return self

    def _held_out_outputs(
        self, rows: Rows, weight: np.ndarray | None, rng: np.random.Generator
    ) -> np.ndarray:
        # Dealing rows out in the order of their target stratifies the folds, however rare a class.
        dealt = np.lexsort((rng.random(len(rows)), rows.y))
        outputs = np.empty((len(rows), len(self.estimators_) * max(rows.n_classes, 1)))
        for fold in range(self.n_folds):
            held = dealt[fold :: self.n_folds]
            rest = np.ones(len(rows)) if weight is None else weight.copy()
            rest[held] = 0.0
            members = self._fit_members(rows, rest, rng)
            outputs[held] = np.hstack(_outputs(members, rows.values[held]))
        return outputs

    def _combine(self, values: np.ndarray) -> np.ndarray:
        if self.final_estimator_ is None:
            return super()._combine(values)
        return _outputs([self.final_estimator_], np.hstack(_outputs(self.estimators_, values)))[0]


@stored("stacking-classifier")
class StackingClassifier(_Stacking, VotingClassifier):
    """Stacking: a final learner is fitted on the members' held-out outputs.

    Parameters
    ----------
    estimators : list of str or estimators, optional
        As in `VotingClassifier`.
    final_estimator : str or estimator, optional
        By default "logistic", or "linear" for a numeric target.
    n_folds : int, default=5
    random_state : int, default=0

    References
    ----------
    Wolpert, "Stacked generalization", Neural Networks 5, 1992.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> StackingClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """


@stored("stacking-regressor")
class StackingRegressor(_Stacking, VotingRegressor):
    """Stacking for a numeric target.

    Parameters
    ----------
    estimators, final_estimator, n_folds, random_state
        As in `StackingClassifier`.

    References
    ----------
    Wolpert, "Stacked generalization", Neural Networks 5, 1992.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> StackingRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """
