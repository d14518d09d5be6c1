"""The simple models that a search has to beat."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tamiz.engine.cells import LAST, OWN_LAST, OWN_USUAL
from tamiz.engine.dataset import Contender
from tamiz.engine.fitting import no_confidence, prediction_type
lazy from tamiz.core.schema import Schema
lazy from tamiz.engine.dataset import Dataset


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
    return Past.of(dataset, train).last()


@dataclass(frozen=True)
class Past:
    """The training rows, as the baselines see them. Each has a time and, in a panel, a batch."""

    y: np.ndarray
    times: np.ndarray
    batches: np.ndarray
    n_classes: int
    metric: str
    tolerance: float | None = None

    @classmethod
    def of(cls, dataset: Dataset, train: np.ndarray) -> Past:
        times = np.zeros(len(train)) if dataset.times is None else dataset.times[train]
        batches = batches_in(dataset.values, dataset.schema, dataset.series)[train]
        goal = dataset.n_classes, dataset.goal.metric, dataset.tolerance
        return cls(dataset.y[train], times, batches, *goal)

    def usual(self) -> float:
        return constant_for(self.y, self.n_classes, self.metric, self.tolerance)

    def last(self) -> float:
        latest = self.y[self.times == self.times.max()]
        return float(np.bincount(latest).argmax() if self.n_classes else np.median(latest))

    def predict(self, baseline: str, batches: np.ndarray) -> np.ndarray:
        """For rows of these batches. One that was never seen gets the value of all the rows."""
        rule = Past.last if baseline in (LAST, OWN_LAST) else Past.usual
        predicted = np.full(len(batches), rule(self))
        if baseline in (OWN_LAST, OWN_USUAL):
            # A batch's usual class is its commonest, whatever the best constant would be.
            past = replace(self, metric="accuracy") if self.n_classes else self
            own = {
                batch: rule(replace(past, y=self.y[rows], times=self.times[rows]))
                for batch, rows in pd.Series(self.y).groupby(self.batches).indices.items()
            }
            predicted = np.array([own.get(*pair) for pair in zip(batches, predicted, strict=True)])
        return predicted.astype(prediction_type(self.n_classes))


def batches_in(values: np.ndarray, schema: Schema, series: str | None) -> np.ndarray:
    """The encoded input `series`, or all missing if there is none."""
    if series is None or series not in schema.names:
        return np.full(len(values), np.nan)
    return values[:, schema.names.index(series)]


def simple_baselines(dataset: Dataset) -> list[Contender]:
    """The best constant; in time, the last value at each cut; in a panel, each batch's own two."""
    names = ["constant"] + [LAST] * (dataset.times is not None)
    names += [OWN_LAST, OWN_USUAL] if dataset.series else []
    batches = batches_in(dataset.values, dataset.schema, dataset.series)
    folds = [(Past.of(dataset, fold.train), batches[fold.held]) for fold in dataset.folds]
    predictions = (np.concatenate([past.predict(n, held) for past, held in folds]) for n in names)
    return [
        Contender(name, prediction, no_confidence(len(prediction), dataset.n_classes))
        for name, prediction in zip(names, predictions, strict=True)
    ]
