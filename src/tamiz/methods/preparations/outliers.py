"""Outlying cells, judged one column at a time.

In a wide table nearly every row has some odd cell, so removing such rows would leave nothing. An
outlying input becomes missing instead, in new rows too. Only an outlying target removes its row.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from tamiz.core.moments import ROUNDING
from tamiz.core.parameters import check_number
from tamiz.core.stored import stored
from tamiz.methods.fitting import add_note
from tamiz.methods.preparations.base import Preparation
lazy from tamiz.core.rows import Rows

OPEN = (-np.inf, np.inf)
LEAST_VALUES = 5
COMMON_ZEROS = 0.25  # beyond this share, zeros are a state of their own and not part of the spread
MOST_TESTS = 100


class _Ordered(NamedTuple):
    """A column's sorted values, less the `least` and over their `span`."""

    values: np.ndarray
    least: float
    span: float
    slack: float
    zeros_apart: bool


def _ordered(column: np.ndarray) -> _Ordered | None:
    """None if too few values differ for any to be an outlier."""
    known = column[~np.isnan(column)]
    zeros_apart = bool(np.count_nonzero(known == 0) > COMMON_ZEROS * len(known))
    ordered = np.sort(known[known != 0] if zeros_apart else known)
    if len(ordered) < LEAST_VALUES:
        return None
    least, greatest = float(ordered[0]), float(ordered[-1])
    span, slack = greatest - least, ROUNDING * max(-least, greatest)
    if span <= slack:
        return None
    return _Ordered((ordered - least) / span, least, span, slack, zeros_apart)


def _ordered_columns(rows: Rows) -> list[_Ordered | None]:
    """Each input and then the target; None for labels."""
    columns = zip([*rows.values.T, rows.y], [*rows.n_levels, rows.n_classes], strict=True)
    return [None if n_levels else _ordered(column) for column, n_levels in columns]


class _Fenced(Preparation):
    """Subclasses write `_fences`.

    Attributes
    ----------
    low_, high_ : arrays of shape (n_columns,)
        Cells beyond these are outliers.
    """

    low_: np.ndarray
    high_: np.ndarray

    def _fences(self, ordered: np.ndarray) -> tuple[float, float]:
        """The fences for sorted values that run from 0 to 1."""
        raise NotImplementedError

    def _column_fences(self, column: _Ordered | None) -> tuple[float, float]:
        if column is None:
            return OPEN
        values, least, span, slack, zeros_apart = column
        low, high = self._fences(values)
        low, high = least + span * low - slack, least + span * high + slack
        return (min(low, 0.0), max(high, 0.0)) if zeros_apart else (low, high)

    def _prepare(self, rows: Rows) -> Rows:
        *columns, target = rows.shared("ordered for fences", lambda: _ordered_columns(rows))
        fences = [self._column_fences(column) for column in columns]
        self.low_, self.high_ = np.array(fences).T.copy()
        low, high = self._column_fences(target)
        extreme = (rows.y < low) | (rows.y > high)
        cleaned = self._transformed(self._without(rows, extreme), "", "cells made missing")
        if cleaned is rows and not extreme.any():
            add_note(self, "No outlier was found in the training rows.")
        return cleaned

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        return np.where((values < self.low_) | (values > self.high_), np.nan, values)


@stored("iqr")
class InterquartileOutliers(_Fenced):
    """Values far beyond the quartiles are outliers.

    Parameters
    ----------
    ranges : float, default=3.0
        How many interquartile ranges beyond a quartile.

    References
    ----------
    Tukey, "Exploratory Data Analysis", 1977.

    Examples
    --------
    >>> X = [[1], [2], [3], [2], [1], [3], [2], [90]]
    >>> InterquartileOutliers().fit(X).transform([[2], [90]]).tolist()
    [[2.0], [nan]]
    """

    def __init__(self, ranges: float = 3.0) -> None:
        self.ranges = ranges

    def _prepare(self, rows: Rows) -> Rows:
        check_number("ranges", self.ranges, 0)
        return super()._prepare(rows)

    def _fences(self, ordered: np.ndarray) -> tuple[float, float]:
        last = len(ordered) - 1
        lower, upper = np.interp([last / 4, 3 * last / 4], np.arange(last + 1), ordered)
        reach = self.ranges * (upper - lower)
        return (lower - reach, upper + reach) if upper - lower > ROUNDING else OPEN


