"""Scoring the ways in which one sorted column can divide a node's rows.

`entries` is always a column's part of `Rows.order` for the node. Cut k lies above the k-th
distinct value. Gains are totals, not means: nats times weight, or squared error.
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.order import MISSING, RANK_SHIFT, ROW
from tamiz.trees.compiled import fused, inner

# Vectorised loops run over whole blocks of this many cuts, so their arrays need that much slack.
BLOCK = 16
# log2 on [1, 2] to within 3e-6, highest power first.
_LOG2 = tuple(
    np.polynomial.Chebyshev.interpolate(lambda x: np.log2(1 + x), 6, domain=[0, 1])
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
    .astype(np.float32)
)
# The most by which a rough entropy, in bits a row, can be wrong.
_ROUGHNESS = 1.5e-5


class Workspace(NamedTuple):
    """The training rows as the split search sees them, and its scratch arrays."""

    n_levels: np.ndarray
    n_classes: int
    y: np.ndarray  # Class codes or targets, as floats.
    weighted: np.ndarray  # For each row: its weight here, and that times its code or deviation.
    running: np.ndarray  # Lines 0 and 1: both of those, summed up to each cut. Then scratch.
    rough: np.ndarray  # float32, two lines with a place for each cut.
    sums: np.ndarray  # Lines of class weights, named below.
    whole_xlogx: np.ndarray  # x log x of the first whole numbers.
    proposals: np.ndarray  # Three numbers for each column.


# Lines of `Workspace.sums`: the node's rows, those with a known value, and scratch.
NODE, KNOWN, _PART, _TERMS = range(4)
# For a numeric target, the NODE line holds the sum of deviations and then these.
SQUARES, MEAN = 1, 2


@inner
def xlogx(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@inner
def _tabled_xlogx(x: float, table: np.ndarray) -> float:
    if 0 <= x < len(table) and int(x) == x:
        return table[np.uint64(x)]
    return xlogx(x)


@inner
def count_known(entries: np.ndarray) -> int:
    n_known = len(entries)
    while n_known and entries[n_known - 1] >= MISSING:
        n_known -= 1
    return n_known


@inner
def varies(entries: np.ndarray) -> bool:
    """Whether these known values are not all the same."""
    return len(entries) > 1 and (entries[0] ^ entries[-1]) > ROW


@inner
def run_end(entries: np.ndarray, start: int) -> int:
    """Where the run of equal values that begins at `start` ends."""
    end, highest = start + 1, entries[start] | ROW
    while end < len(entries) and entries[end] <= highest:
        end += 1
    return end


@inner
def rows_below(entries: np.ndarray, cut: int) -> int:
    """How many rows lie below a cut."""
    for i in range(1, len(entries)):
        cut -= (entries[i - 1] ^ entries[i]) > ROW
        if cut < 0:
            return i
    return len(entries)


@inner
def accumulate(entries: np.ndarray, weighted: np.ndarray, running: np.ndarray) -> int:
    """Fill `running` and return the number of cuts. The totals follow the last cut."""
    weight = amount = 0.0
    cut, previous = np.uint64(0), entries[0] >> RANK_SHIFT
    for i in range(len(entries)):
        row, rank = entries[i] & ROW, entries[i] >> RANK_SHIFT
        cut += np.uint64(rank != previous)
        weight += weighted[row, 0]
        amount += weighted[row, 1]
        running[0, cut], running[1, cut] = weight, amount
        previous = rank
    return int(np.int64(cut))


@inner
def admissible(running: np.ndarray, n_cuts: int, least: float) -> tuple[int, int]:
    """The range of cuts that leave a weight of at least `least` on both sides."""
    low, high = 0, n_cuts
    while low < high and running[0, low] < least:
        low += 1
    while low < high and running[0, n_cuts] - running[0, high - 1] < least:
        high -= 1
    return low, high


@inner
def sum_known(space: Workspace, missing: np.ndarray, weight: float) -> float:
    """Fill the KNOWN line of sums and return its weight, given the node's missing entries."""
    sums = space.sums
    for k in range(sums.shape[1]):
        sums[_PART, k] = 0.0
    weight -= _add_rows(space, missing)
    for k in range(sums.shape[1]):
        sums[KNOWN, k] = sums[NODE, k] - sums[_PART, k]
    return weight


@inner
def _add_rows(space: Workspace, entries: np.ndarray) -> float:
    weight = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        weight += space.weighted[row, 0]
        if space.n_classes:
            space.sums[_PART, np.uint64(space.y[row])] += space.weighted[row, 0]
        else:
            space.sums[_PART, 0] += space.weighted[row, 1]
    return weight


@inner
def impurity(space: Workspace, line: int, weight: float) -> float:
    """Entropy times weight, or squared error up to a constant, of a line of sums."""
    if not space.n_classes:
        return -space.sums[line, 0] * space.sums[line, 0] / weight
    total = _tabled_xlogx(weight, space.whole_xlogx)
    for k in range(space.n_classes):
        total -= _tabled_xlogx(space.sums[line, k], space.whole_xlogx)
    return total


@inner
def score_branches(
    space: Workspace, entries: np.ndarray, n_below: int, known: float, missing: float, least: float
) -> tuple[float, float, int]:
    """The branches' impurity, their sum of w log w, and how many weigh at least `least`.

    There are two branches, or one for each value if `n_below` is 0. Unless their weight `missing`
    is given as 0, the rows without a value are shared out in proportion to the `known` weight.
    """
    sums = space.sums
    total = spread = 0.0
    start = n_heavy = 0
    while start < len(entries):
        end = run_end(entries, start) if not n_below else len(entries) if start else n_below
        for k in range(sums.shape[1]):
            sums[_PART, k] = 0.0
        weight = _add_rows(space, entries[start:end])
        if missing:
            for k in range(sums.shape[1]):
                sums[_PART, k] += weight / known * (sums[NODE, k] - sums[KNOWN, k])
            weight += weight / known * missing
        total += impurity(space, _PART, weight)
        spread += _tabled_xlogx(weight, space.whole_xlogx)
        n_heavy += weight >= least
        start = end
    return total, spread, n_heavy


