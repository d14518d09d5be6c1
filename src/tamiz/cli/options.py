"""The options that several studies share, and running a study from the command line."""

from pathlib import Path
from typing import Annotated, Any

import typer

import tamiz
from tamiz.cli.groups import with_group
from tamiz.core.errors import printable


def option(panel: str, metavar: str | None, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


COLUMNS, SEARCH, SPLIT, RUNNING = "Columns", "What to try", "Test rows", "Running"

Tables = Annotated[list[str], typer.Argument(metavar="TABLE...", help="Table files.")]
Catalogs = Annotated[
    list[str],
    typer.Argument(metavar="CATALOG...", help="Catalog files, example:japan or example:chile."),
]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

Target = Annotated[
    list[str] | None,
    option(COLUMNS, "COL", "A column to predict; by default the last. Repeatable."),
]
Input = Annotated[list[str] | None, option(COLUMNS, "COL", "Predict only from these. Repeatable.")]
Ignore = Annotated[list[str] | None, option(COLUMNS, "COL", "Leave a column out. Repeatable.")]
Nominal = Annotated[list[str] | None, option(COLUMNS, "COL", "Treat as labels. Repeatable.")]
By = Annotated[str | None, option(COLUMNS, "COL", "Repeat for each value, and for all pooled.")]
Group = Annotated[str | None, option(SPLIT, "COL", "Keep rows with one value on one side.")]
Split = Annotated[
    str | None,
    option(SPLIT, "DATE|FRACTION", "Where the test period starts, or the training share."),
]
Folds = Annotated[int | None, option(SPLIT, "N", "Validation folds, 5 by default.")]
Repeats = Annotated[int | None, option(SPLIT, "N", "How many times to make a random split.")]
Prepare = Annotated[
    list[str] | None, option(SEARCH, "NAME,...", "Resamplers or preparations; chain them with +.")
]
Method = Annotated[list[str] | None, option(SEARCH, "NAME,...", "Methods; see `tamiz methods`.")]
Metric = Annotated[
    str | None, option(SEARCH, "NAME", "What to choose by; balanced_accuracy or mae by default.")
]
MinPpv = Annotated[float | None, option(SEARCH, "P", "The least share of alarms to come true.")]
Out = Annotated[
    Path | None, option(RUNNING, "DIR", "The run folder. The same study there is resumed.")
]
Seed = Annotated[int | None, option(RUNNING, "N", "The seed of all randomness, 0 by default.")]
Jobs = Annotated[int | None, option(RUNNING, "N", "Worker processes; by default one per core.")]
Cluster = Annotated[str | None, option(RUNNING, "ADDRESS", "A Dask scheduler to run on.")]
TimeLimit = Annotated[
    float | None, option(RUNNING, "SECONDS", "The limit for one fit of a cell, 300 by default.")
]
Quiet = Annotated[bool, typer.Option("--quiet", help="Show no progress.", rich_help_panel=RUNNING)]


_WHERE = {"out": Out, "jobs": Jobs, "cluster": Cluster, "quiet": Quiet}
with_where = with_group("running", _WHERE)
with_running = with_group("running", {**_WHERE, "seed": Seed, "time_limit": TimeLimit})


def run_study(study: str, data: list[str], running: dict[str, Any], **options: Any) -> None:
    """The command's parameters have the names of the Python call's."""
    typer.echo(printable(str(getattr(tamiz, study)(*data, out_under=Path(), **running, **options))))
