"""Estimates for new jobs that have only some of their columns filled."""

from __future__ import annotations

import warnings
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.methods.fitting import one_thread
from tamiz.report.relate_sentences import some
from tamiz.studies.relate.trials import Trials
from tamiz.studies.table import encode_like
from tamiz.tables.cells import matching_columns
from tamiz.tables.reading import as_frame, read_table

if TYPE_CHECKING:
    from tamiz.runs.models import SavedModels
    from tamiz.studies.run import Run

_TEXTS = ("model", "based_on", "outside_range")
_COLUMNS = ("row", "column", "prediction", "lower", "upper", "beats_baseline", *_TEXTS)


def estimate_jobs(
    run: Run, table: Any, dataset: str | None, model: str, reading: dict[str, Any]
) -> pd.DataFrame:
    """A line for each empty quantity of each job or, for one data set, a line for each job.

    The columns are `row` (from 1), `column`, `prediction`, the 90% interval `lower` and `upper`,
    `beats_baseline`, `model`, `based_on` and `outside_range`. `attrs["notes"]` says what to know.
    """
    entries = [entry for entry in run.summary["datasets"] if entry["primary"]]
    if dataset is not None or not entries:
        entries = [run.entry(dataset)]
    saved = [run.models(entry["name"]) for entry in entries]
    jobs, notes = _read_jobs(table, saved, reading)
    wanted = jobs[[models.target for models in saved]].isna().to_numpy()
    if len(saved) == 1 or not wanted.any():
        if len(saved) > 1:
            notes.append("No quantity is empty, so each was estimated from the others.")
        wanted = np.ones_like(wanted)
    lines: list[dict[str, Any]] = []
    with one_thread(), warnings.catch_warnings(action="ignore"):
        for models, rows in zip(saved, wanted.T, strict=True):
            if rows.any():
                lines += _estimate(models, jobs, np.flatnonzero(rows), model, notes)
    result = pd.DataFrame(lines, columns=_COLUMNS).sort_values("row", kind="stable")
    result = result.reset_index(drop=True)
    if len(saved) == 1 and isinstance(table, pd.DataFrame) and len(table) == len(result):
        result.index = table.index
    result.attrs["notes"] = [*dict.fromkeys(notes), *_cautions(result)]
    return result


def _read_jobs(
    table: Any, saved: list[SavedModels], reading: dict[str, Any]
) -> tuple[pd.DataFrame, list[str]]:
    """The jobs under the study's column names, with those that they lack left empty."""
    levels: dict[str, list[str] | None] = {}
    for models in saved:
        levels |= dict(zip(models.schema.names, models.schema.levels, strict=True))
    inputs = list(levels)
    levels |= {models.target: None for models in saved}
    is_frame = hasattr(table, "columns")
    nominal = [name for name, labels in levels.items() if labels]
    frame = (as_frame if is_frame else read_table)(table, nominal=nominal, **reading)
    found = {name: match[0] for name in levels if (match := matching_columns(frame.columns, name))}
    if not found:
        raise InputError(
            f"{'table' if is_frame else table}: No column has a name that the study knows. "
            f"Give at least one of {some(inputs, 12)}."
        )
    jobs = frame[list(found.values())].set_axis(list(found), axis=1).reindex(columns=list(levels))
    notes = []
    if unused := [c for c in frame.columns if c not in found.values() and frame[c].notna().any()]:
        notes.append(f"Not used, since the study has no such input: {some(unused)}.")
    background = saved[0].study
    for name in filter(found.__contains__, background.zeroed):
        jobs[name] = jobs[name].mask(jobs[name] == 0)
    if background.size in found:
        bad = pd.to_numeric(jobs[background.size].astype(object), errors="coerce") <= 0
        if bad.any():
            jobs[background.size] = jobs[background.size].mask(bad)
            notes.append(f"A {background.size} of zero or less is treated as not given.")
    return jobs, notes


def _estimate(
    models: SavedModels, jobs: pd.DataFrame, rows: np.ndarray, model: str, notes: list[str]
) -> list[dict[str, Any]]:
    """The lines for one target. Adds to `notes`."""
    names, trials = models.schema.names, Trials(models)
    values = encode_like(models.schema, jobs[names])[rows]
    for j in np.flatnonzero(models.schema.n_levels):
        values[~np.isin(values[:, j], models.values[:, j]), j] = np.nan
    unseen = np.isnan(values) & jobs[names].notna().to_numpy()[rows]
    notes += [
        f"Column {names[j]!r} has a label that no past job has. It is treated as not given."
        for j in np.flatnonzero(unseen.any(axis=0))
    ]
    outside = (values < np.fmin.reduce(models.values)) | (values > np.fmax.reduce(models.values))
    alike = defaultdict(list)
    for i, known in enumerate(~np.isnan(values)):
        alike[tuple(np.flatnonzero(known).tolist())].append(i)
    lines = []
    for given, members in alike.items():
        choice = trials.choose(given, model)
        used = [j for j in given if choice.candidate and j in choice.candidate.columns]
        estimates = trials.estimate(choice, given, values[members]).T
        lines += [
            {
                "row": rows[i] + 1,
                "column": models.target,
                **dict(zip(("prediction", "lower", "upper"), numbers, strict=True)),
                "beats_baseline": choice.beats_baseline,
                "model": choice.candidate.cell.name if choice.candidate else "constant",
                "based_on": "; ".join(names[j] for j in used),
                "outside_range": "; ".join(names[j] for j in given if outside[i, j]),
            }
            for i, numbers in zip(members, estimates, strict=True)
        ]
    return lines


def _cautions(result: pd.DataFrame) -> list[str]:
    notes = []
    weak = result[~result["beats_baseline"].astype(bool)]
    if len(weak):
        notes.append(
            f"From the columns given, {len(weak)} of {len(result)} estimates cannot do clearly "
            f"better than the baseline, which is the usual value of past jobs: "
            f"{some(list(weak['column'].unique()))}."
        )
    if beyond := [str(row) for row in result["row"][result["outside_range"] != ""].unique()]:
        notes.append(
            f"Some values lie beyond those of all past jobs (row {some(beyond)}; see "
            "outside_range). The estimates and intervals were not tested there."
        )
    return notes
