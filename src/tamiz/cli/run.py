"""`tamiz run`."""

from typing import Annotated, Any

import typer

from tamiz.cli import options as o


@o.with_where
def run(
    study: Annotated[str, typer.Argument(metavar="STUDY.toml", help="The study's file.")],
    running: dict[str, Any],
) -> None:
    """Run any study from its file, parameter grids included."""
    o.run_study("run", [study], running)
