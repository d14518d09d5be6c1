"""The figures behind a data set's readable tree, and behind its charts of a numeric target."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tamiz.engine.baselines import best_within
from tamiz.methods.names import METHODS
from tamiz.runs.results.compare import ReadableTree, RegressionFit, TreeSize
from tamiz.studies.common.details import scored, thinned, validation_score

if TYPE_CHECKING:
    from tamiz.engine.analysis import Analysis
    from tamiz.runs.models import SavedModels

READABLE_SIZE = 31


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


def tree_details(analysis: Analysis, models: SavedModels) -> ReadableTree | None:
    if "readable" not in analysis.roles:
        return None
    name, dataset = analysis.roles["readable"], analysis.dataset
    tree = models.fit(models.members(name)[0]).estimator
    cells = {cell.name: cell for cell in analysis.predictions.cells}
    ensembles = [
        n
        for n, cell in cells.items()
        if not cell.steps and METHODS[cell.method.name].traits(dataset.n_classes).ensemble
    ]
    return ReadableTree(
        **vars(scored(analysis, name)),
        size=tree.size_,
        svg=tree.to_svg(dataset.schema, dataset.target, dataset.classes),
        text=tree.to_text(dataset.schema, dataset.target, dataset.classes),
        ensembles=[scored(analysis, n) for n in analysis.ranked("validation", ensembles)],
        sizes=[
            TreeSize(cells[n].method.name, size, validation_score(analysis, n), n == name)
            for n, size in tree_sizes(analysis).items()
        ],
    )


def regression_details(analysis: Analysis) -> RegressionFit:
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
    return RegressionFit(
        observed=observed[shown],
        predicted=predicted[shown],
        tolerances=tolerances,
        searched_within=np.array([share_within(t, predicted) for t in tolerances]),
        constant_within=np.array([constant_within(t) for t in tolerances]),
        constant_at_tolerance=dataset.tolerance and constant_within(dataset.tolerance),
    )
