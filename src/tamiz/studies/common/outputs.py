"""One data set's share of a run folder: result rows, predictions and models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from tamiz.engine.baselines import best_constant
from tamiz.engine.predictions import PARTS
from tamiz.engine.tasks import fold_seed
from tamiz.evaluation.intervals import Intervals
from tamiz.evaluation.splits import first_test
from tamiz.runs.models import SavedModels

if TYPE_CHECKING:
    from tamiz.engine.analysis import Analysis
    from tamiz.runs.folder import RunFolder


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
    if analysis.dataset.n_classes == 2:
        write(f"{file}.confidence", {c.name: c.confidence for c in contenders})


def saved_models(analysis: Analysis, study: Any = None) -> SavedModels:
    """The models as they were tested or, after repeated splits, for fitting on all rows."""
    dataset, stored = analysis.dataset, analysis.predictions
    fold = first_test(dataset.folds)
    number = dataset.folds.index(fold)
    rows = fold.train if dataset.n_splits == 1 else np.union1d(fold.train, fold.held)
    columns = stored.columns("validation")
    intervals = {
        name: Intervals.fit(stored.truth.y[columns], analysis.contender(name).prediction[columns])
        for name in ([] if dataset.classes else analysis.names)
    }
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
        intervals=intervals,
        study=study,
        columns=dataset.columns,
    )
