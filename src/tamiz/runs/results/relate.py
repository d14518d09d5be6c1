"""What a `relate` study finds. A `kind` is one value of the `by` column, or None for all rows."""

from dataclasses import dataclass

import numpy as np

from tamiz.runs.results.common import (
    CellNote,
    Entry,
    StudyFindings,
    TableDescription,
    Tested,
    detail,
)


@dataclass(frozen=True)
class Link:
    """`gain` is the share of the error so far that `source` removes, in `n` held-out rows."""

    source: str
    target: str
    shape: str
    gain: float
    n: int
    q: float


@dataclass(frozen=True)
class Relation(Link):
    kind: str | None


@dataclass(frozen=True)
class Total:
    """A column that is the sum of others. With a single part, the two are copies."""

    name: str
    parts: list[str]


@dataclass(frozen=True)
class RelationMap:
    """The arrows that fit. `families` are drawn as one, and columns `apart` have no arrow."""

    kind: str | None
    arrows: list[Link]
    hidden: int
    families: dict[str, list[str]]
    apart: list[str]


@dataclass(frozen=True)
class CorrelationGrid:
    names: list[str]
    pearson: np.ndarray
    spearman: np.ndarray
    significant: np.ndarray


@dataclass(frozen=True)
class CorrelatedPair:
    a: str
    b: str
    n: int
    pearson: float
    pearson_p: float
    spearman: float
    q: float


@dataclass(frozen=True)
class Components:
    shares: np.ndarray
    n_kept: int
    weights: list[tuple[str, float]]


@dataclass(frozen=True)
class EmptyCells:
    """The first `n_used` columns are in use. `empty` has a line of some rows for each."""

    names: list[str]
    n_used: int
    n_rows: int
    shares: list[float]
    share_of_used: float
    empty: np.ndarray


@dataclass(frozen=True)
class StepCount:
    """How many cells a cleaning step empties or fills, in all and by column."""

    step: str
    cells: int
    columns: list[tuple[str, int]]


@dataclass(frozen=True)
class StepEffect:
    """A step's median change in validation error, and how many of `targets` it helped or hurt."""

    step: str
    instead_of: str | None
    median: float
    helped: int
    hurt: int
    targets: int


@dataclass(frozen=True, kw_only=True)
class RelateEntry(Entry):
    """`method` and `steps` are the searched model's. `place` is 1 for the most telling estimate."""

    kind: str | None
    primary: bool
    predictors: list[str]
    rows: int
    mean_magnitude: float
    method: str
    size_ratio: Tested | None
    from_own_parts: bool
    place: int
    steps: list[str] = detail()


@dataclass(frozen=True, kw_only=True)
class Findings(StudyFindings):
    """`left_out` has the unused columns by reason; `correlations` counts the pairs."""

    datasets: list[RelateEntry]
    relations: list[Relation]
    totals: list[Total]
    left_out: dict[str, list[str]]
    notices: list[str]
    correlations: dict[str, int]
    maps: list[RelationMap] = detail()
    heat_map: CorrelationGrid | None = detail()
    strongest_pairs: list[CorrelatedPair] = detail()
    components: Components | None = detail()
    holes: EmptyCells = detail()
    steps: list[StepCount] = detail()
    choices: list[StepEffect] = detail()
    splits: dict[str, int] = detail()
    notes: list[CellNote] = detail()
    tables: list[TableDescription] = detail()
