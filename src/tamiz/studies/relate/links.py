"""The map's arrows: which column predicts which."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tamiz.core.schema import is_nominal
from tamiz.evaluation.correlation import q_values
from tamiz.evaluation.splits import FEWEST_ROWS, shuffled_order
from tamiz.methods.preparations.dependence import dependence
from tamiz.runs.results.relate import Link
from tamiz.studies.relate.sheet import encoded
lazy from tamiz.studies.common.table import Table
lazy from tamiz.studies.relate.sheet import Sheet

LEAST_GAIN = 0.1
_MOST_ARROWS = 3
_RUNNERS_UP = 8
_FURTHER_ALPHA = 0.01
_N_FOLDS = 5
_MOST_KNOTS = 12


def independent_rows(table: Table, names: list[str]) -> np.ndarray:
    """Encoded rows for a significance test. A group counts once, by its median or first label."""
    values, groups = encoded(table.frame[names]), table.groups()
    if groups is None:
        return values
    grouped = pd.DataFrame(values).groupby(groups)
    nominal = [is_nominal(table.frame[name]) for name in names]
    return np.where(nominal, grouped.first(), grouped.median())


class Links:
    """Links pass a rank test at the false-discovery `rate`. Arrows also predict held-out rows.

    Attributes
    ----------
    into : for each target, its links, strongest first.
    """

    def __init__(self, sheet: Sheet, table: Table, rate: float, seed: int) -> None:
        names, rng = sheet.columns, np.random.default_rng(seed)
        self._size = sheet.size
        self._nominal = {name: is_nominal(table.frame[name]) for name in names}
        self._cells = dict(zip(names, encoded(table.frame[names]).T, strict=True))
        self._fold = shuffled_order(np.arange(len(table.frame)), None, table.groups(), rng)
        self._fold %= _N_FOLDS
        units = dict(zip(names, independent_rows(table, names).T, strict=True))
        pairs = [(x, y) for y in table.targets for x in sheet.inputs_for(table, y)]
        tests = [
            test
            for y in table.targets
            for test in self._tests(units, sheet.inputs_for(table, y), units[y])
        ]
        q = q_values(np.array([p_value for p_value, _ in tests]))
        self.into: dict[str, list[Link]] = {target: [] for target in table.targets}
        for i in np.flatnonzero(q <= rate):
            source, target = pairs[i]
            gain, left = self._predict(source, tests[i][1], self._cells[target])
            n = int(np.count_nonzero(~np.isnan(left)))
            self.into[target].append(Link(source, target, tests[i][1], gain, n, float(q[i])))
        for links in self.into.values():
            links.sort(key=lambda link: -link.gain)

    def arrows(self, among: Collection[str]) -> list[Link]:
        """For each column its strongest link, and any that still predicts what that one leaves.

        The size comes first, since big jobs have more of everything and would link all to all.
        """
        arrows = []
        for target in filter(among.__contains__, self.into):
            links = [link for link in self.into[target] if link.source in among]
            links.sort(key=lambda link: link.source != self._size)
            if links and links[0].gain < LEAST_GAIN:
                # A size that does little alone may still do much once the kind is known.
                links[:2] = reversed(links[:2])
            left: np.ndarray = self._cells[target]
            chosen: list[Link] = []
            for link in links[:_RUNNERS_UP]:
                gain, rest = self._predict(link.source, link.shape, left)
                ((p_value, _),) = self._tests(self._cells, [link.source], left)
                if gain >= LEAST_GAIN and (not chosen or p_value < _FURTHER_ALPHA):
                    chosen.append(replace(link, gain=gain))
                    left = rest
            arrows += chosen[:_MOST_ARROWS]
        return arrows

    def _tests(
        self, cells: dict[str, np.ndarray], sources: list[str], y: np.ndarray
    ) -> list[tuple[float, str]]:
        """Each source's p-value, NaN if it shares too few rows with `y`, and its shape."""
        rows = ~np.isnan(y)
        if not (sources and rows.any()):
            return [(np.nan, "")] * len(sources)
        values = np.column_stack([cells[source][rows] for source in sources])
        nominal = np.array([self._nominal[source] for source in sources])
        found = dependence(values, nominal, y[rows])
        enough = np.count_nonzero(~np.isnan(values), axis=0) >= FEWEST_ROWS
        shapes = np.select(
            [nominal, found.bends, found.slopes > 0], ["differs", "curved", "rises"], "falls"
        )
        return list(zip(np.where(enough, found.p_values, np.nan), shapes.tolist(), strict=True))

    def _predict(self, source: str, shape: str, y: np.ndarray) -> tuple[float, np.ndarray]:
        """The gain over the median on held-out rows, and the residuals (NaN where not known)."""
        x = self._cells[source]
        rows = np.flatnonzero(~np.isnan(x + y))
        rows = rows[np.argsort(x[rows], kind="stable")]
        residuals, plain = np.full((2, len(y)), np.nan)
        curve = _label_medians if shape == "differs" else partial(_median_curve, shape == "curved")
        for fold in range(_N_FOLDS):
            own = self._fold[rows] == fold
            train, held = rows[~own], rows[own]
            if len(train) > 2:
                residuals[held] = y[held] - curve(x[train], y[train], x[held])
                plain[held] = y[held] - _middle(y[train])
        scored = ~np.isnan(plain)
        if not plain[scored].any():
            return 0.0, residuals
        # Capped, so that one mistyped cell cannot hide what holds for all the other rows.
        errors = np.abs([residuals[scored], plain[scored]])
        ours, theirs = errors.clip(max=np.quantile(errors[1][errors[1] > 0], 0.9) * 2).sum(axis=1)
        return float(1 - ours / theirs), residuals


def _middle(values: np.ndarray) -> np.ndarray:
    """Medians along the last axis, at a tenth of `np.median`'s cost on so few values."""
    ordered, n = np.sort(values), values.shape[-1]
    return (ordered[..., (n - 1) // 2] + ordered[..., n // 2]) / 2


def _median_curve(bends: bool, x: np.ndarray, y: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Straight lines between the medians of equal stretches of the sorted `x`."""
    n_knots = min(round(1.3 * len(x) ** (1 / 2 if bends else 1 / 3)), _MOST_KNOTS, len(x))
    width = len(x) // n_knots
    stretches = (np.arange(n_knots) * (len(x) - width) // (n_knots - 1))[:, None] + np.arange(width)
    knots, heights = _middle(x[stretches]), _middle(y[stretches])
    if (knots[1:] == knots[:-1]).any():
        knots, same = np.unique(knots, return_inverse=True)
        heights = np.bincount(same, heights) / np.bincount(same)
    if len(knots) == 1:
        return np.full(len(at), heights[0])
    piece = np.searchsorted(knots[1:-1], at)
    slope = np.diff(heights) / np.diff(knots)
    return (heights[piece] + slope[piece] * (at - knots[piece])).clip(y.min(), y.max())


def _label_medians(x: np.ndarray, y: np.ndarray, at: np.ndarray) -> np.ndarray:
    estimates = np.full(len(at), _middle(y))
    for label in np.intersect1d(x, at):
        estimates[at == label] = _middle(y[x == label])
    return estimates
