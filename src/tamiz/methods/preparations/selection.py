"""Keeping the inputs that say most about the target.

Each column is scored on the rows where it is known. scikit-learn's scores take neither holes nor
labels, and its chi-squared is for counts only.
"""

import numpy as np
from scipy.special import chdtrc, fdtrc, xlogy

from tamiz.core.moments import bounds
from tamiz.core.parameters import check_count
from tamiz.core.stored import stored
from tamiz.methods.preparations.base import ColumnChoice
from tamiz.methods.preparations.dependence import LEAST_LABEL_ROWS, dependence
lazy from tamiz.core.rows import Rows

NO_EVIDENCE = (0.0, 1.0)


def number_to_keep(k: int | None, n_columns: int) -> int:
    if k is None:
        return (n_columns + 1) // 2
    check_count("k", k)
    return k


def _groups(cells: np.ndarray, nominal: bool) -> np.ndarray:
    """Codes from 0 without gaps: labels, or bins of numbers with about equal counts."""
    _, position, counts = np.unique(cells, return_inverse=True, return_counts=True)
    if nominal:
        group = np.where(counts < LEAST_LABEL_ROWS, -1, np.arange(len(counts)))
    else:
        n_bins = min(max(int((len(cells) / 5) ** 0.5), 3), 10)
        group = (counts.cumsum() - counts / 2) * n_bins // len(cells)
    return np.unique(group, return_inverse=True)[1][position]


def _contingency(
    x: np.ndarray, y: np.ndarray, x_nominal: bool, y_nominal: bool
) -> tuple[np.ndarray, np.ndarray, int]:
    """Observed and expected counts, and their degrees of freedom."""
    across, down = _groups(x, x_nominal), _groups(y, y_nominal)
    shape = (across.max() + 1, down.max() + 1)
    observed = np.bincount(across * shape[1] + down, minlength=shape[0] * shape[1]).reshape(shape)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(x)
    return observed, expected, (shape[0] - 1) * (shape[1] - 1)


def _chi_squared(observed: np.ndarray, expected: np.ndarray, freedom: int) -> tuple[float, float]:
    statistic = ((observed - expected) ** 2 / expected).sum()
    return (statistic, chdtrc(freedom, statistic)) if freedom else NO_EVIDENCE


def _f_test(explained: float, freedom: int, n_rows: int) -> tuple[float, float]:
    """F and its p-value, from the share of the variance that is explained."""
    left = n_rows - freedom - 1
    if freedom < 1 or left < 1:
        return NO_EVIDENCE
    statistic = explained / max(1 - explained, 1e-15) * left / freedom
    return statistic, fdtrc(freedom, left, statistic)


def _unit_vector(numbers: np.ndarray) -> np.ndarray:
    centred = (numbers - numbers.mean()) / np.ptp(numbers)
    return centred / np.linalg.norm(centred)


def share_explained(numbers: np.ndarray, groups: np.ndarray) -> float:
    """The share of the variance of `numbers` that lies between groups."""
    sums = np.bincount(groups, _unit_vector(numbers))
    return min(float((sums**2 / np.maximum(np.bincount(groups), 1)).sum()), 1.0)


class _Ranking(ColumnChoice):
    _needs_target = True
    scores_: np.ndarray
    p_values_: np.ndarray

    def __init__(self, k: int | None = None) -> None:
        self.k = k

    def _score(
        self, x: np.ndarray, y: np.ndarray, x_nominal: bool, y_nominal: bool
    ) -> tuple[float, float]:
        """A column's score and p-value."""
        raise NotImplementedError

    def _order(self, rows: Rows) -> np.ndarray:
        # Statistics with different degrees of freedom compare only through their p-values.
        return np.lexsort((-self.scores_, self.p_values_))

    def _scores(self, rows: Rows, varies: np.ndarray) -> np.ndarray:
        """Every column's score, and every column's p-value."""
        results = np.tile(NO_EVIDENCE, (len(rows.n_levels), 1))
        for j in np.flatnonzero(varies):
            known = ~np.isnan(rows.values[:, j])
            x, y = rows.values[known, j], rows.y[known]
            if np.ptp(y):
                results[j] = self._score(x, y, rows.n_levels[j] > 0, rows.n_classes > 0)
        return results.T.copy()

    def _prepare(self, rows: Rows) -> Rows:
        k = number_to_keep(self.k, len(rows.n_levels))
        varies = bounds(rows.values)[1] > 0
        self.scores_, self.p_values_ = self._scores(rows, varies)
        order = self._order(rows)
        best = order[np.argsort(~varies[order], kind="stable")][:k]
        return self._keep(rows, best, "There are no more than k inputs, so all were kept.")


