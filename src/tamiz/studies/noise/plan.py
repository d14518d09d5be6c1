"""Planning the noise study, and carrying it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.engine.sweep import Unusable, sweep
from tamiz.runs.results.noise import Findings
from tamiz.studies.common import plans
from tamiz.studies.common.conclusions import cell_statuses, conclude, results_table, tally
from tamiz.studies.common.launch import Output, launch
from tamiz.studies.common.outputs import final_models
from tamiz.studies.common.sources import Source, sources_of, test_sources
from tamiz.studies.common.table import Table, described, read_source
from tamiz.studies.common.table_datasets import table_dataset, targets_for, with_asides
from tamiz.studies.common.table_splits import SplitRules
from tamiz.studies.noise.cells import columns_of_kind
from tamiz.studies.noise.results import column_table, noise_entry, rankings, result_rows
from tamiz.studies.noise.robustness import CONSTANT, Robustness
from tamiz.studies.noise.shapes import Shape, gallery_row, with_shapes
from tamiz.studies.noise.tasks import noise_tasks
from tamiz.studies.noise.user_models import UserModel, fingerprint, named_estimators
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.engine.events import Progress
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.folder import RunFolder
lazy from tamiz.runs.results.common import TableDescription
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.common.settings import Execution
lazy from tamiz.studies.noise.settings import NoiseSettings

_CLASS_SPLITS, _NUMBER_SPLITS = 4, 20
_ROWS_IN_ALL_SPLITS = 40_000
CLASSIFIERS = ("c45", "logistic", "naive-bayes", "knn")
REGRESSORS = ("m5p", "m5rules", "linear", "knn", "constant", "svm", "linear-svm")


def start(tables: Sequence[object], settings: NoiseSettings, execution: Execution) -> Run:
    estimators = named_estimators(settings.models or None)
    sources = with_shapes(sources_of(tables))
    tests = test_sources(settings.test, sources)
    # The settings are recorded and sent to workers, so they hold only what tells models apart.
    prints = {name: fingerprint(model) for name, model in estimators.items()}
    settings = replace(settings, models=prints, test=tests[0].location if tests else None)

    def plan(progress: Progress) -> _Plan:
        planned = _Plan(settings, progress, estimators)
        for source in sources:
            planned.add(source, tests, several=len(sources) > 1)
        planned.unusable.require(planned.datasets)
        return planned

    return launch("noise", settings, execution, sources, plan, tests)


@dataclass
class _Plan:
    """`user_models` holds each data set's outside models, by its name."""

    settings: NoiseSettings
    progress: Progress
    estimators: dict[str, object]
    datasets: list[Dataset] = field(default_factory=list)
    user_models: dict[str, list[UserModel]] = field(default_factory=dict)
    tables: list[TableDescription] = field(default_factory=list)
    unusable: Unusable = field(default_factory=Unusable)

    def add(self, source: Source, tests: list[Source], *, several: bool) -> None:
        frame = read_source(source, self.settings)
        table = Table.of(source.name, frame, self.settings)
        held_out = [read_source(test, self.settings) for test in tests]
        if held_out:
            table = table.with_splits([(frame, held_out[0])])
        self.tables.append(described(source.name, self.progress, frame, *held_out))
        for target in table.targets:
            name = table.title(target, among_others=several)
            with self.unusable.catching(name):
                dataset = with_asides(table, partial(self._dataset, name, target))
                if isinstance(source, Shape):
                    dataset.notices.clear()  # a curve's input is meant to give its target away
                self.user_models[name] = self._user_models(dataset, _as_given(source, frame))
                self.datasets.append(dataset)

    def _dataset(self, name: str, column: str, table: Table) -> Dataset:
        settings, target = self.settings, targets_for(table, column, self.settings)[0]
        classes = target.as_classes
        # The more rows there are, the less one split differs from another.
        enough = min(max(_ROWS_IN_ALL_SPLITS // len(table.frame), _CLASS_SPLITS), _NUMBER_SPLITS)
        splits = settings.splits or (_CLASS_SPLITS if classes else enough)
        rules = SplitRules(settings.seed, settings.split, settings.folds, splits).for_table(table)
        dataset = table_dataset(name, table, target, settings, rules)
        dataset.votes = False  # they have no curves
        if settings.metric == "within_tolerance":
            raise InputError("A noise study has no tolerance. Choose another --metric.")
        if not columns_of_kind(dataset.schema.n_levels, settings.kind).any():
            raise InputError(f"No input is {settings.kind}. Choose another --kind.")
        methods = settings.method or (CLASSIFIERS if classes else REGRESSORS)
        cells = plans.cross(settings.prepare or ["none"], methods, settings.grid, dataset.n_classes)
        # A tuned threshold would trade the error that the curves show for another metric.
        dataset.plan([replace(cell, tuned=False) for cell in cells])
        dataset.cells = plans.distinct([*dataset.cells, CONSTANT])
        return dataset

    def _user_models(self, dataset: Dataset, frame: pd.DataFrame) -> list[UserModel]:
        taken = {"constant", *(cell.name for cell in dataset.cells)}
        if clash := sorted(taken & set(self.estimators)):
            raise InputError(f"{clash[0]!r} is a method's name. Give that model another.")
        own_test = self.settings.test is not None
        return [
            UserModel.of(name, estimator, dataset, frame, own_test=own_test)
            for name, estimator in self.estimators.items()
        ]

    def carry_out(self, runner: Runner, folder: RunFolder) -> Output:
        studied = self._measure(runner)
        analyses = [found.analysis for found in studied]
        clean = conclude(analyses, list(map(final_models, analyses)), runner, folder)
        columns = [column_table(found) for found in studied]
        entries = list(map(noise_entry, clean, studied, columns, strict=True))
        drawable = (gallery_row(found.dataset, self.settings) for found in studied)
        findings = Findings(
            **vars(tally(cell_statuses(analyses), self.unusable)),
            datasets=entries,
            rankings=rankings(entries, independent=len(self.settings.target) <= 1),
            tables=self.tables,
            gallery=[row for row in drawable if row],
        )
        table = results_table(analyses)
        by_name = dict(list(table.groupby("dataset")))
        rows = [row for f in studied for row in result_rows(f, by_name[f.dataset.name])]
        results = pd.DataFrame(rows).astype(table.dtypes.to_dict() | {"repeats": "Int64"})
        return Output(findings, results, {"columns.csv": pd.concat(columns)})

    def _measure(self, runner: Runner) -> list[Robustness]:
        settings, brought, studied = self.settings, self.user_models, []
        for analysis in sweep(
            self.datasets,
            runner,
            self.unusable,
            tasks_of=lambda dataset: noise_tasks(dataset, settings, brought[dataset.name]),
        ):
            with self.unusable.catching(name := analysis.dataset.name):
                studied.append(Robustness(analysis, brought[name], settings))
        self.unusable.require(studied)
        return studied


def _as_given(source: Source, read: pd.DataFrame) -> pd.DataFrame:
    """The columns as the user's own models know them: from the user's frame, if there is one."""
    if not isinstance(source.data, pd.DataFrame):
        return read
    return pd.DataFrame(
        {name: source.data.get(name, read[name]).reset_index(drop=True) for name in read}
    )
