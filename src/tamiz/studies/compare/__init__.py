"""The general study: which method predicts a table's column best, and does it beat a baseline?"""

from __future__ import annotations

from typing import Any

from tamiz.core.calls import python_call
from tamiz.studies.common.settings import Execution
from tamiz.studies.compare.settings import CompareSettings
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.compare.plan import start


@python_call
def compare(*tables: Any, settings: CompareSettings, execution: Execution) -> Run:
    """Find which method best predicts a column of a table, and whether it beats a baseline.

    Parameters
    ----------
    *tables : paths, pandas or Polars frames, a dict from names to those, or "example:fires"
        Each table, and each target in it, is a data set of its own.
    {options}

    Returns
    -------
    Run

    Examples
    --------
    >>> import tamiz
    >>> from sklearn.datasets import load_diabetes
    >>> table = load_diabetes(as_frame=True).frame
    >>> run = tamiz.compare(table, target="target", method=["linear", "reptree"], quiet=True)
    >>> run.entry()["verdict"], run.entry()["recommended"]["name"]
    ('beats_baseline', 'blend of 2')
    """
    return start(tables, settings, execution)
