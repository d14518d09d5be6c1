"""Nearest-neighbour prediction on mixed columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

import numpy as np

from tamiz.methods.columns import bounds
from tamiz.methods.fitting import check_count
from tamiz.methods.standard.base import without_weightless
from tamiz.methods.standard.kernels import blocks
from tamiz.tables.estimator import TableClassifier, TableEstimator, TableRegressor

if TYPE_CHECKING:
    from tamiz.tables.rows import Rows


class _Neighbours(TableEstimator):
    def __init__(self, n_neighbors: int = 1) -> None:
        self.n_neighbors = n_neighbors

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        check_count("n_neighbors", self.n_neighbors)
        rows, weight = without_weightless(rows, weight)
        self.low_, self.span_ = bounds(rows.values)
        self.n_levels_, self.n_classes_ = rows.n_levels, rows.n_classes
        self.values_, self.y_ = rows.values.copy(), rows.y.copy()
        self.weight_ = np.ones(len(rows)) if weight is None else weight
        return self

    def _mean_of(self, targets: np.ndarray, values: np.ndarray) -> np.ndarray:
        means = [np.empty((0, targets.shape[1]))]
        k = min(self.n_neighbors, len(targets)) - 1
        for block in blocks(values, len(targets)):
            distance = np.zeros((len(block), len(targets)))
            for j in np.flatnonzero(self.span_):
                gap = block[:, j, None] - self.values_[:, j]
                distance += (
                    gap != 0
                    if self.n_levels_[j]
                    else np.nan_to_num(gap / self.span_[j], nan=1) ** 2
                )
            votes = (distance <= np.partition(distance, k)[:, [k]] + 1e-12) * self.weight_
            means.append(votes @ targets / votes.sum(axis=1, keepdims=True))
        return np.concatenate(means)


class NeighbourClassifier(_Neighbours, TableClassifier):
    """The commonest class of the nearest training rows (Aha et al., 1991)."""

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        return self._mean_of(self.y_[:, None] == np.arange(self.n_classes_), values)


class NeighbourRegressor(_Neighbours, TableRegressor):
    """The mean target of the nearest training rows."""

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return self._mean_of(self.y_[:, None], values)[:, 0]
