"""Predictions for new rows, from a saved run."""

import re
import warnings
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tamiz.core.errors import visible
from tamiz.methods.fitting import one_thread
from tamiz.runs.background import Background
from tamiz.runs.partial_inputs import PartialInputs
from tamiz.tables.encoding import encode_like
from tamiz.tables.files import naming
from tamiz.tables.new_rows import read_like
lazy from tamiz.runs.models import SavedModels
lazy from tamiz.tables.options import TableOptions


class Predictor:
    """One data set's models. Whatever has to be fitted for a prediction is kept for the next."""

    def __init__(self, models: SavedModels) -> None:
        self.models = models
        self._least, self._greatest = np.fmin.reduce(models.values), np.fmax.reduce(models.values)

    def predict(self, frame: pd.DataFrame, model: str) -> pd.DataFrame:
        """A line for each row of `frame`, which has the inputs under their training names.

        It has `prediction`; for numbers, a 90% interval; the inputs unlike any in training; and for
        classes, their probabilities. `attrs["notes"]` names the labels that are not known.
        """
        schema, name = self.models.schema, self.models.resolve(model)
        frame = frame[schema.names]
        values = encode_like(schema, frame)
        unseen = (values < self._least) | (values > self._greatest)
        for j in np.flatnonzero(schema.n_levels):
            unseen[:, j] = (
                ~np.isin(values[:, j], self.models.values[:, j]) & frame.iloc[:, j].notna()
            )
        unknown = unseen & np.isnan(values)
        with one_thread(), warnings.catch_warnings(action="ignore"):
            if isinstance(self.models.study, Background):
                unknown = unseen & (schema.n_levels > 0)
                result = self._from_given_columns(np.where(unknown, np.nan, values), model)
            else:
                result = self._from_all_columns(values, name)
        result["outside_range"] = _named(unseen, schema.names)
        result.attrs["notes"] = [
            f"Column {schema.names[j]!r} has a label not seen in training, "
            f"{str(frame.iloc[unknown[:, j].argmax(), j])!r}. It is treated as missing."
            for j in np.flatnonzero(unknown.any(axis=0))
        ]
        return result

    def _from_all_columns(self, values: np.ndarray, name: str) -> pd.DataFrame:
        models = self.models
        prediction, confidence = models.outputs(name, values)
        if models.classes:
            labels = pd.Categorical.from_codes(prediction, typed_labels(models.classes))
            result = pd.DataFrame({"prediction": labels, "outside_range": ""})
            if name in models.calibrations:
                columns = [f"probability_{label}" for label in models.classes]
                return result.join(pd.DataFrame(models.calibrated(name, confidence), None, columns))
            return result
        intervals = models.intervals[name]
        lower, upper = intervals.around(prediction, models.ahead(name, values))
        prediction = prediction.clip(intervals.floor)
        return pd.DataFrame({"prediction": prediction, "lower": lower, "upper": upper})

    def _from_given_columns(self, values: np.ndarray, model: str) -> pd.DataFrame:
        """Rows with the same columns filled share a model, which is chosen for those columns."""
        names, alike = self.models.schema.names, defaultdict(list)
        for i, known in enumerate(~np.isnan(values)):
            alike[tuple(np.flatnonzero(known).tolist())].append(i)
        parts = []
        for given, rows in alike.items():
            chosen = self._partial.choose(given, model)
            prediction = self._partial.estimate(chosen, given, values[rows])
            lower, upper = chosen.intervals.around(prediction)
            columns = {"prediction": prediction, "lower": lower, "upper": upper}
            parts.append(
                pd.DataFrame(columns, index=rows).assign(
                    beats_baseline=chosen.beats_baseline,
                    model=chosen.name,
                    based_on="; ".join(names[j] for j in given if j in chosen.columns),
                )
            )
        return pd.concat(parts).sort_index()

    @cached_property
    def as_tested(self) -> Predictor:
        return Predictor(self.models.as_tested())

    def holding(self, model: str) -> Predictor:
        """The readable tree is the one that the report draws, and so is not fitted again."""
        return self.as_tested if model == "readable" else self

    @cached_property
    def _partial(self) -> PartialInputs:
        return PartialInputs(self.models)


def source_name(table: Any) -> str:
    return "table" if hasattr(table, "columns") else visible(table)


class Reading(NamedTuple):
    """The reading options that were given for the new rows, and those of the study."""

    asked: TableOptions
    study: TableOptions


def repair_notes(frame: pd.DataFrame, source: str) -> list[str]:
    return [f"{source}: {repair} ({n:,})." for repair, n in frame.attrs["repairs"].items()]


def predict_table(predictor: Predictor, table: Any, model: str, reading: Reading) -> pd.DataFrame:
    """Columns are found by name, and others are ignored. `attrs["notes"]` says what to know."""
    models, source = predictor.models, source_name(table)
    name = models.resolve(model)
    inputs = [column for column in models.columns if column.name != models.target]
    frame = read_like(table, inputs, *reading, as_written=models.identifiers)
    with naming(source):
        result = predictor.predict(frame, model)
    for column in frame.columns.intersection(models.identifiers).difference(
        result.columns, sort=False
    ):
        result[column] = frame[column]
    if isinstance(table, pd.DataFrame) and len(table) == len(result):
        result.index = table.index
    notes = repair_notes(frame, source) + result.attrs["notes"]
    if model == "recommended" and name == models.roles["baseline"]:
        notes.append(
            f"The recommended model is the baseline, {name}, since no other was clearly better. "
            "--model searched uses the best one found."
        )
    result.attrs["notes"] = notes
    return result


def typed_labels(labels: list[str]) -> list[Any]:
    """Labels that are all truth values or all whole numbers, as such, to match the user's own."""
    if set(labels) <= {"True", "False"}:
        return [label == "True" for label in labels]
    whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", label) for label in labels)
    return [int(label) for label in labels] if whole else labels


def _named(cells: np.ndarray, names: list[str]) -> list[str]:
    """For each row, the names of the columns that are marked in it."""
    texts, columns = [""] * len(cells), np.array(names)
    for row in np.flatnonzero(cells.any(axis=1)):
        texts[row] = "; ".join(columns[cells[row]])
    return texts
