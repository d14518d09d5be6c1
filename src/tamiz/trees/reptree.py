"""A tree pruned on rows held out from its growth."""

from typing import Any, Self

import numpy as np

from tamiz.core.parameters import check_count, check_flag
from tamiz.core.stored import stored
from tamiz.core.traits import NUMBERS, SEVERAL_CLASSES
from tamiz.trees import nodes
from tamiz.trees.base import PlainTree, TreeClassifier, TreeRegressor
from tamiz.trees.compiled import borrowed, inner, kernel
from tamiz.trees.gain import grow_by_gain
from tamiz.trees.growth import row_weights
from tamiz.trees.nodes import BRANCH, COLUMN, FIRST_CHILD, N_CHILDREN, SUMS, WEIGHT, Tree
from tamiz.trees.shuffling import group_by_class, initial_state, shuffle
lazy from tamiz.core.rows import Rows


class _REPTree(PlainTree):
    _strict = True

    def __init__(
        self,
        max_depth: int | None = None,
        min_leaf: float = 2,
        min_variance: float = 0.001,
        n_folds: int = 3,
        prune: bool = True,
        random_state: Any = 1,
    ) -> None:
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.min_variance = min_variance
        self.n_folds = n_folds
        self.prune = prune
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        n_folds, prune = (
            check_count("n_folds", self.n_folds, least=2),
            check_flag("prune", self.prune),
        )
        weight = row_weights(rows, weight)
        present = np.flatnonzero(weight)
        held = present[:0]
        if prune and len(present) >= n_folds:
            held = self._hold_out(rows, present, n_folds)
        growing = weight.copy()
        growing[held] = 0
        tree = grow_by_gain(self, rows, growing, len(rows.n_levels), check_branches=True)
        if len(held):
            values, y = nodes.as_kernel_input(rows.values), rows.y.astype(np.float64)
            *tables, strays = _prune(*tree, values, y, weight, held, int(rows.n_classes))
            tree = _with_leaves(Tree(*tables), strays) if len(strays) else Tree(*tables)
        return self._keep(tree, rows)

    def _hold_out(self, rows: Rows, present: np.ndarray, n_folds: int) -> np.ndarray:
        shuffle(present, initial_state(self.random_state))
        if not rows.n_classes:
            return np.sort(present[: -(-len(present) // n_folds)])
        group_by_class(present, rows.y.astype(np.int64))
        return np.sort(present[::n_folds])


@stored("reptree-classifier")
class REPTreeClassifier(_REPTree, TreeClassifier):
    """A tree grown by information gain and pruned on held-out rows (reduced-error pruning).

    After pruning, the held-out rows are added to the leaves' estimates.

    Parameters
    ----------
    max_depth : int or None, default=None
    min_leaf : float, default=2
        A node is a leaf unless two branches of its best split have this weight.
    min_variance : float, default=0.001
        For a numeric target: a node with less than this fraction of its variance is not split.
    n_folds : int, default=3
        One row in this many is held out. With fewer rows than this, nothing is pruned.
    prune : bool, default=True
        If False, the tree is grown on all the rows.
    random_state : int, generator or None, default=1
        Picks the held-out rows. A whole number picks those that Weka does with that seed.

    References
    ----------
    Quinlan, "Simplifying decision trees", International Journal of Man-Machine Studies 27, 1987.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> REPTreeClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (SEVERAL_CLASSES,)


@stored("reptree-regressor")
class REPTreeRegressor(_REPTree, TreeRegressor):
    """A tree grown by squared error and pruned on held-out rows (reduced-error pruning).

    Parameters
    ----------
    max_depth, min_leaf, min_variance, n_folds, prune, random_state
        As in `REPTreeClassifier`.

    References
    ----------
    Quinlan, "Simplifying decision trees", International Journal of Man-Machine Studies 27, 1987.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> REPTreeRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    plans = (NUMBERS,)


@kernel
def _prune(
    links: np.ndarray,
    numbers: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    held: np.ndarray,
    n_classes: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Prune, and add the held-out rows to every node they pass.

    Also returns the strays: held-out rows with a label that has no branch at some node of the
    pruned tree. Each is a line of node, label, field of `numbers`, weight and amount.
    """
    links, numbers, values = borrowed((links, numbers, values))
    arrived, strays = _send_down(links, numbers, values, y, weight, held, n_classes)
    errors = np.empty(len(links))
    centre = numbers[0, SUMS] / numbers[0, WEIGHT]
    for node in range(len(links) - 1, -1, -1):
        # So far `arrived` counts only the rows that stop here.
        below = _error(numbers, arrived, node, n_classes, centre)
        for i in range(links[node, N_CHILDREN]):
            child = links[node, FIRST_CHILD] + i
            below += errors[child]
            for field in range(WEIGHT, numbers.shape[1]):
                arrived[node, field] += arrived[child, field]
        errors[node] = _error(numbers, arrived, node, n_classes, centre)
        if below >= errors[node] - 1e-12 * (arrived[node, WEIGHT] if n_classes else abs(below)):
            links[node, N_CHILDREN] = 0
        else:
            errors[node] = below
    places = np.empty(len(links), dtype=np.int64)
    for node in range(len(links)):
        places[node] = -1
        for field in range(WEIGHT, numbers.shape[1]):
            numbers[node, field] += arrived[node, field]
    links, numbers, kept = nodes.compact(links, numbers)
    for node in range(len(kept)):
        places[kept[node]] = node if links[node, N_CHILDREN] else -1
    n_strays = 0
    for i in range(len(strays)):
        strays[i, 0] = places[int(strays[i, 0])]
        nodes.copy_line(strays, i, strays, np.int64(n_strays))
        n_strays += strays[i, 0] >= 0
    return links, numbers, strays[:n_strays]


@inner
def _send_down(
    links: np.ndarray,
    numbers: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    held: np.ndarray,
    n_classes: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The weight and sums of the held-out rows that stop at each node, and the strays."""
    arrived = np.zeros(numbers.shape)
    strays, n_strays = np.empty((0, 5)), 0
    waiting, shares = np.empty(len(links), dtype=np.int64), np.empty(len(links))
    for row in held:
        waiting[0], shares[0], n_waiting = 0, weight[row], 1
        while n_waiting:
            n_waiting -= 1
            share = shares[n_waiting]
            node, unknown = nodes.descend(links, numbers, values, row, waiting[n_waiting])
            if unknown:
                n_waiting = nodes.fan_out(links, numbers, node, share, waiting, shares, n_waiting)
                continue
            field, amount = (SUMS + int(y[row]), share) if n_classes else (SUMS, share * y[row])
            arrived[node, WEIGHT] += share
            arrived[node, field] += amount
            if links[node, N_CHILDREN]:
                strays = nodes.with_room(strays, n_strays + 1)
                stray = strays[n_strays]
                stray[0], stray[1] = node, values[row, links[node, COLUMN]]
                stray[2], stray[3], stray[4] = field, share, amount
                n_strays += 1
    return arrived, strays[:n_strays]


@inner
def _error(
    numbers: np.ndarray, arrived: np.ndarray, node: int, n_classes: int, centre: float
) -> float:
    """The error of a node's prediction on the rows that arrived.

    For a numeric target, that of predicting `centre` is left out: it is the same for any subtree.
    """
    weight = arrived[node, WEIGHT]
    if not n_classes:
        shift = numbers[node, SUMS] / numbers[node, WEIGHT] - centre
        return shift * (shift * weight - 2 * (arrived[node, SUMS] - centre * weight))
    chosen = SUMS
    for field in range(SUMS, numbers.shape[1]):
        if numbers[node, field] > numbers[node, chosen] * (1 + 1e-12):
            chosen = field
    return weight - arrived[node, chosen]


def _with_leaves(tree: Tree, strays: np.ndarray) -> Tree:
    """`tree` with a leaf for each branch that only held-out rows took."""
    branches, leaf = np.unique(strays[:, :2].astype(np.int64), axis=0, return_inverse=True)
    new_links = np.zeros((len(branches), tree.links.shape[1]), dtype=np.int64)
    new_links[:, BRANCH] = branches[:, 1]
    new_numbers = np.zeros((len(branches), tree.numbers.shape[1]))
    new_numbers[:, WEIGHT] = np.bincount(leaf, strays[:, 3])
    np.add.at(new_numbers, (leaf, strays[:, 2].astype(np.int64)), strays[:, 4])
    links, numbers = np.vstack([tree.links, new_links]), np.vstack([tree.numbers, new_numbers])
    # The pruned tree lies level by level, so its nodes are already in the order of their parents.
    old_parents = np.repeat(np.arange(len(tree.links)), tree.links[:, N_CHILDREN])
    parents = np.concatenate([[-1], old_parents, branches[:, 0]])
    links[:, N_CHILDREN] = np.bincount(parents[1:], minlength=len(links))
    order = np.lexsort((links[:, BRANCH], parents))
    links = links[order]
    links[:, FIRST_CHILD] = 1 + np.cumsum(links[:, N_CHILDREN]) - links[:, N_CHILDREN]
    return Tree(links, numbers[order])
