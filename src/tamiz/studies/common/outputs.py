"""One data set's share of a run folder: result rows, predictions and models."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from tamiz.core.rows import Rows
from tamiz.engine.baselines import best_constant, last_value
from tamiz.engine.fitting import Prepared
from tamiz.engine.predictions import PARTS
from tamiz.engine.tasks import fold_seed
from tamiz.evaluation.intervals import Intervals, floor_of
from tamiz.evaluation.splits import first_test
from tamiz.runs.models import SavedModels
from tamiz.runs.results.common import Coverage
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.methods.calibration import Calibration
lazy from tamiz.runs.folder import RunFolder


def result_rows(analysis: Analysis) -> list[dict[str, object]]:
    """A row for each part of each planned cell, vote and baseline."""
    rows = []

    def add(name: str, part: str, preparation: str, method: str, **columns: object) -> None:
        row: dict[str, object] = {
            "dataset": analysis.dataset.name,
            "preparation": preparation,
            "method": method,
        }
        row |= {"parameters": "", "part": part, "status": "done", "note": ""}
        row |= {"seconds": None, "size": None, "name": name}
        rows.append(row | columns | analysis.scores[part].get(name, {}))

    for log in analysis.predictions.logs:
        cell = log.cell
        for part in PARTS:
            add(
                cell.name,
                part,
                cell.preparation,
                cell.method.name,
                parameters=cell.parameters,
                status=log.status,
                note=" ".join(log.notes),
                seconds=round(log.seconds[part], 4),
                size=log.size(part),
            )
    baselines = [baseline.name for baseline in analysis.baselines]
    for name in analysis.others:
        for part in PARTS:
            if vote := analysis.votes.get(name):
                members = "; ".join(analysis.predictions.cells[m].name for m in vote.members)
                add(name, part, "vote", vote.kind, parameters=members, size=len(vote.members))
            else:
                add(name, part, "baseline" if name in baselines else "search", name)
    return rows


def write_predictions(analysis: Analysis, folder: RunFolder, file: str) -> None:
    """A row for each held-out row of each fold, and a column for each model."""
    stored, classes = analysis.predictions, analysis.dataset.classes
    labels = pa.array(classes or [], pa.string())

    def readable(values: np.ndarray) -> pa.Array:
        return pa.DictionaryArray.from_arrays(values, labels) if classes else pa.array(values)

    def write(name: str, columns: dict[str, object]) -> None:
        buffer = pa.BufferOutputStream()
        parquet.write_table(pa.table(place | columns), buffer, compression="zstd")
        folder.write(f"predictions/{name}.parquet", buffer.getvalue().to_pybytes())

    place = {
        "row": analysis.dataset.origin[stored.row],
        "split": stored.split,
        "fold": stored.fold,
        "part": np.where(stored.is_test, "test", "validation"),
        "observed": readable(stored.truth.y),
    }
    if analysis.dataset.issued is not None:
        place["time"] = analysis.dataset.issued[stored.row]
    contenders = [analysis.contender(name) for name in analysis.names]
    write(file, {c.name: readable(c.prediction) for c in contenders})
    if classes:
        write(f"{file}.confidence", {c.name: _one_column(c.confidence) for c in contenders})


def _one_column(confidence: np.ndarray) -> pa.Array:
    if confidence.ndim == 1:
        return pa.array(confidence)
    return pa.FixedSizeListArray.from_arrays(confidence.round(4).ravel(), confidence.shape[1])


def saved_models(analysis: Analysis, study: Any = None) -> SavedModels:
    """The models as the first split tested them."""
    dataset, stored = analysis.dataset, analysis.predictions
    fold = first_test(dataset.folds)
    number = dataset.folds.index(fold)
    rows = fold.train
    return SavedModels(
        target=dataset.target,
        schema=dataset.schema,
        classes=dataset.classes,
        values=dataset.values_for(number)[rows],
        y=dataset.y[rows],
        seed=fold_seed(dataset.seed, number),
        roles=analysis.roles,
        cells=stored.cells,
        votes=analysis.votes,
        thresholds=stored.thresholds,
        constant=best_constant(dataset, rows),
        last_value=None if dataset.periods is None else last_value(dataset, rows),
        metric=dataset.goal.metric,
        tolerance=dataset.tolerance,
        study=study,
        columns=dataset.columns,
        identifiers=dataset.identifiers,
        series=dataset.series,
    )


def calibrations(analysis: Analysis) -> dict[str, Calibration]:
    """Each model's, for a table's classes. A catalog has a probability model of its own."""
    wanted = analysis.dataset.classes and analysis.dataset.issued is None
    return {name: analysis.calibration(name) for name in analysis.names if wanted}


def _every_row(dataset: Dataset) -> np.ndarray:
    """Every row, once. Fold files repeat them, so their first split holds all there are."""
    fold = first_test(dataset.folds)
    repeats = dataset.split.kind == "file"
    return np.union1d(fold.train, fold.held) if repeats else np.arange(len(dataset.y))


def final_models(analysis: Analysis, study: Any = None) -> SavedModels:
    """The models that a table's run keeps, with intervals from every held-out error."""
    everywhere = np.arange(len(analysis.predictions.row))
    names = [] if analysis.dataset.classes else analysis.names
    intervals = {name: _intervals(analysis, name, everywhere) for name in names}
    return replace(_refitted_models(analysis), intervals=intervals, study=study)


