"""How much each column matters to a fitted tree."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from tamiz.trees.nodes import COLUMN, N_CHILDREN, SUMS, WEIGHT
lazy from tamiz.trees.nodes import Tree

_KEPT_VALUES, _DRAWN_ROWS = 128, 2000


def split_gains(tree: Tree, n_columns: int, *, classes: bool) -> np.ndarray:
    """The fall in entropy or squared error that the tests on each column bring about."""
    weight, sums = tree.numbers[:, WEIGHT], tree.numbers[:, SUMS:]
    gains = np.zeros(n_columns)
    for node in np.flatnonzero(tree.links[:, N_CHILDREN]).tolist():
        below = [child for child in tree.children(node) if weight[child] > 0]
        means = sums[below] / weight[below, None]
        overall = sums[below].sum(axis=0) / weight[below].sum()
        gain = xlogy(means, means) - xlogy(means, overall) if classes else (means - overall) ** 2
        gains[tree.links[node, COLUMN]] += max(weight[below] @ gain.sum(axis=1), 0.0)
    return gains


def column_values(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """A sample of each column's training values, sorted so that no row can be read from it."""
    present = np.flatnonzero(weight)
    return np.sort(values[present[:: -(-len(present) // _KEPT_VALUES)]], axis=0)


def sensitivities(predict: Callable[[np.ndarray], np.ndarray], sample: np.ndarray) -> np.ndarray:
    """The mean squared change in prediction when one column is drawn again from `sample`."""
    n_rows, n_columns = sample.shape
    positions = np.random.default_rng(0).integers(n_rows, size=(2, _DRAWN_ROWS, n_columns))
    values, others = sample[positions, np.arange(n_columns)]
    before = predict(values)
    # An equation fitted on a few rows can extrapolate wildly, and would outweigh all the others.
    low, high = np.quantile(before, [0.01, 0.99])
    changes = np.empty(n_columns)
    for j in range(n_columns):
        redrawn = values.copy()
        redrawn[:, j] = others[:, j]
        changes[j] = np.mean((predict(redrawn).clip(low, high) - before.clip(low, high)) ** 2)
    return changes
