"""`tamiz methods`."""

import json

import typer

from tamiz.cli import options as o
from tamiz.methods.names import METHODS


def methods(as_json: o.Json = False) -> None:
    """List every resampler, preparation and method by name."""
    entries = [method.describe() for method in METHODS.values()]
    if as_json:
        typer.echo(json.dumps(entries, indent=2))
        return
    for kind in dict.fromkeys(entry["kind"] for entry in entries):
        typer.secho(f"\n{kind}", bold=True)
        for entry in entries:
            if entry["kind"] == kind:
                typer.echo(f"  {entry['name']:<21}{entry['targets']:<21}{entry['summary']}")
