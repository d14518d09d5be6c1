"""Estimates for new jobs that have only some of their columns filled."""

from typing import Any

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.wording import some
from tamiz.runs.predictor import Predictor, Reading, repair_notes, source_name
from tamiz.tables.new_rows import read_like

_TEXTS = ("model", "based_on", "outside_range")
_COLUMNS = ("row", "column", "prediction", "lower", "upper", "beats_baseline", *_TEXTS)


def estimate_jobs(
    predictors: list[Predictor], table: Any, model: str, reading: Reading
) -> pd.DataFrame:
    """A line for each empty quantity of each job or, for one data set, a line for each job.

    The columns are `row` (from 1), `column`, `prediction`, the 90% interval `lower` and `upper`,
    `beats_baseline`, `model`, `based_on` and `outside_range`. `attrs["notes"]` says what to know.
    """
    saved = [predictor.models for predictor in predictors]
    jobs, notes = _read_jobs(table, predictors, reading)
    wanted = jobs[[models.target for models in saved]].isna().to_numpy()
    if len(saved) == 1 or not wanted.any():
        if len(saved) > 1:
            notes.append("No quantity is empty, so each was estimated from the others.")
        wanted = np.ones_like(wanted)
    parts = []
    for predictor, rows in zip(predictors, wanted.T, strict=True):
        if rows.any():
            part = predictor.predict(jobs[rows], model)
            notes += part.attrs["notes"]
            parts.append(part.assign(row=np.flatnonzero(rows) + 1, column=predictor.models.target))
    result = pd.concat(parts or [pd.DataFrame()]).reindex(columns=_COLUMNS)
    result = result.sort_values("row", kind="stable", ignore_index=True)
    if len(saved) == 1 and isinstance(table, pd.DataFrame) and len(table) == len(result):
        result.index = table.index
    result.attrs["notes"] = [*dict.fromkeys(notes), *_cautions(result)]
    return result


def _read_jobs(
    table: Any, predictors: list[Predictor], reading: Reading
) -> tuple[pd.DataFrame, list[str]]:
    """The jobs under the study's column names, with those that they lack left empty."""
    saved = [predictor.models for predictor in predictors]
    inputs = list(dict.fromkeys(name for models in saved for name in models.schema.names))
    records = {record.name: record for models in saved for record in models.columns}
    frame = read_like(table, list(records.values()), *reading, optional=records)
    found = set(frame.columns)
    if not found:
        raise InputError(
            f"{source_name(table)}: No column has a name that the study knows. "
            f"Give at least one of {some(inputs, 12)}."
        )
    jobs = frame.reindex(columns=list(records))
    notes = repair_notes(frame, source_name(table))
    if unused := frame.attrs["unused"]:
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
