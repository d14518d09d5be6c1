"""The tree of a random forest."""

from typing import Any, Self

lazy import numpy as np

from tamiz.core.parameters import check_count
from tamiz.core.stored import stored
from tamiz.core.traits import NUMBERS, SEVERAL_CLASSES
from tamiz.trees.base import PlainTree, TreeClassifier, TreeRegressor
from tamiz.trees.gain import grow_by_gain
from tamiz.trees.growth import row_weights
lazy from tamiz.core.rows import Rows


class _RandomTree(PlainTree):
    _strict = True

    def __init__(
        self,
        max_depth: int | None = None,
        min_leaf: float = 1,
        max_features: int | None = None,
        min_variance: float = 0.001,
        random_state: Any = 1,
    ) -> None:
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.max_features = max_features
        self.min_variance = min_variance
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        n_tried = check_count(
            "max_features", self.max_features, least=1, if_none=len(rows.n_levels).bit_length()
        )
        tree = grow_by_gain(self, rows, row_weights(rows, weight), n_tried, check_branches=False)
        return self._keep(tree, rows)


@stored("random-tree-classifier")
class RandomTreeClassifier(_RandomTree, TreeClassifier):
    """An unpruned tree that splits by information gain on a few columns drawn at each node.

    Parameters
    ----------
    max_depth : int or None, default=None
    min_leaf : float, default=1
        A node that weighs less than twice this is not split.
    max_features : int or None, default=None
        Columns to try at each node; None means log2(n_columns) + 1, rounded down. More are drawn
        until one has a gain.
    min_variance : float, default=0.001
        For a numeric target: a node with less than this fraction of its variance is not split.
    random_state : int, generator or None, default=1

    References
    ----------
    Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> RandomTreeClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)


@stored("random-tree-regressor")
class RandomTreeRegressor(_RandomTree, TreeRegressor):
    """An unpruned tree that splits by squared error on a few columns drawn at each node.

    Parameters
    ----------
    max_depth, min_leaf, max_features, min_variance, random_state
        As in `RandomTreeClassifier`.

    References
    ----------
    Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> RandomTreeRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    plans = (NUMBERS,)
