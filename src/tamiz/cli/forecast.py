"""`tamiz forecast`."""

import json
from typing import Annotated, Any

import typer

import tamiz
from tamiz.cli import options as o
from tamiz.core.errors import printable
from tamiz.tables.options import CatalogOptions


@o.with_flags
def forecast(
    run: o.RunFolder,
    catalogs: o.Catalogs,
    reading: CatalogOptions,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When the window starts, in UTC; by default now."),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Give each zone's chance of a target earthquake, from a saved run."""
    forecasts = tamiz.Run(run).forecast(*catalogs, at=at, **reading.given())
    if as_json:
        typer.echo(json.dumps(forecasts, indent=2))
    else:
        for zone in forecasts:
            typer.echo(printable(_sentence(zone)))
        typer.echo("This is a research tool, not a public warning.")
    for note in dict.fromkeys(note for zone in forecasts for note in zone["notes"]):
        typer.echo(printable(note), err=True)


def _sentence(zone: dict[str, Any]) -> str:
    if zone["probability"] is None:
        return f"{zone['name']}: no forecast."
    start, end = (zone[key][:16].replace("T", " ") for key in ("start", "end"))
    return (
        f"{zone['name']}, {start} to {end} UTC: {100 * zone['probability']:.4g}%, "
        f"{zone['ratio']:.1f} times the usual. Alarm {'ON' if zone['alarm'] else 'off'}."
    )
