"""Trying a target's models again on past jobs, with only the columns that a new job gives.

The study scored its models with the other columns known, which says nothing about a job that has
only its size. So each set of given columns gets a cross-validation, and a choice, of its own.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.engine.baselines import Past
from tamiz.engine.fitting import FittedCell, Prepared
from tamiz.evaluation.choice import choose
from tamiz.evaluation.goal import Goal
from tamiz.evaluation.intervals import Intervals, floor_of
from tamiz.evaluation.metrics import Truth
from tamiz.evaluation.search import Search
from tamiz.evaluation.splits import FEWEST_ROWS
from tamiz.evaluation.verdict import MIN_BLOCKS
from tamiz.methods.fitting import sample_positions
from tamiz.methods.names import look_up
lazy from tamiz.engine.cells import Cell
lazy from tamiz.runs.models import SavedModels

QUICK_METHODS = ("linear", "m5p")
RATIO = "size-ratio"
OUTLIER_STEPS = ("iqr", "grubbs", "dixon")
_MOST_ROWS = 1500
_FEW_COLUMNS = 4
_STEPS_FOR_FEW_COLUMNS = ("per-size", "iqr", "log")

Columns = tuple[int, ...]


@dataclass(frozen=True)
class Candidate:
    """A cell, and the inputs that it is fitted on."""

    cell: Cell
    columns: Columns


@dataclass(frozen=True)
class Chosen:
    """A candidate, or None for the baseline, with intervals from its held-out errors."""

    name: str
    candidate: Candidate | None
    beats_baseline: bool
    intervals: Intervals

    @property
    def columns(self) -> Columns:
        return self.candidate.columns if self.candidate else ()


class PartialInputs:
    """One target's models on its past jobs. Fits are kept, since most new jobs share them."""

    def __init__(self, models: SavedModels) -> None:
        self.models, self.background = models, models.study
        self._all = tuple(range(len(models.schema.names)))
        self._floor = floor_of(models.y)
        self._rows = sample_positions(len(models.y), _MOST_ROWS, models.seed)
        self._folds = self.background.folds(self._rows, models.seed)
        self._fitted: dict[tuple[str, Columns, int | None], FittedCell] = {}
        self._baseline = "constant" if self.background.times is None else models.roles["baseline"]
        self._constant = np.full(len(models.y), np.nan)
        for fold in self._folds:
            self._constant[fold.held] = self._usual(models.values[fold.held], fold.train)

    def _extreme(self, values: np.ndarray) -> np.ndarray:
        """The cells of new jobs that one of the study's outlier steps would discard."""
        found = np.zeros(values.shape, bool)
        for step in self._fences:
            found |= np.isnan(step.transform_rows(values)) & ~np.isnan(values)
        return found

    def _leading(self, given: Columns) -> Columns:
        """The few given columns worth a model of their own, the most telling first."""
        names = self.models.schema.names
        telling = [names.index(name) for name in self.background.related]
        leading = [j for j in telling if j in given][: _FEW_COLUMNS - 1]
        few = len(given) <= _FEW_COLUMNS
        rest = [j for j in given if few or names[j] == self.background.size]
        return tuple(dict.fromkeys([*leading, *rest]))

    def choose(self, given: Columns, model: str) -> Chosen:
        """The model for jobs with these columns."""
        rows = self._comparable_rows(given)
        tried = [(c, self._held_out(c, given)[rows]) for c in self._candidates(given, model)]
        tried = [(c, predicted) for c, predicted in tried if not np.isnan(predicted).any()]
        if tried and len(rows):
            search = self._search(rows, np.stack([predicted for _, predicted in tried]))
            simple = self._search(rows, self._constant[None, rows])
            blocks = self.background.blocks[rows]
            timeline = self.background.timeline(rows, self._folds)
            choice = choose(search, simple, blocks, self.models.seed, timeline)
            clear = choice.trusted and len(np.unique(blocks)) >= MIN_BLOCKS
            if clear or model != "recommended":
                candidate, predicted = tried[choice.winner.members[0]]
                intervals = Intervals.fit(self.models.y[rows], predicted)
                return Chosen(candidate.cell.name, candidate, clear, intervals)
        if self.background.times is not None and len(rows):
            intervals = Intervals.fit(self.models.y[rows], self._constant[rows])
            return Chosen(self._baseline, None, False, intervals)
        usual = self._usual(self.models.values)
        return Chosen(self._baseline, None, False, Intervals.fit(self.models.y, usual))

    def estimate(self, chosen: Chosen, given: Columns, values: np.ndarray) -> np.ndarray:
        estimates = self._usual(values)
        if chosen.candidate:
            model = self._fit(chosen.candidate, None)
            inputs = values.take(chosen.candidate.columns, axis=1)
            estimates = model.predict(inputs)[0]
            # Discarding a very large job's size as an outlier would estimate an ordinary job.
            odd = self._extreme(values)[:, self._leading(given)].any(axis=1)
            if odd.any():
                estimates[odd] = _without_fences(model).predict(inputs[odd])[0]
        return estimates.clip(self._floor)

    @cached_property
    def _fences(self) -> list[Any]:
        past = self.models
        rows = Rows(past.values, past.schema.n_levels, np.zeros(len(past.y)), 0)
        specs = {s.label: s for cell in past.cells for s in cell.steps if s.name in OUTLIER_STEPS}
        start = Prepared.of(rows, past.schema, 0)
        return [start.after(spec).preparation.steps[0] for spec in specs.values()]

    def _usual(self, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """What the baseline predicts for these jobs, from those past `rows`."""
        models, times = self.models, self.background.times
        times = np.zeros(len(models.y)) if times is None else times
        batches = models.batches(models.values)
        past = Past(models.y[rows], times[rows], batches[rows], 0, self.background.metric)
        return past.predict(self._baseline, models.batches(values))

    def _candidates(self, given: Columns, model: str) -> list[Candidate]:
        """The study's model on all its inputs, and simple cells on the leading ones alone."""
        cells = self.models.members(self.models.resolve(model))
        studied = [Candidate(cell, self._all) for cell in cells if given]
        if model not in ("recommended", "searched") or (studied and given == self._all):
            return studied
        leading = self._leading(given)
        subsets = dict.fromkeys([leading[:1], tuple(sorted(leading))] if leading else [])
        return [Candidate(cell, s) for s in subsets for cell in self._simple_cells(s)] + studied

    def _simple_cells(self, columns: Columns) -> list[Cell]:
        """The study's cells, less the steps that only a wide table needs."""
        models = self.models
        methods = {cell.method.name for cell in models.cells} & {*QUICK_METHODS, RATIO, "constant"}
        role = "searched" if self.background.related or not methods else "recommended"
        methods |= {cell.method.name for cell in models.members(models.roles[role])}
        has_size = self.background.size in [models.schema.names[j] for j in columns]
        cells = (
            replace(cell, steps=tuple(s for s in cell.steps if s.name in _STEPS_FOR_FEW_COLUMNS))
            for cell in models.cells
            if cell.method.name in methods
            if has_size or not any("size" in s.parameters for s in (*cell.steps, cell.method))
        )
        return list({cell.name: cell for cell in cells}.values())

    def _comparable_rows(self, given: Columns) -> np.ndarray:
        """The past jobs that, like the new one, have its most telling column."""
        rows = self._rows[~np.isnan(self._constant[self._rows])]
        alike = rows[~np.isnan(self.models.values[rows][:, self._leading(given)[:1]]).any(axis=1)]
        return alike if len(alike) >= FEWEST_ROWS else rows

    def _search(self, rows: np.ndarray, predictions: np.ndarray) -> Search:
        truth = Truth(self.models.y[rows], 0)
        return Search(Goal(self.background.metric), truth, predictions, np.zeros_like(predictions))

    def _held_out(self, candidate: Candidate, given: Columns) -> np.ndarray:
        """Each past job's estimate from the others. NaN if the candidate cannot be fitted."""
        hidden = ~np.isin(candidate.columns, given)
        values = np.where(hidden, np.nan, self.models.values[:, candidate.columns])
        predicted = np.full(len(values), np.nan)
        with suppress(InputError):
            for number, fold in enumerate(self._folds):
                predicted[fold.held] = self._fit(candidate, number).predict(values[fold.held])[0]
        return predicted.clip(self._floor)

    def _fit(self, candidate: Candidate, fold: int | None) -> FittedCell:
        """The candidate on a fold's training rows, or on all rows."""
        models, columns = self.models, candidate.columns
        if fold is None and columns == self._all:
            return models.fit(candidate.cell)
        if (key := (candidate.cell.name, columns, fold)) not in self._fitted:
            train = slice(None) if fold is None else self._folds[fold].train
            names, levels = models.schema.names, models.schema.levels
            schema = Schema([names[j] for j in columns], [levels[j] for j in columns])
            inputs = models.values[train].take(columns, axis=1)
            rows = Rows(inputs, schema.n_levels, models.y[train], 0)
            cell = candidate.cell
            if not set(cell.time_columns) <= set(schema.names):
                cell = replace(cell, calendar=None)
            self._fitted[key] = FittedCell.fit(cell, rows, schema, models.seed)
        return self._fitted[key]


def _without_fences(model: FittedCell) -> FittedCell:
    fences = tuple(look_up(name).load() for name in OUTLIER_STEPS)
    steps = [step for step in model.preparation.steps if not isinstance(step, fences)]
    return replace(model, preparation=replace(model.preparation, steps=steps))
