"""Which columns carry much the same information, whether they hold numbers or labels."""

import numpy as np
import pandas as pd
lazy from scipy.cluster.hierarchy import fcluster, linkage
lazy from scipy.spatial.distance import squareform

RELATED = 0.8
"""Inputs are judged together when every pair of them is at least this strongly associated."""

_MOST_LABELS = 30


def associations(
    a: np.ndarray, a_levels: np.ndarray, b: np.ndarray, b_levels: np.ndarray
) -> np.ndarray:
    """From 0 to 1, for each column of `a` with each of `b`, less what chance would give.

    It is the size of the rank correlation for two numbers, the correlation ratio of ranks for
    numbers and labels, and Cramér's V for two sets of labels.

    Examples
    --------
    >>> x = np.arange(40.0)[:, None]
    >>> others = np.hstack([-(x**3), x // 10, x % 2])
    >>> associations(x, np.array([0]), others, np.array([0, 4, 2])).round(1).tolist()
    [[1.0, 1.0, 0.0]]
    """
    (za, starts_a), (zb, starts_b) = _directions(a, a_levels), _directions(b, b_levels)
    shared = np.add.reduceat(np.add.reduceat((za.T @ zb) ** 2, starts_a), starts_b, axis=1)
    n_a, n_b = (np.add.reduceat((z**2).sum(axis=0), s) for z, s in ((za, starts_a), (zb, starts_b)))
    chance = np.outer(n_a, n_b) / (len(a) - 1)
    most = np.minimum.outer(n_a, n_b) - chance
    return np.sqrt(((shared - chance) / np.where(most > 1e-6, most, np.inf)).clip(0, 1))


def related_groups(values: np.ndarray, n_levels: np.ndarray) -> list[list[int]]:
    """The columns' positions, in groups of related ones. Most groups have one."""
    if values.shape[1] == 1:
        return [[0]]
    distance = squareform(1 - associations(values, n_levels, values, n_levels), checks=False)
    group = fcluster(linkage(distance, "complete"), 1 - RELATED, "distance")
    return [np.flatnonzero(group == each).tolist() for each in pd.unique(group)]


def _directions(values: np.ndarray, n_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column a block Z such that Z Zᵀ projects onto it, and where the blocks start."""
    ranks = pd.DataFrame(values).rank()
    ranks = (ranks - ranks.mean()).fillna(0).to_numpy()
    ranks = ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
    blocks = [
        _indicators(values[:, j]) if nominal else ranks[:, [j]]
        for j, nominal in enumerate(n_levels > 0)
    ]
    return np.hstack(blocks), np.cumsum([0, *(block.shape[1] for block in blocks[:-1])])


def _indicators(codes: np.ndarray) -> np.ndarray:
    _, label, counts = np.unique(codes, return_inverse=True, return_counts=True)
    place = np.argsort(np.argsort(-counts, kind="stable"))[label].clip(max=_MOST_LABELS)
    marks = place[:, None] == np.arange(place.max() + 1)
    return (marks - marks.mean(axis=0)) / np.sqrt(marks.sum(axis=0))
