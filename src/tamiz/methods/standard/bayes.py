"""Naive Bayes on mixed columns. scikit-learn's take one kind of column and no missing values."""

from typing import Self

import numpy as np

from tamiz.core.estimator import TableClassifier
from tamiz.core.moments import moments
from tamiz.core.stored import stored
from tamiz.core.traits import SEVERAL_CLASSES, Cost
from tamiz.methods.standard.base import softmax, without_weightless
lazy from tamiz.core.rows import Rows


@stored("naive-bayes")
class NaiveBayesClassifier(TableClassifier):
    """Naive Bayes: normal numeric columns, add-one counts of labels.

    Missing cells are skipped. A class's deviation in a column is at least a sixth of the mean gap
    between that column's distinct values, as in Weka.

    References
    ----------
    John and Langley, "Estimating continuous distributions in Bayesian classifiers", UAI, 1995.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> NaiveBayesClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)
    cost = Cost(0.001, 0.05)
    log_prior_: np.ndarray
    numeric_: np.ndarray
    mean_: np.ndarray
    deviation_: np.ndarray
    class_mean_: np.ndarray
    class_deviation_: np.ndarray
    nominal_: np.ndarray
    log_frequencies_: list[np.ndarray]

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        rows, weight = without_weightless(rows, weight)
        weight = np.ones(len(rows)) if weight is None else weight
        counts = np.bincount(rows.y, weight, minlength=rows.n_classes)
        self.log_prior_ = np.where(counts > 0, np.log1p(counts), -np.inf)
        mean, deviation = moments(rows.values, weight)
        self.numeric_ = np.flatnonzero((rows.n_levels == 0) & (deviation > 0))
        self.mean_, self.deviation_ = mean[self.numeric_], deviation[self.numeric_]
        self._fit_normals(rows, weight)
        self.nominal_ = np.flatnonzero((rows.n_levels > 0) & (deviation > 0))
        self.log_frequencies_ = [_log_frequencies(rows, int(j), weight) for j in self.nominal_]
        return self

    def _scores(self, values: np.ndarray) -> np.ndarray:
        return (values[:, self.numeric_] - self.mean_) / self.deviation_

    def _fit_normals(self, rows: Rows, weight: np.ndarray) -> None:
        scores = self._scores(rows.values)
        gaps = np.array([np.diff(np.unique(z[~np.isnan(z)])).mean() for z in scores.T])
        # A class with no value in a column is given the column's own distribution.
        self.class_mean_ = np.zeros((rows.n_classes, len(gaps)))
        self.class_deviation_ = np.ones_like(self.class_mean_)
        for code in np.unique(rows.y):
            own = rows.y == code
            self.class_mean_[code], deviation = moments(scores[own], weight[own])
            seen = ~np.isnan(scores[own]).all(axis=0)
            self.class_deviation_[code, seen] = np.maximum(deviation, gaps / 6)[seen]

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        scores = self._scores(values).clip(-1e100, 1e100)
        known = ~np.isnan(scores)
        scores[~known] = 0.0
        precision = self.class_deviation_**-2
        # The normal's exponent, multiplied out so that all classes take three matrix products.
        total = (
            self.log_prior_
            - 0.5 * scores**2 @ precision.T
            + scores @ (self.class_mean_ * precision).T
            + known @ (0.5 * (np.log(precision) - self.class_mean_**2 * precision)).T
        )
        cells = values.T[self.nominal_]
        codes = np.where(np.isnan(cells), -1, cells).astype(np.int64)
        for column, table in zip(codes, self.log_frequencies_, strict=True):
            total += table.take(column, axis=0)
        return softmax(total) if total.shape[1] > 1 else np.ones_like(total)


def _log_frequencies(rows: Rows, column: int, weight: np.ndarray) -> np.ndarray:
    """Shape (n_labels + 1, n_classes). The last row, of zeros, serves missing cells."""
    cells = rows.values[:, column]
    known = ~np.isnan(cells)
    counts = np.ones((rows.n_levels[column], rows.n_classes))
    np.add.at(counts, (cells[known].astype(np.int64), rows.y[known]), weight[known])
    return np.vstack([np.log(counts / counts.sum(axis=0)), np.zeros(rows.n_classes)])
