"""What a `compare` study finds."""

from dataclasses import dataclass, field

import numpy as np

from tamiz.runs.results.common import (
    Entry,
    GlobalEnsemble,
    Rankings,
    Scored,
    SearchDetails,
    StudyFindings,
    TableDescription,
    detail,
)
from tamiz.runs.results.explanation import Explanation

READABLE_SIZE = 31
"""The most nodes or rules in a readable tree."""


@dataclass(frozen=True)
class TreeNode:
    """A branch's condition, its training rows, and any prediction there, a term to a piece."""

    depth: int
    condition: str
    rows: float
    outcome: list[str] = field(default_factory=list)
    remark: str = ""
    class_code: int | None = None


@dataclass(frozen=True)
class TreeSize:
    family: str
    size: float
    score: float
    chosen: bool


@dataclass(frozen=True)
class ReadableTree(Scored):
    """The best small tree, beside the ensembles that it could be traded for and the other trees.

    Each of `nodes` comes before its children. With `rules`, those of the root are tried in order.
    """

    size: int
    nodes: list[TreeNode]
    rules: bool
    ensembles: list[Scored]
    sizes: list[TreeSize]


@dataclass(frozen=True)
class RegressionFit:
    """Some test rows, and the share of all that are predicted to within each of `tolerances`."""

    observed: np.ndarray
    predicted: np.ndarray
    tolerances: np.ndarray
    searched_within: np.ndarray
    constant_within: np.ndarray
    constant_at_tolerance: float | None


@dataclass(frozen=True)
class Clustering:
    """How clusters were set: by the silhouette at each `k`, or by DBSCAN's distance `eps`."""

    k: int | None = None
    silhouette: list[dict[str, float]] | None = None
    merge_heights: list[float] | None = None
    eps: float | None = None
    neighbour_distances: list[float] | None = None


@dataclass(frozen=True, kw_only=True)
class CompareEntry(Entry):
    """`primary` is false for a subset of a table, and for classes made from a numeric target.

    `importance` has the loss of test score when each input is shuffled, and `explanation` the rest
    of why the model works. A run of format 1 has neither.
    """

    primary: bool
    framing: str | None = None
    variance_explained: float | None = None
    variance_scale: str | None = None
    importance: dict[str, float] | None = None
    explanation: Explanation | None = detail(default=None)
    search: SearchDetails = detail()
    tree: ReadableTree | None = detail(default=None)
    regression: RegressionFit | None = detail(default=None)
    clustering: Clustering | None = detail(default=None)


@dataclass(frozen=True, kw_only=True)
class Findings(StudyFindings):
    datasets: list[CompareEntry]
    global_ensemble: GlobalEnsemble | None
    ranking: Rankings | None = detail()
    tables: list[TableDescription] = detail()
