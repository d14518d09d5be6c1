"""A forecast for one moment, straight from a catalog."""

from __future__ import annotations

from typing import Any

from tamiz.core.calls import python_call
from tamiz.studies.forecast.settings import ForecastSettings
from tamiz.tables.options import CatalogOptions
lazy from tamiz.runs.forecast import Forecasts
lazy from tamiz.studies.forecast.issuing import issue


@python_call
def forecast(*catalogs: Any, settings: ForecastSettings, reading: CatalogOptions) -> Forecasts:
    """Give the chances and numbers of earthquakes, from a model fitted up to this moment.

    Parameters
    ----------
    *catalogs : paths, data frames, "example:japan" or "example:chile"
        They are merged into one catalog. A `quake` run or its folder may come first, and then
        sets the default zones, magnitudes and horizon, and adds its alarms.
    {options}

    Returns
    -------
    list of dict
        An entry for each zone, magnitude and horizon, with `probability`, `ratio` (to the usual
        one), `expected`, `lower`, `upper` and more. The list's `zones` has the typed results.

    Examples
    --------
    >>> import tamiz
    >>> entries = tamiz.forecast("example:chile", at="2010-02-28", magnitude=6, horizon=7)
    >>> [(entry["zone"], entry["probability"] > 0.5) for entry in entries]
    [('Chile', True), ('M8.8 sequence of 2010-02-27', True)]
    """
    return issue(catalogs, settings, reading)
