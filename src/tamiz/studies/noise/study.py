"""Planning the noise study, and carrying it out."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.engine.predictions import Predictions
from tamiz.report.noise_sentences import worded
from tamiz.runs.folder import plain
from tamiz.studies import plans
from tamiz.studies.baselines import constant_baseline
from tamiz.studies.conduct import Execution, Findings, Source, conduct, sources_of, take_test
from tamiz.studies.engine import Unusable, announce, conclude, require_cells
from tamiz.studies.noise import findings
from tamiz.studies.noise.cells import columns_of_kind
from tamiz.studies.noise.guests import Guest, fingerprint, named_estimators
from tamiz.studies.noise.robustness import CONSTANT, Robustness, SingleModelAnalysis
from tamiz.studies.noise.settings import NoiseSettings
from tamiz.studies.noise.shapes import Shape, gallery_row, with_shapes
from tamiz.studies.noise.tasks import noise_tasks
from tamiz.studies.outputs import saved_models
from tamiz.studies.table import Table, description, read_source
from tamiz.studies.table_datasets import holds_classes, table_dataset
from tamiz.tables.writing import to_csv

if TYPE_CHECKING:
    from tamiz.engine.dataset import Dataset
    from tamiz.engine.runner import Runner
    from tamiz.studies.run import Run

CLASSIFIERS = ("c45", "logistic", "naive-bayes", "knn")
REGRESSORS = ("m5p", "m5rules", "linear", "knn", "constant", "svm", "linear-svm")


def noise(*tables: Any, **options: Any) -> Run:
    """Train models on clean rows, and score them as noise is added to the test rows' inputs.

    The method is Borao Bermúdez's. docs/noise.md describes it and the results.

    Parameters
    ----------
    *tables : paths, pandas or Polars frames, a dict from names to those, or "example:shapes"
    level : list of float, default 0 to 50 in steps of 5
        Percentages of the cells to change.
    layout : list of {"rows", "columns", "matrix"}, default all three
        Whether a level is a share of each row, of each column or of the whole table.
    kind : {"mixed", "numeric", "nominal", "missing"}, default "mixed"
        Wrong values in all columns or in one kind of them, or cells that go missing.
    alpha : float, default 2
        Noise in a numeric cell has the deviation (max - min) / alpha, over the training rows.
    repeats : int, default 100
        The most noisy copies for each layout and level, shared out among the splits.
    precision : float, default 1
        Repeats stop once every mean error is known to this many points. 0 never stops early.
    sample : int, default 5000
        The most test rows in one noisy copy.
    method : list of str, default four classifiers or seven regressors
    models : dict
        More models by name: an estimator, a `Run`, or ``(run.models(), "searched")``. Each is
        fitted afresh on the training rows, unless it is fitted already and `test` is given.
    test : path or frame
        The test rows, instead of a part of the table.
    split : float, default 0.5
        The share of rows to train on.
    splits : int, default 4 for classes and 20 for numbers
    target, input, ignore, nominal, group, prepare, metric, grid, folds
        As in `tamiz.compare`, with 3 folds by default.
    out, time_limit, reading, seed, jobs, cluster, quiet
        As in `tamiz.compare`.

    Returns
    -------
    Run
    """
    execution = Execution.taken_from(options)
    estimators = named_estimators(options.pop("models", None) or None)
    sources = with_shapes(sources_of(tables))
    tests = take_test(options, sources)
    options["models"] = {name: fingerprint(model) for name, model in estimators.items()}
    settings = NoiseSettings.checked(options)
    if settings.min_ppv is not None:
        raise InputError("--min-ppv does not apply to a noise study. Use it with `tamiz compare`.")

    def plan(_: object) -> _Plan:
        planned = _Plan(settings, estimators)
        for source in sources:
            planned.add(source, tests, several=len(sources) > 1)
        planned.unusable.require(planned.datasets)
        return planned

    return conduct("noise", settings, sources, execution, plan, also_read=tests)


@dataclass
class _Plan:
    """`guests` holds each data set's outside models, by its name."""

    settings: NoiseSettings
    estimators: dict[str, Any]
    datasets: list[Dataset] = field(default_factory=list)
    guests: dict[str, list[Guest]] = field(default_factory=dict)
    tables: list[dict[str, Any]] = field(default_factory=list)
    unusable: Unusable = field(default_factory=Unusable)

    def add(self, source: Source, tests: list[Source], *, several: bool) -> None:
        frame = read_source(source, self.settings)
        table = Table.of(source.name, frame, self.settings)
        held_out = [read_source(test, self.settings) for test in tests]
        if held_out:
            table = table.with_splits([(frame, held_out[0])])
        self.tables.append(description(source.name, frame, *held_out))
        for target in table.targets:
            name = table.title(target, among_others=several)
            with self.unusable.catching(name):
                dataset = self._dataset(name, table, target)
                if isinstance(source, Shape):
                    dataset.notices.clear()  # a curve's input is meant to give its target away
                self.guests[name] = self._guests(dataset, _as_given(source, frame))
                self.datasets.append(dataset)

    def _dataset(self, name: str, table: Table, target: str) -> Dataset:
        settings, classes = self.settings, holds_classes(table.before_test(target))
        splitting = settings.for_splitting(classes=classes)
        dataset = table_dataset(name, table, target, splitting, as_classes=classes)
        if settings.metric == "within_tolerance":
            raise InputError("A noise study has no tolerance. Choose another --metric.")
        if not columns_of_kind(dataset.schema.n_levels, settings.kind).any():
            raise InputError(f"No input is {settings.kind}. Choose another --kind.")
        methods = settings.method or (CLASSIFIERS if classes else REGRESSORS)
        cells = plans.cross(settings.prepare or ["none"], methods, settings.grid, dataset.n_classes)
        # A tuned threshold would trade the error that the curves show for another metric.
        dataset.cells = [replace(cell, tuned=False) for cell in cells]
        require_cells(dataset, settings.time_limit)
        dataset.cells = plans.distinct([*dataset.cells, CONSTANT])
        return dataset

    def _guests(self, dataset: Dataset, frame: pd.DataFrame) -> list[Guest]:
        taken = {"constant", *(cell.name for cell in dataset.cells)}
        if clash := sorted(taken & set(self.estimators)):
            raise InputError(f"{clash[0]!r} is a method's name. Give that model another.")
        own_test = self.settings.test is not None
        return [
            Guest.of(name, estimator, dataset, frame, own_test=own_test)
            for name, estimator in self.estimators.items()
        ]

    def carry_out(self, runner: Runner) -> Findings:
        studied = self._measure(runner)
        analyses = [found.analysis for found in studied]
        models = [saved_models(analysis, self.settings.seed) for analysis in analyses]
        clean = conclude(analyses, models, self.unusable, runner.folder)
        summary, details = clean.summary, clean.details
        rows: list[dict[str, Any]] = []
        columns = [findings.column_table(found) for found in studied]
        for i, found in enumerate(studied):
            own = clean.results[clean.results["dataset"] == found.dataset.name]
            rows += findings.result_rows(found, own)
            summary["datasets"][i] |= findings.entry(found, columns[i])
            details["datasets"][i] |= findings.details(found)
        runner.folder.write("columns.csv", to_csv(pd.concat(columns)))
        independent = len(self.settings.target) <= 1
        summary["rankings"] = findings.rankings(summary["datasets"], independent=independent)
        drawable = (gallery_row(found.dataset, self.settings) for found in studied)
        details["tables"] = self.tables
        details["gallery"] = [row for row in drawable if row]
        results = pd.DataFrame(rows).astype(clean.results.dtypes.to_dict() | {"repeats": "Int64"})
        return Findings(worded(plain(summary)), details, results)

    def _measure(self, runner: Runner) -> list[Robustness]:
        settings = self.settings
        announce(self.datasets, settings.time_limit, runner.progress)
        planned = [
            noise_tasks(dataset, str(i), settings, self.guests[dataset.name])
            for i, dataset in enumerate(self.datasets)
        ]
        runner.run([task for tasks in planned for task in tasks])
        studied = []
        for dataset, tasks in zip(self.datasets, planned, strict=True):
            outcomes = [runner.folder.result(task.key) for task in tasks]
            with self.unusable.catching(dataset.name):
                predictions = Predictions(dataset, outcomes, settings.time_limit)
                baselines = [constant_baseline(dataset)]
                analysis = SingleModelAnalysis(predictions, baselines, settings.seed)
                found = Robustness(analysis, outcomes, self.guests[dataset.name], settings)
                for guest in found.guests:
                    failure = found.failure(guest)
                    notice = f"{guest.name} failed. {failure}" if failure else guest.notice
                    analysis.notices.append(notice)
                studied.append(found)
        self.unusable.require(studied)
        return studied


def _as_given(source: Source, read: pd.DataFrame) -> pd.DataFrame:
    """The columns as the user's own models know them: from the user's frame, if there is one."""
    if not isinstance(source.data, pd.DataFrame):
        return read
    return pd.DataFrame(
        {name: source.data.get(name, read[name]).reset_index(drop=True) for name in read}
    )
