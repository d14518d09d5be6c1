"""`tamiz compare`."""

from pathlib import Path
from typing import Annotated, Any

from tamiz.cli import options as o
from tamiz.cli.reading import TABLE_OPTIONS, with_reading


@with_reading(TABLE_OPTIONS)
@o.with_running
def compare(
    data: o.Tables,
    reading: dict[str, Any],
    running: dict[str, Any],
    target: o.Target = None,
    input: o.Input = None,
    ignore: o.Ignore = None,
    nominal: o.Nominal = None,
    positive: Annotated[
        str | None, o.option(o.COLUMNS, "LABEL", "The class to detect; by default the rarer.")
    ] = None,
    by: o.By = None,
    time: Annotated[
        str | None, o.option(o.SPLIT, "COL", "Test on the latest rows by this.")
    ] = None,
    test: Annotated[Path | None, o.option(o.SPLIT, "FILE", "Test on this file's rows.")] = None,
    group: o.Group = None,
    split: o.Split = None,
    folds: o.Folds = None,
    repeats: o.Repeats = None,
    prepare: o.Prepare = None,
    method: o.Method = None,
    metric: o.Metric = None,
    min_ppv: o.MinPpv = None,
    tolerance: Annotated[
        float | None, o.option(o.SEARCH, "X", "Also score the share of predictions this close.")
    ] = None,
    framing: Annotated[
        list[str] | None,
        o.option(
            o.SEARCH,
            "NAME,...",
            "Also predict classes of a numeric target: quantiles, kmeans, complete, ward, "
            "spectral, dbscan, or none.",
        ),
    ] = None,
) -> None:
    """Find which method best predicts a column of a table, and whether it beats a constant."""
    o.run_study("compare", **locals())
