"""The general study: which method predicts a table's column best, and does it beat a constant?"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.studies import plans
from tamiz.studies.across import add_global_ensemble, rank_across
from tamiz.studies.conduct import Execution, Findings, Source, conduct, sources_of, take_test
from tamiz.studies.details import choose_readable_tree, regression_details, tree_details
from tamiz.studies.engine import Unusable, analyse, conclude, require_cells
from tamiz.studies.outputs import saved_models
from tamiz.studies.settings import CompareSettings, Framing
from tamiz.studies.table import Table, description, read_source
from tamiz.studies.table_datasets import framed, holds_classes, is_skewed, table_dataset
from tamiz.studies.table_splits import SMALL_TABLE_SPLITS, time_cut
from tamiz.tables.folds import fold_pairs

if TYPE_CHECKING:
    from tamiz.engine.dataset import Dataset
    from tamiz.engine.runner import Runner
    from tamiz.studies.run import Run

_FEW_ROWS_FOR_A_LONG_TAIL = 1000


def compare(*tables: Any, **options: Any) -> Run:
    """Sweep preparations and methods over tables, and judge the winner against a constant.

    Parameters
    ----------
    *tables : paths, pandas or Polars frames, or a dict from names to those
    target : str or list of str, default the last column
    input, ignore, nominal : str or list of str
        Columns to predict from, to leave out, and to treat as labels.
    positive : label, default the rarer of two classes
    time, group, by : str
        Columns to split in time order by, to keep together in a split, and to repeat the study for.
    test : path or frame
        The test rows, instead of a part of the table.
    split : float or date, default 2/3
        The share of rows (or of the calendar) to train on, or the start of the test period.
    prepare, method : list of str, default all that suit the target
    metric : str, default "balanced_accuracy" or "mae"
    grid : dict
        Parameter values to try, such as ``{"c45": {"confidence": [0.1, 0.25]}}``.
    out : path, default a temporary folder
    min_ppv, tolerance, framing, folds, repeats, time_limit, reading, seed, jobs, cluster, quiet
        See docs/studies.md.

    Returns
    -------
    Run
    """
    execution = Execution.taken_from(options)
    sources = sources_of(tables)
    tests = take_test(options, sources)
    settings = CompareSettings.checked(options)
    folded, plain = ({}, sources) if tests else _fold_files(sources)

    def plan(_: object) -> _Plan:
        planned = _Plan(settings)
        to_add = [*((source.name, [source, *tests]) for source in plain), *folded.items()]
        for name, files in to_add:
            planned.add(name, files, several=len(to_add) > 1)
        planned.unusable.require(planned.datasets)
        return planned

    read = [*plain, *(file for files in folded.values() for file in files)]
    return conduct("compare", settings, read, execution, plan, also_read=tests)


def _fold_files(sources: list[Source]) -> tuple[dict[str, list[Source]], list[Source]]:
    """KEEL's fold files by set, as training and test files in turn; and the other sources.

    A folder stands for its folds or, if it has none, its .dat files. A set's whole file adds
    nothing to its folds, so it is passed over.
    """
    pairs, left_over = fold_pairs(source.data for source in sources if source.is_file)
    folded = {
        name: sources_of([p for pair in files for p in pair]) for name, files in pairs.items()
    }
    plain = []
    for source in sources:
        inside = sorted(Path(source.data).glob("*.dat")) if source.is_file else []
        if not source.is_file or Path(source.data) in left_over:
            plain += sources_of(inside) if inside else [source]
    return folded, [source for source in plain if source.name not in folded]


@dataclass
class _Plan:
    """`framings` and `subsets` name the data sets that reuse the rows of a whole table."""

    settings: CompareSettings
    datasets: list[Dataset] = field(default_factory=list)
    unusable: Unusable = field(default_factory=Unusable)
    tables: list[dict[str, Any]] = field(default_factory=list)
    framings: dict[str, dict[str, Any]] = field(default_factory=dict)
    subsets: set[str] = field(default_factory=set)

    def add(self, name: str, files: list[Source], *, several: bool) -> None:
        """Plan one table. More than one file means training and test files in turn."""
        settings = self.settings
        frames = [read_source(file, settings) for file in files]
        table = Table.of(name, frames[0], settings, time=settings.time, by=settings.by)
        cut = None
        if len(frames) > 1:
            table = table.with_splits(list(zip(frames[::2], frames[1::2], strict=True)))
        elif table.time:
            dates = pd.api.types.is_datetime64_any_dtype(table.frame[table.time])
            cut = time_cut(settings, table.times(), dates=dates)
        self.tables.append(description(name, *frames))
        for target in table.targets:
            title = table.title(target, among_others=several)
            as_classes = settings.positive is not None or holds_classes(
                table.before_test(target, cut)
            )
            self._add_target(title, table, target, as_classes, cut)
            for value, subset in table.by_value():
                self.subsets.add(f"{title}, {value}")
                self._add_target(f"{title}, {value}", subset, target, as_classes, cut)

    def _add_target(
        self, name: str, table: Table, target: str, as_classes: bool, cut: float | None
    ) -> None:
        settings = self.settings
        with self.unusable.catching(name):
            if settings.metric == "within_tolerance" and settings.tolerance is None:
                raise InputError("--metric within_tolerance needs --tolerance.")
            options: dict[str, Any] = {
                "as_classes": as_classes,
                "positive": settings.positive,
                "cut": cut,
            }
            dataset = table_dataset(name, table, target, settings, **options)
            skewed = is_skewed(dataset)
            if skewed and not settings.repeats and len(dataset.y) < _FEW_ROWS_FOR_A_LONG_TAIL:
                # A handful of huge values decide the score, so every row gets a turn in the test.
                repeated = settings.model_copy(update={"repeats": SMALL_TABLE_SPLITS})
                dataset = table_dataset(name, table, target, repeated, **options)
            if dataset.classes:
                dataset.cells = plans.classification_cells(settings, dataset.n_classes)
            else:
                dataset.tolerance = settings.tolerance
                dataset.cells = plans.regression_cells(settings, skewed=skewed)
            require_cells(dataset, settings.time_limit)
            self.datasets.append(dataset)
            unasked = skewed and not (settings.method or settings.prepare or name in self.subsets)
            for framing in settings.framing or (get_args(Framing) if unasked else ()):
                if framing != "none" and not dataset.classes:
                    self._add_framing(dataset, framing)

    def _add_framing(self, dataset: Dataset, framing: str) -> None:
        with self.unusable.catching(f"{dataset.name} [{framing}]"):
            classed, about = framed(dataset, framing, self.settings)
            classed.cells = plans.framing_cells(self.settings, classed.n_classes)
            require_cells(classed, self.settings.time_limit)
            self.framings[classed.name] = about
            self.datasets.append(classed)

    def carry_out(self, runner: Runner) -> Findings:
        analyses = analyse(self.datasets, self.settings, runner, self.unusable)
        whole = [a for a in analyses if a.dataset.name not in {*self.framings, *self.subsets}]
        # Subsets and the pooled table share rows across their cuts, so only one kind is compared.
        compared = [a for a in analyses if a.dataset.name in self.subsets] or whole
        independent = len(self.settings.target) <= 1
        ensemble = add_global_ensemble(compared) if independent else None
        for analysis in analyses:
            choose_readable_tree(analysis)
        models = [saved_models(analysis, self.settings.seed) for analysis in analyses]
        findings = conclude(analyses, models, self.unusable, runner.folder)
        entries, details = findings.summary["datasets"], findings.details["datasets"]
        for analysis, saved, entry, detail in zip(analyses, models, entries, details, strict=True):
            entry["primary"] = analysis in whole
            detail["tree"] = tree_details(analysis, saved)
            detail["regression"] = (
                None if analysis.dataset.classes else regression_details(analysis)
            )
            detail["framing"] = self.framings.get(analysis.dataset.name)
            if about := detail["framing"]:
                entry |= {"framing": about["framing"], "variance_explained": about["explained"]}
                entry["variance_scale"] = about["scale"]
        findings.summary["global_ensemble"] = ensemble
        findings.details["ranking"] = rank_across(compared, independent=independent)
        findings.details["tables"] = self.tables
        return findings
