"""Fitting a cell on encoded rows. The sweep and the saved models both go through here."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.estimator import most_probable
from tamiz.core.stored import stored
from tamiz.engine.cells import derive_seed
from tamiz.methods.names import METHODS, make
lazy from tamiz.core.rows import Rows
lazy from tamiz.core.schema import Schema
lazy from tamiz.engine.cells import Cell, Spec

_COLUMN_PARAMETERS = ("size", "kind", "time")
_FEW_VALUES = 2000
_WILD = 100  # widths of the training range


def build(spec: Spec, n_classes: int, schema: Schema, seed: int) -> Any:
    """The unfitted object for a spec, with column names turned into positions."""
    parameters = {"random_state": derive_seed(seed, spec.name), **spec.parameters}
    for key in _COLUMN_PARAMETERS:
        if isinstance(column := parameters.get(key), str):
            if column not in schema.names:
                raise InputError(f"{spec.name} needs the column {column!r}, which is not an input.")
            parameters[key] = schema.names.index(column)
    if parts := parameters.get("parts"):
        parameters["parts"] = {unit: schema.names.index(name) for unit, name in parts.items()}
    return make(spec.name, "classification" if n_classes else "regression", **parameters)


@stored("fitted-steps")
@dataclass
class Preparation:
    """Fitted steps. Resamplers act on training rows only, so they are not kept.

    `seen` has each input's least and greatest training value. Format 1 did not keep them.
    """

    steps: list[Any]
    schema: Schema
    notes: list[str]
    seen: np.ndarray | None = None

    def stages(self, values: np.ndarray) -> list[np.ndarray]:
        """New rows before the first step and after each."""
        stages = [values if self.seen is None else _tamed(values, *self.seen)]
        for step in self.steps:
            stages.append(np.ascontiguousarray(step.transform_rows(stages[-1])))
        return stages


@dataclass(eq=False)
class Prepared:
    """Training rows after some fitted steps. Chains that start alike fit those steps once.

    Those that end in the same few rows, as when two tests find the same outliers, share `models`.
    """

    preparation: Preparation
    rows: Rows
    seed: int
    models: dict[Hashable, Any] = field(default_factory=dict)
    _next: dict[str, Prepared] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Rows, schema: Schema, seed: int) -> Prepared:
        """The rows before any step."""
        seen = np.array([np.fmin.reduce(rows.values), np.fmax.reduce(rows.values)])
        seen[:, rows.n_levels > 0] = np.nan
        return cls(Preparation([], schema, [], seen), rows, seed)

    def after(self, *specs: Spec) -> Prepared:
        if not specs:
            return self
        if specs[0].label not in self._next:
            self._next[specs[0].label] = self._after_one(specs[0])
        return self._next[specs[0].label].after(*specs[1:])

    def _after_one(self, spec: Spec) -> Prepared:
        before = self.preparation
        step = build(spec, self.rows.n_classes, before.schema, self.seed)
        if METHODS[spec.name].kind == "resampler":
            rows, steps, schema = step.resample_rows(self.rows), before.steps, before.schema
        else:
            rows, steps = step.prepare_rows(self.rows), [*before.steps, step]
            schema = step.transform_schema(before.schema)
        notes = before.notes + notes_of(step, spec)
        preparation = Preparation(steps, schema, notes, before.seen)
        return Prepared(preparation, rows, self.seed, self.models)

    def fit(self, method: Spec) -> FittedCell:
        rows, schema = self.rows, self.preparation.schema
        method = stand_in(method, rows.n_classes)
        key = None
        if rows.values.size <= _FEW_VALUES:
            cells = (array.tobytes() for array in (rows.values, rows.n_levels, rows.y))
            key = (method.label, *schema.names, *cells)
        if (estimator := self.models.get(key)) is None:
            estimator = build(method, rows.n_classes, schema, self.seed).fit_rows(rows)
            if key:
                self.models[key] = estimator
        return FittedCell(self.preparation, estimator, rows.n_classes)


def _tamed(values: np.ndarray, least: np.ndarray, greatest: np.ndarray) -> np.ndarray:
    """With each wild value at its range's edge, or one slip would decide a linear model's score."""
    with np.errstate(over="ignore"):
        reach = _WILD * (greatest - least)
        wild = (values < least - reach) | (values > greatest + reach)
    return np.where(wild, values.clip(least, greatest), values) if wild.any() else values


@stored("fitted-cell")
@dataclass
class FittedCell:
    """A fitted preparation and method. With a `threshold`, it alarms above that confidence."""

    preparation: Preparation
    estimator: Any
    n_classes: int
    threshold: float | None = None

    @classmethod
    def fit(cls, cell: Cell, rows: Rows, schema: Schema, seed: int) -> FittedCell:
        return Prepared.of(rows, schema, seed).after(*cell.all_steps).fit(cell.method)

    def predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predictions and confidences, as `no_confidence` lays them out."""
        return self.predict_stages(self.preparation.stages(values))

    def predict_stages(self, stages: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        confidence = no_confidence(len(stages[0]), self.n_classes)
        if self.n_classes:
            proba = self.estimator.proba_rows(stages[-1])
            confidence[:] = proba[:, 1] if self.n_classes == 2 else proba
            prediction = most_probable(proba)
            if self.threshold is not None:
                prediction = above(confidence, self.threshold)
        else:
            prediction = self.estimator.predict_rows(stages[-1])
            for step, before in zip(self.preparation.steps[::-1], stages[-2::-1], strict=True):
                prediction = step.restore(prediction, before)
        if not (np.isfinite(prediction).all() and np.isfinite(confidence).all()):
            raise InputError("Some predictions are not finite numbers.")
        return prediction.astype(prediction_type(self.n_classes)), confidence


def above(confidence: np.ndarray, threshold: float) -> np.ndarray:
    # In single precision a threshold between two neighbours could round onto one of them.
    return confidence.astype(float) > threshold


def no_confidence(n_rows: int, n_classes: int) -> np.ndarray:
    """Zeros, in the form of a model's own probabilities before any calibration.

    That is the positive class's of two, a column for each of several, and nothing for numbers.
    """
    return np.zeros((n_rows, n_classes) if n_classes > 2 else n_rows, np.float32)


def is_balanced(cell: Cell) -> bool:
    """Whether a cell's probabilities are roughly as if all classes were equally common."""
    kinds = {METHODS[spec.name].kind for spec in (*cell.steps, cell.method)}
    return bool(kinds & {"imbalance-aware", "resampler"}) or bool(
        cell.method.parameters.get("balanced")
    )


def prediction_type(n_classes: int) -> type:
    return np.int16 if n_classes else np.float64


def stand_in(method: Spec, n_classes: int) -> Spec:
    """The method that is fitted for this one: itself, or a twin with the same predictions."""
    twin = METHODS[method.name].same_as
    return type(method)(twin, method.parameters) if twin and n_classes == 2 else method


def notes_of(fitted: Any, spec: Spec) -> list[str]:
    return [f"{spec.name}: {note}" for note in getattr(fitted, "notes_", ())]
