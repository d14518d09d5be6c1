"""`tamiz serve`."""

from pathlib import Path
from typing import Annotated

import typer

from tamiz.core.errors import visible
lazy from tamiz.web.server import Server


def serve(
    folder: Annotated[
        Path, typer.Argument(help="Where the app finds and keeps its files and runs.")
    ] = Path(),
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="By default 8642, or any free one if that is taken."
        ),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Use Tamiz in a browser, on this machine only."""
    server = Server(folder, port)
    typer.echo(f"Tamiz is serving {visible(server.folder)} at", err=True)
    typer.echo(server.address)
    typer.echo("Press Ctrl+C to stop. Studies that are running will go on.", err=True)
    server.run(open_browser=not no_browser)
