"""Fitting one member of an ensemble, whatever kind of classifier it is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from tamiz.core.errors import InputError
from tamiz.core.estimator import TableClassifier, generator
from tamiz.trees import C45Classifier

if TYPE_CHECKING:
    from tamiz.core.rows import Rows

_MOST_INDICATORS = 64


def new_member(estimator: Any, rng: np.random.Generator) -> TableClassifier:
    """An unfitted copy of `estimator`, by default C4.5, with its seeds drawn from `rng`."""
    if estimator is None:
        return C45Classifier()
    if not (hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)):
        raise InputError(
            f"estimator={estimator!r} is not a classifier. Give a scikit-learn or Tamiz one."
        )
    member = clone(estimator)
    if not isinstance(member, TableClassifier):
        member = OutsideClassifier(member)
    seeds = [name for name in member.get_params() if name.endswith("random_state")]
    return member.set_params(**{name: int(rng.integers(2**31 - 1)) for name in seeds})


def support(member: TableClassifier, values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A member's confidence in each class: for C4.5, the Laplace estimate over those `seen`."""
    if not isinstance(member, C45Classifier):
        return member.proba_rows(values)
    weights = member.leaf_weights_rows(values)
    if np.isnan(values).any():
        # A row that reaches several leaves should take their shares, not favour the heaviest.
        weights = member.proba_rows(values) * weights.sum(axis=1, keepdims=True)
    weights += seen
    return weights / (weights @ np.ones(weights.shape[1]))[:, None]


class OutsideClassifier(TableClassifier):
    """Any scikit-learn classifier, fitted on encoded and weighted rows.

    Labels become indicators. Missing numbers become the column's mean unless the classifier takes
    them. One that takes no weights gets each row about as often as its weight says.
    """

    def __init__(self, estimator: Any, random_state: Any = None) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        weight = np.ones(len(rows)) if weight is None else weight
        if has_fit_parameter(self.estimator, "sample_weight"):
            index = np.flatnonzero(weight)
            options = {"sample_weight": weight[index]}
        else:
            index, options = _in_proportion(weight, rows.y, generator(self.random_state)), {}
        self.n_classes_ = rows.n_classes
        self.encoder_ = self._new_encoder(rows.n_levels > 0)
        matrix = self.encoder_.fit_transform(rows.values[index])
        self.estimator_ = clone(self.estimator).fit(matrix, rows.y[index], **options)
        return self

    def _new_encoder(self, nominal: np.ndarray) -> Any:
        # Slow to import, and needed only here.
        from sklearn.compose import make_column_transformer
        from sklearn.impute import SimpleImputer
        from sklearn.preprocessing import OneHotEncoder

        takes_missing = get_tags(self.estimator).input_tags.allow_nan
        numbers = "passthrough" if takes_missing else SimpleImputer(keep_empty_features=True)
        labels = OneHotEncoder(
            handle_unknown="ignore", max_categories=_MOST_INDICATORS, sparse_output=False
        )
        return make_column_transformer((numbers, ~nominal), (labels, nominal))

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return self.estimator_.predict(self.encoder_.transform(values))

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        if not hasattr(self.estimator_, "predict_proba"):
            return np.eye(self.n_classes_)[self.predict_rows(values)]
        proba = np.zeros((len(values), self.n_classes_))
        matrix = self.encoder_.transform(values)
        proba[:, self.estimator_.classes_] = self.estimator_.predict_proba(matrix)
        return proba


def _in_proportion(weight: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Positions repeated by their weights, rounded at random, with no class lost."""
    repeats = np.floor(weight + rng.random(len(weight))).astype(np.int64)
    for code in np.setdiff1d(y[weight > 0], y[repeats > 0]):
        repeats[np.argmax(weight * (y == code))] = 1
    return np.repeat(np.arange(len(weight)), repeats)
