"""Steps about empty cells: dropping mute columns, reading zeros as empty, and filling."""

import numpy as np

from tamiz.core.encoding import Encoder, encode
from tamiz.core.moments import moments
from tamiz.core.parameters import check_number
from tamiz.core.stored import stored
from tamiz.methods.columns import column_position
from tamiz.methods.fitting import add_note
from tamiz.methods.preparations.base import ColumnChoice, Preparation
lazy from tamiz.core.rows import Rows

MOST_PREDICTORS = 10
ROWS_PER_PREDICTOR = 5
PENALTIES = np.array([1e-9, *np.logspace(-4, 3, 15)])[:, None]  # per row, on z-scores


@stored("mute")
class DropMuteColumns(ColumnChoice):
    """Drops the inputs that are mostly empty. If all are, the fullest stays.

    Parameters
    ----------
    share : float, default=0.5
        A column is mute if more than this share of its training cells is missing.

    Examples
    --------
    >>> import numpy as np
    >>> DropMuteColumns().fit_transform([[1, np.nan], [2, np.nan], [3, 7]]).tolist()
    [[1.0], [2.0], [3.0]]
    """

    def __init__(self, share: float = 0.5) -> None:
        self.share = share

    def _prepare(self, rows: Rows) -> Rows:
        check_number("share", self.share, 0, 1)
        empty = np.isnan(rows.values).mean(axis=0)
        if empty.min() > self.share:
            add_note(self, "Every input is mostly empty, so the fullest was kept.")
        kept = np.flatnonzero(empty <= max(self.share, empty.min()))
        return self._keep(rows, kept, "No column was removed as mute.")


@stored("zero-missing")
class ZeroAsMissing(Preparation):
    """Reads a zero in a numeric input as "not recorded". A column of only 0 and 1 is left alone.

    Examples
    --------
    >>> ZeroAsMissing().fit_transform([[4], [0], [6]]).tolist()
    [[4.0], [nan], [6.0]]
    """

    applies_: np.ndarray

    def _prepare(self, rows: Rows) -> Rows:
        ones = rows.values == 1
        is_flag = ones.any(axis=0) & (ones | (rows.values == 0) | np.isnan(rows.values)).all(axis=0)
        self.applies_ = (rows.n_levels == 0) & ~is_flag
        return self._transformed(rows, "No quantity is zero.", "cells made missing")

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        return np.where((values == 0) & self.applies_, np.nan, values)


def _typical(values: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
    """Each column's mean or commonest label; NaN if it has no value."""
    known = ~np.isnan(values)
    typical = np.where(known.any(axis=0), moments(values)[0], np.nan)
    for j in np.flatnonzero((n_levels > 0) & known.any(axis=0)):
        typical[j] = np.bincount(values[known[:, j], j].astype(np.int64)).argmax()
    return typical


@stored("impute-mean")
class ImputeMean(Preparation):
    """Fills an empty input with its column's training mean, or its commonest label.

    A column with no training value stays empty.

    Examples
    --------
    >>> import numpy as np
    >>> ImputeMean().fit_transform([[4], [np.nan], [6]]).tolist()
    [[4.0], [5.0], [6.0]]
    """

    fill_: np.ndarray

    def _learn(self, rows: Rows) -> None:
        self.fill_ = _typical(rows.values, rows.n_levels)

    def _estimates(self, values: np.ndarray) -> np.ndarray:
        return self.fill_

    def _prepare(self, rows: Rows) -> Rows:
        self._learn(rows)
        return self._transformed(rows, "No training cell could be filled.", "cells filled")

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self._estimates(values), values)


