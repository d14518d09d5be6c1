"""tamiz inspect: what was read from a file, what was repaired, and a profile of each column."""

import json
from typing import Annotated, Any

import typer
lazy from rich.console import Console
lazy from rich.table import Column, Table

from tamiz.cli.options import with_flags
from tamiz.core.errors import visible
from tamiz.tables.options import AnyFileOptions
lazy from tamiz.studies.common.inspection import read_any
lazy from tamiz.tables.profile import profile


@with_flags
def inspect(
    file: Annotated[
        str, typer.Argument(help="A table, a catalog, example:fires or example:japan.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_table: Annotated[
        bool, typer.Option("--as-table", help="Read a catalog as a plain table, with every column.")
    ] = False,
    nominal: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Read a column as labels. Repeatable.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Leave a column out. Repeatable.")
    ] = None,
    *,
    options: AnyFileOptions,
) -> None:
    """Show what is read from a file, what was repaired, and a profile of each column."""
    kind, frame = read_any([file], options, nominal or [], ignore or [], as_table=as_table)
    found = {
        "file": visible(file),
        "kind": kind,
        "rows": len(frame),
        "columns": profile(frame),
        "repairs": frame.attrs["repairs"],
    }
    if as_json:
        typer.echo(json.dumps(found, indent=2, allow_nan=False))
    else:
        _show(found)


def _values(column: Any) -> str:
    if "labels" in column["histogram"]:
        common = zip(column["histogram"]["labels"][:3], column["histogram"]["counts"], strict=False)
        shown = ", ".join(f"{label[:24]} ({count:,})" for label, count in common)
        return shown + (", ..." if column["distinct"] > 3 else "")
    if column["min"] is None:
        return ""
    if column["kind"] == "date":
        return " to ".join(column[end][:19].replace("T", " ") for end in ("min", "max"))
    low, high, mean, median = (f"{column[key]:.6g}" for key in ("min", "max", "mean", "median"))
    return f"{low} to {high}, mean {mean}, median {median}"


def _show(found: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    size = f"{found['rows']:,} rows and {len(found['columns']):,} columns"
    console.print(f"{found['file']}: a {found['kind']} of {size}\n", soft_wrap=True)
    counts = (Column(name, justify="right") for name in ("distinct", "missing"))
    name, values = (Column(name, overflow="fold") for name in ("column", "values"))
    table = Table(name, "kind", *counts, values, box=None, pad_edge=False)
    for column in found["columns"]:
        distinct, missing = f"{column['distinct']:,}", f"{column['missing']:,}"
        table.add_row(column["name"], column["kind"], distinct, missing, _values(column))
    console.print(table)
    console.print("\nRepairs:" if found["repairs"] else "\nNothing needed repair.")
    for description, count in found["repairs"].items():
        console.print(f"{count:>9,}  {visible(description)}", soft_wrap=True)
