"""Bases for learners that work on the encoded matrix."""

from functools import partial
from typing import Self

import numpy as np

from tamiz.core.encoding import Encoder, encode
from tamiz.core.estimator import TableClassifier, TableEstimator, TableRegressor
from tamiz.core.moments import moments
from tamiz.methods.fitting import add_note, forget_notes, noting_convergence
from tamiz.methods.standard.tails import Tails, with_tails_drawn_in
lazy from tamiz.core.rows import Rows


def without_weightless(rows: Rows, weight: np.ndarray | None) -> tuple[Rows, np.ndarray | None]:
    """The rows that count, and their weights."""
    if weight is None or weight.all():
        return rows, weight
    return rows.take(np.flatnonzero(weight)), weight[weight > 0]


def class_shares(rows: Rows, weight: np.ndarray | None) -> np.ndarray:
    counts = np.bincount(rows.y, weight, minlength=rows.n_classes)
    return counts / counts.sum()


def softmax(scores: np.ndarray) -> np.ndarray:
    """Scores as shares that sum to 1. A single column is the log odds of the second class."""
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class EncodedEstimator(TableEstimator):
    """Subclasses write `_learn` and `_apply`, and never meet a case with nothing to learn.

    Attributes
    ----------
    encoder_ : Encoder
    is_constant_ : bool
        Whether the target or all the inputs were constant, so that nothing was learnt.
    """

    _fills_missing = True
    # If set, numeric inputs are first changed as `Tails` describes.
    _reach: float | None = None
    _ranked = False
    tails_: Tails
    encoder_: Encoder
    is_constant_: bool

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        raise NotImplementedError

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _fit_encoded(self, rows: Rows, y: np.ndarray, weight: np.ndarray | None) -> Self:
        forget_notes(self)
        if self._reach:
            self.tails_, rows = with_tails_drawn_in(rows, self._reach, ranked=self._ranked)
        self.encoder_, inputs = encode(rows, weight, fill=self._fills_missing)
        flat_target = bool(y.min() == y.max())
        self.is_constant_ = flat_target or not inputs.shape[1]
        if self.is_constant_:
            cause = "The target does not vary" if flat_target else "No input varies"
            add_note(self, f"{cause} in the training rows, so the prediction is a constant.")
        else:
            with noting_convergence(self):
                self._learn(inputs, y, weight)
        return self

    def _apply_to_values(self, values: np.ndarray) -> np.ndarray:
        if self._reach:
            values = self.tails_.transform(values)
        return self._apply(self.encoder_.transform(values, fill=self._fills_missing))


class EncodedClassifier(EncodedEstimator, TableClassifier):
    """`_learn` sees the classes that have rows, numbered from 0; `_apply` gives their shares."""

    shares_: np.ndarray

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        rows, weight = without_weightless(rows, weight)
        self.shares_ = class_shares(rows, weight)
        return self._fit_encoded(rows, np.cumsum(self.shares_ > 0)[rows.y] - 1, weight)

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        proba = np.tile(self.shares_, (len(values), 1))
        if len(values) and not self.is_constant_:
            proba[:, self.shares_ > 0] = self._apply_to_values(values)
        return proba


class EncodedRegressor(EncodedEstimator, TableRegressor):
    """`_learn` and `_apply` see the target as z-scores, so its units never matter."""

    target_mean_: float
    target_scale_: float

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        rows, weight = without_weightless(rows, weight)
        measure = partial(moments, rows.y[:, None], weight)
        mean, deviation = rows.shared("target's moments", measure) if weight is None else measure()
        self.target_mean_, self.target_scale_ = float(mean[0]), float(deviation[0])
        scores = (rows.y - self.target_mean_) / (self.target_scale_ or np.inf)
        return self._fit_encoded(rows, scores, weight)

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        if self.is_constant_ or not len(values):
            return np.full(len(values), self.target_mean_)
        return self.target_mean_ + self.target_scale_ * self._apply_to_values(values)
