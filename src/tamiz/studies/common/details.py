"""The figures behind one data set's part of the report."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from tamiz.engine.cells import PROCEDURE
from tamiz.evaluation.splits import first_test
from tamiz.runs.results.common import (
    CellNote,
    ParameterCurve,
    Placed,
    Scored,
    ScoreGrid,
    SearchDetails,
)
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.engine.predictions import CellLog

_LEADERS = 12
_MOST_POINTS = 1200


def thinned(n_points: int, most: int = _MOST_POINTS) -> np.ndarray:
    """Evenly spread positions, few enough to draw."""
    return np.unique(np.linspace(0, n_points - 1, min(n_points, most)).astype(int))


def search_details(analysis: Analysis) -> SearchDetails:
    dataset, stored = analysis.dataset, analysis.predictions
    test = first_test(dataset.folds)
    leaders = analysis.ranked("validation", [n for n in analysis.names if n != PROCEDURE])
    notable = {*leaders[:_LEADERS], *analysis.roles.values(), *analysis.others}
    counts = {
        side: np.bincount(dataset.y[rows], minlength=dataset.n_classes).tolist()
        for side, rows in (("training", test.train), ("test", test.held))
        if dataset.classes
    }
    return SearchDetails(
        classes=dataset.classes,
        inputs=dataset.schema.names,
        tolerance=dataset.tolerance,
        in_time=dataset.times is not None,
        n_training=len(test.train),
        n_test=len(test.held),
        n_splits=dataset.n_splits,
        n_folds=sum(f.split == 0 and f.part == "validation" for f in dataset.folds),
        n_cells=len(stored.cells),
        roles=analysis.roles,
        members={
            name: [stored.cells[member].name for member in vote.members]
            for name, vote in analysis.votes.items()
        },
        leaderboard=[
            Placed(**vars(scored(analysis, name)), place=place)
            for place, name in enumerate(leaders, 1)
            if name in notable
        ],
        grid=_grid(analysis),
        curves=_parameter_curves(analysis),
        notes=cell_notes((log.cell.name, log) for log in stored.logs),
        class_counts=counts or None,
        resampled=resampled_counts(analysis) or None,
    )


def resampled_counts(analysis: Analysis) -> dict[str, list[int]]:
    """By preparation, the first split's training rows of each class, where it changed them."""
    stored, folds = analysis.predictions, analysis.dataset.folds
    outcomes = stored.outcomes[folds.index(first_test(folds))]
    counts = {c.preparation_label: outcomes[c.name].class_counts for c in stored.cells}
    return {name: each for name, each in counts.items() if each}


def scored(analysis: Analysis, name: str) -> Scored:
    return Scored(name, analysis.scores["test"][name], analysis.scores["validation"][name])


def validation_score(analysis: Analysis, name: str) -> float:
    return analysis.scores["validation"][name][analysis.dataset.goal.metric]


def _grid(analysis: Analysis) -> ScoreGrid | None:
    """Validation scores by preparation and method, each pairing at its best parameters."""
    cells = {cell.name: cell for cell in analysis.predictions.cells}
    rows = list(dict.fromkeys(cell.preparation for cell in cells.values()))
    columns = list(dict.fromkeys(cell.method.name for cell in cells.values()))
    if len(rows) < 2 or len(columns) < 2:
        return None
    scores = np.full((len(rows), len(columns)), np.nan)
    for name in reversed(analysis.ranked("validation", list(cells))):
        place = rows.index(cells[name].preparation), columns.index(cells[name].method.name)
        scores[place] = validation_score(analysis, name)
    known = np.ma.masked_invalid(scores)
    means = (known.mean(axis=axis).filled(np.nan) for axis in (1, 0))
    return ScoreGrid(rows, columns, scores, *means)


def _parameter_curves(analysis: Analysis) -> list[ParameterCurve]:
    """For each numeric parameter that was varied, the best validation score at each value."""
    cells = {cell.name: cell for cell in analysis.predictions.cells}
    curves: dict[tuple[str, str], dict[float, float]] = defaultdict(dict)
    for name in analysis.ranked("validation", list(cells)):
        for spec in (*cells[name].steps, cells[name].method):
            for parameter, value in spec.parameters.items():
                if type(value) in (int, float):
                    curves[spec.name, parameter].setdefault(value, validation_score(analysis, name))
    return [
        ParameterCurve(f"{method}: {parameter}", *np.array(sorted(at.items())).T)
        for (method, parameter), at in sorted(curves.items())
        if len(at) > 1
    ]


def cell_notes(logs: Iterable[tuple[str, CellLog]]) -> list[CellNote]:
    """Each failure, skip or fallback once, from logs and the names to list them under."""
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, log in logs:
        for note in log.notes:
            # Each cell that a race drops has its own score, which results.csv keeps.
            cells[log.status, re.sub(r" \(\w+ \S+\)$", "", note)].append(name)
    notes = [CellNote(status, note, names) for (status, note), names in cells.items()]
    return sorted(notes, key=lambda note: ("failed", "skipped", "done").index(note.status))
