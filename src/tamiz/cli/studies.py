"""A command for each study, made from its Python call, and `tamiz run`."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tamiz.cli.options import with_flags
from tamiz.core.calls import option_groups
from tamiz.core.errors import printable
from tamiz.engine.workers import started_early
from tamiz.studies import study_call
from tamiz.studies.common import from_file
from tamiz.studies.common.settings import Execution, Settings
from tamiz.tables.options import ReadingOptions


def study_command(name: str) -> Callable[..., None]:
    call = study_call(name)
    own = option_groups(call)["settings"]
    assert issubclass(own, Settings)

    def command(
        data: list[str], settings: Settings, execution: Execution, reading: ReadingOptions
    ) -> None:
        settings = replace(settings, reading=reading.given())
        execution = replace(execution, out_under=Path())
        # A study of a few named methods may be over before a worker could start.
        unsure = execution.cluster or (getattr(settings, "method", None) and not execution.jobs)
        with started_early(1 if unsure else execution.jobs):
            _show(call(*data, settings=settings, execution=execution))

    files = next(iter(inspect.signature(call).parameters)).removesuffix("s")
    argument = typer.Argument(metavar=f"{files.upper()}...", help=f"{files.title()} files.")
    command.__name__, command.__doc__ = name, (call.__doc__ or "").splitlines()[0]
    command.__annotations__ |= {"data": Annotated[list[str], argument]}
    command.__annotations__ |= {"settings": own, "reading": own.reader}
    return with_flags(command)


@with_flags
def run(
    study: Annotated[str, typer.Argument(metavar="STUDY.toml", help="The study's file.")],
    execution: Execution,
) -> None:
    """Run any study from its file, parameter grids included."""
    _show(inspect.unwrap(from_file.run)(study, execution=replace(execution, out_under=Path())))


def _show(finished: object) -> None:
    typer.echo(printable(str(finished)))
