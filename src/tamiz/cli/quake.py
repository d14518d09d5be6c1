"""`tamiz quake`."""

from typing import Annotated, Any

from tamiz.cli import options as o
from tamiz.cli.reading import CATALOG_OPTIONS, with_reading

_QUESTION = "What to forecast"


@with_reading(CATALOG_OPTIONS)
@o.with_running
def quake(
    data: o.Catalogs,
    reading: dict[str, Any],
    running: dict[str, Any],
    zone: Annotated[
        list[str] | None,
        o.option(_QUESTION, "NAME|LAT,LON,KM", "A named zone or a circle. Repeatable."),
    ] = None,
    magnitude: Annotated[
        list[float] | None, o.option(_QUESTION, "M", "The least target magnitude. Repeatable.")
    ] = None,
    mc: Annotated[
        float | None,
        o.option(_QUESTION, "M", "The magnitude of completeness; estimated by default."),
    ] = None,
    horizon: Annotated[
        float | None, o.option(_QUESTION, "DAYS", "The window, 5 by default.")
    ] = None,
    indicators: Annotated[
        str | None, o.option(o.SEARCH, "all|original", "`original` uses the published 16 alone.")
    ] = None,
    prepare: o.Prepare = None,
    method: o.Method = None,
    metric: o.Metric = None,
    min_ppv: o.MinPpv = None,
    split: o.Split = None,
) -> None:
    """Search for a way to forecast large earthquakes, and test it against the aftershock law."""
    o.run_study("quake", **locals())
