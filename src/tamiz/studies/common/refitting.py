"""Fitting the chosen cells again, on every core that the study has."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

lazy from tamiz.engine.cells import Cell
lazy from tamiz.engine.fitting import FittedCell
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.models import SavedModels


def fit_ahead(wanted: Iterable[tuple[SavedModels, Cell]], runner: Runner) -> None:
    """Leave each cell fitted in its models, as `SavedModels.fit` would on first use."""
    jobs = list(wanted)
    for (models, cell), (fitted, refusals) in zip(jobs, runner.map(_fit, jobs), strict=True):
        models.fitted[cell.name] = fitted
        models.not_refitted |= refusals


def _fit(job: tuple[SavedModels, Cell]) -> tuple[FittedCell, dict[str, str]]:
    models, cell = job
    # Workers get large arrays read-only, and kernels are compiled for writable ones.
    values, y = (np.require(np.asarray(a), requirements=["W"]) for a in (models.values, models.y))
    own = replace(models, values=values, y=y)
    return own.fit(cell), own.not_refitted