def _refitted_models(analysis: Analysis) -> SavedModels:
    """The same choices, to be fitted on all the rows."""
    tested = saved_models(analysis)
    dataset, rows = analysis.dataset, _every_row(analysis.dataset)
    levelled = dataset
    if dataset.calendar and not dataset.classes:
        # Even a constant should be at the level that the series has reached.
        every = Rows(dataset.values, dataset.schema.n_levels, dataset.y, 0)
        levelled = replace(
            dataset, y=Prepared.of(every, dataset.schema, 0).after(dataset.calendar).rows.y
        )
    return replace(
        tested,
        values=dataset.values[rows],
        y=dataset.y[rows],
        constant=best_constant(levelled, rows),
        last_value=None if dataset.periods is None else last_value(dataset, rows),
        tested=(
            np.searchsorted(rows, first_test(dataset.folds).train),
            tested.constant,
            tested.last_value,
        ),
    )


def interval_coverage(analysis: Analysis) -> Coverage:
    """How the recommended model's intervals from validation rows do on the test rows."""
    stored, name = analysis.predictions, analysis.recommended
    columns = stored.columns("test")
    observed, predicted = stored.truth.y[columns], analysis.contender(name).prediction[columns]
    intervals = _intervals(analysis, name, stored.columns("validation"))
    lower, upper = intervals.around(predicted, _ahead(analysis, columns))
    slack = 1e-9 * np.abs(observed)
    inside = (lower - slack <= observed) & (observed <= upper + slack)
    varies = name != analysis.baseline and len(columns) >= 40
    quarters = np.array_split(inside[np.argsort(predicted, kind="stable")], 4) if varies else []
    return Coverage(name, float(inside.mean()), [float(each.mean()) for each in quarters])


def _intervals(analysis: Analysis, name: str, columns: np.ndarray) -> Intervals:
    observed, predicted = analysis.predictions.truth.y, analysis.contender(name).prediction
    fitted = Intervals.fit(observed[columns], predicted[columns], _ahead(analysis, columns))
    return replace(fitted, floor=floor_of(analysis.dataset.y))


def _ahead(analysis: Analysis, columns: np.ndarray) -> np.ndarray | None:
    """How long after its fold's last training row each held-out row comes."""
    times, stored = analysis.dataset.times, analysis.predictions
    if times is None:
        return None
    ends = np.array([times[fold.train].max() for fold in analysis.dataset.folds])
    return np.maximum(times[stored.row[columns]] - ends[stored.fold[columns]], 0)
