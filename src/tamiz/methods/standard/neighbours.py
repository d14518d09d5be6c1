"""Nearest-neighbour prediction on mixed columns."""

from typing import Self

import numpy as np

from tamiz.core.encoding import common_labels
from tamiz.core.estimator import TableClassifier, TableEstimator, TableRegressor
from tamiz.core.moments import bounds
from tamiz.core.parameters import check_count
from tamiz.core.stored import stored
from tamiz.core.traits import NUMBERS, SEVERAL_CLASSES, Cost
from tamiz.methods.standard.base import without_weightless
lazy from tamiz.core.rows import Rows
lazy from tamiz.resampling.neighbours import as_points
lazy from tamiz.resampling.search import build_tree, search

TIED = 1 + 1e-5  # distances are in single precision
SPARE_PLACES = (1, 8, 256)  # neighbours sought beyond k, for as long as the last is still tied


class _Neighbours(TableEstimator):
    """Keeps each distinct training point, with its rows' count, weight and summed targets."""

    cost = Cost(0.0005, 0.05, 0.015, one_hot=0.5)
    numeric_: np.ndarray
    low_: np.ndarray
    span_: np.ndarray
    nominal_: np.ndarray
    labels_: list[np.ndarray]
    has_others_: list[bool]
    points_: np.ndarray
    counts_: np.ndarray
    weights_: np.ndarray
    sums_: np.ndarray

    def __init__(self, n_neighbors: int = 1) -> None:
        self.n_neighbors = n_neighbors

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        check_count("n_neighbors", self.n_neighbors)
        rows, weight = without_weightless(rows, weight)
        low, span = bounds(rows.values)
        self.numeric_ = np.flatnonzero((rows.n_levels == 0) & (span > 0))
        self.low_, self.span_ = low[self.numeric_], span[self.numeric_]
        self.nominal_ = np.flatnonzero((rows.n_levels > 0) & (span > 0))
        self.labels_ = [common_labels(rows.values[:, j], weight)[0] for j in self.nominal_]
        self.has_others_ = [
            not np.isin(rows.values[:, j], labels).all()
            for j, labels in zip(self.nominal_, self.labels_, strict=True)
        ]
        points = self._points(rows.values, training=True)
        as_bytes = points.view(f"V{points[0].nbytes}")[:, 0]
        _, first, point_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        # Shuffled, so that a tie too large to search in full is sampled fairly.
        order = np.random.default_rng(0).permutation(len(first))
        self.points_, point_of = points[first[order]], np.argsort(order)[point_of]
        weight = np.ones(len(rows)) if weight is None else weight
        self.counts_, self.weights_ = np.bincount(point_of), np.bincount(point_of, weight)
        self.sums_ = np.zeros((len(first), max(rows.n_classes, 1)))
        if rows.n_classes:
            np.add.at(self.sums_, (point_of, rows.y), weight)
        else:
            np.add.at(self.sums_[:, 0], point_of, weight * rows.y)
        return self

    def _points(self, values: np.ndarray, *, training: bool = False) -> np.ndarray:
        """Coordinates in which different labels, like the ends of a numeric range, are 1 apart.

        A missing or rare label has an axis of its own in a training row and none in a new row,
        so that it matches nothing.
        """
        axes = [((values[:, self.numeric_] - self.low_) / self.span_).clip(-1e6, 1e6)]
        for j, labels, others in zip(self.nominal_, self.labels_, self.has_others_, strict=True):
            matches = values[:, j, None] == labels
            if others:
                matches = np.column_stack([matches, training & ~matches.any(axis=1)])
            axes.append(matches * np.float32(0.5**0.5))
        coordinates = np.hstack(axes, dtype=np.float32)
        return as_points(coordinates if coordinates.shape[1] else np.zeros((len(values), 1)))

    def _mean_of_neighbours(self, values: np.ndarray) -> np.ndarray:
        queries, tree = self._points(values), build_tree(self.points_)
        means = np.empty((len(values), self.sums_.shape[1]))
        pending = np.arange(len(values))
        for spare in SPARE_PLACES:
            if not len(pending):
                break
            length = min(self.n_neighbors + spare, len(self.points_))
            found, distance = search(build_tree(queries[pending]), tree, length)
            needed = self.counts_[found].cumsum(axis=1) - self.counts_[found] < self.n_neighbors
            votes = distance <= TIED * (distance * needed).max(axis=1, keepdims=True)
            sums = np.zeros((len(pending), self.sums_.shape[1]))
            for place in np.flatnonzero(votes.any(axis=0)):
                sums[votes[:, place]] += self.sums_[found[votes[:, place], place]]
            means[pending] = sums / (votes * self.weights_[found]).sum(axis=1, keepdims=True)
            pending = pending[votes[:, -1] & (length < len(self.points_))]
        return means


@stored("knn-classifier")
class NeighbourClassifier(_Neighbours, TableClassifier):
    """The commonest class among the nearest training rows.

    Distance is Euclidean, with numbers scaled to [0, 1]. Different labels are 1 apart, and so is a
    missing cell from anything. Rows tied with the last neighbour vote too.

    Parameters
    ----------
    n_neighbors : int, default=1

    References
    ----------
    Aha, Kibler and Albert, "Instance-based learning algorithms", Machine Learning 6, 1991.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> NeighbourClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        return self._mean_of_neighbours(values)


@stored("knn-regressor")
class NeighbourRegressor(_Neighbours, TableRegressor):
    """The mean target of the nearest training rows, found as in `NeighbourClassifier`.

    Parameters
    ----------
    n_neighbors
        As in `NeighbourClassifier`.

    References
    ----------
    Aha, Kibler and Albert, "Instance-based learning algorithms", Machine Learning 6, 1991.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> NeighbourRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    plans = (NUMBERS,)

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return self._mean_of_neighbours(values)[:, 0]
