"""What a `noise` study finds. Errors are percentages, and curves have a value for each level."""

from dataclasses import dataclass

import numpy as np

from tamiz.evaluation.ranking import Ranking
from tamiz.runs.results.common import (
    Entry,
    SearchDetails,
    StudyFindings,
    TableDescription,
    Tested,
    detail,
)


@dataclass(frozen=True)
class ModelErrors:
    """`area` is the mean test error over the levels. A user's own model has no validation."""

    name: str
    clean: float
    last: float
    area: float
    increase: float
    validation_area: float | None
    useful: bool | None


@dataclass(frozen=True)
class RobustModel(Tested):
    """`no_better_from` is the first level at which the best constant errs no more."""

    no_better_from: float | None


@dataclass(frozen=True)
class Leader:
    """The model with the least test error from this level on."""

    name: str
    level: float


@dataclass(frozen=True)
class ColumnLoss:
    column: str
    increase: float
    error_margin: float


@dataclass(frozen=True)
class ColumnLosses:
    """What one model loses when each column alone is noisy, largest first."""

    model: str
    ranking: list[ColumnLoss]


@dataclass(frozen=True)
class Band:
    error: np.ndarray
    band: np.ndarray


@dataclass(frozen=True)
class ErrorCurve:
    """One model's mean error and five quantiles over all layouts, and its curve in each."""

    name: str
    error: np.ndarray
    boxes: np.ndarray
    layouts: dict[str, Band]


@dataclass(frozen=True, kw_only=True)
class NoiseEntry(Entry):
    """`precision` is how far other noisy copies could move a mean error."""

    task: str
    kind: str
    levels: list[float]
    repeats: dict[str, int]
    models: list[ModelErrors]
    robust: RobustModel | None
    leaders: list[Leader]
    columns: ColumnLosses
    search: SearchDetails = detail()
    error_curves: list[ErrorCurve] = detail()
    precision: float = detail()


@dataclass(frozen=True)
class TaskRanking:
    """Ranks over the classification tables, or over the regression ones."""

    task: str
    datasets: list[str]
    area: Ranking
    increase: Ranking | None = None


@dataclass(frozen=True)
class Panel:
    """Each point has two coordinates and, for classes, a third."""

    title: str
    points: np.ndarray


@dataclass(frozen=True)
class GalleryRow:
    name: str
    panels: list[Panel]


@dataclass(frozen=True, kw_only=True)
class Findings(StudyFindings):
    datasets: list[NoiseEntry]
    rankings: list[TaskRanking]
    tables: list[TableDescription] = detail()
    gallery: list[GalleryRow] = detail()
