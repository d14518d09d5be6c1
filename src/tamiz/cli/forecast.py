"""`tamiz forecast`."""

import json
from typing import Annotated

import typer

from tamiz.cli import options as o
from tamiz.core.errors import printable
from tamiz.studies.forecast.settings import ForecastSettings
from tamiz.tables.options import CatalogOptions
lazy from tamiz.report.sentences.forecast import as_text
lazy from tamiz.studies.forecast.issuing import issue


@o.with_flags
def forecast(
    catalogs: Annotated[
        list[str],
        typer.Argument(
            metavar="[RUN] CATALOG...",
            help="Catalog files, example:japan or example:chile. A `quake` run may come first, "
            "to forecast its zones with its alarms.",
        ),
    ],
    settings: ForecastSettings,
    reading: CatalogOptions,
    as_json: o.Json = False,
) -> None:
    """Give the chances and numbers of earthquakes, from a model fitted up to this moment."""
    forecasts = issue(catalogs, settings, reading)
    typer.echo(json.dumps(forecasts, indent=2) if as_json else printable(as_text(forecasts)))
    for note in dict.fromkeys(note for entry in forecasts for note in entry["notes"]):
        typer.echo(printable(note), err=True)
    if settings.out is not None:
        typer.echo(printable(f"Bulletin: {settings.out / 'forecast.html'}"), err=as_json)
