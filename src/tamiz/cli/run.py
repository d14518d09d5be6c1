"""`tamiz run`."""

from typing import Annotated

import typer

from tamiz.cli import options as o


def run(
    study: Annotated[str, typer.Argument(metavar="STUDY.toml", help="The study's file.")],
    out: o.Out = None,
    jobs: o.Jobs = None,
    cluster: o.Cluster = None,
    quiet: o.Quiet = False,
) -> None:
    """Run any study from its file, parameter grids included."""
    o.run_study("run", [study], out=out, jobs=jobs, cluster=cluster, quiet=quiet)
