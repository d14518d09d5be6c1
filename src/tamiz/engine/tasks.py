"""The unit of work: one preparation on one fold, and the methods fitted after it."""

from __future__ import annotations

import time
import warnings
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.stored import stored
from tamiz.engine.cells import Cell, Spec, derive_seed
from tamiz.engine.deadline import Overrun, deadline
from tamiz.engine.fitting import FittedCell, Preparation, notes_of, stand_in
from tamiz.methods.names import METHODS

if TYPE_CHECKING:
    from collections.abc import Callable

    from tamiz.core.schema import Schema
    from tamiz.engine.cost import Shape
    from tamiz.engine.dataset import Dataset
    from tamiz.evaluation.splits import Fold

_LONG_TASK_SECONDS = 3.0
_WARM_UP_ROWS = 60


@stored("outcome")
@dataclass
class Outcome:
    """One cell on one fold. `status` is "done", "failed", or "same" as with no preparation."""

    status: str
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0
    size: float | None = None
    prediction: np.ndarray | None = None
    confidence: np.ndarray | None = None


@dataclass(eq=False)
class FitTask:
    """Returns an `Outcome` for each cell's name.

    `unprepared` names the methods that also run on this fold with no preparation.
    """

    key: str
    values: np.ndarray
    y: np.ndarray
    n_classes: int
    schema: Schema
    shape: Shape
    fold: Fold
    cells: list[Cell]
    unprepared: frozenset[str]
    seed: int
    time_limit: float

    @cached_property
    def seconds(self) -> float:
        specs = [*self.cells[0].steps, *(cell.method for cell in self.cells)]
        return self.shape.seconds(specs, len(self.fold.train))

    def run(self) -> dict[str, Outcome]:
        train = self.fold.train
        rows = Rows(self.values[train], self.schema.n_levels, self.y[train], self.n_classes)

        def prepare() -> tuple[Preparation, Rows, list[np.ndarray]]:
            preparation, prepared = Preparation.fit(
                self.cells[0].steps, rows, self.schema, self.seed
            )
            return preparation, prepared, preparation.stages(self.values[self.fold.held])

        result, spent = self.attempt(prepare)
        if isinstance(result, str):
            return self.failed(result)
        preparation, prepared, stages = result
        unchanged = prepared is rows and np.array_equal(stages[0], stages[-1], equal_nan=True)
        fitted: dict[str, Outcome] = {}
        outcomes = {}
        for cell in self.cells:
            method = stand_in(cell.method, self.n_classes)
            notes = list(preparation.notes)
            if unchanged and cell.steps and cell.method.label in self.unprepared:
                outcome = Outcome("same")
                notes = notes or [f"{cell.preparation}: It changed nothing."]
            elif method.label in fitted:
                outcome = replace(fitted[method.label], seconds=0.0)
            else:
                outcome = fitted[method.label] = self._fit(preparation, method, prepared, stages)
            seconds = outcome.seconds + spent / len(self.cells)
            outcomes[cell.name] = replace(outcome, notes=notes + outcome.notes, seconds=seconds)
        return outcomes

    def failed(self, reason: str) -> dict[str, Outcome]:
        return {cell.name: Outcome("failed", [reason]) for cell in self.cells}

    def warm_up(self, seen: set[Any]) -> None:
        """Run the compiled methods not yet `seen` on a few rows, so that they are cached once."""
        steps = self.cells[0].steps
        kinds = {cell.method.name: METHODS[cell.method.name].kind for cell in self.cells}
        names = [name for name, kind in kinds.items() if kind != "standard"]
        cells = [Cell((), Spec(name)) for name in names if (name, self.n_classes) not in seen]
        seen.update((name, self.n_classes) for name in names)
        by_target = self.fold.train[np.argsort(self.y[self.fold.train], kind="stable")]
        few = np.unique(by_target[np.linspace(0, len(by_target) - 1, _WARM_UP_ROWS).astype(int)])
        small = replace(self, fold=replace(self.fold, train=few, held=few), time_limit=3600)
        if cells:
            replace(small, cells=cells).run()
        for step in steps:
            if METHODS[step.name].kind == "resampler" and step.name not in seen:
                seen.add(step.name)
                replace(small, cells=[Cell((step,), Spec("constant"))]).run()

    def _fit(
        self, preparation: Preparation, method: Spec, rows: Rows, stages: list[np.ndarray]
    ) -> Outcome:
        def fit() -> Outcome:
            model = FittedCell.after(preparation, method, rows, self.seed)
            size = getattr(model.estimator, "size_", None)
            notes = notes_of(model.estimator, method)
            return Outcome("done", notes, 0.0, size, *model.predict_stages(stages))

        result, spent = self.attempt(fit)
        outcome = Outcome("failed", [result]) if isinstance(result, str) else result
        return replace(outcome, seconds=spent)

    def attempt(self, work: Callable[[], Any]) -> tuple[Any, float]:
        """The result of `work`, or the reason why it failed, and the seconds that it took."""
        started = time.perf_counter()
        try:
            with deadline(self.time_limit), warnings.catch_warnings(action="ignore"):
                result = work()
        except Overrun:
            result = f"ran past the time limit of {self.time_limit:g} s"
        except InputError as error:
            result = str(error)
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        return result, time.perf_counter() - started


def fold_seed(seed: int, fold: int) -> int:
    """Shared by a fold's cells, so that equal rows give equal models whatever prepared them."""
    return derive_seed(seed, fold)


def plan_tasks(dataset: Dataset, key: str, seed: int, time_limit: float) -> list[list[FitTask]]:
    """The tasks of each fold."""
    by_preparation: dict[str, list[Cell]] = defaultdict(list)
    for cell in dataset.cells:
        if not dataset.reason_to_skip(cell, time_limit):
            by_preparation[cell.preparation_label].append(cell)
    unprepared = frozenset(cell.method.label for cell in by_preparation.get("none", []))
    planned = []
    for number, fold in enumerate(dataset.folds):
        tasks = []
        for position, cells in enumerate(by_preparation.values()):
            task = FitTask(
                key=f"{key}-{number}-{position}",
                values=dataset.values_for(number),
                y=dataset.y,
                n_classes=dataset.n_classes,
                schema=dataset.schema,
                shape=dataset.shape,
                fold=fold,
                cells=cells,
                unprepared=unprepared,
                seed=fold_seed(seed, number),
                time_limit=time_limit,
            )
            tasks += _in_pieces(task)
        planned.append(tasks)
    return planned


def _in_pieces(task: FitTask) -> list[FitTask]:
    """A long task with no preparation to share is saved, and spread over cores, cell by cell."""
    if task.cells[0].steps or task.seconds < _LONG_TASK_SECONDS:
        return [task]
    return [replace(task, key=f"{task.key}-{i}", cells=[c]) for i, c in enumerate(task.cells)]
