"""Scores for many models and many resamples at once. An undefined score is NaN."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

COUNT_METRICS = (
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "balanced_accuracy",
    "overall",
    "mcc",
    "accuracy",
)
RANKING_METRICS = ("roc_auc", "average_precision")
MULTICLASS_METRICS = ("balanced_accuracy", "accuracy")
REGRESSION_METRICS = ("mae", "rmse", "rae", "correlation", "within_tolerance")
ERRORS = ("mae", "rmse", "rae")


def metrics_for(n_classes: int) -> tuple[str, ...]:
    """The metrics that apply to a target with this many classes (0 for numbers)."""
    if n_classes == 2:
        return COUNT_METRICS + RANKING_METRICS
    return MULTICLASS_METRICS if n_classes else REGRESSION_METRICS


def direction(metric: str) -> int:
    """1 where more is better and -1 where less is."""
    return -1 if metric in ERRORS else 1


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, undefined where `whole` is not positive."""
    return part / np.where(whole > 0, whole, np.nan)


class Counts(NamedTuple):
    """Confusion matrices, as four arrays of one shape."""

    tp: np.ndarray
    fp: np.ndarray
    tn: np.ndarray
    fn: np.ndarray

    @classmethod
    def of_alarms(cls, tp: np.ndarray, fp: np.ndarray, pos: np.ndarray, neg: np.ndarray) -> Counts:
        return cls(tp, fp, neg - fp, pos - tp)

    def score(self, metric: str, *, or_chance: bool = False) -> np.ndarray:
        """One of `COUNT_METRICS`.

        A model that never alarms has no PPV, yet has to be compared with others. With
        `or_chance`, such a score is the one that random guessing would get.
        """
        tp, fp, tn, fn = self
        if metric in ("balanced_accuracy", "overall"):
            parts = COUNT_METRICS[: 4 if metric == "overall" else 2]
            return np.add.reduce([self.score(p, or_chance=or_chance) for p in parts]) / len(parts)
        if metric == "sensitivity":
            return ratio(tp, tp + fn)
        if metric == "specificity":
            return ratio(tn, tn + fp)
        total = tp + fp + tn + fn
        if metric == "accuracy":
            return ratio(tp + tn, total)
        if metric == "ppv":
            value, chance = ratio(tp, tp + fp), ratio(tp + fn, total)
        elif metric == "npv":
            value, chance = ratio(tn, tn + fn), ratio(tn + fp, total)
        else:
            spread = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
            value, chance = ratio(tp * tn - fp * fn, spread), np.zeros_like(total)
        return np.where(np.isnan(value), chance, value) if or_chance else value


