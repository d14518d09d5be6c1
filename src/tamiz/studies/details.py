"""The figures behind one data set's part of the report."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np

from tamiz.engine.predictions import PARTS
from tamiz.evaluation.splits import first_test
from tamiz.methods.names import METHODS
from tamiz.studies.analysis import PROCEDURE
from tamiz.studies.baselines import best_within

if TYPE_CHECKING:
    from tamiz.runs.models import SavedModels
    from tamiz.studies.analysis import Analysis

READABLE_SIZE = 31
_LEADERS = 12
_MOST_POINTS = 1200
_ENSEMBLES = (
    "adaboost-r2",
    "additive-regression",
    "bagging",
    "random-forest",
    "stacking",
    "voting",
)


def thinned(n_points: int, most: int = _MOST_POINTS) -> np.ndarray:
    """Evenly spread positions, few enough to draw."""
    return np.unique(np.linspace(0, n_points - 1, min(n_points, most)).astype(int))


def common_details(analysis: Analysis) -> dict[str, Any]:
    dataset, stored = analysis.dataset, analysis.predictions
    test = first_test(dataset.folds)
    leaders = analysis.ranked("validation", [n for n in analysis.names if n != PROCEDURE])
    notable = {*leaders[:_LEADERS], *analysis.roles.values(), *analysis.others}
    details = {
        "classes": dataset.classes,
        "inputs": dataset.schema.names,
        "tolerance": dataset.tolerance,
        "in_time": dataset.times is not None,
        "n_training": len(test.train),
        "n_test": len(test.held),
        "n_splits": dataset.n_splits,
        "n_folds": sum(f.split == 0 and f.part == "validation" for f in dataset.folds),
        "n_cells": len(stored.cells),
        "roles": analysis.roles,
        "members": {
            name: [stored.cells[member].name for member in vote.members]
            for name, vote in analysis.votes.items()
        },
        "leaderboard": [
            _scored(analysis, name) | {"place": place}
            for place, name in enumerate(leaders, 1)
            if name in notable
        ],
        "grid": _grid(analysis),
        "curves": _parameter_curves(analysis),
        "notes": _grouped_notes(analysis),
    }
    if dataset.classes:
        details["class_counts"] = {
            side: np.bincount(dataset.y[rows], minlength=dataset.n_classes)
            for side, rows in (("training", test.train), ("test", test.held))
        }
    return details


def _scored(analysis: Analysis, name: str) -> dict[str, Any]:
    return {"name": name} | {part: analysis.scores[part][name] for part in PARTS}


def _validation_score(analysis: Analysis, name: str) -> float:
    return analysis.scores["validation"][name][analysis.dataset.goal.metric]


def _grid(analysis: Analysis) -> dict[str, Any] | None:
    """Validation scores by preparation and method, each pairing at its best parameters."""
    cells = {cell.name: cell for cell in analysis.predictions.cells}
    rows = list(dict.fromkeys(cell.preparation for cell in cells.values()))
    columns = list(dict.fromkeys(cell.method.name for cell in cells.values()))
    if len(rows) < 2 or len(columns) < 2:
        return None
    scores = np.full((len(rows), len(columns)), np.nan)
    for name in reversed(analysis.ranked("validation", list(cells))):
        place = rows.index(cells[name].preparation), columns.index(cells[name].method.name)
        scores[place] = _validation_score(analysis, name)
    known = np.ma.masked_invalid(scores)
    return {
        "rows": rows,
        "columns": columns,
        "scores": scores,
        "row_means": known.mean(axis=1).filled(np.nan),
        "column_means": known.mean(axis=0).filled(np.nan),
    }


def _parameter_curves(analysis: Analysis) -> list[dict[str, Any]]:
    """For each numeric parameter that was varied, the best validation score at each value."""
    cells = {cell.name: cell for cell in analysis.predictions.cells}
    curves: dict[tuple[str, str], dict[float, float]] = defaultdict(dict)
    for name in analysis.ranked("validation", list(cells)):
        for spec in (*cells[name].steps, cells[name].method):
            for parameter, value in spec.parameters.items():
                if type(value) in (int, float):
                    curves[spec.name, parameter].setdefault(
                        value, _validation_score(analysis, name)
                    )
    return [
        {"title": f"{method}: {parameter}", "x": sorted(at), "y": [at[x] for x in sorted(at)]}
        for (method, parameter), at in sorted(curves.items())
        if len(at) > 1
    ]


def _grouped_notes(analysis: Analysis) -> list[dict[str, Any]]:
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for log in analysis.predictions.logs:
        for note in log.notes:
            cells[log.status, note].append(log.cell.name)
    order = ("failed", "skipped", "done")
    return [
        {"status": status, "note": note, "cells": names}
        for (status, note), names in sorted(cells.items(), key=lambda i: order.index(i[0][0]))
    ]


def tree_sizes(analysis: Analysis) -> dict[str, float]:
    """The size of each tree that was grown on the user's own columns and units."""
    return {
        log.cell.name: log.size("test") or 0
        for log in analysis.predictions.logs
        if log.status == "done" and not log.cell.steps
        if METHODS[log.cell.method.name].kind == "tree"
    }


