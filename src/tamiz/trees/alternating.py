"""Alternating model trees."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tamiz.core.order import ROUNDING
from tamiz.core.parameters import check_count, check_number
from tamiz.core.stored import stored
from tamiz.trees.base import ModelTree
from tamiz.trees.growth import row_weights
from tamiz.trees.linear import product
from tamiz.trees.outline import Outcome, Part, Wording, number
lazy from tamiz.core.rows import Rows
lazy from tamiz.core.traits import Size

_MAX_INDICATORS = 64  # for a nominal column
# Each split is judged by the lines under it. On a wide table only this many terms, the best for
# the whole node, are tried in those lines, or the search would be quadratic in the columns.
_MAX_LINE_TERMS = 128
# Falls in squared error that differ by less than this fraction are tied.
_TIE = 1e-9


@stored("amt-line")
class Line(NamedTuple):
    """A prediction node: a straight line in one term (-1 for none), already shrunk."""

    term: int
    slope: float
    intercept: float
    if_missing: float
    weight: float

    def predict(self, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if self.term < 0:
            return np.full(len(rows), self.intercept)
        x = terms[rows, self.term]
        return np.where(np.isnan(x), self.if_missing, self.intercept + self.slope * x)


@stored("amt-splitter")
class Splitter(NamedTuple):
    """A test under a prediction node. Splitter k leads to nodes 3k + 1, 3k + 2 and 3k + 3."""

    parent: int
    term: int
    cut: float

    def divide(self, terms: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        return [rows[side] for side in _sides(terms[rows, self.term], self.cut)]


def _sides(x: np.ndarray, cut: float | np.ndarray) -> list[np.ndarray]:
    # A value that differs from the cut only by rounding counts as equal to it.
    cut = cut + ROUNDING * np.abs(cut)
    return [x <= cut, x > cut, np.isnan(x)]


@stored("amt")
class AlternatingModelTree(ModelTree):
    """A sum of one-column straight lines, each of which applies to part of the rows.

    Every iteration splits the rows of some node at a column's median and fits a line to the
    residuals on each side. A node can be split several times, and a row follows all its splits.

    Parameters
    ----------
    n_iterations : int, default=10
        The number of splits. Nothing is pruned, so choose it by validation.
    shrinkage : float, default=1.0
        Above 0 and at most 1. Each line is multiplied by this.

    References
    ----------
    Frank, Mayo and Kramer, "Alternating model trees", ACM Symposium on Applied Computing, 2015.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> AlternatingModelTree().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    term_columns_: np.ndarray
    term_thresholds_: np.ndarray
    lines_: list[Line]
    splitters_: list[Splitter]

    def __init__(self, n_iterations: int = 10, shrinkage: float = 1.0) -> None:
        self.n_iterations = n_iterations
        self.shrinkage = shrinkage

    @classmethod
    def seconds(cls, size: Size, parameters: Mapping[str, object]) -> float:
        # Every column is tried in a line under every column's split, at every node so far.
        n_lines = min(size.n_one_hot, _MAX_LINE_TERMS)
        iterations = parameters.get("n_iterations", 10)
        linear = 6e-4 * n_lines * (iterations if isinstance(iterations, int) else 0) ** 2
        return cls.cost._replace(linear=linear, one_hot=0.1).seconds(size)

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        n_iterations = check_count("n_iterations", self.n_iterations, least=0)
        shrinkage = check_number("shrinkage", self.shrinkage, above=0, most=1)
        weight = row_weights(rows, weight)
        self._learn_columns(rows, weight, fill_missing=False)
        present = weight > 0
        coded, y, weight = (
            self.coding_.apply(rows.values[present]),
            rows.y[present],
            weight[present],
        )
        self.term_columns_, self.term_thresholds_ = _list_terms(coded, rows.n_levels)
        self._boost(self._terms(coded), y, weight, n_iterations, shrinkage)
        self.size_ = len(self.lines_) + len(self.splitters_)
        return self

    def _terms(self, coded: np.ndarray) -> np.ndarray:
        x = coded[:, self.term_columns_]
        return np.where(np.isnan(self.term_thresholds_) | np.isnan(x), x, x > self.term_thresholds_)

    def _boost(
        self,
        terms: np.ndarray,
        y: np.ndarray,
        weight: np.ndarray,
        n_iterations: int,
        shrinkage: float,
    ) -> None:
        mean = float(y[0] + np.average(y - y[0], weights=weight))
        self.lines_ = [Line(-1, 0.0, mean, mean, float(weight.sum()))]
        self.splitters_ = []
        residuals = y - mean
        negligible = 1e-20 * (weight @ residuals**2)
        nodes = [_Node.of(terms, weight, np.arange(len(y)))]
        changed = np.ones(len(y), dtype=bool)
        for _ in range(n_iterations if terms.size else 0):
            for node in nodes:
                if changed[node.rows].any():
                    node.search(terms, weight, residuals)
            parent = _first_best(np.array([node.worth for node in nodes]))
            best = nodes[parent]
            if best.worth <= negligible:
                break
            self.splitters_.append(Splitter(parent, best.term, float(best.medians[best.term])))
            for part in self.splitters_[-1].divide(terms, best.rows):
                self.lines_.append(
                    _best_line(terms[part], weight[part], residuals[part], shrinkage)
                )
                residuals[part] -= self.lines_[-1].predict(terms, part)
                nodes.append(_Node.of(terms, weight, part))
            changed[:] = False
            changed[best.rows] = True

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        terms = self._terms(self.coding_.apply(values))
        reached = [np.arange(len(terms))]
        for splitter in self.splitters_:
            reached += splitter.divide(terms, reached[splitter.parent])
        predictions = np.zeros(len(terms))
        for line, rows in zip(self.lines_, reached, strict=True):
            predictions[rows] += line.predict(terms, rows)
        return predictions

    def _outline(self, wording: Wording) -> Part:
        root = self.lines_[0]
        outcome = Outcome([f"{wording.target} = {number(root.intercept)}"])
        below: list[list[Part]] = [[] for _ in self.lines_]
        for k, splitter in enumerate(self.splitters_):
            for node, condition in enumerate(self._conditions(splitter, wording), start=3 * k + 1):
                line = self.lines_[node]
                if line.weight:
                    addition = self._addition(line, wording)
                    part = Part(f"({k + 1}) {condition}", line.weight, addition, below[node].copy)
                    below[splitter.parent].append(part)
        return Part("", root.weight, outcome, below[0].copy)

    def _conditions(self, splitter: Splitter, wording: Wording) -> list[str]:
        column, threshold = self.term_columns_[splitter.term], self.term_thresholds_[splitter.term]
        name = wording.schema.names[column]
        cut = splitter.cut if np.isnan(threshold) else threshold
        sides = [self.coding_.condition(wording, column, cut, above) for above in (False, True)]
        if not np.isnan(threshold) and splitter.cut == 1:
            sides[0] = f"{name} is known"
        return [*sides, f"{name} is missing"]

    def _addition(self, line: Line, wording: Wording) -> Outcome:
        pieces = [f"add {number(line.intercept)}"]
        if line.term >= 0:
            column, threshold = self.term_columns_[line.term], self.term_thresholds_[line.term]
            pieces.append(product(line.slope, self.coding_.term(wording, column, threshold)))
            if line.if_missing:
                pieces.append(f"({number(line.if_missing)} if missing)")
        return Outcome(pieces)


