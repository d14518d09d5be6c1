"""The simple models that a search has to beat."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tamiz.engine.cells import LAST
from tamiz.engine.dataset import Contender
from tamiz.engine.fitting import no_confidence, prediction_type

if TYPE_CHECKING:
    from tamiz.engine.dataset import Dataset


def best_constant(dataset: Dataset, train: np.ndarray) -> float:
    """The one value that does best on these training rows, by the study's metric."""
    return constant_for(dataset.y[train], dataset.n_classes, dataset.goal.metric, dataset.tolerance)


def constant_for(y: np.ndarray, n_classes: int, metric: str, tolerance: float | None) -> float:
    if n_classes == 2 and metric != "accuracy":
        return float(metric in ("sensitivity", "ppv"))
    if n_classes:
        return float(np.bincount(y).argmax())
    if metric == "within_tolerance" and tolerance is not None:
        return best_within(y, tolerance)
    return float(np.median(y) if metric in ("mae", "rae") else y.mean())


def best_within(y: np.ndarray, tolerance: float) -> float:
    """The value that is within `tolerance` of the most of `y`."""
    ordered = np.sort(y)
    reach = np.searchsorted(ordered, ordered + 2 * tolerance, side="right")
    low = int((reach - np.arange(len(y))).argmax())
    return float((ordered[low] + ordered[reach[low] - 1]) / 2)


def last_value(dataset: Dataset, train: np.ndarray) -> float:
    """What the target was at the latest time among these training rows."""
    assert dataset.times is not None
    latest = dataset.y[train[dataset.times[train] == dataset.times[train].max()]]
    return float(np.bincount(latest).argmax() if dataset.n_classes else np.median(latest))


def simple_baselines(dataset: Dataset) -> list[Contender]:
    """The best constant and, in time, the last value known at each cut."""
    rules = {"constant": best_constant} | ({} if dataset.times is None else {LAST: last_value})
    baselines = []
    for name, rule in rules.items():
        values = [rule(dataset, fold.train) for fold in dataset.folds]
        prediction = np.repeat(values, [len(fold.held) for fold in dataset.folds])
        prediction = prediction.astype(prediction_type(dataset.n_classes))
        baselines.append(
            Contender(name, prediction, no_confidence(len(prediction), dataset.n_classes))
        )
    return baselines
