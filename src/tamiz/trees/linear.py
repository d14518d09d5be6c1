"""Nominal columns as numbers, and linear equations over them, for the model trees.

Labels are ranked by their mean target. A *term* of an equation is a numeric column, or the
indicator that a nominal column's rank is above a threshold.
"""

from typing import NamedTuple

import numpy as np

from tamiz.core.stored import stored
from tamiz.trees.compiled import inner, kernel
from tamiz.trees.nodes import as_kernel_input
from tamiz.trees.outline import number
lazy from tamiz.core.rows import Rows
lazy from tamiz.trees.outline import Wording


@stored("label-ranks")
class Coding(NamedTuple):
    """For each column, its labels' ranks (none if numeric) and what replaces a missing value."""

    ranks: list[np.ndarray]
    fill: np.ndarray

    @classmethod
    def learn(cls, rows: Rows, weight: np.ndarray, *, fill_missing: bool) -> Coding:
        """With `fill_missing` a gap gets the mean or the commonest label; else it stays a gap."""
        fill = (
            _typical_values(rows, weight) if fill_missing else np.full(len(rows.n_levels), np.nan)
        )
        ranks = [np.empty(0)] * len(fill)
        for j in np.flatnonzero(rows.n_levels):
            codes = np.where(np.isnan(rows.values[:, j]), fill[j], rows.values[:, j])
            known = ~np.isnan(codes) & (weight > 0)
            ranks[j] = _label_ranks(
                codes[known].astype(np.int64), rows.y[known], weight[known], rows.n_levels[j]
            )
        return cls(ranks, fill)

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Filled values with ranks for codes: `values` itself if that changes nothing."""
        missing = np.isnan(values)
        nominal = [j for j, ranks in enumerate(self.ranks) if len(ranks)]
        if not nominal and not missing.any():
            return as_kernel_input(values)
        coded = np.where(missing, self.fill, values)
        for j in nominal:
            known = ~np.isnan(coded[:, j])
            coded[known, j] = self.ranks[j][coded[known, j].astype(np.int64)]
        return as_kernel_input(coded)

    def condition(self, wording: Wording, column: int, threshold: float, above: bool) -> str:
        """A comparison of coded values, in the user's terms."""
        if not len(self.ranks[column]):
            return wording.comparison(column, ">" if above else "≤", threshold)
        return wording.membership(column, np.flatnonzero((self.ranks[column] > threshold) == above))

    def term(self, wording: Wording, column: int, threshold: float) -> str:
        if np.isnan(threshold):
            return wording.schema.names[column]
        return f"[{self.condition(wording, column, threshold, above=True)}]"


def _typical_values(rows: Rows, weight: np.ndarray) -> np.ndarray:
    typical = weight @ rows.values / weight.sum()
    for j in np.flatnonzero(np.isnan(typical) | (rows.n_levels > 0)):
        known = ~np.isnan(rows.values[:, j]) & (weight > 0)
        column = rows.values[known, j]
        if not len(column):
            typical[j] = 0
        elif rows.n_levels[j]:
            typical[j] = np.bincount(column.astype(np.int64), weight[known]).argmax()
        else:
            mean = np.average(column, weights=weight[known])
            # A mean that misses one of the values only by rounding must not be split from it.
            nearest = column[np.abs(column - mean).argmin()]
            typical[j] = nearest if abs(nearest - mean) < 1e-13 * np.abs(column).max() else mean
    return typical


def _label_ranks(codes: np.ndarray, y: np.ndarray, weight: np.ndarray, n_labels: int) -> np.ndarray:
    """A label without rows is given the overall mean. Equal means keep their declared order."""
    means = np.zeros(n_labels)
    if len(y) and np.ptp(y):
        deviations = (y - np.average(y, weights=weight)) / np.ptp(y)
        totals = np.bincount(codes, weight, n_labels)
        np.divide(
            np.bincount(codes, weight * deviations, n_labels), totals, means, where=totals > 0
        )
    return means.round(11).argsort(kind="stable").argsort().astype(np.float64)


@stored("equations")
class Equations(NamedTuple):
    """Linear equations over the same terms.

    Attributes
    ----------
    columns, thresholds : arrays of shape (n_terms,)
        The threshold of a numeric term is NaN.
    coefficients : array of shape (n_equations, n_terms + 1)
        The intercept comes last.
    """

    columns: np.ndarray
    thresholds: np.ndarray
    coefficients: np.ndarray

    def evaluate(self, coded: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """For each row, the value of the equation chosen for it."""
        if not (
            len(self.columns) == len(self.thresholds) == self.coefficients.shape[1] - 1
            and _within(self.columns, coded.shape[1])
            and _within(chosen, len(self.coefficients))
        ):
            raise ValueError("The equations do not fit these columns.")
        return _evaluate(*self, coded, chosen)

    def only(self, equation: int) -> Equations:
        used = np.flatnonzero(self.coefficients[equation, :-1])
        coefficients = self.coefficients[equation, [*used, -1]].reshape(1, -1)
        return Equations(self.columns[used], self.thresholds[used], coefficients)

    def pieces(self, equation: int, coding: Coding, wording: Wording) -> list[str]:
        """One equation in words, a term to a piece."""
        columns, thresholds, (coefficients,) = self.only(equation)
        return [f"{wording.target} = {number(coefficients[-1])}"] + [
            product(coefficient, coding.term(wording, column, threshold))
            for column, threshold, coefficient in zip(
                columns, thresholds, coefficients[:-1], strict=True
            )
        ]


def _within(positions: np.ndarray, length: int) -> bool:
    return bool(((positions >= 0) & (positions < length)).all())


def product(coefficient: float, term: str) -> str:
    return f"{'-' if coefficient < 0 else '+'} {number(abs(coefficient))} × {term}"


@inner
def term_value(value: float, threshold: float) -> float:
    return value if np.isnan(threshold) else 1.0 if value > threshold else 0.0


@kernel
def _evaluate(
    columns: np.ndarray,
    thresholds: np.ndarray,
    coefficients: np.ndarray,
    coded: np.ndarray,
    chosen: np.ndarray,
) -> np.ndarray:
    results = np.empty(len(coded))
    for row in range(len(coded)):
        equation = coefficients[chosen[row]]
        total = equation[-1]
        for term in range(len(columns)):
            total += equation[term] * term_value(coded[row, columns[term]], thresholds[term])
        results[row] = total
    return results
