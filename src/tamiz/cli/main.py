"""The entry point: the list of commands, and errors as short messages."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from tamiz import __version__
from tamiz.cli import fetch, forecast, inspect, methods, predict, report, serve, studies
from tamiz.core.errors import InputError, printable
from tamiz.core.process import make_lean
from tamiz.studies import STUDIES

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_COMMANDS: tuple[Callable[..., None], ...] = (
    *map(studies.study_command, STUDIES),
    studies.run,
    report.report,
    predict.predict,
    forecast.forecast,
    inspect.inspect,
    fetch.fetch,
    methods.methods,
    serve.serve,
)
for command in _COMMANDS:
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"tamiz {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Run hundreds of modelling methods, and learn whether any beats a simple baseline."""


def main() -> None:
    make_lean()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not fail a finished study.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="tamiz")
    except InputError as error:
        typer.echo(printable(f"Error: {error.for_command}"), err=True)
        sys.exit(2)
