"""The noise study: which model survives noisy inputs, and which measurement matters most."""

from __future__ import annotations

from typing import Any

from tamiz.core.calls import python_call
from tamiz.studies.common.settings import Execution
from tamiz.studies.noise.settings import NoiseSettings
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.noise.plan import start


@python_call
def noise(*tables: Any, settings: NoiseSettings, execution: Execution) -> Run:
    """Find which model survives noisy inputs, and which measurement matters most.

    Models are trained on clean rows, and scored as noise is added to the test rows' inputs.
    The method is Borao Bermúdez's.

    Parameters
    ----------
    *tables : paths, pandas or Polars frames, a dict from names to those, or "example:shapes"
        Each table, and each target in it, is a data set of its own.
    {options}

    Returns
    -------
    Run

    Examples
    --------
    >>> import tamiz
    >>> run = tamiz.noise("example:circles", method="knn", level=[10, 30], splits=1, quiet=True)
    >>> run.entry()["robust"]["name"]
    'knn'
    """
    return start(tables, settings, execution)
