"""From a table and one of its targets to a data set that the sweep can run."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema, is_nominal, label_text
from tamiz.engine.dataset import Dataset
from tamiz.evaluation.splits import first_test
from tamiz.studies.common.plans import goal
from tamiz.studies.common.table_splits import split_table
from tamiz.tables.records import records_of
from tamiz.tables.roles import giveaways

if TYPE_CHECKING:
    from tamiz.studies.common.settings import TableSettings
    from tamiz.studies.common.table import Table
    from tamiz.studies.common.table_splits import SplitRules

_POSITIVE_WORDS = ("positive", "yes", "true", "1")


def encode_target(
    column: pd.Series, *, as_classes: bool = False
) -> tuple[np.ndarray, list[str] | None]:
    """Class codes and the labels that occur, or numbers and None."""
    if column.nunique() < 2:
        raise InputError(
            f"The target {column.name!r} is always {label_text(column.iloc[0])}: with one class or "
            "value only, there is nothing to predict. Choose another --target."
        )
    if not (as_classes or is_nominal(column)):
        return Schema.numeric(1).encode(column.to_frame())[:, 0], None
    labels = column.astype("category").cat.remove_unused_categories()
    if len(labels.cat.categories) > max(20, len(labels) / 2):
        raise InputError(
            f"The target {column.name!r} has {len(labels.cat.categories)} different labels in "
            f"{len(labels)} rows, so it looks like an identifier. Choose another --target."
        )
    return labels.cat.codes.to_numpy(np.int64), [label_text(x) for x in labels.cat.categories]


def holds_classes(column: pd.Series) -> bool:
    """Labels, or two whole numbers such as 0 and 1."""
    values = column.dropna().unique()
    return is_nominal(column) or (
        len(values) == 2 and all(label_text(v).lstrip("-").isdigit() for v in values)
    )


def table_dataset(
    name: str,
    table: Table,
    target: str,
    settings: TableSettings,
    rules: SplitRules,
    *,
    as_classes: bool = False,
    positive: str | None = None,
    cut: float | None = None,
) -> Dataset:
    """A data set with its folds, and no cells yet."""
    table = table.known(target)
    y, classes = encode_target(table.frame[target], as_classes=as_classes)
    schema = Schema.of(table.frame[table.inputs])
    values = schema.encode(table.frame[table.inputs])
    splitting = split_table(table, values, y if classes else None, rules, cut)
    train = first_test(splitting.folds).train
    notices = table.notices + splitting.notices
    if classes and positive is None and (table.given is not None or table.time):
        _refuse_third_class(y, classes, train, target)
    if classes:
        y, classes = _positive_last(y, classes, train, positive)
    n_classes = len(classes or ())
    for j in giveaways(values[train], y[train], n_classes):
        notices.append(
            f"{schema.names[j]} alone gives {target} away almost perfectly. If it would not be "
            "known when predicting, leave it out with --ignore."
        )
    if dates := [c for c in table.inputs if pd.api.types.is_datetime64_any_dtype(table.frame[c])]:
        notices.append(
            f"Dates are used, and shown in trees, as days since 1970: {', '.join(dates)}."
        )
    repeated_files = table.given is not None and table.given.max() > 1
    return Dataset(
        name=name,
        target=target,
        schema=schema,
        values=values,
        y=y,
        classes=classes,
        folds=splitting.folds,
        origin=table.frame.index.to_numpy(),
        blocks=splitting.blocks,
        times=splitting.times,
        events=splitting.blocks if repeated_files else None,
        goal=goal(settings, n_classes),
        seed=settings.seed,
        time_limit=settings.time_limit,
        columns=records_of(table.frame, [*table.inputs, target]),
        notices=notices,
    )


def _refuse_third_class(y: np.ndarray, classes: list[str], train: np.ndarray, target: str) -> None:
    """One stray test label must not turn a two-class study into another kind."""
    unseen = np.setdiff1d(y, y[train])
    if len(unseen) and len(classes) - len(unseen) == 2:
        raise InputError(
            f"The training rows have two classes of {target!r}, but a test row has "
            f"{classes[unseen[0]]!r}. Correct it, or name the class to detect with --positive."
        )


def _positive_last(
    y: np.ndarray, classes: list[str], train: np.ndarray, asked: str | None
) -> tuple[np.ndarray, list[str]]:
    """Make the positive class code 1: the one asked for, or the rarer of two in training."""
    folded = [label.casefold() for label in classes]
    if asked is not None:
        if asked.casefold() not in folded:
            raise InputError(f"--positive {asked} is not a label. There are: {', '.join(classes)}.")
        positive = classes.index(asked) if asked in classes else folded.index(asked.casefold())
    elif len(classes) == 2:
        counts = np.bincount(y[train], minlength=2)
        positive = min((1, 0), key=lambda code: (counts[code], folded[code] not in _POSITIVE_WORDS))
    else:
        return y, classes
    negative = classes[1 - positive] if len(classes) == 2 else f"not {classes[positive]}"
    return (y == positive).astype(np.int64), [negative, classes[positive]]
