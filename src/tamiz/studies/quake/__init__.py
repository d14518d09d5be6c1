"""The earthquake study: can any method forecast large events better than the aftershock law?"""

from __future__ import annotations

from typing import Any

from tamiz.core.calls import python_call
from tamiz.studies.common.settings import Execution
from tamiz.studies.quake.settings import QuakeSettings
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.quake.plan import start


@python_call
def quake(*catalogs: Any, settings: QuakeSettings, execution: Execution) -> Run:
    """Search for a way to forecast large earthquakes, and test it against the aftershock laws.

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
    >>> run = tamiz.quake("example:chile", prepare="none", method="c45-cs", quiet=True)
    >>> run.entry()["target"]
    'M6+ within 5 days'
    """
    return start(catalogs, settings, execution)