def _list_terms(coded: np.ndarray, n_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The column and threshold (NaN if numeric) of each term that is not constant."""
    columns: list[int] = []
    thresholds: list[float] = []
    for j, column in enumerate(coded.T):
        distinct = np.unique(column[~np.isnan(column)])
        found = distinct[:-1] + 0.5 if n_levels[j] else np.full(int(len(distinct) > 1), np.nan)
        if len(found) > _MAX_INDICATORS:
            found = found[np.linspace(0, len(found) - 1, _MAX_INDICATORS).round().astype(int)]
        columns += [j] * len(found)
        thresholds += found.tolist()
    return np.array(columns, dtype=np.int64), np.array(thresholds)


def _first_best(worths: np.ndarray) -> int:
    return int((worths >= worths.max() - _TIE * abs(worths.max())).argmax())


@dataclass
class _Node:
    """A prediction node during the fit, with the best split that it now offers."""

    rows: np.ndarray
    medians: np.ndarray
    term: int = 0
    worth: float = -1.0

    @classmethod
    def of(cls, terms: np.ndarray, weight: np.ndarray, rows: np.ndarray) -> _Node:
        if not len(rows):
            return cls(rows, np.empty(0))
        x, weight = terms[rows], weight[rows]
        order = x.argsort(axis=0)
        x = np.take_along_axis(x, order, axis=0)
        running = np.cumsum(weight[order] * ~np.isnan(x), axis=0)
        # Whole weights are counts of rows, whose median is the (n // 2)-th.
        half = running[-1] / 2 if (weight % 1).any() else running[-1] // 2
        return cls(rows, x[(running >= half).argmax(axis=0), np.arange(x.shape[1])])

    def search(self, terms: np.ndarray, weight: np.ndarray, residuals: np.ndarray) -> None:
        """Shrinkage scales the worth of all splits alike, so it plays no part in the choice."""
        x, weight, residuals = terms[self.rows], weight[self.rows], residuals[self.rows]
        parts = np.hstack(_sides(x, self.medians))
        if x.shape[1] > _MAX_LINE_TERMS:
            alone = _fit_lines(x, weight, residuals, np.ones((len(x), 1), dtype=bool)).gain[0]
            x = x[:, np.argsort(-alone, kind="stable")[:_MAX_LINE_TERMS]]
        filled = np.count_nonzero(parts, axis=0) > 0
        gains = np.zeros(len(filled))
        fits = _fit_lines(x, weight, residuals, parts[:, filled])
        gains[filled] = np.maximum(fits.gain.max(axis=1), fits.constant_gain)
        worths = np.where(
            filled.reshape(3, -1).sum(axis=0) > 1, gains.reshape(3, -1).sum(axis=0), -1
        )
        self.term = _first_best(worths)
        self.worth = worths[self.term]


class _Fits(NamedTuple):
    """Least-squares lines, one for each part and term. The gain of a constant term is -1."""

    gain: np.ndarray
    slope: np.ndarray
    intercept: np.ndarray
    if_missing: np.ndarray
    constant_gain: np.ndarray


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.inf)


def _fit_lines(
    x: np.ndarray, weight: np.ndarray, residuals: np.ndarray, parts: np.ndarray
) -> _Fits:
    """`parts` has a column for each part, saying which rows are in it."""
    members = (parts * weight[:, None]).T
    gaps = np.isnan(x)
    centre = x[gaps.argmin(axis=0), np.arange(x.shape[1])]
    x = np.where(gaps, 0, x - centre)
    total, residual = members.sum(axis=1, keepdims=True), members @ residuals[:, None]
    n_missing = missing_sum = np.zeros((len(members), x.shape[1]))
    if gaps.any():
        n_missing, missing_sum = members @ gaps, members @ (gaps * residuals[:, None])
    n_known, known_sum = total - n_missing, residual - missing_sum
    x_sum, x_squares = members @ x, members @ (x * x)
    x_mean, mean = _ratio(x_sum, n_known), _ratio(known_sum, n_known)
    spread = x_squares - x_sum * x_mean
    varies = spread > 1e-11 * x_squares + n_known * (ROUNDING * centre) ** 2
    covariance = members @ (x * residuals[:, None]) - x_sum * mean
    slope, if_missing = _ratio(covariance, spread * varies), _ratio(missing_sum, n_missing)
    gain = np.where(varies, slope * covariance + mean * known_sum + if_missing * missing_sum, -1)
    intercept = mean - slope * (x_mean + centre)
    return _Fits(gain, slope, intercept, if_missing, (residual**2 / total)[:, 0])


def _best_line(x: np.ndarray, weight: np.ndarray, residuals: np.ndarray, shrinkage: float) -> Line:
    if not len(x):
        return Line(-1, 0.0, 0.0, 0.0, 0.0)
    fits = _fit_lines(x, weight, residuals, np.ones((len(x), 1), dtype=bool))
    term, total = _first_best(fits.gain[0]), float(weight.sum())
    if fits.gain[0, term] < 0:
        mean = shrinkage * float(weight @ residuals) / total
        return Line(-1, 0.0, mean, mean, total)
    slope, intercept, if_missing = (
        shrinkage * float(table[0, term]) for table in (fits.slope, fits.intercept, fits.if_missing)
    )
    return Line(term, slope, intercept, if_missing, total)
