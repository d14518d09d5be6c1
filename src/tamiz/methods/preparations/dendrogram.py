"""Outlying rows, found by single-linkage clustering."""

import numpy as np
lazy from scipy.cluster.hierarchy import linkage
lazy from scipy.spatial.distance import pdist

from tamiz.core.encoding import UnitScale
from tamiz.core.parameters import check_choice, check_number
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.methods.fitting import add_note
from tamiz.methods.preparations.base import Preparation
lazy from tamiz.core.rows import Rows

METRICS = {"manhattan": "cityblock", "euclidean": "euclidean", "cosine": "cosine"}
PART_ROWS = 2000  # a dendrogram's time and memory grow with the square of its rows


@stored("dendrogram")
class DendrogramOutliers(Preparation):
    """Removes the training rows that join a single-linkage dendrogram last.

    Distances are over the inputs and a numeric target, each scaled to [0, 1]. A large table is
    dealt at random into parts of up to 2,000 rows, each with a dendrogram of its own.

    Parameters
    ----------
    metric : {"manhattan", "euclidean", "cosine"}, default="euclidean"
    share : float, default=0.01
        The most to remove, as a share of the rows. A late branch larger than this is a real
        group, and stays.

    Examples
    --------
    >>> DendrogramOutliers(share=0.1).fit([[x] for x in [*range(9), 500]]).changes_
    {'rows removed': 1}
    """

    cost = Cost(0.0005, 0.2, 0.08)
    _transforms_inputs = False

    def __init__(self, metric: str = "euclidean", share: float = 0.01) -> None:
        self.metric = metric
        self.share = share

    def _prepare(self, rows: Rows) -> Rows:
        check_choice("metric", self.metric, METRICS)
        check_number("share", self.share, 0, 0.5)
        points = UnitScale.learn(rows).transform(rows.values, rows.y)
        outlying = np.zeros(len(rows), dtype=bool)
        shuffled = np.random.default_rng(0).permutation(len(rows))
        for part in np.array_split(shuffled, -(-len(rows) // PART_ROWS)):
            part.sort()
            outlying[part] = _last_to_join(points[part], self.metric, round(self.share * len(part)))
        if not outlying.any():
            add_note(self, "No row was removed: the share is under one row, or none stands apart.")
        return self._without(rows, outlying)


def _last_to_join(points: np.ndarray, metric: str, allowed: int) -> np.ndarray:
    """Undo merges from the last, marking each smaller branch that is within the allowance."""
    n = len(points)
    marked = np.zeros(2 * n - 1, dtype=bool)
    if not allowed:
        return marked[:n]
    # A row at the origin has no direction, and so no cosine.
    merges = linkage(np.nan_to_num(pdist(points, METRICS[metric])), "single")
    sizes = np.r_[np.ones(n), merges[:, 3]]
    for step in reversed(range(n - 1)):
        branches = merges[step, :2].astype(np.int64)
        smaller = branches[sizes[branches].argmin()]
        if marked[n + step]:
            marked[branches] = True
        elif sizes[smaller] <= allowed and merges[step, 2] > 1e-12:
            marked[smaller] = True
            allowed -= sizes[smaller]
    return marked[:n]