@stored("select-mi")
class SelectByMutualInformation(_Ranking):
    """Keeps the inputs that share most information with the target, curved relations included.

    Numbers are cut into 3 to 10 bins of equal counts. The score, in nats, is corrected for chance
    (Miller, 1955) and multiplied by the share of the column that is known.

    Parameters
    ----------
    k : int, optional
        How many to keep; by default half, rounded up.

    Attributes
    ----------
    scores_, p_values_ : arrays of shape (n_columns,)

    Examples
    --------
    >>> X, y = [[x, x % 3] for x in range(40)], range(40)
    >>> SelectByMutualInformation(k=1).fit(X, y).kept_.tolist()
    [0]
    """

    def _score(
        self, x: np.ndarray, y: np.ndarray, x_nominal: bool, y_nominal: bool
    ) -> tuple[float, float]:
        observed, expected, freedom = _contingency(x, y, x_nominal, y_nominal)
        if not freedom:
            return NO_EVIDENCE
        g = max(2 * xlogy(observed, observed / expected).sum(), 0.0)
        return max(g - freedom, 0.0) / (2 * len(x)), chdtrc(freedom, g)

    def _order(self, rows: Rows) -> np.ndarray:
        self.scores_ *= 1 - np.isnan(rows.values).mean(axis=0)
        return np.lexsort((self.p_values_, -self.scores_))


@stored("select-chi2")
class SelectByChiSquared(_Ranking):
    """Keeps the inputs least independent of the target by Pearson's chi-squared test.

    Bins, parameters and attributes are those of `SelectByMutualInformation`.

    Parameters
    ----------
    k
        As in `SelectByMutualInformation`.

    Examples
    --------
    >>> X, y = [[x, x % 3] for x in range(40)], range(40)
    >>> SelectByChiSquared(k=1).fit(X, y).kept_.tolist()
    [0]
    """

    def _score(
        self, x: np.ndarray, y: np.ndarray, x_nominal: bool, y_nominal: bool
    ) -> tuple[float, float]:
        return _chi_squared(*_contingency(x, y, x_nominal, y_nominal))


@stored("select-anova")
class SelectByAnova(_Ranking):
    """Keeps the inputs with the most significant F test.

    Numbers against labels have a one-way analysis of variance, numbers against numbers the F test
    of a straight line, and labels against labels chi-squared over its degrees of freedom.
    Attributes are those of `SelectByMutualInformation`.

    Parameters
    ----------
    k : int, optional
        How many to keep; by default half, rounded up.
    curved : bool, default=False
        For a numeric target, test a line and a curve through the ranks instead. The score is then
        the share explained. In a few dozen rows this finds curves that mutual information misses.

    Examples
    --------
    >>> X, y = [[x, x % 3] for x in range(40)], range(40)
    >>> SelectByAnova(k=1).fit(X, y).kept_.tolist()
    [0]
    """

    def __init__(self, k: int | None = None, curved: bool = False) -> None:
        self.k = k
        self.curved = curved

    def _scores(self, rows: Rows, varies: np.ndarray) -> np.ndarray:
        if not self.curved or rows.n_classes:
            return super()._scores(rows, varies)
        found = rows.shared("dependence", lambda: dependence(rows.values, rows.n_levels, rows.y))
        return np.array([found.shares, found.p_values])

    def _score(
        self, x: np.ndarray, y: np.ndarray, x_nominal: bool, y_nominal: bool
    ) -> tuple[float, float]:
        if x_nominal and y_nominal:
            observed, expected, freedom = _contingency(x, y, True, True)
            statistic, p_value = _chi_squared(observed, expected, freedom)
            return statistic / max(freedom, 1), p_value
        if not x_nominal and not y_nominal:
            return _f_test((_unit_vector(x) @ _unit_vector(y)) ** 2, 1, len(x))
        numbers, groups = (y, _groups(x, True)) if x_nominal else (x, _groups(y, True))
        return _f_test(share_explained(numbers, groups), groups.max(), len(x))
