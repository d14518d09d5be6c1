"""The members of an ensemble, from a method's name or any estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils.validation import has_fit_parameter

from tamiz.core.errors import InputError
from tamiz.core.estimator import TableEstimator, generator
from tamiz.methods.fitting import seed_from
from tamiz.methods.names import make
from tamiz.methods.standard.base import EncodedClassifier, EncodedEstimator, EncodedRegressor

if TYPE_CHECKING:
    from tamiz.core.rows import Rows


class _Foreign(EncodedEstimator):
    """Gives another library's estimator the encoded matrix."""

    def __init__(self, estimator: Any, random_state: Any = 0) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self.model_ = clone(self.estimator)
        if weight is None:
            self.model_.fit(inputs, y)
        elif has_fit_parameter(self.model_, "sample_weight"):
            self.model_.fit(inputs, y, sample_weight=weight)
        else:
            drawn = _rows_by_weight(weight, self.random_state)
            self.model_.fit(inputs[drawn], y[drawn])


def _rows_by_weight(weight: np.ndarray, random_state: Any) -> np.ndarray:
    if (weight == weight.round()).all() and weight.mean() <= 10:
        return np.repeat(np.arange(len(weight)), weight.astype(np.int64))
    return generator(random_state).choice(len(weight), len(weight), p=weight / weight.sum())


class ForeignClassifier(_Foreign, EncodedClassifier):
    """A scikit-learn classifier as a member. One without probabilities casts a whole vote."""

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        codes = np.arange(np.count_nonzero(self.shares_))
        if not hasattr(self.model_, "predict_proba"):
            return self.model_.predict(inputs)[:, None] == codes
        return self.model_.predict_proba(inputs) @ (self.model_.classes_[:, None] == codes)


class ForeignRegressor(_Foreign, EncodedRegressor):
    """A scikit-learn regressor as a member. It sees the target in its own units."""

    def _target_scale(self, y: np.ndarray, weight: np.ndarray | None) -> tuple[float, float]:
        return 0.0, 1.0

    def _fit_encoded(self, rows: Rows, y: np.ndarray, weight: np.ndarray | None) -> Self:
        super()._fit_encoded(rows, y, weight)
        if self.is_constant_:
            self.target_mean_ = float(np.average(y, weights=weight))
        return self

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return np.ravel(self.model_.predict(inputs))


def new_member(given: Any, n_classes: int, rng: np.random.Generator) -> Any:
    """An unfitted estimator with `fit_rows`, seeded from `rng`."""
    task = "classification" if n_classes else "regression"
    member = make(given, task) if isinstance(given, str) else given
    suits = is_classifier if n_classes else is_regressor
    if not hasattr(member, "__sklearn_tags__") or not suits(member):
        raise InputError(
            f"{given!r} cannot be a member of an ensemble for {task}. "
            "Give a learner's name or a scikit-learn estimator."
        )
    member = clone(member)
    if not isinstance(member, TableEstimator):
        member = ForeignClassifier(member) if n_classes else ForeignRegressor(member)
    seeds = [name for name in member.get_params() if name.endswith("random_state")]
    return member.set_params(**{name: seed_from(rng) for name in seeds})
