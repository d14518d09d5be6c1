"""Planning a data set for each table and target of `compare`, and carrying the plan out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import get_args

from tamiz.core.errors import InputError
from tamiz.engine.race import default_budget
from tamiz.engine.sweep import Unusable, sweep
from tamiz.runs.results.compare import CompareEntry, Findings
from tamiz.studies.common import plans
from tamiz.studies.common.across import add_global_ensemble, rank_across
from tamiz.studies.common.conclusions import cell_statuses, conclude, results_table, tally
from tamiz.studies.common.details import search_details
from tamiz.studies.common.launch import Output, launch
from tamiz.studies.common.outputs import final_models
from tamiz.studies.common.sources import Source, sources_of, test_sources
from tamiz.studies.common.table import Table, described, read_source
from tamiz.studies.common.table_datasets import Target, table_dataset, targets_for, with_asides
from tamiz.studies.common.table_splits import SMALL_TABLE_SPLITS, SplitRules, usual_folds
from tamiz.studies.compare.details import regression_details
from tamiz.studies.compare.explanation import explained
from tamiz.studies.compare.framings import Framed, framed, is_skewed
from tamiz.studies.compare.readable import (
    SMALL_TREES,
    choose_readable_tree,
    small_tree_cells,
    tree_details,
)
from tamiz.studies.compare.settings import CompareSettings, Framing
from tamiz.tables.folds import fold_pairs
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.engine.events import Progress
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.folder import RunFolder
lazy from tamiz.runs.results.common import TableDescription
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.common.settings import Execution

_FEW_ROWS_FOR_A_LONG_TAIL = 1000
_SLOW_ROWS = 2000
_MOST_KEPT = 4  # with more data sets, their tested models are fitted again to spare memory


def start(tables: Sequence[object], settings: CompareSettings, execution: Execution) -> Run:
    sources = sources_of(tables)
    tests = test_sources(settings.test, sources)
    folded, plain = ({}, sources) if tests else _fold_files(sources)

    def plan(progress: Progress) -> _Plan:
        planned = _Plan(settings, progress)
        to_add = [*((source.name, [source, *tests]) for source in plain), *folded.items()]
        for name, files in to_add:
            planned.add(name, files, several=len(to_add) > 1)
        planned.unusable.require(planned.datasets)
        return planned

    read = [*plain, *(file for files in folded.values() for file in files)]
    return launch("compare", settings, execution, read, plan, tests)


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
    progress: Progress
    datasets: list[Dataset] = field(default_factory=list)
    unusable: Unusable = field(default_factory=Unusable)
    tables: list[TableDescription] = field(default_factory=list)
    framings: dict[str, Framed] = field(default_factory=dict)
    subsets: set[str] = field(default_factory=set)

    def add(self, name: str, files: list[Source], *, several: bool) -> None:
        """Plan one table. More than one file means training and test files in turn."""
        settings = self.settings
        frames = [read_source(file, settings) for file in files]
        table = Table.of(name, frames[0], settings)
        if len(frames) > 1:
            table = table.with_splits(list(zip(frames[::2], frames[1::2], strict=True)))
        rules = SplitRules(settings.seed, settings.split, settings.folds or 5, settings.repeats)
        rules = rules.for_table(table)
        self.tables.append(described(name, self.progress, *frames))
        for column in table.targets:
            title = table.title(column, among_others=several)
            first, *others = targets_for(table, column, settings, settings.positive)
            self._add_target(title, table, first, rules)
            for other in others:
                name = f"{title} [as {'classes' if other.as_classes else 'numbers'}]"
                self.framings[name] = Framed()
                self._add_target(name, table, other, rules)
            for value, subset in table.by_value():
                self.subsets.add(f"{title}, {value}")
                self._add_target(f"{title}, {value}", subset, first, rules)

    def _dataset(self, name: str, target: Target, rules: SplitRules, table: Table) -> Dataset:
        settings = self.settings
        dataset = table_dataset(name, table, target, settings, rules)
        skewed = is_skewed(dataset)
        if (suited := self._rules_for(dataset, rules, skewed=skewed)) != rules:
            dataset = table_dataset(name, table, target, settings, suited)
        if dataset.classes:
            cells = plans.classification_cells(settings, dataset.n_classes)
            cells += small_tree_cells(settings)
        else:
            dataset.tolerance = settings.tolerance
            cells = plans.regression_cells(settings, skewed=skewed)
        portfolio = plans.portfolio_cells(settings, dataset)
        dataset.plan(plans.distinct([*cells, *portfolio]))
        dataset.favoured = plans.favoured(portfolio, dataset.n_classes)
        # Whoever names one method is choosing its parameters, and wants one model of it.
        dataset.blends = len(settings.method) != 1
        return dataset

    def _rules_for(self, dataset: Dataset, rules: SplitRules, *, skewed: bool) -> SplitRules:
        """The splits and folds that suit a data set, where the user chose none."""
        settings, last = self.settings, dataset.folds[-1]
        if skewed and not settings.repeats and len(dataset.y) < _FEW_ROWS_FOR_A_LONG_TAIL:
            # A handful of huge values decide the score, so every row gets a turn in the test.
            rules = replace(rules, repeats=SMALL_TABLE_SPLITS)
        # Three folds choose a little worse than five, so they are kept for the slow searches.
        n_rows = len(last.train) + len(last.held)
        slow = dataset.n_classes == 2 or skewed or n_rows >= _SLOW_ROWS
        if slow and not (settings.folds or settings.method):
            rules = replace(rules, folds=usual_folds(n_rows))
        return rules

    def _add_target(self, name: str, table: Table, target: Target, rules: SplitRules) -> None:
        settings = self.settings
        with self.unusable.catching(name):
            if settings.metric == "within_tolerance" and settings.tolerance is None:
                raise InputError("--metric within_tolerance needs --tolerance.")
            dataset = with_asides(table, partial(self._dataset, name, target, rules))
            self.datasets.append(dataset)
            unasked = is_skewed(dataset) and not (
                settings.method or settings.prepare or name in self.subsets
            )
            for framing in settings.framing or (get_args(Framing) if unasked else ()):
                if framing != "none" and not dataset.classes:
                    self._add_framing(dataset, framing)

    def _add_framing(self, dataset: Dataset, framing: str) -> None:
        with self.unusable.catching(f"{dataset.name} [{framing}]"):
            classed, about = framed(dataset, framing, self.settings)
            cells = plans.framing_cells(self.settings, classed.n_classes)
            classed.plan(cells + small_tree_cells(self.settings))
            self.framings[classed.name] = about
            self.datasets.append(classed)

    def carry_out(self, runner: Runner, folder: RunFolder) -> Output:
        budget = self.settings.budget
        for own in self.datasets:
            own.spared, own.keeps_tested = SMALL_TREES, len(self.datasets) <= _MOST_KEPT
        for own in self.datasets if budget != "none" else ():
            for dataset in (own, *(aside.dataset for aside in own.asides)):
                dataset.budget = 60 * float(budget) if budget else default_budget(dataset)
        analyses = sweep(self.datasets, runner, self.unusable)
        whole = [a for a in analyses if a.dataset.name not in {*self.framings, *self.subsets}]
        # Subsets and the pooled table share rows across their cuts, so only one kind is compared.
        compared = [a for a in analyses if a.dataset.name in self.subsets] or whole
        independent = len(self.settings.target) <= 1
        ensemble = add_global_ensemble(compared) if independent else None
        for analysis in analyses:
            choose_readable_tree(analysis)
        models = [final_models(analysis) for analysis in analyses]
        entries = conclude(analyses, models, runner, folder)
        findings = Findings(
            **vars(tally(cell_statuses(analyses), self.unusable)),
            datasets=[
                CompareEntry(
                    **vars(entry),
                    **self.framings.get(entry.name, Framed())._asdict(),
                    **explained(analysis, saved, entry.verdict, runner)._asdict(),
                    primary=analysis in whole,
                    search=search_details(analysis),
                    tree=tree_details(analysis, saved),
                    regression=None if analysis.dataset.classes else regression_details(analysis),
                )
                for entry, analysis, saved in zip(entries, analyses, models, strict=True)
            ],
            global_ensemble=ensemble,
            ranking=rank_across(compared, independent=independent),
            tables=self.tables,
        )
        return Output(findings, results_table(analyses))
