"""`tamiz predict`."""

import sys
from typing import Annotated

import typer

import tamiz
from tamiz.cli import options as o
from tamiz.core.errors import printable
from tamiz.tables.options import TableOptions
lazy from tamiz.tables.writing import to_csv


@o.with_flags
def predict(
    run: o.RunFolder,
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The rows to predict.")],
    reading: TableOptions,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of the run's data sets.")
    ] = None,
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="recommended, searched, baseline, readable, global, or a name from results.csv.",
        ),
    ] = "recommended",
    tested: Annotated[
        bool,
        typer.Option("--tested", help="Use the model as it was tested, without the test rows."),
    ] = False,
) -> None:
    """Predict new rows with a saved run, as CSV on standard output."""
    predictions = tamiz.Run(run).predict(
        table, dataset=dataset, model=model, tested=tested, **reading.given()
    )
    for note in predictions.attrs.get("notes", ()):
        typer.echo(printable(note), err=True)
    text = to_csv(predictions)
    typer.echo(printable(text) if sys.stdout.isatty() else text.encode(), nl=False)
