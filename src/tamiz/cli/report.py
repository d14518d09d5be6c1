"""`tamiz report`."""

import typer

import tamiz
from tamiz.cli import options as o
from tamiz.core.errors import printable


def report(run: o.RunFolder) -> None:
    """Write a run's report.html and figures again, from its stored results."""
    typer.echo(printable(f"Report: {tamiz.render(run)}"))