def choose_readable_tree(analysis: Analysis) -> None:
    """Give the role "readable" to the best small tree or, if none is small, the smallest."""
    if sizes := tree_sizes(analysis):
        limit = max(READABLE_SIZE, min(sizes.values()))
        small = [name for name, size in sizes.items() if size <= limit]
        analysis.roles["readable"] = analysis.ranked("validation", small)[0]


def tree_details(analysis: Analysis, models: SavedModels) -> dict[str, Any] | None:
    if "readable" not in analysis.roles:
        return None
    name, dataset = analysis.roles["readable"], analysis.dataset
    tree = models.fit(models.members(name)[0]).estimator
    cells = {cell.name: cell for cell in analysis.predictions.cells}
    ensembles = [
        n for n, cell in cells.items() if cell.method.name in _ENSEMBLES and not cell.steps
    ]
    return _scored(analysis, name) | {
        "size": tree.size_,
        "svg": tree.to_svg(dataset.schema, dataset.target, dataset.classes),
        "text": tree.to_text(dataset.schema, dataset.target, dataset.classes),
        "ensembles": [_scored(analysis, n) for n in analysis.ranked("validation", ensembles)],
        "sizes": [
            {"family": cells[n].method.name, "size": size, "score": _validation_score(analysis, n)}
            | {"chosen": n == name}
            for n, size in tree_sizes(analysis).items()
        ],
    }


def regression_details(analysis: Analysis) -> dict[str, Any]:
    """Predicted against observed and the tolerance curve, on the test rows."""
    stored, dataset = analysis.predictions, analysis.dataset
    columns = stored.columns("test")
    observed, predicted = stored.truth.y[columns], analysis.tested.prediction[columns]
    baseline = analysis.contender(analysis.baseline).prediction[columns]
    widest = max(np.quantile(np.abs(observed - baseline), 0.9), 2 * (dataset.tolerance or 0))
    tolerances = np.linspace(0, widest or 1, 41)
    training = [dataset.y[fold.train] for fold in dataset.folds if fold.part == "test"]

    def share_within(tolerance: float, prediction: np.ndarray) -> float:
        return float(np.mean(np.abs(observed - prediction) <= tolerance * (1 + 1e-9)))

    def constant_within(tolerance: float) -> float:
        constants = np.array([best_within(y, tolerance) for y in training])
        return share_within(tolerance, constants[stored.split[columns]])

    shown = thinned(len(columns))
    return {
        "observed": observed[shown],
        "predicted": predicted[shown],
        "tolerances": tolerances,
        "searched_within": [share_within(t, predicted) for t in tolerances],
        "constant_within": [constant_within(t) for t in tolerances],
        "constant_at_tolerance": dataset.tolerance and constant_within(dataset.tolerance),
    }
