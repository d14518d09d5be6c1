"""tamiz fetch: a catalog from an FDSN event service."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tamiz.core.errors import InputError
lazy from tamiz.seismic.catalogs.fdsn import Query, fetch_catalog, update_catalog
lazy from tamiz.seismic.zones import parse_zone

_OTHER_FORMATS = (".gz", ".parquet", ".xlsx", ".xls", ".ods", ".json", ".geojson", ".xml")


def fetch(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    zone: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ZONE",
            help="A name, LAT,LON,RADIUS_KM or a polygon file. By default the whole world.",
        ),
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first moment, in UTC.")
    ] = None,
    end: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last moment. By default the present.")
    ] = None,
    min_magnitude: Annotated[
        float | None,
        typer.Option(
            "--min-magnitude", "--magnitude", metavar="M", help="The smallest magnitude to get."
        ),
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="The service's base address. By default the USGS's.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Bring an earlier download in --out up to date.")
    ] = False,
    timeout: Annotated[
        float,
        typer.Option(
            min=0.01, max=86_400, metavar="SECONDS", help="How long to wait for the service."
        ),
    ] = 120,
) -> None:
    """Download an earthquake catalog from an FDSN event service."""

    def progress(news: str) -> None:
        typer.echo(news, err=True)

    if zone and len(zone) > 1:
        raise InputError("Fetch one --zone to a file. `tamiz quake` merges any number of files.")
    if out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"--out {out}: the catalog is saved as CSV. End the name with .csv.")
    options = {
        "start": start,
        "zone": parse_zone(zone[0]) if zone else None,
        "min_magnitude": min_magnitude,
        "url": url,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if update and (out.exists() or start is None):
        n_events = update_catalog(out, end, given, timeout, progress)
    elif start is None:
        raise InputError("Say where the catalog should begin, as in --start 2000-01-01.")
    else:
        n_events = fetch_catalog(Query(end=end, **given), out, timeout, progress)
    typer.echo(f"{typer.format_filename(out)} holds {n_events:,} events.")
