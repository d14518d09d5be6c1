"""Which of a table's quantities predict which, and how well each can be estimated."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tamiz.core.errors import InputError

if TYPE_CHECKING:
    from tamiz.studies.run import Run

__all__ = ["relate"]


def relate(*table: Any, **options: Any) -> Run:
    """Estimate each quantity in a table from the other columns, and map what predicts what.

    Parameters
    ----------
    table : path, or a pandas or Polars frame
    size : str
        The column that says how big a job is. Adds a plain ratio to it, and cases divided by it.
    by : str
        The column that tells kinds of job apart. The study is repeated for each kind.
    target : str or list of str, default every quantity in turn
    input, ignore, nominal : str or list of str
        Columns to predict from, to leave out, and to treat as labels.
    group : str
        Rows with one value of this column stay on one side of every split.
    zero_missing : bool, default False
        Read a zero as "not recorded".
    mute : float, default 0.5
        Leave out the columns with more than this share of their cells empty.
    cases : {"few", "all"}, default "few"
        Vary one cleaning choice at a time, or try every combination.
    prepare, method : list of str
        Cases and methods to try instead.
    metric : {"mae", "rmse", "rae"}, default "mae"
    out : path, default a temporary folder
    split, folds, repeats, grid, time_limit, reading, seed, jobs, cluster, quiet
        See docs/relate.md.

    Returns
    -------
    Run
    """
    # Imported here, so that estimating a new job does not wait for the sweep and the report.
    from tamiz.studies.conduct import Execution, conduct, sources_of
    from tamiz.studies.relate.settings import RelateSettings
    from tamiz.studies.relate.study import RelatePlan

    execution = Execution.taken_from(options)
    settings = RelateSettings.checked(options)
    source, *others = sources_of(table)
    if others:
        raise InputError("relate studies one table. Run each separately.")
    return conduct("relate", settings, [source], execution, lambda _: RelatePlan(source, settings))
