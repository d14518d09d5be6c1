"""Predictions for new rows, from a saved run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tamiz.studies.table import columns_named, encode_like
from tamiz.tables.files import naming
from tamiz.tables.reading import as_frame, read_table

if TYPE_CHECKING:
    from tamiz.core.schema import Schema
    from tamiz.runs.models import SavedModels


def read_new_rows(table: Any, schema: Schema, reading: dict[str, Any]) -> pd.DataFrame:
    """A file or frame, with the training rows' nominal columns read as labels."""
    nominal = [name for name, labels in zip(schema.names, schema.levels, strict=True) if labels]
    read = as_frame if hasattr(table, "columns") else read_table
    return read(table, nominal=nominal, needed=schema.names, **reading)


def predict_table(
    models: SavedModels, table: Any, model: str, reading: dict[str, Any]
) -> pd.DataFrame:
    """Columns are found by name, and others are ignored. `attrs["notes"]` says what to know."""
    name, schema = models.resolve(model), models.schema
    source = "table" if hasattr(table, "columns") else str(table)
    read = read_new_rows(table, schema, reading)
    frame = columns_named(read, schema.names, source)
    with naming(source):
        values = encode_like(schema, frame)
    unseen = np.isnan(values) & frame.notna().to_numpy()
    result = predict_rows(models, values, name, unseen)
    if isinstance(table, pd.DataFrame) and len(table) == len(result):
        result.index = table.index
    repairs = read.attrs.get("repairs", {})
    result.attrs["notes"] = [f"{source}: {repair} ({n:,})." for repair, n in repairs.items()]
    result.attrs["notes"] += [
        f"Column {schema.names[j]!r} has a label not seen in training, "
        f"{str(frame.iloc[unseen[:, j].argmax(), j])!r}. It is treated as missing."
        for j in np.flatnonzero(unseen.any(axis=0))
    ]
    if model == "recommended" and name == models.roles["baseline"]:
        result.attrs["notes"].append(
            "The recommended model is a constant, since no other was clearly better. "
            "--model searched uses the best one found."
        )
    return result


def predict_rows(
    models: SavedModels, values: np.ndarray, name: str, unseen: np.ndarray
) -> pd.DataFrame:
    """`prediction`; for numbers, a 90% interval; and the inputs unlike any seen in training."""
    prediction = models.predict(name, values) if len(values) else np.empty(0, int)
    if models.classes:
        result = pd.DataFrame(
            {"prediction": pd.Categorical.from_codes(prediction, _typed(models.classes))}
        )
    else:
        below, above = models.errors[name]
        result = pd.DataFrame(
            {"prediction": prediction, "lower": prediction + below, "upper": prediction + above}
        )
    return result.assign(outside_range=_outside_training(models, values, unseen))


def _typed(labels: list[str]) -> list[Any]:
    """Labels that are all truth values or all whole numbers, as such, to match the user's own."""
    if set(labels) <= {"True", "False"}:
        return [label == "True" for label in labels]
    whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", label) for label in labels)
    return [int(label) for label in labels] if whole else labels


def _outside_training(models: SavedModels, values: np.ndarray, unseen: np.ndarray) -> list[str]:
    """For each row, the names of the inputs whose value lies outside the training rows'."""
    seen = models.values
    outside = (values < np.fmin.reduce(seen)) | (values > np.fmax.reduce(seen))
    for j in np.flatnonzero(models.schema.n_levels):
        outside[:, j] = ~np.isin(values[:, j], seen[:, j]) & ~np.isnan(values[:, j])
    outside |= unseen
    names = np.array(models.schema.names)
    flags = [""] * len(values)
    for row in np.flatnonzero(outside.any(axis=1)):
        flags[row] = "; ".join(names[outside[row]])
    return flags
