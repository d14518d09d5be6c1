"""Finding the columns that are sums, or copies, of other columns."""

import numpy as np

from tamiz.runs.results.relate import Total

_FEWEST_ROWS = 8
_MOST_ROWS = 600
_AGREEMENT = 0.8  # a hand-typed total is wrong in some rows
_TOLERANCE = 0.01
_BEAM = 4


def find_totals(names: list[str], values: np.ndarray) -> list[Total]:
    """Columns of `values` that equal a sum of others, to within rounding, in most rows."""
    totals: list[Total] = []
    for j, name in enumerate(names):
        rows = np.flatnonzero(values[:, j] > 0)
        rows = rows[:: len(rows) // _MOST_ROWS + 1]
        if len(np.unique(values[rows, j])) < _FEWEST_ROWS:
            continue
        copies = {total.name for total in totals if total.parts == [name]}
        others = [k for k in range(len(names)) if k != j and names[k] not in copies]
        if parts := _Sums(values[rows, j], values[rows][:, others]).search():
            totals.append(Total(name, [names[others[part]] for part in parts]))
    return totals


class _Sums:
    """Adds columns, the largest first, for as long as they fit inside the total."""

    def __init__(self, total: np.ndarray, cells: np.ndarray) -> None:
        self.total, self.known, self.cells = total, ~np.isnan(cells), np.nan_to_num(cells)
        # The spread matters too, or two years a little apart would pass for copies.
        self.tolerance = _TOLERANCE * np.minimum(total, np.ptp(np.quantile(total, [0.1, 0.9])))
        self.usable = (self.cells > 0).any(axis=0) & (self.cells >= 0).all(axis=0)

    def search(self) -> tuple[int, ...]:
        beam: list[tuple[int, ...]] = [()]
        best: tuple[int, ...] = ()
        least = np.inf
        while beam:
            left = {grown: share for parts in beam for grown, share in self._grown(parts)}
            beam = sorted(left, key=left.__getitem__)[:_BEAM]
            miss, parts = min(((self._miss(parts), parts) for parts in beam), default=(np.inf, ()))
            if miss < 0.9 * least:
                best, least = parts, miss
            elif best:
                break
        return best

    def _grown(self, parts: tuple[int, ...]) -> list[tuple[tuple[int, ...], float]]:
        """`parts` with each further column that fits, and the share of the total then left."""
        rest = (self.total - self.cells[:, parts].sum(axis=1))[:, None] - self.cells
        inside, present = rest >= -self.tolerance[:, None], self.cells > 0
        fits = (inside & present).sum(axis=0) >= _AGREEMENT * present.sum(axis=0)
        fits &= self.usable & (inside.mean(axis=0) >= _AGREEMENT)
        fits[list(parts)] = False
        left = np.minimum(np.abs(rest) / self.total[:, None], 1).mean(axis=0)
        return [(tuple(sorted((*parts, int(j)))), left[j]) for j in np.flatnonzero(fits)]

    def _miss(self, parts: tuple[int, ...]) -> float:
        """How far the sum is from the total, in tolerances; infinite if it is not the total.

        An empty part may have counted as zero, or may have been lost after the adding.
        """
        miss = np.abs(self.total - self.cells[:, parts].sum(axis=1))
        known = self.known[:, parts]
        for rows in (known.any(axis=1), known.all(axis=1)):
            close = miss[rows] <= self.tolerance[rows]
            if (
                len(np.unique(self.total[rows][close])) >= _FEWEST_ROWS
                and close.mean() >= _AGREEMENT
                and np.median(miss[rows]) <= self._rounding(parts)
            ):
                return float(np.minimum(miss / self.tolerance.clip(1e-300), 1)[rows].mean())
        return np.inf

    def _rounding(self, parts: tuple[int, ...]) -> float:
        """The usual miss has to be well under the least part, or any small column could be one."""
        if len(parts) == 1:
            return float(np.median(self.tolerance)) / 50
        return float(min(np.median(part[part > 0]) for part in self.cells[:, parts].T)) / 4
