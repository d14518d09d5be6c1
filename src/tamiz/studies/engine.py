"""Sweeping data sets and writing what is found: the part that the studies share."""

from __future__ import annotations

from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.engine.predictions import Predictions
from tamiz.engine.tasks import plan_tasks
from tamiz.evaluation.verdict import verdicts
from tamiz.runs import storage
from tamiz.runs.folder import file_name
from tamiz.studies.analysis import Analysis
from tamiz.studies.baselines import constant_baseline
from tamiz.studies.conduct import Findings
from tamiz.studies.details import common_details
from tamiz.studies.outputs import result_rows, write_predictions

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from tamiz.engine.dataset import Dataset
    from tamiz.engine.progress import Progress
    from tamiz.engine.runner import Runner, Task
    from tamiz.runs.folder import RunFolder
    from tamiz.runs.models import SavedModels
    from tamiz.studies.baselines import Contender
    from tamiz.studies.settings import Settings


@dataclass
class Unusable:
    """Data sets that cannot be studied, with the reasons. They do not stop the others."""

    reasons: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def catching(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.reasons[name] = str(error)

    def require(self, usable: Sequence[Any]) -> None:
        if not usable:
            raise InputError("\n".join(f"{name}: {why}" for name, why in self.reasons.items()))

    def listed(self) -> list[dict[str, str]]:
        return [{"name": name, "reason": reason} for name, reason in self.reasons.items()]


def require_cells(dataset: Dataset, time_limit: float) -> None:
    reasons = [dataset.reason_to_skip(cell, time_limit) for cell in dataset.cells]
    if all(reasons):
        raise InputError(
            f"None of the chosen methods can predict {dataset.target!r}: {reasons[0]}. "
            "Change --method or --prepare, or give --nominal if its numbers are classes."
        )


def announce(datasets: Sequence[Dataset], time_limit: float, progress: Progress) -> None:
    """Say what is about to run, and what is not."""
    for dataset in datasets:
        skipped = Counter(dataset.reason_to_skip(cell, time_limit) for cell in dataset.cells)
        to_run = skipped.pop(None)
        n_rows = len(dataset.folds[-1].train) + len(dataset.folds[-1].held)
        progress.say(
            f"{dataset.name}: predicting {dataset.target} from "
            f"{n_rows:,} rows and {dataset.values.shape[1]} inputs; "
            f"{to_run} cell{'s' * (to_run != 1)} on {len(dataset.folds)} folds."
        )
        if skipped:
            reasons = "; ".join(str(reason) for reason, _ in skipped.most_common(3))
            more = " and more" if len(skipped) > 3 else ""
            progress.say(f"  Skipping {skipped.total()} cells ({reasons}{more}).")


def analyse(
    datasets: Sequence[Dataset],
    settings: Settings,
    runner: Runner,
    unusable: Unusable,
    baselines: Mapping[str, Sequence[Contender]] | None = None,
    also_run: Sequence[Task] = (),
) -> list[Analysis]:
    """Run every cell, then choose. The baseline is the best constant unless others are given."""
    limit = settings.time_limit
    announce(datasets, limit, runner.progress)
    planned = [plan_tasks(d, str(i), settings.seed, limit) for i, d in enumerate(datasets)]
    runner.run([*also_run, *(task for folds in planned for tasks in folds for task in tasks)])
    analyses = []
    for dataset, folds in zip(datasets, planned, strict=True):
        outcomes = (
            {name: o for task in tasks for name, o in runner.folder.result(task.key).items()}
            for tasks in folds
        )
        simple = baselines[dataset.name] if baselines else [constant_baseline(dataset)]
        with unusable.catching(dataset.name):
            analyses.append(Analysis(Predictions(dataset, outcomes, limit), simple, settings.seed))
    unusable.require(analyses)
    return analyses


def count_cells(statuses: Iterable[str]) -> dict[str, int]:
    counts = Counter(statuses)
    return {"planned": counts.total()} | {s: counts[s] for s in ("done", "failed", "skipped")}


def conclude(
    analyses: Sequence[Analysis],
    models: Sequence[SavedModels],
    unusable: Unusable,
    folder: RunFolder,
) -> Findings:
    """Give the verdicts, and write each data set's predictions and models."""
    entries, details, rows = [], [], []
    judged = verdicts([analysis.difference for analysis in analyses])
    for position, analysis in enumerate(analyses):
        name = file_name(position, analysis.dataset.name)
        write_predictions(analysis, folder, name)
        folder.write(
            f"models/{name}.zip", storage.dumps(models[position].for_saving(), compress=True)
        )
        entries.append({**analysis.entry(*judged[position]), "file": name})
        details.append(common_details(analysis))
        rows += result_rows(analysis)
    statuses = (log.status for analysis in analyses for log in analysis.predictions.logs)
    summary = {"cells": count_cells(statuses), "datasets": entries, "unusable": unusable.listed()}
    results = pd.DataFrame(rows)
    counts = results.columns.intersection(["tp", "fp", "tn", "fn"])
    return Findings(summary, {"datasets": details}, results.astype(dict.fromkeys(counts, "Int64")))
