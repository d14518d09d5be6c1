"""`tamiz relate`."""

from typing import Annotated, Any

import typer

from tamiz.cli import options as o
from tamiz.cli.reading import TABLE_OPTIONS, with_reading


@with_reading(TABLE_OPTIONS)
@o.with_running
def relate(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A table with a row for each job.")],
    reading: dict[str, Any],
    running: dict[str, Any],
    size: Annotated[
        str | None, o.option(o.COLUMNS, "COL", "How big a job is, such as its floor area.")
    ] = None,
    by: o.By = None,
    target: Annotated[
        list[str] | None,
        o.option(o.COLUMNS, "COL", "A column to estimate; by default each in turn. Repeatable."),
    ] = None,
    input: o.Input = None,
    ignore: o.Ignore = None,
    nominal: o.Nominal = None,
    zero_missing: Annotated[
        bool,
        typer.Option(
            "--zero-missing", help='Read a zero as "not recorded".', rich_help_panel=o.COLUMNS
        ),
    ] = False,
    mute: Annotated[
        float | None,
        o.option(o.COLUMNS, "SHARE", "Leave out columns emptier than this, 0.5 by default."),
    ] = None,
    cases: Annotated[
        str | None,
        o.option(o.SEARCH, "few|all", "Vary one cleaning choice at a time, or combine them all."),
    ] = None,
    prepare: o.Prepare = None,
    method: o.Method = None,
    metric: Annotated[
        str | None, o.option(o.SEARCH, "NAME", "What to choose by: mae (the default), rmse or rae.")
    ] = None,
    group: o.Group = None,
    split: Annotated[
        str | None, o.option(o.SPLIT, "FRACTION", "The training share, two thirds by default.")
    ] = None,
    repeats: o.Repeats = None,
    folds: Annotated[
        int | None, o.option(o.SPLIT, "N", "Validation folds: 5, or 3 from 150 rows up.")
    ] = None,
) -> None:
    """Map which of a table's quantities predict which, and how well each can be estimated."""
    options = dict(locals())
    o.run_study("relate", [options.pop("table")], **options)
