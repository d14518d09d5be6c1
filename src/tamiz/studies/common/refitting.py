"""Fitting the chosen cells again, on every core that the study has."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

lazy from tamiz.engine.cells import Cell
lazy from tamiz.engine.fitting import FittedCell
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.models import SavedModels


@contextmanager
def fitting(wanted: Iterable[tuple[SavedModels, Cell]], runner: Runner) -> Iterator[None]:
    """Leave each cell fitted in its models, as `SavedModels.fit` would on first use.

    The workers fit while the block runs.
    """
    jobs = [(models, cell) for models, cell in wanted if cell.name not in models.fitted]
    copies = [(replace(models, fitted={}), cell) for models, cell in jobs]
    with closing(runner.map(_fit, copies)) as running:
        yield
        # Nothing is changed until all have ended, as the later jobs may still be on their way.
        results = list(running)
    for (models, cell), (fitted, refusals) in zip(jobs, results, strict=True):
        models.fitted[cell.name] = fitted
        models.not_refitted |= refusals


def fit_ahead(wanted: Iterable[tuple[SavedModels, Cell]], runner: Runner) -> None:
    """`fitting`, with nothing to do meanwhile."""
    with fitting(wanted, runner):
        pass


def _fit(job: tuple[SavedModels, Cell]) -> tuple[FittedCell, dict[str, str]]:
    models, cell = job
    # Workers get large arrays read-only, and kernels are compiled for writable ones.
    values, y = (np.require(np.asarray(a), requirements=["W"]) for a in (models.values, models.y))
    own = replace(models, values=values, y=y)
    return own.fit(cell), own.not_refitted
