"""The unit of work: fit every model on one fold, then score them all on its noisy copies."""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from tamiz.core.rows import Rows
from tamiz.core.stored import stored
from tamiz.engine.cells import derive_seed
from tamiz.engine.fitting import Prepared, notes_of
from tamiz.engine.tasks import FitTask, Outcome
from tamiz.studies.noise.cells import CellNoise
from tamiz.studies.noise.copies import NoisyCopies, full_loss, losses
lazy from tamiz.engine.cells import Cell
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.studies.noise.settings import Layout, NoiseSettings
lazy from tamiz.studies.noise.user_models import UserModel

type Predictor = Callable[[np.ndarray], np.ndarray]

# Copies of each level over all splits. Validation only has to put the models in order.
_FEWEST_COPIES = {"test": 20, "validation": 6}
_FEWEST_TO_JUDGE = 3
# Every column has copies of its own, which would be most of the work on a wide table.
_ROWS_FOR_COLUMNS = 500
# For the estimate of running time: per noisy row, and per cell of it, for each model.
_ROW_SECONDS, _CELL_SECONDS = 4e-7, 3e-8


@stored("noisy-outcome")
@dataclass
class NoisyOutcome(Outcome):
    """A clean outcome, with the summed losses on each noisy copy.

    `by_layout` has arrays of shape (n_copies, n_levels), and `by_column`, on a test fold, has
    shape (n_copies, n_columns).
    """

    by_layout: dict[str, np.ndarray] = field(default_factory=dict)
    by_column: np.ndarray | None = None


