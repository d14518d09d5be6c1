"""Numeric columns with their far values drawn in, so that a few cannot swamp the rest."""

from dataclasses import dataclass

import numpy as np

from tamiz.core.rows import Rows
from tamiz.core.stored import stored

_DECILES_APART = 2.56  # standard deviations between a normal column's first and last deciles
_EVEN_RANGE = 12**0.5  # the range of evenly spread values whose standard deviation is 1
_KNOTS = 200


@stored("tails")
@dataclass(frozen=True)
class Tails:
    """Within `reach` deviations of its median a column is kept; beyond, it grows as a logarithm.

    The deviation comes from the deciles, which far values do not move. The order of a column's
    values never changes.

    Attributes
    ----------
    columns, median, deviation : arrays of shape (n_changed,)
    ranks : list of arrays of shape (2, n_knots)
        If not empty, each column's values and their ranks, which are added to it. That also
        spreads out the values that crowd together in a skewed column.
    """

    reach: float
    columns: np.ndarray
    median: np.ndarray
    deviation: np.ndarray
    ranks: list[np.ndarray]

    @classmethod
    def learn(cls, rows: Rows, reach: float, *, ranked: bool) -> Tails:
        columns, medians, deviations, ranks = [], [], [], []
        for j in np.flatnonzero(rows.n_levels == 0):
            known = np.sort(rows.values[~np.isnan(rows.values[:, j]), j])
            distinct, counts = np.unique(known, return_counts=True)
            if len(distinct) < 3:
                continue
            tenth = max(len(known) // 10, 1)
            low, median, high = known[[tenth, len(known) // 2, -1 - tenth]]
            gaps = np.abs(known - median)
            deviation = (high - low) / _DECILES_APART or np.median(gaps[gaps > 0])
            if ranked:
                shares = (counts.cumsum() - counts / 2) / len(known)
                knots = np.unique(np.linspace(0, len(distinct) - 1, _KNOTS).astype(int))
                ranks.append(np.array([distinct, _EVEN_RANGE * shares])[:, knots])
            elif gaps.max() <= reach * deviation:
                continue
            columns.append(j)
            medians.append(median)
            deviations.append(deviation)
        return cls(reach, np.array(columns, int), np.array(medians), np.array(deviations), ranks)

    def transform(self, values: np.ndarray) -> np.ndarray:
        if not len(self.columns):
            return values
        with np.errstate(over="ignore"):
            scores = ((values[:, self.columns] - self.median) / self.deviation).clip(-1e300, 1e300)
        near = scores.clip(-self.reach, self.reach)
        changed = values.copy()
        changed[:, self.columns] = near + np.sign(scores) * np.log1p(np.abs(scores - near))
        for j, (knots, ranks) in zip(self.columns, self.ranks, strict=False):
            changed[:, j] += np.interp(values[:, j], knots, ranks)
        return changed


def with_tails_drawn_in(rows: Rows, reach: float, *, ranked: bool) -> tuple[Tails, Rows]:
    """The tails learnt on these rows, and the rows after them. Both are shared among methods."""

    def compute() -> tuple[Tails, Rows]:
        tails = Tails.learn(rows, reach, ranked=ranked)
        return tails, Rows(tails.transform(rows.values), rows.n_levels, rows.y, rows.n_classes)

    return rows.shared(("tails", reach, ranked), compute)