@stored("impute-kind")
class ImputeKindMean(ImputeMean):
    """Fills an empty input with the mean, or commonest label, among rows of the same kind.

    The whole column's is used if the kind is missing or new, or has no value in that column.

    Parameters
    ----------
    kind : int or str, default=0
        The position or name of the column that tells the kinds apart.

    Examples
    --------
    >>> import numpy as np
    >>> ImputeKindMean(kind=0).fit_transform([[1, 4], [2, 9], [1, np.nan]])[-1].tolist()
    [1.0, 4.0]
    """

    column_: int
    kinds_: np.ndarray
    kind_fill_: np.ndarray

    def __init__(self, kind: int | str = 0) -> None:
        self.kind = kind

    def _learn(self, rows: Rows) -> None:
        super()._learn(rows)
        self.column_ = column_position(self, "kind", rows)
        order = np.argsort(rows.values[:, self.column_], kind="stable")
        kinds, starts = np.unique(rows.values[order, self.column_], return_index=True)
        groups = np.split(rows.values[order], starts[1:])
        self.kinds_ = kinds[~np.isnan(kinds)]
        fills = [_typical(group, rows.n_levels) for group in groups[: len(self.kinds_)]]
        table = np.array([*fills, self.fill_])
        self.kind_fill_ = np.where(np.isnan(table), self.fill_, table)

    def _estimates(self, values: np.ndarray) -> np.ndarray:
        kinds = values[:, self.column_]
        found = np.where(np.isin(kinds, self.kinds_), np.searchsorted(self.kinds_, kinds), -1)
        return self.kind_fill_[found]


@stored("impute-regression")
class ImputeByRegression(ImputeMean):
    """Fills an empty numeric input from the row's other inputs, never the target.

    Each column has a ridge regression on up to ten inputs that correlate best with it, and its
    estimates stay within its training range. Labels are filled with the commonest.

    References
    ----------
    Buck, "A method of estimation of missing values in multivariate data suitable for use with an
    electronic computer", Journal of the Royal Statistical Society B 22, 1960.

    Examples
    --------
    >>> import numpy as np
    >>> step = ImputeByRegression().fit([[x, 2 * x] for x in range(20)])
    >>> step.transform([[5, np.nan]]).round().tolist()
    [[5.0, 10.0]]
    """

    encoder_: Encoder
    low_: np.ndarray
    high_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray

    def _learn(self, rows: Rows) -> None:
        super()._learn(rows)
        self.encoder_, inputs = encode(rows)
        cells = rows.values[:, self.encoder_.numeric]
        self.low_, self.high_ = np.fmin.reduce(cells, axis=0), np.fmax.reduce(cells, axis=0)
        self.coef_ = np.zeros((inputs.shape[1], cells.shape[1]))
        self.intercept_ = np.zeros(cells.shape[1])
        for j, known in enumerate(~np.isnan(cells.T)):
            self.coef_[:, j], self.intercept_[j] = _regress_on_others(inputs[known], j)

    def _estimates(self, values: np.ndarray) -> np.ndarray:
        encoder = self.encoder_
        scores = encoder.transform(values) @ self.coef_ + self.intercept_
        estimates = np.tile(self.fill_, (len(values), 1))
        numbers = encoder.mean + encoder.deviation * scores
        estimates[:, encoder.numeric] = numbers.clip(self.low_, self.high_)
        return estimates


def _regress_on_others(inputs: np.ndarray, column: int) -> tuple[np.ndarray, float]:
    """Coefficients and intercept for one column of z-scores, from the best of the others."""
    mean = inputs.mean(axis=0)
    centred = inputs - mean
    y = centred[:, column]
    length = np.linalg.norm(centred, axis=0)
    usable = np.flatnonzero((length > 1e-9) & (np.arange(len(mean)) != column))
    strength = np.abs(y @ centred)[usable] / length[usable]
    n_predictors = min(MOST_PREDICTORS, len(y) // ROWS_PER_PREDICTOR)
    best = usable[np.argsort(-strength, kind="stable")[:n_predictors]]
    coef = np.zeros(len(mean))
    if len(best):
        coef[best] = _ridge(centred[:, best], y)
    return coef, float(mean[column] - mean @ coef)


def _ridge(inputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Ridge coefficients for centred data, by generalised cross-validation.

    scikit-learn's RidgeCV spends ten times as long on checks, and this runs for every column.
    """
    variances, axes = np.linalg.eigh(inputs.T @ inputs)
    damped = variances + PENALTIES * len(y)
    coefs = (y @ inputs @ axes / damped) @ axes.T
    errors = ((coefs @ inputs.T - y) ** 2).sum(axis=1)
    freedom = len(y) - 1 - (variances / damped).sum(axis=1)
    return coefs[(errors / freedom**2).argmin()]
