"""C4.5, release 8."""

import math
from typing import NamedTuple, Self

import numpy as np

from tamiz.core.parameters import check_flag, check_number
from tamiz.core.stored import stored
from tamiz.core.traits import SEVERAL_CLASSES
from tamiz.trees import c45_pruning, cuts
from tamiz.trees.base import TreeClassifier
from tamiz.trees.compiled import inner
from tamiz.trees.growth import EPSILON, Limits, grow, row_weights
from tamiz.trees.nodes import SUMS, Tree, compact
lazy from tamiz.core.rows import Rows

_BIT = math.log(2)


@inner
def _propose(
    space: cuts.Workspace, entries: np.ndarray, nominal: bool, weight: float, min_leaf: float
) -> tuple[float, float, int]:
    """One column's gain (-1 for no proposal), split information and cut."""
    n_known = cuts.count_known(entries)
    present = entries[:n_known]
    if not cuts.varies(present):
        return -1.0, 0.0, 0
    known = cuts.sum_known(space, entries[n_known:], weight)
    tie, cut = EPSILON * _BIT * weight, int(np.int64(0))
    if nominal:
        after, spread, n_heavy = cuts.score_branches(
            space, present, cut, known, 0.0, min_leaf - EPSILON
        )
        if n_heavy < 2:
            return -1.0, 0.0, 0
        gain = max(cuts.impurity(space, np.int64(cuts.KNOWN), known) - after, 0.0)
    else:
        least = max(min_leaf, min(0.1 * known / space.n_classes, 25.0))
        n_cuts = cuts.accumulate(present, space.weighted, space.running)
        low, high = cuts.admissible(space.running, n_cuts, least - EPSILON)
        if low == high:
            return -1.0, 0.0, 0
        # The cost of saying which cut was chosen: release 8's MDL correction.
        cost = math.log(high - low)
        cut, gain = cuts.best_class_cut(space, present, n_cuts, low, high, cost, tie)
        gain -= cost
        if gain < tie:
            return -1.0, 0.0, 0
        spread = cuts.xlogx(space.running[0, cut]) + cuts.xlogx(known - space.running[0, cut])
    return gain, cuts.xlogx(weight) - spread - cuts.xlogx(weight - known), cut


class GainRatio(NamedTuple):
    """C4.5's choice of a split. Columns with `many_labels` do not count in the average gain."""

    min_leaf: float
    many_labels: float

    def choose(
        self, space: cuts.Workspace, work: np.ndarray, start: int, end: int, weight: float
    ) -> tuple[int, int]:
        """The best gain ratio among the columns whose gain is at least average."""
        proposals = space.proposals
        total, n_averaged = 0.0, 0
        for j in range(len(work)):
            nominal = space.n_levels[j] > 0
            gain, information, cut = _propose(
                space, work[j, start:end], nominal, weight, self.min_leaf
            )
            proposals[j, 0], proposals[j, 1], proposals[j, 2] = gain, information, cut
            if gain >= 0 and space.n_levels[j] < self.many_labels:
                total += gain
                n_averaged += 1
        column, best = -1, 0.0
        for j in range(len(work) if n_averaged else 0):
            gain, information = proposals[j, 0], proposals[j, 1]
            enough = gain >= total / n_averaged - 1e-3 * _BIT * weight
            if enough and information > EPSILON * _BIT and gain / information > best + EPSILON:
                column, best = j, gain / information
        return column, int(proposals[column, 2])


@stored("c45")
class C45Classifier(TreeClassifier):
    """The C4.5 decision tree, which Weka calls J48.

    Splits by gain ratio, with one branch for each label of a nominal column. A row with a missing
    value goes down every branch in part. The grown tree is pruned by pessimistic error estimates.

    Parameters
    ----------
    confidence : float, default=0.25
        Above 0 and at most 0.5. Smaller values prune more.
    min_leaf : float, default=2
        The weight that at least two branches of a split must have.
    prune : bool, default=True
    subtree_raising : bool, default=True
        Whether pruning may replace a node by its heaviest branch.

    References
    ----------
    Quinlan, "C4.5: Programs for Machine Learning", 1993.
    Quinlan, "Improved use of continuous attributes in C4.5", JAIR 4, 1996.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> C45Classifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: float = 2,
        prune: bool = True,
        subtree_raising: bool = True,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.prune = prune
        self.subtree_raising = subtree_raising

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        confidence = check_number("confidence", self.confidence, above=0, most=0.5)
        min_leaf = check_number("min_leaf", self.min_leaf, above=0)
        prune, raising = (
            check_flag("prune", self.prune),
            check_flag("subtree_raising", self.subtree_raising),
        )
        weight = row_weights(rows, weight)
        many_labels = 0.3 * float(weight.sum()) - EPSILON
        if rows.shared("fewest labels", rows.n_levels.min) >= many_labels:
            many_labels = math.inf
        tree = grow(rows, weight, GainRatio(min_leaf, many_labels), Limits(2 * min_leaf))
        c45_pruning.simplify(tree, rows, weight)
        if prune:
            tree = c45_pruning.prune(tree, rows, weight, confidence, raising)
        links, numbers, _ = compact(*tree)
        return self._keep(Tree(links, numbers), rows)

    def leaf_weights_rows(self, values: np.ndarray) -> np.ndarray:
        """The training weight of each class in the leaf that each encoded row reaches.

        Shape (n_rows, n_classes). A missing value mixes the leaves below it by their shares.
        """
        return self.tree_.mix(values, self.tree_.numbers[:, SUMS:].copy())
