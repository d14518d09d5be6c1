"""One target to predict, encoded and split, with the cells planned for it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

lazy import numpy as np
lazy import pandas as pd

from tamiz.core.errors import InputError
from tamiz.engine.cost import Shape
from tamiz.evaluation.splits import Split
from tamiz.methods.names import METHODS
from tamiz.tables.records import DATES
lazy from tamiz.core.schema import Schema
lazy from tamiz.engine.cells import Cell, Spec
lazy from tamiz.evaluation.goal import Goal
lazy from tamiz.evaluation.splits import Fold
lazy from tamiz.tables.records import ColumnRecord


@dataclass(frozen=True)
class Contender:
    """A model's predictions for the held-out rows of all folds, side by side."""

    name: str
    prediction: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Aside:
    """A second question about some `columns`, whose answer stands beside a data set's verdict.

    `options` are those that would make it the study's own question.
    """

    question: str
    columns: list[str]
    dataset: Dataset
    options: str = ""


@dataclass(eq=False, kw_only=True)
class Dataset:
    """What the sweep and the analysis need to know about one target.

    Attributes
    ----------
    classes : labels in code order (of two, the positive is second), or None for numbers.
    origin : each row's position in the user's table.
    blocks : rows with the same number are not independent, and are resampled together.
    times : each row's time, if the rows were split by time.
    periods : for a table that was split by time, each row's stretch of it.
    calendar : the step that turns the time into inputs, if it is one.
    patterned : whether the training rows clearly show a trend or a cycle in time.
    batches, batch_labels : the name and cells of the column whose batches were kept together.
    series : the input that names each row's batch, if later rows of known batches are tested.
    issued : when each row was issued, if the rows were made from a catalog.
    events : for each positive row, the event behind it; None if each row is its own.
    fold_values : inputs for each fold, where some of them are fitted on its training rows.
    cells, skipped : all that are planned, and by name the reasons not to run some. See `plan`.
    spared : the names of cheap cells that are run whether or not a race drops them.
    baselines : what the search has to beat; the best constant if there are none.
    identifiers : the columns, not inputs, that name the rows or their batches.
    votes, blends : whether votes among cells, and a blend of them, compete with single ones.
    favoured : the names of the cells that are strong on most tables; see `Search`.
    keeps_tested : whether the likely winners' models in the first test fold are kept in memory.
    budget : the estimated CPU seconds to spend. Beyond that the cells race; see `engine.race`.
    leaders : after a race, the names of the cells that it left, for each split.
    handicaps : by a model's name, the share of its error by which it must beat the others.
    columns : how each input, and the target, was written in the user's table.
    notices : plain sentences for the user about how the data were used.
    """

    name: str
    target: str
    schema: Schema
    values: np.ndarray
    y: np.ndarray
    classes: list[str] | None
    folds: list[Fold]
    origin: np.ndarray
    blocks: np.ndarray
    goal: Goal
    seed: int
    time_limit: float
    cells: list[Cell] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    baselines: list[Contender] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)
    spared: tuple[str, ...] = ()
    votes: bool = True
    blends: bool = False
    favoured: frozenset[str] = frozenset()
    keeps_tested: bool = False
    budget: float = math.inf
    leaders: list[list[str]] | None = None
    handicaps: dict[str, float] = field(default_factory=dict)
    tolerance: float | None = None
    times: np.ndarray | None = None
    periods: np.ndarray | None = None
    calendar: Spec | None = None
    split: Split = field(default_factory=lambda: Split("time"))
    patterned: bool = False
    batches: str | None = None
    batch_labels: pd.Series | None = None
    series: str | None = None
    asides: list[Aside] = field(default_factory=list)
    issued: pd.DatetimeIndex | None = None
    events: np.ndarray | None = None
    fold_values: list[np.ndarray] | None = None
    columns: list[ColumnRecord] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def n_classes(self) -> int:
        return len(self.classes or ())

    @property
    def n_splits(self) -> int:
        return self.folds[-1].split + 1

    @property
    def independent(self) -> bool:
        """Whether the rows come in no batches and in no order of time."""
        return self.split.kind in ("random", "file") and not self.batches and self.times is None

    @cached_property
    def shape(self) -> Shape:
        y = self.y[self.folds[0].train]
        return Shape.of(self.values, self.schema.n_levels, self.n_classes, y)

    def holds_dates(self, name: str) -> bool:
        return any(column.name == name and column.kind == DATES for column in self.columns)

    def values_for(self, fold: int) -> np.ndarray:
        return self.values if self.fold_values is None else self.fold_values[fold]

    @property
    def cells_to_run(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.name not in self.skipped]

    def plan(self, cells: list[Cell]) -> None:
        """Take these cells, and note those that do not suit the target or could not finish."""
        cells = [replace(cell, calendar=self.calendar) for cell in cells]
        reasons = {cell.name: self._misfit(cell) or self._too_slow(cell) for cell in cells}
        self.cells, self.skipped = cells, {name: why for name, why in reasons.items() if why}
        if not self.cells_to_run:
            raise InputError(
                f"None of the chosen methods can predict {self.target!r}: "
                f"{reasons[cells[0].name]}. Change --method or --prepare, or give --nominal if "
                "its numbers are classes."
            )

    def _misfit(self, cell: Cell) -> str | None:
        for spec in (*cell.steps, cell.method):
            method = METHODS[spec.name]
            if not (method.classifier if self.n_classes else method.regressor):
                return f"{spec.name} needs a {'numeric' if self.n_classes else 'nominal'} target"
            if method.two_classes_only and self.n_classes != 2:
                return f"{spec.name} is for two classes"
        return None

    def _too_slow(self, cell: Cell) -> str | None:
        n_rows = max(len(fold.train) for fold in self.folds)
        if self.shape.seconds([cell], n_rows) > self.time_limit:
            return f"too slow for {n_rows:,} rows; raise --time-limit to run it"
        return None