@dataclass(frozen=True)
class Truth:
    """What was observed in some held-out rows, and so the means to score predictions of them.

    Predictions have shape (n_models, n_rows), weights (n_resamples, n_rows), and scores come back
    as (n_resamples, n_models).

    Attributes
    ----------
    y : class codes (1 is positive) or numbers.
    training_mean : for each row, the mean target of the rows that trained its models.
    """

    y: np.ndarray
    n_classes: int
    training_mean: np.ndarray | None = None
    tolerance: float | None = None

    def at(self, rows: np.ndarray) -> Truth:
        means = None if self.training_mean is None else self.training_mean[rows]
        return replace(self, y=self.y[rows], training_mean=means)

    def counts(self, predictions: np.ndarray, weights: np.ndarray | None = None) -> Counts:
        # Single precision holds these whole numbers exactly, in half the memory.
        weights = self._or_ones(weights).astype(np.float32, copy=False)
        alarms = predictions.astype(np.float32).T
        by_class = [weights * (self.y == code) for code in (1, 0)]
        tp, fp = ((part @ alarms).astype(float) for part in by_class)
        pos, neg = (part.sum(axis=1, keepdims=True, dtype=float) for part in by_class)
        return Counts.of_alarms(tp, fp, pos, neg)

    def score(
        self,
        metric: str,
        predictions: np.ndarray,
        confidences: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        or_chance: bool = False,
    ) -> np.ndarray:
        weights = self._or_ones(weights)
        if metric in RANKING_METRICS:
            return np.stack([self._ranking(metric, row, weights) for row in confidences], axis=1)
        if self.n_classes == 2:
            return self.counts(predictions, weights).score(metric, or_chance=or_chance)
        if self.n_classes:
            return self._multiclass(metric, predictions, weights)
        if metric == "correlation":
            value = self._correlation(predictions, weights)
            return np.nan_to_num(value) if or_chance else value
        return self._error(metric, predictions, weights)

    def table(self, predictions: np.ndarray, confidences: np.ndarray) -> dict[str, np.ndarray]:
        """Every metric that applies, each of shape (n_models,)."""
        columns: dict[str, np.ndarray] = {}
        if self.n_classes == 2:
            counts = self.counts(predictions)
            columns = {name: count.astype(int) for name, count in counts._asdict().items()}
            columns |= {name: counts.score(name) for name in COUNT_METRICS}
        for metric in metrics_for(self.n_classes):
            if metric not in columns:
                columns[metric] = self.score(metric, predictions, confidences)
        return {name: column[0] for name, column in columns.items()}

    def _or_ones(self, weights: np.ndarray | None) -> np.ndarray:
        return np.ones((1, len(self.y))) if weights is None else weights

    def _ranking(self, metric: str, confidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
        order, starts = tied_runs(confidence)
        ordered, positive = weights[:, order], self.y[order] == 1
        pos = np.add.reduceat(ordered * positive, starts, axis=1, dtype=float)
        neg = np.add.reduceat(ordered * ~positive, starts, axis=1, dtype=float)
        tp, fp = pos.cumsum(axis=1), neg.cumsum(axis=1)
        if metric == "roc_auc":
            return ratio((neg * (tp - pos / 2)).sum(axis=1), tp[:, -1] * fp[:, -1])
        return ratio(np.nansum(pos * ratio(tp, tp + fp), axis=1), tp[:, -1])

    def _multiclass(self, metric: str, predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if metric == "balanced_accuracy":
            sizes = np.stack([np.bincount(self.y, row, self.n_classes) for row in weights])
            weights = weights / np.maximum(sizes, 1)[:, self.y]
        return _weighted_mean(predictions == self.y, weights)

    def _error(self, metric: str, predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
        miss = np.abs(predictions - self.y)
        if metric == "rmse":
            return np.sqrt(_weighted_mean(miss**2, weights))
        if metric == "within_tolerance":
            if self.tolerance is None:
                return np.full((len(weights), len(predictions)), np.nan)
            return _weighted_mean(miss <= self.tolerance * (1 + 1e-9), weights)
        mae = _weighted_mean(miss, weights)
        if metric == "mae":
            return mae
        return 100 * ratio(mae, _weighted_mean(np.abs(self.training_mean - self.y)[None], weights))

    def _correlation(self, predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
        # Shifting by a value of their own makes constant predictions exactly zero.
        x, y = predictions - predictions[:, :1], (self.y - self.y[0])[None]
        mx, my, xy, xx, yy = (_weighted_mean(v, weights) for v in (x, y, x * y, x * x, y * y))
        spread = np.sqrt(np.maximum(xx - mx**2, 0) * np.maximum(yy - my**2, 0))
        # Each fold's own constant would, once pooled, seem to run against the target.
        varies = (predictions != predictions[:, self._first_of_fold]).any(axis=1)
        return np.clip(ratio(xy - mx * my, spread * varies), -1, 1)

    @cached_property
    def _first_of_fold(self) -> np.ndarray:
        means = np.zeros(len(self.y)) if self.training_mean is None else self.training_mean
        _, first, fold = np.unique(means, return_index=True, return_inverse=True)
        return first[fold]


def tied_runs(confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows from most to least confident, and where each run of equal values starts."""
    order = np.argsort(-confidence)
    ordered = confidence[order]
    return order, np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


def _weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    total = weights.sum(axis=1, keepdims=True, dtype=float)
    return ratio(weights @ values.T.astype(float, copy=False), total)