@inner
def best_class_cut(
    space: Workspace,
    entries: np.ndarray,
    n_cuts: int,
    low: int,
    high: int,
    floor: float,
    tie: float,
) -> tuple[int, float]:
    """The cut in [low, high) with the most information gain, and that gain.

    A cut replaces a lower one only if it is better by more than `tie`. The cut may be -1 if no
    gain is above `floor`.
    """
    if space.n_classes == 2:
        return _best_of_two(space.running, space.rough, n_cuts, low, high, floor, tie)
    return _best_of_many(space, entries, space.running[0, n_cuts], low, high, tie)


@fused
def _rough_log2(x: np.float32) -> np.float32:
    bits = np.float32(abs(x)).view(np.int32)
    fraction = np.int32((bits & 0x7FFFFF) | 0x3F800000).view(np.float32) - np.float32(1)
    log = _LOG2[0] * fraction + _LOG2[1]
    log = (log * fraction + _LOG2[2]) * fraction + _LOG2[3]
    log = ((log * fraction + _LOG2[4]) * fraction + _LOG2[5]) * fraction + _LOG2[6]
    return log + np.float32(np.int32((bits >> 23) - 127))


@fused
def _rough_entropy(weight: np.float32, positive: np.float32) -> np.float32:
    # Rounding can leave a light side with no weight at all.
    rate = positive / (abs(weight) + np.float32(1e-9))
    return -positive * _rough_log2(rate) - (weight - positive) * _rough_log2(np.float32(1) - rate)


@fused
def _rough_entropies(
    weights: np.ndarray,
    positives: np.ndarray,
    n: int,
    total: float,
    positive: float,
    rough: np.ndarray,
) -> float:
    """Write one more than each cut's entropy in bits a row, roughly, and return the least."""
    scale, all_ones, one = 1 / total, np.float32(positive / total), np.float32(1)
    padded = (n + BLOCK - 1) & -BLOCK
    # A loop without doubles in it fits twice as many cuts in a vector.
    for k in range(padded):
        rough[0, k], rough[1, k] = weights[k] * scale, positives[k] * scale
    least = none = np.int32(0x7F000000)
    for k in range(padded):
        left, ones = rough[0, k], rough[1, k]
        entropy = one + _rough_entropy(left, ones) + _rough_entropy(one - left, all_ones - ones)
        rough[0, k] = entropy
        # Positive floats order as their bits do, and a minimum of integers vectorises.
        least = min(
            least, np.float32(entropy).view(np.int32) if np.int32(k) < np.int32(n) else none
        )
    return float(np.int32(least).view(np.float32))


@inner
def _two_class_entropy(weight: float, positive: float) -> float:
    return xlogx(weight) - xlogx(positive) - xlogx(weight - positive)


@inner
def _best_of_two(
    running: np.ndarray,
    rough: np.ndarray,
    n_cuts: int,
    low: int,
    high: int,
    floor: float,
    tie: float,
) -> tuple[int, float]:
    """Screen all cuts with a vectorised logarithm, then score the few contenders exactly."""
    weight, positive = running[0, n_cuts], running[1, n_cuts]
    before = _two_class_entropy(weight, positive)
    best_cut, best = -1, 0.0
    if before <= floor:
        return best_cut, best
    weights, positives = running[0, low:], running[1, low:]
    least = _rough_entropies(weights, positives, high - low, weight, positive, rough)
    if before - (least - 1 - _ROUGHNESS) * weight * math.log(2) <= floor:
        return best_cut, best
    limit = np.float32(least + 2 * _ROUGHNESS)
    for k in range(high - low):
        if rough[0, k] <= limit:
            gain = before - _two_class_entropy(weights[k], positives[k])
            gain -= _two_class_entropy(weight - weights[k], positive - positives[k])
            if gain > best + tie:
                best_cut, best = low + k, gain
    return best_cut, best


@inner
def _best_of_many(
    space: Workspace, entries: np.ndarray, weight: float, low: int, high: int, tie: float
) -> tuple[int, float]:
    """Moving a row across the cut changes the terms of its own class only."""
    sums, table = space.sums, space.whole_xlogx
    for k in range(space.n_classes):
        sums[_PART, k] = 0.0
        sums[_TERMS, k] = _tabled_xlogx(sums[KNOWN, k], table)
    before = _tabled_xlogx(weight, table)
    best_cut, best = -1, 0.0
    cut, change = 0, 0.0
    for i in range(len(entries) - 1):
        row = entries[i] & ROW
        code = np.uint64(space.y[row])
        below = sums[_PART, code] + space.weighted[row, 0]
        terms = _tabled_xlogx(below, table) + _tabled_xlogx(sums[KNOWN, code] - below, table)
        change += terms - sums[_TERMS, code]
        sums[_PART, code], sums[_TERMS, code] = below, terms
        if (entries[i] ^ entries[i + 1]) > ROW:
            if low <= cut < high:
                left = space.running[0, cut]
                sides = _tabled_xlogx(left, table) + _tabled_xlogx(weight - left, table)
                if before + change - sides > best + tie:
                    best_cut, best = cut, before + change - sides
            cut += 1
    return best_cut, best
