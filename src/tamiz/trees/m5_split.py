"""The split that M5 chooses: the greatest fall in the fifth root of the variance."""

from typing import NamedTuple

import numpy as np

from tamiz.core.order import RANK_SHIFT, ROW
from tamiz.trees import cuts
from tamiz.trees.compiled import fused, inner
from tamiz.trees.growth import EPSILON

# A variance below this fraction of the node's is rounding noise, which a fifth root would magnify.
_NOISE = 1e-12
# Read as an integer, a float is nearly its own logarithm. This is 6/5 of the float32 1, tuned so
# that subtracting a fifth of x's bits gives x ** -0.2 to within 4%.
_ROOT_BITS = 0x4C2C2000


@fused
def _fifth_root(x: float) -> float:
    """To about 1e-15, for x from 1e-30 to 1e30, in arithmetic that vectorises."""
    bits = np.float32(np.float32(x).view(np.int32))
    inverse = np.float64(np.int32(np.float32(_ROOT_BITS) - bits * np.float32(0.2)).view(np.float32))
    inverse = _refine(x, _refine(x, _refine(x, inverse)))
    return x * (inverse * inverse) * (inverse * inverse)


@fused
def _refine(x: float, inverse: float) -> float:
    """A step of third order towards x ** -0.2."""
    error = 1 - x * inverse * (inverse * inverse) * (inverse * inverse)
    return inverse + inverse * error * (0.2 + 0.12 * error)


@fused
def _spread(weight: float, total: float, squares: float, node_variance: float) -> float:
    variance = (squares * weight - total * total) / (weight * weight * node_variance)
    return weight * _fifth_root(variance) if variance > _NOISE else 0.0


@inner
def _accumulate(entries: np.ndarray, space: cuts.Workspace, mean: float) -> int:
    """As `cuts.accumulate`, with the squared deviations in a third line."""
    running = space.running
    weight = total = squares = 0.0
    cut, previous = np.uint64(0), entries[0] >> RANK_SHIFT
    for i in range(len(entries)):
        row, rank = entries[i] & ROW, entries[i] >> RANK_SHIFT
        cut += np.uint64(rank != previous)
        weight += space.weighted[row, 0]
        total += space.weighted[row, 1]
        squares += space.weighted[row, 1] * (space.y[row] - mean)
        running[0, cut], running[1, cut], running[2, cut] = weight, total, squares
        previous = rank
    return int(np.int64(cut))


@fused
def _least_spread(running: np.ndarray, n_cuts: int, low: int, high: int) -> float:
    """Write the spread that each cut in [low, high) leaves to line 3, and return the least."""
    weight, total, squares = running[0, n_cuts], running[1, n_cuts], running[2, n_cuts]
    variance, first, n = squares / weight, np.uint64(low), high - low
    least = none = np.float64(np.inf).view(np.int64)
    weights, totals, all_squares, out = (
        running[0, first:],
        running[1, first:],
        running[2, first:],
        running[3],
    )
    for k in range((n + cuts.BLOCK - 1) & -cuts.BLOCK):
        spread = _spread(weights[k], totals[k], all_squares[k], variance)
        spread += _spread(
            weight - weights[k], total - totals[k], squares - all_squares[k], variance
        )
        out[k] = spread
        least = min(least, np.float64(spread).view(np.int64) if k < n else none)
    return np.int64(least).view(np.float64)


class FifthRoot(NamedTuple):
    """Each side of a cut keeps more than `margin` of the rows, and at least two."""

    margin: float = 0.2

    def choose(
        self, space: cuts.Workspace, work: np.ndarray, start: int, end: int, weight: float
    ) -> tuple[int, int]:
        least_side = max(1.0, np.floor(weight * self.margin + EPSILON)) + 1 - EPSILON
        column, best_cut, best = -1, 0, np.inf
        for j in range(len(work)):
            entries = work[j, start:end]
            if not cuts.varies(entries):
                continue
            n_cuts = _accumulate(entries, space, space.sums[cuts.NODE, cuts.MEAN])
            low, high = cuts.admissible(space.running, n_cuts, least_side)
            if low == high:
                continue
            spread = _least_spread(space.running, n_cuts, low, high)
            if spread < best - 1e-7 * weight:
                column, best_cut, best = j, low, spread
                while space.running[3, best_cut - low] > spread + 1e-10 * weight:
                    best_cut += 1
        return column, best_cut
