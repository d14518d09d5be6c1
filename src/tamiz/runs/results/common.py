"""The results that several studies share. An undefined number is NaN here, and null on disk."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tamiz.evaluation.bootstrap import CorrectedGain
from tamiz.evaluation.ranking import Ranking
from tamiz.evaluation.splits import Split
from tamiz.tables.profile import ColumnProfile

Scores = dict[str, float]
"""A value for each metric's name."""


def detail(**default: Any) -> Any:
    """Declare a field that only the report needs: it goes in details.json, not summary.json."""
    return field(metadata={"detail": True}, **default)


@dataclass(frozen=True)
class Tested:
    """A model, or a data set, and its scores on the test rows."""

    name: str
    test: Scores


@dataclass(frozen=True)
class Scored(Tested):
    validation: Scores


@dataclass(frozen=True)
class Placed(Scored):
    place: int


@dataclass(frozen=True)
class ScoreGrid:
    """Validation scores by preparation (row) and method (column), each at its best parameters."""

    rows: list[str]
    columns: list[str]
    scores: np.ndarray
    row_means: np.ndarray
    column_means: np.ndarray


@dataclass(frozen=True)
class ParameterCurve:
    """The best validation score `y` at each value `x` of a parameter."""

    title: str
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True)
class CellNote:
    """A failure, skip or fallback, and the cells that it befell."""

    status: str
    note: str
    cells: list[str]


@dataclass(frozen=True, kw_only=True)
class SearchDetails:
    """How one data set was split and searched. Counts of rows are the first split's.

    Attributes
    ----------
    roles : a model's name for "recommended", "searched" and the like.
    members : the cells behind each vote.
    class_counts : for "training" and "test", the rows of each class.
    resampled : the training rows of each class after each preparation that changed them.
    """

    classes: list[str] | None
    inputs: list[str]
    tolerance: float | None
    in_time: bool
    n_training: int
    n_test: int
    n_splits: int
    n_folds: int
    n_cells: int
    roles: dict[str, str]
    members: dict[str, list[str]]
    leaderboard: list[Placed]
    grid: ScoreGrid | None
    curves: list[ParameterCurve]
    notes: list[CellNote]
    class_counts: dict[str, list[int]] | None = None
    resampled: dict[str, list[int]] | None = None


@dataclass(frozen=True)
class SideVerdict:
    """The answer to a second question, about these `columns`, and the `options` that ask it."""

    columns: list[str]
    verdict: str
    searched: Tested
    baseline: Tested
    options: str = ""


@dataclass(frozen=True)
class Coverage:
    """The share of test rows inside a model's 90% intervals, and that by quarter of prediction."""

    name: str
    share: float
    by_quarter: list[float]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One data set's verdict. docs/run-folder.md describes each field."""

    name: str
    file: str
    target: str
    metric: str
    verdict: str
    difference: float
    interval: list[float] | None
    n_blocks: int
    largest_block_share: float
    searched: Tested
    baseline: Tested
    recommended: Tested
    hindsight: Tested
    validation_gain: CorrectedGain
    notices: list[str]
    split: Split | None = None
    batches: str | None = None
    positive: str | None = None
    known_batches: SideVerdict | None = None
    without: SideVerdict | None = None
    coverage: Coverage | None = None
    refitted_rows: int | None = None


@dataclass(frozen=True)
class GlobalEnsemble:
    """One intersection for all data sets, the rounds that led to it, and its score on each."""

    members: list[str]
    rounds: list[dict[str, float]]
    datasets: list[Tested]


@dataclass(frozen=True)
class Rankings:
    """Ranks across data sets: of whole cells and, where they form a full grid, of each axis."""

    pairings: Ranking
    preparations: Ranking | None = None
    methods: Ranking | None = None


@dataclass(frozen=True)
class TableDescription:
    """A table's columns, and the repairs to it and to its test files."""

    name: str
    rows: int
    repairs: dict[str, int]
    profile: list[ColumnProfile]


@dataclass(frozen=True)
class CellCounts:
    planned: int
    done: int
    failed: int
    skipped: int


@dataclass(frozen=True)
class NotStudied:
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class StudyFindings:
    """What every study reports. Each has a subclass, `Findings`, that adds its `datasets`."""

    cells: CellCounts
    unusable: list[NotStudied]
