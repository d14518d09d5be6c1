"""A classification tree that is small enough to read, and does not overlook a rare class."""

from typing import Self

import numpy as np

from tamiz.core.parameters import check_count
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.trees import outline
from tamiz.trees.base import TreeClassifier
from tamiz.trees.c45 import C45Classifier
from tamiz.trees.growth import row_weights
from tamiz.trees.nodes import SUMS, WEIGHT, Tree
lazy from tamiz.core.rows import Rows

_LEAF_GROWTH = 1.4


@stored("c45-small")
class SmallTreeClassifier(TreeClassifier):
    """C4.5 with every class weighing the same, and leaves just large enough to keep it small.

    A leaf predicts the class that it holds the largest part of, which may be a minority of its
    rows. The text and the drawing count real rows.

    Parameters
    ----------
    max_nodes : int, default=31

    References
    ----------
    Quinlan, "C4.5: Programs for Machine Learning", 1993.
    Ting, "An instance-weighting method to induce cost-sensitive trees", IEEE Transactions on
    Knowledge and Data Engineering 14, 2002.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> print(SmallTreeClassifier().fit(X, y).to_text())
    x0 ≤ 44: y = sound (45 rows, 100% right)
    x0 > 44: y = fault (15 rows, 100% right)
    """

    cost = Cost(0.002, 0.15, splits_rows=True)
    class_weights_: np.ndarray

    def __init__(self, max_nodes: int = 31) -> None:
        self.max_nodes = max_nodes

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        max_nodes = check_count("max_nodes", self.max_nodes)
        weight = row_weights(rows, weight)
        totals = np.bincount(rows.y, weight, rows.n_classes)
        each = totals.sum() / np.count_nonzero(totals)
        self.class_weights_ = each / np.where(totals > 0, totals, each)
        balanced = weight * self.class_weights_[rows.y]
        min_leaf = max(2.0, totals.sum() / (3 * max_nodes))
        while True:
            grown = C45Classifier(min_leaf=min_leaf).fit_rows(rows, balanced)
            if grown.size_ <= max_nodes:
                return self._keep(grown.tree_, rows)
            min_leaf *= _LEAF_GROWTH

    def _outline(self, wording: outline.Wording) -> outline.Part:
        counted = self.tree_.numbers.copy()
        counted[:, SUMS:] /= self.class_weights_
        counted[:, WEIGHT] = counted[:, SUMS:].sum(axis=1)

        def outcome(node: int) -> outline.Outcome:
            weighed = self._outcome(node, wording)
            right = counted[node, SUMS:][weighed.class_code] / counted[node, WEIGHT]
            return weighed._replace(remark=f"{right:.0%} right")

        return outline.of_tree(Tree(self.tree_.links, counted), wording, outcome)
