"""`tamiz noise`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tamiz.cli import options as o
from tamiz.cli.reading import TABLE_OPTIONS, with_reading

NOISE = "Noise"

Tables = Annotated[
    list[str], typer.Argument(metavar="TABLE...", help="Table files, or example:shapes.")
]
Level = Annotated[
    list[str] | None,
    o.option(NOISE, "PERCENT,...", "Shares of the cells to change; 0 to 50 by fives by default."),
]
Layout = Annotated[
    list[str] | None,
    o.option(
        NOISE, "NAME,...", "What a level is a share of: rows, columns, matrix; all by default."
    ),
]
Kind = Annotated[
    str | None,
    o.option(NOISE, "NAME", "Wrong values (mixed, the default; numeric; nominal), or missing."),
]
Alpha = Annotated[
    float | None, o.option(NOISE, "X", "The deviation is a column's range over this, 2 by default.")
]
Repeats = Annotated[
    int | None, o.option(NOISE, "N", "The most noisy copies at each level, 100 by default.")
]
Precision = Annotated[
    float | None, o.option(NOISE, "POINTS", "Stop once errors are known this well, 1 by default.")
]
Sample = Annotated[
    int | None, o.option(NOISE, "N", "The most test rows in a noisy copy, 5000 by default.")
]
Test = Annotated[Path | None, o.option(o.SPLIT, "FILE", "Test on this file's rows.")]
Split = Annotated[str | None, o.option(o.SPLIT, "FRACTION", "The training share, 0.5 by default.")]
Splits = Annotated[
    int | None, o.option(o.SPLIT, "N", "Random splits: by default 4 for classes, 20 for numbers.")
]
Folds = Annotated[int | None, o.option(o.SPLIT, "N", "Validation folds, 3 by default.")]


@with_reading(TABLE_OPTIONS)
@o.with_running
def noise(
    data: Tables,
    reading: dict[str, Any],
    running: dict[str, Any],
    level: Level = None,
    layout: Layout = None,
    kind: Kind = None,
    alpha: Alpha = None,
    repeats: Repeats = None,
    precision: Precision = None,
    sample: Sample = None,
    target: o.Target = None,
    input: o.Input = None,
    ignore: o.Ignore = None,
    nominal: o.Nominal = None,
    test: Test = None,
    group: o.Group = None,
    split: Split = None,
    splits: Splits = None,
    folds: Folds = None,
    prepare: o.Prepare = None,
    method: o.Method = None,
    metric: o.Metric = None,
) -> None:
    """Find which model survives noisy inputs, and which measurement matters most."""
    o.run_study("noise", **locals())
