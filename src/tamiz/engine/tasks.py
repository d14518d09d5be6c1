"""The unit of work: one preparation on one fold, and the methods fitted after it."""

import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.stored import stored
from tamiz.engine.cells import Cell, Spec, derive_seed
from tamiz.engine.deadline import Overrun, deadline
from tamiz.engine.fitting import FittedCell, Prepared, notes_of, stand_in
from tamiz.engine.runner import Task
from tamiz.methods.names import METHODS
lazy from tamiz.core.schema import Schema
lazy from tamiz.engine.cost import Shape
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.evaluation.splits import Fold

_LONG_TASK_SECONDS = 3.0
_WARM_UP_ROWS = 60
_OUT_OF_MEMORY = "ran out of memory"


@stored("outcome")
@dataclass
class Outcome:
    """One cell on one fold. `status` is "done", "failed", or "same" as with no preparation.

    `class_counts` are those of the training rows, if the preparation changed them. `model` is
    there if the task `keeps` the cell, and is never saved.
    """

    status: str
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0
    size: float | None = None
    prediction: np.ndarray | None = None
    confidence: np.ndarray | None = None
    class_counts: list[int] | None = None
    model: FittedCell | None = field(default=None, init=False)


@dataclass(eq=False, kw_only=True)
class FitTask:
    """Returns an `Outcome` for each cell's name.

    `unprepared` names the methods that also run on this fold with no preparation. `keeps`
    names the cells whose fitted models are wanted too.
    """

    values: np.ndarray
    y: np.ndarray
    n_classes: int
    schema: Schema
    shape: Shape
    fold: Fold
    cells: list[Cell]
    seed: int
    time_limit: float
    unprepared: frozenset[str] = frozenset()
    keeps: frozenset[str] = frozenset()

    @classmethod
    def of(cls, dataset: Dataset, number: int, cells: list[Cell], **more: Any) -> Self:
        """The task for these cells on the fold with this number. `more` is for a subclass."""
        return cls(
            values=dataset.values_for(number),
            y=dataset.y,
            n_classes=dataset.n_classes,
            schema=dataset.schema,
            shape=dataset.shape,
            fold=dataset.folds[number],
            cells=cells,
            seed=fold_seed(dataset.seed, number),
            time_limit=dataset.time_limit,
            **more,
        )

    @cached_property
    def seconds(self) -> float:
        return self.shape.seconds(self.cells, len(self.fold.train))

    def training_rows(self) -> Prepared:
        train = self.fold.train
        rows = Rows(self.values[train], self.schema.n_levels, self.y[train], self.n_classes)
        return Prepared.of(rows, self.schema, self.seed)

    def run(self, start: Prepared) -> dict[str, Outcome]:
        """`start` is `training_rows`, which the tasks of one fold may share."""

        def prepare() -> tuple[Prepared, list[np.ndarray]]:
            prepared = start.after(*self.cells[0].all_steps)
            return prepared, prepared.preparation.stages(self.values[self.fold.held])

        result, spent = self.attempt(prepare)
        if isinstance(result, str):
            return self.failed(result)
        prepared, stages = result
        rows = prepared.rows
        unchanged = rows is start.rows and np.array_equal(stages[0], stages[-1], equal_nan=True)
        resampled = self.n_classes and not np.array_equal(rows.y, start.rows.y)
        counts = np.bincount(rows.y, minlength=self.n_classes).tolist() if resampled else None
        fitted: dict[str, Outcome] = {}
        outcomes = {}
        for cell in self.cells:
            method = stand_in(cell.method, self.n_classes)
            notes = list(prepared.preparation.notes)
            if unchanged and cell.steps and cell.method.label in self.unprepared:
                outcome = Outcome("same")
                notes = notes or [f"{cell.preparation}: It changed nothing."]
            elif method.label in fitted:
                outcome = replace(fitted[method.label], seconds=0.0)
            else:
                outcome = fitted[method.label] = self._fit(prepared, method, stages)
            seconds = outcome.seconds + spent / len(self.cells)
            outcomes[cell.name] = replace(
                outcome, notes=notes + outcome.notes, seconds=seconds, class_counts=counts
            )
            if cell.name in self.keeps:
                outcomes[cell.name].model = outcome.model
        return outcomes

    def failed(self, reason: str) -> dict[str, Outcome]:
        return {cell.name: Outcome("failed", [reason]) for cell in self.cells}

    def warm_up(self, seen: set[object]) -> None:
        """Run the compiled methods not yet `seen` on a few rows, so that they are cached once."""
        steps = self.cells[0].steps
        kinds = {cell.method.name: METHODS[cell.method.name].kind for cell in self.cells}
        names = [name for name, kind in kinds.items() if kind != "standard"]
        cells = [Cell((), Spec(name)) for name in names if (name, self.n_classes) not in seen]
        seen.update((name, self.n_classes) for name in names)
        resamplers = [
            s for s in steps if METHODS[s.name].kind == "resampler" and s.name not in seen
        ]
        seen.update(step.name for step in resamplers)
        if not (cells or resamplers):
            return
        by_target = self.fold.train[np.argsort(self.y[self.fold.train], kind="stable")]
        few = np.unique(by_target[np.linspace(0, len(by_target) - 1, _WARM_UP_ROWS).astype(int)])
        small = replace(self, fold=replace(self.fold, train=few, held=few), time_limit=3600)
        if cells:
            replace(small, cells=cells).run(small.training_rows())
        for step in resamplers:
            replace(small, cells=[Cell((step,), Spec("constant"))]).run(small.training_rows())

    def _fit(self, prepared: Prepared, method: Spec, stages: list[np.ndarray]) -> Outcome:
        def fit() -> Outcome:
            model = prepared.fit(method)
            size = getattr(model.estimator, "size_", None)
            notes = notes_of(model.estimator, method)
            outcome = Outcome("done", notes, 0.0, size, *model.predict_stages(stages))
            outcome.model = model if self.keeps else None
            return outcome

        result, spent = self.attempt(fit)
        outcome = Outcome("failed", [result]) if isinstance(result, str) else result
        outcome.seconds = spent
        return outcome

    def attempt(self, work: Callable[[], Any]) -> tuple[Any, float]:
        """The result of `work`, or the reason why it failed, and the seconds that it took."""
        started = time.perf_counter()
        try:
            with deadline(self.time_limit), warnings.catch_warnings(action="ignore"):
                result = work()
        except Overrun:
            result = f"ran past the time limit of {self.time_limit:g} s"
        except MemoryError:
            result = _OUT_OF_MEMORY
        except InputError as error:
            result = error.for_command
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        return result, time.perf_counter() - started


