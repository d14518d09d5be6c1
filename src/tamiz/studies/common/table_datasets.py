"""From a table and one of its targets to a data set that the sweep can run."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema, is_nominal, label_text
from tamiz.core.wording import some
from tamiz.engine.cells import Spec
from tamiz.engine.dataset import Aside, Dataset
from tamiz.engine.fitting import build
from tamiz.evaluation.metrics import metrics_for
from tamiz.evaluation.splits import first_test
from tamiz.methods.names import METHODS
from tamiz.studies.common.plans import goal, quick_cells
from tamiz.studies.common.table_splits import split_table
from tamiz.tables.records import records_of
from tamiz.tables.roles import giveaways
from tamiz.tables.targets import MOST_CLASSES, holds_classes, positive_last, readings, stray_labels
lazy from tamiz.methods.preparations import Calendar
lazy from tamiz.methods.preparations.level import SlowPart
lazy from tamiz.studies.common.settings import TableSettings
lazy from tamiz.studies.common.table import Table
lazy from tamiz.studies.common.table_splits import SplitRules, Splitting


@dataclass(frozen=True)
class Target:
    """A column to predict, whether as classes, and the class to detect if the user named one."""

    column: str
    as_classes: bool = False
    positive: str | None = None


def targets_for(
    table: Table, column: str, settings: TableSettings, positive: str | None = None
) -> list[Target]:
    """Each way to read a target that the metric and the methods allow, the likelier first."""
    if positive is not None:
        return [Target(column, True, positive)]
    frame = table.training_file()
    n_classes = int((frame[column].value_counts() > 1).sum())

    def allowed(n_classes: int) -> bool:
        serves = not settings.method or any(METHODS[m].serves(n_classes) for m in settings.method)
        for_numbers = getattr(settings, "tolerance", None) or getattr(settings, "framing", None)
        scored = settings.metric in (None, *metrics_for(n_classes))
        return serves and scored and not (n_classes and for_numbers)

    ways = readings(frame, column, table.inputs)
    if not holds_classes(frame[column]):
        ways = [way for way in ways if allowed(n_classes * way)] or [False]
    return [Target(column, way) for way in ways]


def table_dataset(
    name: str, table: Table, target: Target, settings: TableSettings, rules: SplitRules
) -> Dataset:
    """A data set with its folds, and no cells yet."""
    table = table.known(target.column)
    if target.as_classes and target.positive is None:
        table = _without_strays(table, target.column)
    y, classes = _encoded(table.frame[target.column], target.as_classes)
    schema = Schema.of(table.frame[table.inputs])
    values = schema.encode(table.frame[table.inputs])
    splitting = split_table(table, values, y if classes else None, rules)
    if classes and target.positive is None and (table.given is not None or table.time):
        _refuse_third_class(y, classes, first_test(splitting.folds).train, target.column)
    if classes:
        y, classes = positive_last(y, classes, target.positive)
    dates = [c for c in table.inputs if pd.api.types.is_datetime64_any_dtype(table.frame[c])]
    notices = table.notices + splitting.notices
    if as_days := [column for column in dates if column != table.time]:
        notices.append(f"Dates are used, and shown in trees, as days since 1970: {some(as_days)}.")
    slow = None if classes else _slow_part(table, y, splitting)
    patterned = slow is not None and bool(slow.slope or slow.cyclic) and table.time in table.inputs
    wanders = slow is not None and slow.gain >= 0.1 and slow.fading == 1 and not slow.cyclic
    repeated_files = table.given is not None and table.given.max() > 1
    return Dataset(
        name=name,
        target=target.column,
        schema=schema,
        values=values,
        y=y,
        classes=classes,
        split=splitting.split,
        batches=table.group,
        batch_labels=table.frame[table.group] if table.group else None,
        series=table.series(),
        folds=splitting.folds,
        origin=table.frame.index.to_numpy(),
        blocks=splitting.blocks,
        times=splitting.times,
        periods=splitting.periods,
        calendar=_calendar(table, schema) if table.time in table.inputs else None,
        patterned=patterned,
        # Three windows are too few to show that a series which wanders has no usual value.
        handicaps={"constant": 1.0} if wanders else {},
        events=splitting.blocks if repeated_files else None,
        goal=goal(settings, len(classes or ())),
        seed=settings.seed,
        time_limit=settings.time_limit,
        identifiers=table.identifiers,
        columns=records_of(table.frame, [*table.inputs, target.column]),
        notices=notices,
    )


def with_asides(table: Table, planned: Callable[[Table], Dataset]) -> Dataset:
    """The data set that `planned` makes of a table, with the questions that stand beside it.

    If batches were found, one is about new rows of known batches. If an input nearly copies the
    target, one is about the other inputs.
    """
    try:
        dataset = planned(table)
    except InputError as error:
        if not table.found or "--split" not in error.for_command:
            raise
        columns = " and ".join(getattr(table, role) for role in table.found)
        hint = f"The rows were split by {columns}; --independent splits them at random."
        raise InputError(f"{error.for_command} {hint}") from error
    if "group" in table.found:
        with suppress(InputError):
            dataset.asides.append(_known_batches(table, planned))
    train = first_test(dataset.folds).train
    found = giveaways(dataset.values[train], dataset.y[train], dataset.n_classes)
    copies = [name for j in found if (name := dataset.schema.names[j]) not in table.time_columns]
    if copies:
        dataset.notices.append(
            f"{' or '.join(copies[:3])} alone gives {dataset.target} away almost perfectly. If it "
            "would not be known when predicting, leave it out with --ignore."
        )
    if copies and (rest := [name for name in table.inputs if name not in copies]):
        with suppress(InputError):
            dataset.asides.append(Aside("without", copies, planned(replace(table, inputs=rest))))
    return dataset


def _known_batches(table: Table, planned: Callable[[Table], Dataset]) -> Aside:
    """A quick search in which a batch's label is an input, and a label even if it is a number."""
    options, known = ["--independent"], table.without_found("group")
    if table.label and not is_nominal(labels := table.frame[table.label]):
        options += ["--nominal", table.label]
        labels = labels.map(label_text, na_action="ignore").astype("category")
        known = replace(known, frame=table.frame.assign(**{table.label: labels}))
    if table.time and "time" in table.found:
        options += ["--time", table.time]
    dataset = planned(known)
    dataset.plan(quick_cells(dataset))
    return Aside("known_batches", [str(table.group)], dataset, shlex.join(options))


