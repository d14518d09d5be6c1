"""The models that a run folder keeps for one data set, and predicting with them."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.stored import record_of, stored
from tamiz.engine.baselines import Past, batches_in
from tamiz.engine.cells import LAST, OWN_LAST, OWN_USUAL, PROCEDURE
from tamiz.engine.fitting import FittedCell, build, no_confidence, prediction_type
from tamiz.evaluation.blend import class_scores
from tamiz.methods.fitting import one_thread
from tamiz.methods.names import METHODS
from tamiz.runs.background import Background
from tamiz.runs.storage import storable
lazy from tamiz.core.schema import Schema
lazy from tamiz.engine.cells import Cell
lazy from tamiz.evaluation.intervals import Intervals
lazy from tamiz.evaluation.search import Vote
lazy from tamiz.methods.calibration import Calibration
lazy from tamiz.tables.records import ColumnRecord


@stored("saved-models")
@dataclass
class SavedModels:
    """Any cell or vote of a data set, ready to predict.

    Tamiz's own models are kept fitted. The others, and cells that were not chosen, are fitted
    again from the training rows with the seed that they had in the study.

    Attributes
    ----------
    values, y : the training rows.
    roles : the model's name for "recommended", "searched", "baseline" and the like.
    cells : every done cell; a vote's members are positions in it.
    constant, last_value : what those baselines predict.
    tested : if they were fitted again, the positions of the rows that the tested models were
        fitted to, and the two baselines then.
    not_refitted : by name, why a cell cannot learn all the rows, and so stays as it was tested.
    intervals : for a numeric target, each model's, from its held-out errors.
    metric, tolerance : what the constant was chosen by. Format 1 did not keep them.
    study : what else the study needs to predict, such as a zone's ETAS model.
    columns : how each input, and the target, was written in the user's table.
    calibrations : for a table's classes, each model's, from its validation rows.
    identifiers : the columns that name the rows, and so are kept beside the predictions.
    series : in a panel, the input by which a baseline knows each row's batch.
    """

    target: str
    schema: Schema
    classes: list[str] | None
    values: np.ndarray
    y: np.ndarray
    seed: int
    roles: dict[str, str]
    cells: list[Cell]
    votes: dict[str, Vote]
    thresholds: dict[str, float]
    constant: float | None = None
    intervals: dict[str, Intervals] = field(default_factory=dict)
    fitted: dict[str, FittedCell] = field(default_factory=dict)
    study: Any = None
    columns: list[ColumnRecord] = field(default_factory=list)
    last_value: float | None = None
    not_refitted: dict[str, str] = field(default_factory=dict)
    tested: tuple[np.ndarray, float | None, float | None] | None = None
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    identifiers: list[str] = field(default_factory=list)
    metric: str = "mae"
    tolerance: float | None = None
    series: str | None = None

    def check_loaded(self) -> None:
        """Use what was loaded, so that damage shows now and not in a later prediction."""
        Rows(self.values, self.schema.n_levels, self.y, len(self.classes or ())).check()
        for name in self.roles.values():
            self.members(name)
        for model in self.fitted.values():
            model.predict(self.values[:200])

    def as_tested(self) -> SavedModels:
        """The models before they were fitted again: those of the first split's training rows."""
        if self.tested is None:
            return self
        rows, constant, last_value = self.tested
        changes: dict[str, Any] = {"constant": constant, "last_value": last_value, "tested": None}
        if isinstance(self.study, Background):
            changes["study"] = self.study.at(rows)
        return replace(self, values=self.values[rows], y=self.y[rows], fitted={}, **changes)

    def ahead(self, name: str, values: np.ndarray) -> np.ndarray | None:
        """How far in time these rows are from what a model knows, if time is an input.

        A baseline is as far out before its last row as after it. The others know the past's level.
        """
        if not self.cells[0].calendar:
            return None
        after = np.nan_to_num(self._times(values) - self._times(self.values).max())
        return np.abs(after.clip(-self.intervals[name].reach) if self.members(name) else after)

    def _times(self, values: np.ndarray) -> np.ndarray:
        """If the time is no input, the rows' order stands for it."""
        cell = self.cells[0]
        if not (cell.calendar and set(cell.time_columns) <= set(self.schema.names)):
            return np.arange(len(values))
        return build(cell.calendar, 0, self.schema, self.seed).times_of(values)

    def batches(self, values: np.ndarray) -> np.ndarray:
        return batches_in(values, self.schema, self.series)

    def resolve(self, model: str) -> str:
        """The model's own name, from that or from a role."""
        name = self.roles.get("searched" if model == PROCEDURE else model, model)
        if name in (*self.roles.values(), *self.votes, *(cell.name for cell in self.cells)):
            return name
        raise InputError(
            f"This run has no model {model!r}. Give --model one of {', '.join(self.roles)}, "
            f"or a name from the `name` column of results.csv, such as {self.cells[0].name!r}."
        )

    def members(self, name: str) -> list[Cell]:
        """The cells behind a model; none for a baseline."""
        if name in self.votes:
            return [self.cells[member] for member in self.votes[name].members]
        return [cell for cell in self.cells if cell.name == name]

    def fit(self, cell: Cell) -> FittedCell:
        if cell.name not in self.fitted:
            rows = Rows(self.values, self.schema.n_levels, self.y, len(self.classes or ()))
            try:
                with one_thread(), warnings.catch_warnings(action="ignore"):
                    model = FittedCell.fit(cell, rows, self.schema, self.seed)
            except InputError as error:
                if self.tested is None:
                    raise
                model, self.not_refitted[cell.name] = self.as_tested().fit(cell), error.for_command
            self.fitted[cell.name] = replace(model, threshold=self.thresholds.get(cell.name))
        return self.fitted[cell.name]

    def predict(self, model: str, values: np.ndarray) -> np.ndarray:
        """Class codes or numbers for encoded rows."""
        return self.outputs(model, values)[0]

    def probabilities(self, model: str, values: np.ndarray) -> np.ndarray:
        """Calibrated probabilities at the real class shares, of shape (n_rows, n_classes)."""
        return self.calibrated(model, self.outputs(model, values)[1])

    def calibrated(self, model: str, confidence: np.ndarray) -> np.ndarray:
        """The same, from the confidences that `outputs` gives."""
        scores = class_scores(confidence, len(self.classes or ()))
        return self.calibrations[self.resolve(model)].apply(scores)

    def outputs(self, model: str, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predictions and uncalibrated confidences, as a study stores them."""
        name, n_classes = self.resolve(model), len(self.classes or ())
        each = [self.fit(cell).predict(values) for cell in self.members(name) if len(values)]
        if name in (OWN_LAST, OWN_USUAL):
            rows = self.y, self._times(self.values), self.batches(self.values)
            past = Past(*rows, n_classes, self.metric, self.tolerance)
            return past.predict(name, self.batches(values)), no_confidence(len(values), n_classes)
        if not each:
            value = self.last_value if name == LAST else self.constant
            constant: np.ndarray = np.full(len(values), value, prediction_type(n_classes))
            return constant, no_confidence(len(values), n_classes)
        if name in self.votes:
            return self.votes[name].combine(*map(np.stack, zip(*each, strict=True)))
        return each[0]

    def for_saving(self) -> SavedModels:
        """A copy that holds, fitted, those models with a role that are Tamiz's own."""
        fitted = {cell.name: self.fit(cell) for cell in self.cells_to_save}
        return replace(self, fitted={name: m for name, m in fitted.items() if storable(m)})

    @property
    def cells_to_save(self) -> list[Cell]:
        """Steps may refuse the full rows, which the study must learn of even if nothing is kept."""
        cells = {cell.name: cell for name in self.roles.values() for cell in self.members(name)}
        return [cell for cell in cells.values() if cell.steps or self._is_own(cell)]

    def _is_own(self, cell: Cell) -> bool:
        return record_of(METHODS[cell.method.name].traits(len(self.classes or ()))) is not None
