"""Which of a table's quantities predict which, and how well each can be estimated."""

from __future__ import annotations

from typing import Any

from tamiz.core.calls import python_call
from tamiz.studies.common.settings import Execution
from tamiz.studies.relate.settings import RelateSettings
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.relate.plan import start


@python_call
def relate(*table: Any, settings: RelateSettings, execution: Execution) -> Run:
    """Map which of a table's quantities predict which, and how well each can be estimated.

    Parameters
    ----------
    *table : a path, or a pandas or Polars frame
        One table, with a row for each job.
    {options}

    Returns
    -------
    Run

    Examples
    --------
    >>> import numpy as np, pandas as pd, tamiz
    >>> area, scatter = np.random.default_rng(0).uniform(50, 500, (2, 60))
    >>> jobs = pd.DataFrame({"area": area, "waste": 3 * area + scatter / 5})
    >>> run = tamiz.relate(jobs, size="area", target="waste", method="size-ratio", quiet=True)
    >>> run.entry()["verdict"], run.entry()["predictors"]
    ('beats_baseline', ['area'])
    """
    return start(table, settings, execution)
