"""The split that REPTree and the random tree choose: most information gain, or least error."""

import math
from typing import Any, NamedTuple

import numpy as np

from tamiz.core.parameters import check_count, check_number
from tamiz.trees import cuts
from tamiz.trees.compiled import fused, inner
from tamiz.trees.growth import EPSILON, Limits, grow
from tamiz.trees.shuffling import draw, initial_state
lazy from tamiz.core.rows import Rows
lazy from tamiz.trees.nodes import Tree

# Gains within this fraction of the node's weight, or squared error, are tied.
_TIE = 1e-11


@fused
def _best_mean_cut(running: np.ndarray, n_cuts: int, floor: float, tie: float) -> tuple[int, float]:
    """The lowest cut with the greatest fall in squared error, or -1 if that is under `floor`."""
    weight, total = running[0, n_cuts], running[1, n_cuts]
    mean, most = total / weight, np.int64(0)
    for k in range((n_cuts + cuts.BLOCK - 1) & -cuts.BLOCK):
        left, right = running[0, k], weight - running[0, k]
        excess = running[1, k] - left * mean
        gain = excess * excess * weight / (left * right) if right > 0 and k < n_cuts else 0.0
        running[2, k] = gain
        most = max(most, np.float64(gain).view(np.int64))
    best = np.int64(most).view(np.float64)
    for k in range(n_cuts if best > floor else 0):
        if running[2, k] >= best - tie:
            return k, best
    return -1, 0.0


@inner
def _score(
    space: cuts.Workspace,
    entries: np.ndarray,
    nominal: bool,
    weight: float,
    least: float,
    floor: float,
    tie: float,
) -> tuple[float, int, bool]:
    """One column's gain and cut, and whether two of its branches weigh at least `least`."""
    n_known = cuts.count_known(entries)
    present = entries[:n_known]
    if not cuts.varies(present):
        return 0.0, 0, False
    known = cuts.sum_known(space, entries[n_known:], weight)
    cut = n_below = int(np.int64(0))
    if not nominal:
        # Sharing out the rows without a value only lessens a gain, so the floor holds for them too.
        n_cuts = cuts.accumulate(present, space.weighted, space.running)
        if space.n_classes:
            cut, gain = cuts.best_class_cut(space, present, n_cuts, cut, n_cuts, floor, tie)
        else:
            cut, gain = _best_mean_cut(space.running, n_cuts, floor, tie)
        if cut < 0:
            return 0.0, 0, False
        if n_known == len(entries):
            left = space.running[0, cut]
            return gain, cut, min(left, weight - left) >= least
        n_below = cuts.rows_below(present, cut)
    after, _, n_heavy = cuts.score_branches(space, present, n_below, known, weight - known, least)
    return cuts.impurity(space, np.int64(cuts.NODE), weight) - after, cut, n_heavy >= 2


class PlainGain(NamedTuple):
    """The best of `max_features` columns drawn at random, if two branches weigh `min_branch`."""

    min_branch: float
    max_features: int
    columns: np.ndarray
    state: np.ndarray

    def choose(
        self, space: cuts.Workspace, work: np.ndarray, start: int, end: int, weight: float
    ) -> tuple[int, int]:
        """Try columns until there are enough and one has a gain. Only the winner is weighed."""
        scale = weight * math.log(2) if space.n_classes else space.sums[cuts.NODE, cuts.SQUARES]
        tie, worthwhile = _TIE * scale, (EPSILON if space.n_classes else 100 * _TIE) * scale
        column, best_cut, best, allowed = -1, 0, worthwhile, False
        columns = self.columns
        for tried in range(len(work)):
            if tried >= self.max_features and column >= 0:
                break
            if self.max_features < len(work):
                drawn = tried + draw(self.state, len(work) - tried)
                columns[tried], columns[drawn] = columns[drawn], columns[tried]
            j = columns[tried]
            nominal, floor = space.n_levels[j] > 0, best - tie if j < column else best + tie
            gain, cut, heavy = _score(
                space, work[j, start:end], nominal, weight, self.min_branch, floor, tie
            )
            if gain > floor:
                column, best_cut, best, allowed = j, cut, gain, heavy
        return column if allowed else -1, best_cut


def grow_by_gain(
    estimator: Any, rows: Rows, weight: np.ndarray, max_features: int, *, check_branches: bool
) -> Tree:
    """Grow with the estimator's `min_leaf`, `max_depth`, `min_variance` and `random_state`."""
    min_leaf = check_number("min_leaf", estimator.min_leaf, above=0)
    limits = Limits(
        min_weight=2 * min_leaf,
        max_depth=check_count("max_depth", estimator.max_depth, least=0, if_none=2**62),
        min_variance=check_number("min_variance", estimator.min_variance, most=1),
        midpoint_side=-1.0,
    )
    rule = PlainGain(
        min_branch=min_leaf - EPSILON if check_branches else 0.0,
        max_features=max_features,
        columns=np.arange(len(rows.n_levels)),
        state=initial_state(estimator.random_state),
    )
    return grow(rows, weight, rule, limits)
