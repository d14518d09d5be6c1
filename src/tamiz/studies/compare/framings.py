"""Classes made from a numeric target, for when its size is too hard to predict."""

from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from tamiz.core.rows import Rows
from tamiz.evaluation.goal import Goal
from tamiz.evaluation.metrics import metrics_for
from tamiz.evaluation.splits import first_test
from tamiz.runs.results.compare import Clustering
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.methods.framings import make_classes
lazy from tamiz.studies.compare.settings import CompareSettings

_FEWEST_VALUES_TO_FRAME = 30


class Framed(NamedTuple):
    """How classes were made, and the share of the target's variance that they explain."""

    framing: str | None = None
    variance_explained: float | None = None
    variance_scale: str | None = None
    clustering: Clustering | None = None


def is_skewed(dataset: Dataset) -> bool:
    """Whether a target looks like the size of rare large events: often zero, with a long tail."""
    if dataset.classes:
        return False
    y = dataset.y[first_test(dataset.folds).train]
    if y.min() < 0 or np.mean(y == 0) < 0.2 or len(np.unique(y)) < _FEWEST_VALUES_TO_FRAME:
        return False
    return bool(np.mean((y - y.mean()) ** 3) > 2 * y.std() ** 3)


def framed(dataset: Dataset, framing: str, settings: CompareSettings) -> tuple[Dataset, Framed]:
    """The same rows with classes for a target, and what the report says about those classes.

    The classes are made once, from the first split's training rows, so only that split is used.
    """
    folds = [fold for fold in dataset.folds if fold.split == 0]
    train = first_test(folds).train
    rows = Rows(dataset.values[train], dataset.schema.n_levels, dataset.y[train], 0)
    made = make_classes(rows, framing, settings.seed)
    n_classes = len(made.labels)
    applies = settings.metric in metrics_for(n_classes)
    classed = replace(
        dataset,
        name=f"{dataset.name} [{framing}]",
        y=np.asarray(made.assign(dataset.values, dataset.y), dtype=np.int64),
        classes=list(made.labels),
        folds=folds,
        goal=Goal(settings.metric if settings.metric and applies else "balanced_accuracy"),
        tolerance=None,
        blends=False,
        notices=[],
        asides=[],
    )
    found = made.diagnostics
    clustering = Clustering(**{field.name: found.get(field.name) for field in fields(Clustering)})
    return classed, Framed(framing, made.explained, found["scale"], clustering)
