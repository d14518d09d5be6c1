"""Another library's estimator on encoded rows: as an ensemble's member, or a model in a study."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils.validation import has_fit_parameter
lazy from sklearn.dummy import DummyClassifier, DummyRegressor

from tamiz.core.errors import InputError
from tamiz.core.estimator import TableClassifier, TableEstimator, TableRegressor, generator
from tamiz.core.views import MatrixView
lazy from tamiz.core.rows import Rows
lazy from tamiz.core.views import FrameView


class _Foreign(TableEstimator):
    def __init__(
        self,
        estimator: Any,
        view: MatrixView | FrameView,
        refit: bool = True,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.view = view
        self.refit = refit
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        self.n_classes_, self.model_ = rows.n_classes, self.estimator
        options = {}
        if weight is not None and has_fit_parameter(self.estimator, "sample_weight"):
            rows, options = rows.take(np.flatnonzero(weight)), {"sample_weight": weight[weight > 0]}
        elif weight is not None:
            rows = rows.take(_in_proportion(weight, rows, generator(self.random_state)))
        self.view_ = self.view.learn(rows, options.get("sample_weight"), self.estimator)
        if self.refit:
            inputs = self.view_.inputs(rows.values)
            # Many estimators refuse a sample with nothing to learn.
            learnable = inputs.shape[1] and np.ptp(rows.y)
            self.model_ = clone(self.estimator) if learnable else _constant(rows.n_classes)
            self.model_.fit(inputs, self.view_.target(rows.y), **options)
        return self

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        if not len(values):
            return np.empty(0, np.int64 if self.n_classes_ else float)
        return self.view_.encode_target(np.ravel(self.model_.predict(self.view_.inputs(values))))


class ForeignClassifier(_Foreign, TableClassifier):
    """Any classifier with scikit-learn's interface. One without probabilities casts a whole vote.

    Parameters
    ----------
    estimator : classifier
        One that takes no weights gets each row about as often as its weight says.
    view : MatrixView or FrameView
        The form in which it sees the rows.
    refit : bool, default=True
        If False it is used as given, and needs nothing but `predict`.
    random_state : int, optional
        Rounds the weights to whole repeats.
    """

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        if not len(values) or not hasattr(self.model_, "predict_proba"):
            return 1.0 * (self.predict_rows(values)[:, None] == np.arange(self.n_classes_))
        codes = self.view_.encode_target(self.model_.classes_)
        proba = self.model_.predict_proba(self.view_.inputs(values))
        return proba @ (codes[:, None] == np.arange(self.n_classes_))


class ForeignRegressor(_Foreign, TableRegressor):
    """Any regressor with scikit-learn's interface. The parameters are `ForeignClassifier`'s."""


def _constant(n_classes: int) -> Any:
    return DummyClassifier() if n_classes else DummyRegressor()


def _in_proportion(weight: np.ndarray, rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """Positions repeated by their weights, rounded at random, with no class lost."""
    typical = weight[weight > 0].mean()
    weight = weight if 0.5 <= typical <= 10 else weight / typical
    repeats = np.floor(weight + rng.random(len(weight))).astype(np.int64)
    group = rows.y if rows.n_classes else np.zeros(len(rows))
    for code in np.setdiff1d(group[weight > 0], group[repeats > 0]):
        repeats[np.argmax(weight * (group == code))] = 1
    return np.repeat(np.arange(len(weight)), repeats)


def as_member(
    estimator: Any, n_classes: int, rng: np.random.Generator, *, standardise: bool = False
) -> Any:
    """An unfitted copy of any estimator that has `fit_rows`, with its seeds drawn from `rng`."""
    suits, kind = (is_classifier, "classifier") if n_classes else (is_regressor, "regressor")
    if not (hasattr(estimator, "__sklearn_tags__") and suits(estimator)):
        raise InputError(
            f"{estimator!r} is not a {kind}, so it cannot be a member of this ensemble. "
            "Give a scikit-learn or Tamiz one."
        )
    member = clone(estimator)
    if not isinstance(member, TableEstimator):
        member = (ForeignClassifier if n_classes else ForeignRegressor)(
            member, MatrixView(standardise)
        )
    seeds = [name for name in member.get_params() if name.endswith("random_state")]
    return member.set_params(**{name: int(rng.integers(2**31 - 1)) for name in seeds})
