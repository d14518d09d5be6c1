"""Planning a data set for each quantity, running them, and gathering what they show."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from tamiz.core.errors import InputError
from tamiz.engine.predictions import Predictions
from tamiz.engine.tasks import plan_tasks
from tamiz.evaluation.correlation import FALSE_DISCOVERY_RATE, correlate
from tamiz.report import relate_sentences
from tamiz.studies.baselines import constant_baseline
from tamiz.studies.engine import Unusable, conclude, require_cells
from tamiz.studies.outputs import saved_models
from tamiz.studies.relate import cleaning, pictures
from tamiz.studies.relate.cases import RATIO, planned_cells, with_columns
from tamiz.studies.relate.choosing import GuardedAnalysis
from tamiz.studies.relate.links import Links, independent_rows
from tamiz.studies.relate.sheet import lay_out
from tamiz.studies.relate.trials import Background
from tamiz.studies.table import FEWEST_ROWS, description, read_source
from tamiz.studies.table_datasets import table_dataset
from tamiz.tables.files import naming
from tamiz.tables.writing import to_csv

if TYPE_CHECKING:
    from tamiz.engine.dataset import Dataset
    from tamiz.engine.runner import Runner
    from tamiz.engine.tasks import FitTask, Outcome
    from tamiz.runs.models import SavedModels
    from tamiz.studies.analysis import Analysis
    from tamiz.studies.conduct import Findings, Source
    from tamiz.studies.relate.settings import RelateSettings
    from tamiz.studies.table import Table

_SECONDS_PER_FIT, _SECONDS_PER_TABLE_CELL = 1.5e-3, 2.5e-7


@dataclass(eq=False)
class SplitTask:
    """Every fit of one split, fold by fold. Singly they take less time to run than to store."""

    key: str
    folds: list[list[FitTask]]

    @property
    def seconds(self) -> float:
        return sum(
            len(t.cells)
            * (_SECONDS_PER_FIT + _SECONDS_PER_TABLE_CELL * len(t.fold.train) * t.values.shape[1])
            for tasks in self.folds
            for t in tasks
        )

    def run(self) -> list[dict[str, Outcome]]:
        return [{k: v for task in tasks for k, v in task.run().items()} for tasks in self.folds]

    def failed(self, reason: str) -> list[dict[str, Outcome]]:
        return [{k: v for t in tasks for k, v in t.failed(reason).items()} for tasks in self.folds]

    def warm_up(self, seen: set[Any]) -> None:
        for task in self.folds[0]:
            task.warm_up(seen)


class RelatePlan:
    """`views` are the whole table, under None, and the rows of each kind."""

    def __init__(self, source: Source, settings: RelateSettings) -> None:
        self.cells = planned_cells(settings)
        self.frame = read_source(source, settings)
        self.settings = settings.for_rows(len(self.frame))
        with naming(source.name):
            self.sheet = lay_out(source.name, self.frame, settings)
        self.unusable = Unusable()
        self.views: dict[str | None, Table] = {None: self.sheet.table}
        for value, table in self.sheet.table.by_value():
            if len(table.frame) >= FEWEST_ROWS:
                self.views[value] = table
            else:
                self.unusable.reasons[value] = (
                    f"It has {len(table.frame)} rows and needs {FEWEST_ROWS}. They are used in "
                    "the estimates for all rows."
                )
        self.kind_of: dict[Dataset, str | None] = {}
        for kind, table in self.views.items():
            for target in table.targets:
                name = target if kind is None else f"{target}, {kind}"
                with self.unusable.catching(name):
                    self.kind_of[self._dataset(name, table, target)] = kind
        if not self.kind_of:
            name, reason = next(iter(self.unusable.reasons.items()))
            raise InputError(f"{source.name}: No column can be estimated. {name}: {reason}")

    def _dataset(self, name: str, table: Table, target: str) -> Dataset:
        inputs = self.sheet.inputs_for(table, target)
        if not inputs:
            raise InputError("No column is left to predict it from, but for its totals or copies.")
        dataset = table_dataset(name, replace(table, inputs=inputs), target, self.settings)
        dataset.cells = with_columns(self.cells, inputs, size=self.sheet.size, kind=table.by)
        if not dataset.cells:
            raise InputError(
                "Every case needs the size or the kind, which is no input here. "
                "Change --prepare or --method."
            )
        require_cells(dataset, self.settings.time_limit)
        return dataset

    def carry_out(self, runner: Runner) -> Findings:
        analyses = self._analyse(runner)
        rate, seed = FALSE_DISCOVERY_RATE / len(self.views), self.settings.seed
        links = {kind: Links(self.sheet, table, rate, seed) for kind, table in self.views.items()}
        models = [self._models(a, links[self.kind_of[a.dataset]]) for a in analyses]
        findings = conclude(analyses, models, self.unusable, runner.folder)
        summary = findings.summary
        arrows = {kind: found.arrows(set(self.sheet.columns)) for kind, found in links.items()}
        summary["relations"] = [
            vars(arrow) | {"kind": kind} for kind, found in arrows.items() for arrow in found
        ]
        for analysis, entry in zip(analyses, summary["datasets"], strict=True):
            kind = self.kind_of[analysis.dataset]
            sources = [arrow.source for arrow in arrows[kind] if arrow.target == entry["target"]]
            entry |= {"kind": kind, "primary": kind is None, "predictors": sources}
            entry |= self._about(analysis)
        summary["totals"] = [vars(total) for total in self.sheet.totals]
        summary["left_out"], summary["notices"] = self.sheet.left_out, self.sheet.notices
        findings.details = self._details(analyses, links, findings, runner)
        summary["conclusions"] = relate_sentences.terminal_lines(summary)
        return findings

    def _analyse(self, runner: Runner) -> list[Analysis]:
        seed, limit = self.settings.seed, self.settings.time_limit
        planned: dict[Dataset, list[SplitTask]] = {}
        for position, dataset in enumerate(self.kind_of):
            planned[dataset] = [SplitTask(f"{position}-{s}", []) for s in range(dataset.n_splits)]
            for fold, tasks in zip(
                dataset.folds, plan_tasks(dataset, "", seed, limit), strict=True
            ):
                planned[dataset][fold.split].folds.append(tasks)
        runner.progress.say(
            f"{self.sheet.table.name}: {len(self.frame):,} rows, {len(planned)} estimates to make, "
            f"up to {max(len(d.cells) for d in planned)} cells each on {self.settings.repeats} "
            "splits."
        )
        runner.run([task for tasks in planned.values() for task in tasks])
        analyses: list[Analysis] = []
        for dataset, splits in planned.items():
            outcomes = (fold for split in splits for fold in runner.folder.result(split.key))
            with self.unusable.catching(dataset.name):
                stored = Predictions(dataset, outcomes, limit)
                analyses.append(GuardedAnalysis(stored, [constant_baseline(dataset)], seed))
        self.unusable.require(analyses)
        return analyses

    def _models(self, analysis: Analysis, links: Links) -> SavedModels:
        """Fitted on every row, with what is needed to try them again on fewer columns."""
        dataset = analysis.dataset
        background = Background(
            related=[link.source for link in links.into[dataset.target]],
            size=self.sheet.size,
            zeroed=list(self.sheet.zeroed),
            blocks=dataset.blocks,
            metric="rmse" if dataset.goal.metric == "rmse" else "mae",
        )
        saved = saved_models(analysis, self.settings.seed, background)
        return replace(saved, values=dataset.values, y=dataset.y)

    def _about(self, analysis: Analysis) -> dict[str, Any]:
        dataset, cells = analysis.dataset, analysis.predictions.cells
        ratio = next((cell.name for cell in cells if cell.method.name == RATIO), None)
        best = next(cell for cell in cells if cell.name == analysis.searched)
        parts = {part for t in self.sheet.totals if t.name == dataset.target for part in t.parts}
        return {
            "rows": len(dataset.y),
            "mean_magnitude": abs(dataset.y).mean(),
            "method": best.method.name,
            "case": relate_sentences.case_words(best.steps),
            "size_ratio": ratio and {"name": ratio, "test": analysis.scores["test"][ratio]},
            "from_own_parts": bool(parts.intersection(dataset.schema.names)),
        }

    def _details(
        self,
        analyses: list[Analysis],
        links: dict[str | None, Links],
        findings: Findings,
        runner: Runner,
    ) -> dict[str, Any]:
        sheet, names = self.sheet, self.sheet.quantities
        correlations = correlate(independent_rows(sheet.table, names))
        pairs = pictures.correlation_rows(names, correlations)
        runner.folder.write("correlations.csv", to_csv(pairs))
        findings.summary["correlations"] = {
            "pairs": int(pairs["q"].count()),
            "significant": int(pairs["significant"].sum()),
        }
        alike = pictures.families(sheet, correlations)
        _rank(findings.summary["datasets"], alike)
        steps = {step.name for d in self.kind_of for cell in d.cells for step in cell.steps}
        pooled = [a for a in analyses if self.kind_of[a.dataset] is None]
        effects = cleaning.choice_effects([a for a in pooled if a.recommended != a.baseline])
        return {
            "headline": relate_sentences.opening(findings.summary),
            "sums": [relate_sentences.total_sentence(t) for t in findings.summary["totals"]],
            "maps": [
                {"kind": kind, **pictures.relation_map(sheet, found, alike)}
                for kind, found in links.items()
            ],
            "heat_map": pictures.heat_map(names, correlations),
            "strongest_pairs": pairs[pairs["significant"]].head(15).to_dict("records"),
            "components": pictures.components(sheet),
            "holes": pictures.holes(sheet),
            "steps": relate_sentences.worded(cleaning.step_counts(sheet, steps)),
            "choices": relate_sentences.worded(effects),
            "splits": {"repeats": self.settings.repeats, "folds": self.settings.folds},
            "notes": _merged_notes(findings),
            "tables": [description(sheet.table.name, self.frame)],
        }


def _rank(entries: list[dict[str, Any]], alike: dict[str, list[str]]) -> None:
    """Give each entry its `place`: by error against the baseline's, but sums and twins last."""
    twins = {name for members in alike.values() for name in members}

    def key(entry: dict[str, Any]) -> tuple[bool, float]:
        ours, theirs = (entry[role]["test"]["mae"] for role in ("searched", "baseline"))
        return entry["from_own_parts"] or entry["target"] in twins, ours / (theirs or 1)

    for place, entry in enumerate(sorted(entries, key=key), 1):
        entry["place"] = place


def _merged_notes(findings: Findings) -> list[dict[str, Any]]:
    """Each failure, skip or fallback once, whichever targets it befell."""
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    details = findings.details["datasets"]
    for entry, detail in zip(findings.summary["datasets"], details, strict=True):
        for note in detail["notes"]:
            cells[note["status"], note["note"]] += [f"{entry['name']}: {c}" for c in note["cells"]]
    notes = [{"status": s, "note": note, "cells": names} for (s, note), names in cells.items()]
    return sorted(notes, key=lambda note: note["status"] == "done")
