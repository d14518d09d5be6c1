"""The space-time study: how well would the model have forecast where and when events came?"""

from __future__ import annotations

from typing import Any

from tamiz.core.calls import python_call
from tamiz.studies.backtest.settings import BacktestSettings
from tamiz.studies.common.settings import Execution
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.backtest.plan import start


@python_call
def backtest(*catalogs: Any, settings: BacktestSettings, execution: Execution) -> Run:
    """Test forecasts of where and when earthquakes occur against ETAS, on a catalog's later years.

    Parameters
    ----------
    *catalogs : paths, data frames, "example:japan" or "example:chile"
        They are merged into one catalog.
    {options}

    Returns
    -------
    Run

    Examples
    --------
    >>> import tamiz
    >>> scores = tamiz.backtest("example:japan", days=0, quiet=True).entry()["log_likelihood"]
    >>> scores["poisson"]["space"] < scores["etas"]["space"] < scores["model"]["space"]
    True
    """
    return start(catalogs, settings, execution)