@dataclass(eq=False)
class Bundle(Task):
    """Fits that are sent and saved together. A small one takes longer to store than to run."""

    key: str
    tasks: list[FitTask]

    @cached_property
    def seconds(self) -> float:
        return sum(task.seconds for task in self.tasks)

    def run(self) -> list[dict[str, Outcome]]:
        outcomes = []
        for _, of_a_fold in groupby(self.tasks, key=lambda task: task.fold):
            tasks = list(of_a_fold)
            start = tasks[0].training_rows()
            outcomes += [task.run(start) for task in tasks]
        return outcomes

    def failed(self, reason: str) -> list[dict[str, Outcome]]:
        return [task.failed(reason) for task in self.tasks]

    def is_final(self, result: list[dict[str, Outcome]]) -> bool:
        return not any(_OUT_OF_MEMORY in o.notes for each in result for o in each.values())

    def warm_up(self, seen: set[object]) -> None:
        for task in self.tasks:
            task.warm_up(seen)


def bundled(key: str, tasks: Iterable[FitTask], longest: float) -> list[Bundle]:
    """The tasks in their order, with neighbours joined while they take under `longest` seconds."""
    groups: list[list[FitTask]] = []
    seconds = longest
    for task in tasks:
        if seconds + task.seconds >= longest:
            groups.append([])
            seconds = 0.0
        groups[-1].append(task)
        seconds += task.seconds
    return [Bundle(f"{key}-{number}", group) for number, group in enumerate(groups)]


def fold_seed(seed: int, fold: int) -> int:
    """Shared by a fold's cells, so that equal rows give equal models whatever prepared them."""
    return derive_seed(seed, fold)


def plan_tasks(dataset: Dataset) -> Iterator[FitTask]:
    """A task for each preparation, fold by fold."""
    by_preparation: dict[str, list[Cell]] = defaultdict(list)
    for cell in dataset.cells_to_run:
        by_preparation[cell.preparation_label].append(cell)
    unprepared = frozenset(cell.method.label for cell in by_preparation.get("none", []))
    likely = frozenset(dataset.leaders[0]) if dataset.leaders else dataset.favoured
    for number, fold in enumerate(dataset.folds):
        tested_first = fold.part == "test" and fold.split == 0
        keeps = likely if dataset.keeps_tested and tested_first else frozenset()
        for cells in by_preparation.values():
            task = FitTask.of(dataset, number, cells, unprepared=unprepared, keeps=keeps)
            if cells[0].steps or task.seconds < _LONG_TASK_SECONDS:
                yield task
            else:
                # With no preparation to share, long work is spread over the cores cell by cell.
                yield from (replace(task, cells=[cell]) for cell in cells)
