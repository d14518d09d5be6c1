"""The columns that a run's models ask for, described so that a form can be built from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tamiz.tables.cells import unaccented
from tamiz.tables.records import DATES, LABELS, NUMBERS
lazy from tamiz.runs.models import SavedModels
lazy from tamiz.tables.records import ColumnRecord

# The names of the east and north coordinates, and whether they may be degrees.
_AXES = [
    ("lon|long|lng|longitude|longitud", "lat|latitude|latitud", True),
    ("easting|east|utm ?x|este", "northing|north|utm ?y|norte", False),
    ("x|x ?(loc|coord|coordinate|pos)", "y|y ?(loc|coord|coordinate|pos)", False),
]
_MOST_PLACES = 3000


@dataclass(frozen=True)
class Input:
    """One column of the user's table.

    Attributes
    ----------
    record : its name, kind, unit and range.
    labels : those that the training rows have, if it holds labels.
    usual : the commonest label, the median number, or the latest date.
    """

    record: ColumnRecord
    labels: list[str]
    usual: str | float | None


@dataclass(frozen=True)
class Places:
    """The two inputs that say where a row is, and some of the training rows' (east, north)."""

    east: str
    north: str
    in_degrees: bool
    points: list[list[float]]


def inputs_of(models: SavedModels) -> list[Input]:
    return [_input(record, models) for record in models.columns if record.name != models.target]


def _input(record: ColumnRecord, models: SavedModels) -> Input:
    values = _training_values(record.name, models)
    known = values[~np.isnan(values)]
    if record.kind == DATES or not len(known):
        return Input(record, [], record.high)
    if record.kind != LABELS:
        # A value that occurs, so that a count stays whole.
        return Input(record, [], float(np.quantile(known, 0.5, method="lower")))
    labels = models.schema.levels[models.schema.names.index(record.name)] or []
    counts = np.bincount(known.astype(int))
    return Input(record, [labels[code] for code in counts.nonzero()[0]], labels[counts.argmax()])


def _training_values(name: str, models: SavedModels) -> np.ndarray:
    names = models.schema.names
    return models.values[:, names.index(name)] if name in names else np.empty(0)


def places_of(models: SavedModels) -> Places | None:
    """The coordinates among the inputs, known by their names; None if there are none."""
    numeric = [
        c.name for c in models.columns if c.kind == NUMBERS and c.name in models.schema.names
    ]
    for east_names, north_names, may_be_degrees in _AXES:
        east, north = _named(east_names, numeric), _named(north_names, numeric)
        if east and north:
            points = np.column_stack([_training_values(name, models) for name in (east, north)])
            points = np.unique(points[~np.isnan(points).any(axis=1)], axis=0)
            if len(points) > 1:
                in_degrees = may_be_degrees and bool((np.abs(points) <= (360, 90)).all())
                shown = points[:: len(points) // _MOST_PLACES + 1]
                return Places(east, north, in_degrees, shown.tolist())
    return None


def _named(pattern: str, names: Sequence[str]) -> str | None:
    """The first name that fits, but for its case, accents, punctuation and unit."""
    for name in names:
        plain = re.sub(r"[\W_]+", " ", re.sub(r"[(\[].*", "", unaccented(name))).strip().lower()
        if re.fullmatch(f"({pattern})( (deg|dd|m|km))?", plain):
            return name
    return None