@dataclass(eq=False, kw_only=True)
class NoiseTask(FitTask):
    """Returns an outcome for each cell's and user's model's name."""

    settings: NoiseSettings
    user_models: list[UserModel]
    n_splits: int

    @cached_property
    def seconds(self) -> float:
        settings, n_columns = self.settings, self.values.shape[1]
        conditions = len(settings.layout) * min(len(settings.level), n_columns)
        n_rows = conditions * self._fewest_copies * min(len(self.fold.held), settings.sample)
        per_row = len(self.cells) * (_ROW_SECONDS + _CELL_SECONDS * n_columns)
        return super().seconds + n_rows * per_row

    def run(self, start: Prepared) -> dict[str, Outcome]:
        rows, held = start.rows, self.values[self.fold.held]
        fits = {cell.name: partial(self._fit_cell, cell, start, held) for cell in self.cells}
        fits |= {
            model.name: partial(_fit_user_model, model, rows, held) for model in self.user_models
        }
        outcomes: dict[str, NoisyOutcome] = {}
        predictors = {}
        for name, fit in fits.items():
            result, seconds = self.attempt(fit)
            if isinstance(result, str):
                outcomes[name] = NoisyOutcome("failed", [result])
            else:
                outcomes[name], predict = result
                predictors[name] = partial(_guarded, outcomes[name], predict)
            outcomes[name].seconds = seconds
        if predictors:
            done = [outcomes[name] for name in predictors]
            self._measure(self._copies(rows, done, list(predictors.values())), done)
        return dict(outcomes)

    def failed(self, reason: str) -> dict[str, Outcome]:
        return super().failed(reason) | {
            g.name: Outcome("failed", [reason]) for g in self.user_models
        }

    @property
    def _fewest_copies(self) -> int:
        fewest = math.ceil(_FEWEST_COPIES[self.fold.part] / self.n_splits)
        if self.fold.part == "test":
            fewest = max(fewest, _FEWEST_TO_JUDGE)
        return min(fewest, self._most_copies)

    @property
    def _most_copies(self) -> int:
        """This split's share of `repeats`, and at least one."""
        return max(len(range(self.fold.split, self.settings.repeats, self.n_splits)), 1)

    def _fit_cell(
        self, cell: Cell, start: Prepared, held: np.ndarray
    ) -> tuple[NoisyOutcome, Predictor]:
        model = start.after(*cell.all_steps).fit(cell.method)
        notes = model.preparation.notes + notes_of(model.estimator, cell.method)
        size = getattr(model.estimator, "size_", None)
        outcome = NoisyOutcome("done", notes, 0.0, size, *model.predict(held))
        return outcome, lambda values: model.predict(values)[0]

    def _copies(
        self, rows: Rows, done: list[NoisyOutcome], predictors: list[Predictor]
    ) -> NoisyCopies:
        settings, held = self.settings, self.fold.held
        clean = losses(np.array([o.prediction for o in done]), self.y[held], self.n_classes)
        noise = CellNoise.learn(rows.values, rows.n_levels, settings.kind, settings.alpha)
        if time_columns := self.cells[0].time_columns:
            # The time says which row this is. It is no measurement.
            is_time = np.isin(self.schema.names, time_columns)
            noise = replace(noise, columns=noise.columns & ~is_time)
        return NoisyCopies(
            self.values[held], self.y[held], self.n_classes, predictors, clean, noise,
            settings.sample,
        )  # fmt: skip

    def _measure(self, copies: NoisyCopies, done: list[NoisyOutcome]) -> None:
        for layout in self.settings.layout:
            for outcome, lost in zip(done, self._repeat(copies, layout), strict=True):
                outcome.by_layout[layout] = lost
        if self.fold.part == "test":
            brief = replace(copies, sample=min(copies.sample, _ROWS_FOR_COLUMNS))
            by_column = brief.by_column(self._fewest_copies, self._generator("one column"))
            for outcome, lost in zip(done, by_column, strict=True):
                outcome.by_column = lost

    def _repeat(self, copies: NoisyCopies, layout: Layout) -> np.ndarray:
        """Add copies until the estimate is tight, or no more are allowed."""
        levels, rng = self.settings.level, self._generator(layout)
        lost = copies.by_level(layout, levels, self._fewest_copies, rng)
        while self.fold.part == "test":
            count = lost.shape[1]
            more = min(max(count // 2, _FEWEST_TO_JUDGE), self._most_copies - count)
            if not more or self._is_tight(lost):
                break
            lost = np.concatenate([lost, copies.by_level(layout, levels, more, rng)], axis=1)
        return lost

    def _is_tight(self, lost: np.ndarray) -> bool:
        """Whether every mean over all splits would be known to `precision`, were they like this."""
        full = full_loss(self.y[self.fold.held], self.y[self.fold.train], self.n_classes)
        margin = 2 * lost.std(axis=1, ddof=1) / np.sqrt(lost.shape[1] * self.n_splits)
        allowed = self.settings.precision / 100 * np.maximum(full, lost.mean(axis=1))
        return bool((margin < allowed).all())

    def _generator(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self.seed, "noise", purpose))


def _guarded(outcome: Outcome, predict: Predictor, values: np.ndarray) -> np.ndarray:
    """A model that breaks on noisy rows fails, and the others go on."""
    if outcome.status == "done":
        started = time.perf_counter()
        try:
            with warnings.catch_warnings(action="ignore"):
                return predict(values)
        except Exception as error:
            outcome.status = "failed"
            outcome.notes.append(f"On noisy rows: {error}")
        finally:
            outcome.seconds += time.perf_counter() - started
    return np.zeros(len(values))


def _fit_user_model(
    model: UserModel, rows: Rows, held: np.ndarray
) -> tuple[NoisyOutcome, Predictor]:
    predict = model.predictor(rows)
    return NoisyOutcome("done", prediction=predict(held)), predict


def noise_tasks(
    dataset: Dataset, settings: NoiseSettings, user_models: list[UserModel]
) -> list[FitTask]:
    """A task for each fold. Users' models are never chosen, so validation goes without them."""
    return [
        NoiseTask.of(
            dataset,
            number,
            dataset.cells_to_run,
            settings=settings,
            user_models=user_models if fold.part == "test" else [],
            n_splits=dataset.n_splits,
        )
        for number, fold in enumerate(dataset.folds)
    ]
