"""Mixed, holey rows as the complete, scaled matrix that scikit-learn's learners need."""

from dataclasses import dataclass

import numpy as np

from tamiz.core.moments import bounds, moments
from tamiz.core.stored import stored
lazy from tamiz.core.rows import Rows

MAX_INDICATORS = 64  # for one column; more would only memorise identifiers, at great cost
INDICATOR_REACH = 0.3  # gives a nominal column about the variance of an even spread over [0, 1]


def common_labels(cells: np.ndarray, weight: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The codes of a column's commonest labels, in order, and their shares of its known cells."""
    known = ~np.isnan(cells)
    counts = np.bincount(cells[known].astype(np.int64), None if weight is None else weight[known])
    n_labels = min(int(np.count_nonzero(counts)), MAX_INDICATORS)
    labels = np.sort(np.argsort(-counts, kind="stable")[:n_labels])
    return labels, counts[labels] / counts.sum()


@stored("encoder")
@dataclass(frozen=True)
class Encoder:
    """Z-scores for numeric columns, then a 0/1 indicator for each common label.

    Columns that do not vary in the training rows are left out. A missing cell takes the training
    mean of what it would have become.

    Attributes
    ----------
    numeric, mean, deviation : arrays of shape (n_numeric,)
        The position, mean and standard deviation of each numeric column kept.
    nominal, code, share : arrays of shape (n_indicators,)
        The column and the label that each indicator stands for, and its training mean.
    """

    numeric: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    nominal: np.ndarray
    code: np.ndarray
    share: np.ndarray

    @classmethod
    def learn(cls, rows: Rows, weight: np.ndarray | None = None) -> Encoder:
        mean, deviation = moments(rows.values, weight)
        numeric = np.flatnonzero((rows.n_levels == 0) & (deviation > 0))
        nominal: list[int] = []
        code: list[int] = []
        share: list[float] = []
        for j in np.flatnonzero((rows.n_levels > 0) & (deviation > 0)):
            labels, shares = common_labels(rows.values[:, j], weight)
            first = int(len(labels) == 2)  # of two labels, one indicator says everything
            nominal.extend([int(j)] * (len(labels) - first))
            code.extend(labels[first:])
            share.extend(shares[first:])
        return cls(
            numeric,
            mean[numeric],
            deviation[numeric],
            np.array(nominal, dtype=np.int64),
            np.array(code, dtype=float),
            np.array(share, dtype=float),
        )

    def transform(self, values: np.ndarray, *, fill: bool = True) -> np.ndarray:
        """Shape (n_rows, n_numeric + n_indicators). Without `fill`, missing cells stay NaN."""
        scores = values.take(self.numeric, axis=1)
        scores -= self.mean
        scores /= self.deviation
        if fill:
            scores[np.isnan(scores)] = 0.0
        if not len(self.nominal):
            return scores
        cells = values.take(self.nominal, axis=1)
        inputs = np.hstack([scores, cells == self.code])
        unknown = self.share if fill else np.nan
        np.copyto(inputs[:, len(self.numeric) :], unknown, where=np.isnan(cells))
        return inputs

    def folded(self, inputs: np.ndarray) -> np.ndarray:
        """Unfilled inputs with each column's indicators as one code again, 0 for a rare label."""
        n_numeric = len(self.numeric)
        starts = np.flatnonzero(np.diff(self.nominal, prepend=-1))
        if not len(starts):
            return inputs
        place = np.arange(len(self.nominal)) - np.searchsorted(self.nominal, self.nominal) + 1
        codes = np.add.reduceat(inputs[:, n_numeric:] * place, starts, axis=1)
        return np.hstack([inputs[:, :n_numeric], codes])


def encode(
    rows: Rows, weight: np.ndarray | None = None, *, fill: bool = True
) -> tuple[Encoder, np.ndarray]:
    """The encoder learnt on these rows and their matrix, which is shared: do not change it."""

    def compute() -> tuple[Encoder, np.ndarray]:
        encoder = Encoder.learn(rows, weight)
        return encoder, encoder.transform(rows.values, fill=fill)

    return rows.shared(("encoded", fill), compute) if weight is None else compute()


@dataclass(frozen=True)
class UnitScale:
    """Rows as points for clustering: the encoded inputs and the target, each on [0, 1].

    Indicators are shrunk, or the clusters would only repeat the labels.
    """

    encoder: Encoder
    low: np.ndarray
    span: np.ndarray

    @classmethod
    def learn(cls, rows: Rows) -> UnitScale:
        encoder, inputs = encode(rows)
        low, span = bounds(np.column_stack([inputs, rows.y]))
        span[len(encoder.numeric) : -1] /= INDICATOR_REACH
        if rows.n_classes:
            span[-1] = 0.0  # class codes are not distances
        return cls(encoder, low, span)

    def transform(self, values: np.ndarray, y: np.ndarray) -> np.ndarray:
        points = np.column_stack([self.encoder.transform(values), y])
        return (points - self.low) / np.where(self.span > 0, self.span, np.inf)
