"""Oversampling with the centroids of a hierarchical clustering."""

import numpy as np
lazy from scipy.cluster.hierarchy import linkage
lazy from scipy.spatial.distance import pdist

from tamiz.resampling.base import PlainSampler, Sample
from tamiz.resampling.neighbours import class_rows, locate
from tamiz.resampling.search import build_tree
from tamiz.resampling.synthesis import (
    NOT_FEWER,
    ONLY_COPIES,
    all_alike,
    round_whole,
    shortfall,
    whole_columns,
)
lazy from tamiz.core.rows import Rows

# Linkage needs every pairwise distance, so more rows than this are clustered by region.
_REGION = 512


class AHC(PlainSampler):
    """Add the centroids of the positive rows' single- and complete-linkage clusters.

    The tightest clusters come first. While more rows are needed, the positive rows and the
    centroids so far are clustered again.

    Parameters
    ----------
    pos_label : label, default=None
        The positive class; by default the rarer.

    References
    ----------
    Cohen, Hilario, Sax, Hugonnet and Geissbuhler, "Learning from imbalanced data in surveillance of
    nosocomial infection", Artificial Intelligence in Medicine 37, 2006.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(AHC().fit_resample(X, y)[1]).tolist()
    [31, 31]
    """

    balances = "over"

    def _sample(self, rows: Rows) -> Sample:
        pool = rows.values[class_rows(rows, 1)]
        n_positive = len(pool)
        wanted = n_positive + shortfall(rows)
        if wanted == n_positive:
            self.notes_.append(NOT_FEWER)
        elif all_alike(pool):
            self.notes_.append(ONLY_COPIES)
            pool = pool[np.arange(wanted) % n_positive]
        while len(pool) < wanted:
            pool = np.concatenate([pool, _centroids(pool, rows)[: wanted - len(pool)]])
        return Sample(np.arange(len(rows)), round_whole(pool[n_positive:], whole_columns(rows)))


def _centroids(pool: np.ndarray, rows: Rows) -> np.ndarray:
    """The centroid of every distinct cluster of two rows or more, tightest first."""
    points = locate(pool, rows)
    centroids, heights = [], []
    # No region starts at the last row, which would leave it with nothing to join.
    for region in np.split(build_tree(points).order, range(_REGION, len(pool) - 1, _REGION)):
        distances = _pairwise(points[region])
        merges = [linkage(distances, method) for method in ("single", "complete")]
        members = np.concatenate([_members(tree) for tree in merges])
        packed = np.packbits(members, axis=1)
        distinct = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1]
        centroids.append(_centres(members[distinct], pool[region], rows.n_levels))
        heights.append(np.concatenate(merges)[distinct, 2])
    return np.concatenate(centroids)[np.argsort(np.concatenate(heights), kind="stable")]


def _pairwise(points: np.ndarray) -> np.ndarray:
    """Squared distances, which give both linkages the same clusters as plain ones."""
    incomplete = np.isnan(points).any(axis=0)
    distances = pdist(np.where(incomplete, 0, points), "sqeuclidean")
    for j in np.flatnonzero(incomplete):
        distances += np.nan_to_num(pdist(points[:, [j]], "sqeuclidean"), nan=1)
    return distances


def _members(merges: np.ndarray) -> np.ndarray:
    """Which rows each merge gathers."""
    n_rows = len(merges) + 1
    members = np.eye(2 * n_rows - 1, n_rows, dtype=bool)
    for cluster, (first, second) in enumerate(merges[:, :2].astype(int).tolist(), n_rows):
        members[cluster] = members[first] | members[second]
    return members[n_rows:]


def _centres(members: np.ndarray, values: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
    """Each cluster's mean, or commonest label, over its known cells."""
    belongs, known = members.astype(float), ~np.isnan(values)
    counts = belongs @ known
    centres = belongs @ np.where(known, values, 0) / np.maximum(counts, 1)
    for j in np.flatnonzero(n_levels):
        labels = np.unique(values[:, j])
        centres[:, j] = labels[(belongs @ (values[:, [j]] == labels)).argmax(axis=1)]
    centres = centres.clip(np.fmin.reduce(values), np.fmax.reduce(values))  # against rounding
    return np.where(counts > 0, centres, np.nan)