def _calendar(table: Table, schema: Schema) -> Spec:
    dates = pd.api.types.is_datetime64_any_dtype(table.frame[table.time])
    parts = table.date_parts.among(schema.names).parameters(schema)
    return Spec("calendar", {"time": table.time, "dates": dates, **parts})


def _slow_part(table: Table, y: np.ndarray, splitting: Splitting) -> SlowPart | None:
    """The trend, level and cycles of the first split's training rows."""
    if table.time is None:
        return None
    train = first_test(splitting.folds).train
    frame = table.frame[list(dict.fromkeys([*table.time_columns, *table.inputs]))]
    schema = Schema.of(frame)
    step: Calendar = build(_calendar(table, schema), 0, schema, 0)
    step.prepare_rows(Rows(schema.encode(frame)[train], schema.n_levels, y[train], 0))
    return step.slow_


def _without_strays(table: Table, target: str) -> Table:
    column = table.frame[target]
    stray = column.isin(stray_labels(column)).to_numpy()
    if not stray.any():
        return table
    named = [f"{label_text(label)!r} (data row {row + 1})" for row, label in column[stray].items()]
    notice = f"Left out, since no other row has that class of {target}: {some(named)}."
    return table.rows(np.flatnonzero(~stray), notices=[*table.notices, notice])


def _encoded(column: pd.Series, as_classes: bool) -> tuple[np.ndarray, list[str] | None]:
    """Class codes and the labels that occur, or numbers and None."""
    if (n_labels := column.nunique()) < 2:
        raise InputError(
            f"The target {column.name!r} is always {label_text(column.iloc[0])}: with one class or "
            "value only, there is nothing to predict. Choose another --target."
        )
    if not (as_classes or is_nominal(column)):
        return Schema.numeric(1).encode(column.to_frame())[:, 0], None
    if n_labels > max(20, len(column) / 2):
        raise InputError(
            f"The target {column.name!r} has {n_labels:,} different labels in "
            f"{len(column):,} rows, so it looks like an identifier. Choose another --target."
        )
    if n_labels > MOST_CLASSES:
        raise InputError(
            f"The target {column.name!r} has {n_labels:,} classes, and the limit is "
            f"{MOST_CLASSES}. Merge the rare ones, or choose another --target."
        )
    labels = column.astype("category").cat.remove_unused_categories()
    return labels.cat.codes.to_numpy(np.int64), [label_text(x) for x in labels.cat.categories]


def _refuse_third_class(y: np.ndarray, classes: list[str], train: np.ndarray, target: str) -> None:
    """Test labels must not turn a two-class study into another kind."""
    unseen = np.setdiff1d(y, y[train])
    if len(unseen) and len(classes) - len(unseen) == 2:
        raise InputError(
            f"The training rows have two classes of {target!r}, but a test row has "
            f"{classes[unseen[0]]!r}. Correct it, or name the class to detect with --positive."
        )