class _Tested(_Fenced):
    """Tests the most extreme value against the rest, again and again, up to a tenth of them."""

    _looks_past_a_pass = False

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = alpha

    def _prepare(self, rows: Rows) -> Rows:
        check_number("alpha", self.alpha, 0.001, 0.5)
        return super()._prepare(rows)

    def _limits(self, others: np.ndarray) -> tuple[float, float]:
        """How low and how high one more value could be without failing the test."""
        raise NotImplementedError

    def _fences(self, ordered: np.ndarray) -> tuple[float, float]:
        kept = rest = ordered
        for _ in range(min(max(len(ordered) // 10, 1), MOST_TESTS)):
            centre = rest[len(rest) // 2]
            at_top = rest[-1] - centre >= centre - rest[0]
            suspect, rest = (rest[-1], rest[:-1]) if at_top else (rest[0], rest[1:])
            low, high = self._limits(rest)
            if not low <= suspect <= high:
                kept = rest
            elif not self._looks_past_a_pass:
                break
        low, high = self._limits(kept)
        return min(low, kept[0]), max(high, kept[-1])


@stored("grubbs")
class GrubbsOutliers(_Tested):
    """Grubbs's test (1969), repeated as by Rosner (1983) so that outliers cannot hide each other.

    Parameters
    ----------
    alpha : float, default=0.05
        Two-sided significance level for each column, if it is normal.

    References
    ----------
    Grubbs, "Procedures for detecting outlying observations in samples", Technometrics 11, 1969.
    Rosner, "Percentage points for a generalized ESD many-outlier procedure", Technometrics 25,
    1983.

    Examples
    --------
    >>> X = [[1], [2], [3], [2], [1], [3], [2], [90]]
    >>> GrubbsOutliers().fit(X).transform([[2], [90]]).tolist()
    [[2.0], [nan]]
    """

    _looks_past_a_pass = True

    def _limits(self, others: np.ndarray) -> tuple[float, float]:
        n = len(others)
        if others[-1] - others[0] <= ROUNDING:
            return OPEN
        mean = others.sum() / n
        offsets = others - mean
        error = (offsets @ offsets / (n - 1) * (1 + 1 / n)) ** 0.5
        reach = -stdtrit(n - 1, self.alpha / (2 * (n + 1))) * error
        return mean - reach, mean + reach


@stored("dixon")
class DixonOutliers(_Tested):
    """Dixon's test (1951): the gap to an extreme value's neighbours, as a share of the range.

    Parameters
    ----------
    alpha : float, default=0.05
        Two-sided significance level for each column, if it is normal.

    References
    ----------
    Dixon, "Ratios involving extreme values", Annals of Mathematical Statistics 22, 1951.

    Examples
    --------
    >>> X = [[1], [2], [3], [2], [1], [3], [2], [90]]
    >>> DixonOutliers().fit(X).transform([[2], [90]]).tolist()
    [[2.0], [nan]]
    """

    def _limits(self, others: np.ndarray) -> tuple[float, float]:
        gap, skip = _dixon_ratio(len(others) + 1)
        critical = dixon_critical_value(len(others) + 1, self.alpha)

        def limit(near: float, far: float, unbounded: float) -> float:
            tied = abs(near - far) <= ROUNDING
            return unbounded if tied else (near - critical * far) / (1 - critical)

        return (
            limit(others[gap - 1], others[-1 - skip], -np.inf),
            limit(others[-gap], others[skip], np.inf),
        )


def _dixon_ratio(n: int) -> tuple[int, int]:
    """The subscripts of the ratio that Dixon advises for n values: r10, r11, r21 or r22."""
    return (1 if n <= 10 else 2), (0 if n <= 7 else 1 if n <= 13 else 2)


@lru_cache(maxsize=4096)
def dixon_critical_value(n: int, alpha: float) -> float:
    """The ratio's two-sided critical value, by simulation, since printed tables stop at 30."""
    gap, skip = _dixon_ratio(n)
    # Sorted uniform values are running sums of gamma variates, so only three need be drawn.
    steps = np.diff([0, 1 + skip, n - gap, n, n + 1])
    sums = np.random.default_rng(0).standard_gamma(steps, size=(40_000, 4)).cumsum(axis=1)
    far, near, extreme = ndtri(sums[:, :3] / sums[:, 3:]).T
    return float(np.quantile((extreme - near) / (extreme - far), 1 - alpha / 2))
