"""Planning a data set for each quantity, running them, and gathering what they show."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tamiz.core.errors import InputError
from tamiz.engine.sweep import Unusable, sweep
from tamiz.evaluation.correlation import FALSE_DISCOVERY_RATE, correlate
from tamiz.evaluation.splits import FEWEST_ROWS, first_test
from tamiz.runs.background import Background
from tamiz.runs.partial_inputs import RATIO
from tamiz.runs.results.common import Tested
from tamiz.runs.results.relate import Findings, RelateEntry, Relation
from tamiz.studies.common.conclusions import cell_statuses, conclude, results_table, tally
from tamiz.studies.common.details import cell_notes
from tamiz.studies.common.launch import Output, launch
from tamiz.studies.common.outputs import final_models
from tamiz.studies.common.sources import sources_of
from tamiz.studies.common.table import described, read_source
from tamiz.studies.common.table_datasets import Target, table_dataset, with_asides
from tamiz.studies.common.table_splits import FEW_ROWS, SplitRules, usual_folds
from tamiz.studies.relate import cleaning, pictures
from tamiz.studies.relate.cases import handicaps, planned_cells, with_columns
from tamiz.studies.relate.links import Links, independent_rows
from tamiz.studies.relate.sheet import lay_out
from tamiz.tables.files import naming
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.engine.events import Progress
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.folder import RunFolder
lazy from tamiz.runs.models import SavedModels
lazy from tamiz.runs.results.common import Entry
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.common.settings import Execution
lazy from tamiz.studies.common.sources import Source
lazy from tamiz.studies.common.table import Table
lazy from tamiz.studies.relate.settings import RelateSettings

_MANY_ROWS = 5000


def start(table: Sequence[object], settings: RelateSettings, execution: Execution) -> Run:
    source, *others = sources_of(table)
    if others:
        raise InputError("relate studies one table. Run each separately.")
    return launch("relate", settings, execution, [source], lambda p: _Plan(source, settings, p))


class _Plan:
    """`views` are the whole table, under None, and the rows of each kind."""

    def __init__(self, source: Source, settings: RelateSettings, progress: Progress) -> None:
        self.settings, self.cells = settings, planned_cells(settings)
        frame = read_source(source, settings)
        self.description = described(source.name, progress, frame)
        # Few rows need more splits, and can afford them.
        repeats, folds = 6 if len(frame) < FEW_ROWS else 3, usual_folds(len(frame))
        repeats = repeats if len(frame) < _MANY_ROWS else 1
        self.splits = {"repeats": settings.repeats or repeats, "folds": settings.folds or folds}
        with naming(source.name):
            self.sheet = lay_out(source.name, frame, settings)
        self.rules = SplitRules(settings.seed, settings.split, **self.splits).for_table(
            self.sheet.table
        )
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
                    own = self._without_giveaways(table, target)
                    self.kind_of[with_asides(own, partial(self._dataset, name, target))] = kind
        if not self.kind_of:
            name, reason = next(iter(self.unusable.reasons.items()))
            raise InputError(f"{source.name}: No column can be estimated. {name}: {reason}")

    def _without_giveaways(self, table: Table, target: str) -> Table:
        """The table with this target's inputs, which the first split's test rows do not choose."""
        table = replace(table, inputs=[name for name in table.inputs if name != target])
        if not table.inputs:
            return table
        split = table_dataset(target, table, Target(target), self.settings, self.rules)
        test = split.origin[first_test(split.folds).held]
        return replace(table, inputs=self.sheet.inputs_for(table, target, test))

    def _dataset(self, name: str, target: str, table: Table) -> Dataset:
        if not table.inputs:
            raise InputError("No column is left to predict it from, but for its totals or copies.")
        dataset = table_dataset(name, table, Target(target), self.settings, self.rules)
        cells = with_columns(self.cells, table.inputs, size=self.sheet.size, kind=table.by)
        if not cells:
            raise InputError(
                "Every case needs the size or the kind, which is no input here. "
                "Change --prepare or --method."
            )
        dataset.plan(cells)
        dataset.handicaps |= handicaps(cells)
        return dataset

    def carry_out(self, runner: Runner, folder: RunFolder) -> Output:
        sheet, names = self.sheet, self.sheet.quantities
        analyses = sweep(list(self.kind_of), runner, self.unusable)
        rate, seed = FALSE_DISCOVERY_RATE / len(self.views), self.settings.seed
        links = {kind: Links(sheet, table, rate, seed) for kind, table in self.views.items()}
        relations = [
            Relation(**vars(arrow), kind=kind)
            for kind, found in links.items()
            for arrow in found.arrows(set(sheet.columns))
        ]
        correlations = correlate(independent_rows(sheet.table, names))
        pairs = pictures.correlation_rows(names, correlations)
        alike = pictures.families(sheet, correlations)
        models = [self._models(a, links[self.kind_of[a.dataset]]) for a in analyses]
        entries = zip(conclude(analyses, models, runner, folder), analyses, strict=True)
        steps = {step.name for d in self.kind_of for cell in d.cells for step in cell.steps}
        pooled = [a for a in analyses if self.kind_of[a.dataset] is None]
        findings = Findings(
            **vars(tally(cell_statuses(analyses), self.unusable)),
            datasets=_placed([self._entry(*pair, relations) for pair in entries], alike),
            relations=relations,
            totals=sheet.totals,
            left_out=sheet.left_out,
            notices=sheet.notices,
            correlations={"pairs": pairs["q"].count(), "significant": pairs["significant"].sum()},
            maps=[pictures.relation_map(sheet, *each, alike) for each in links.items()],
            heat_map=pictures.heat_map(names, correlations),
            strongest_pairs=pictures.strongest_pairs(pairs),
            components=pictures.components(sheet),
            holes=pictures.empty_cells(sheet),
            steps=cleaning.step_counts(sheet, steps),
            choices=cleaning.choice_effects([a for a in pooled if a.recommended != a.baseline]),
            splits=self.splits,
            notes=cell_notes(
                (f"{a.dataset.name}: {log.cell.name}", log)
                for a in analyses
                for log in a.predictions.logs
            ),
            tables=[self.description],
        )
        return Output(findings, results_table(analyses), {"correlations.csv": pairs})

    def _models(self, analysis: Analysis, links: Links) -> SavedModels:
        """With what is needed to try them again on fewer columns."""
        dataset = analysis.dataset
        background = Background(
            related=[link.source for link in links.into[dataset.target]],
            size=self.sheet.size,
            zeroed=list(self.sheet.zeroed),
            blocks=dataset.blocks,
            metric="rmse" if dataset.goal.metric == "rmse" else "mae",
            times=dataset.times,
            periods=dataset.periods,
        )
        return final_models(analysis, background)

    def _entry(self, entry: Entry, analysis: Analysis, relations: list[Relation]) -> RelateEntry:
        dataset, cells = analysis.dataset, analysis.predictions.cells
        ratio = next((cell.name for cell in cells if cell.method.name == RATIO), None)
        best = next(cell for cell in cells if cell.name == analysis.searched)
        parts = {part for t in self.sheet.totals if t.name == dataset.target for part in t.parts}
        kind = self.kind_of[dataset]
        return RelateEntry(
            **vars(entry),
            kind=kind,
            primary=kind is None,
            predictors=[r.source for r in relations if (r.kind, r.target) == (kind, entry.target)],
            rows=len(dataset.y),
            mean_magnitude=abs(dataset.y).mean(),
            method=best.method.name,
            steps=[step.label for step in best.steps],
            size_ratio=Tested(ratio, analysis.scores["test"][ratio]) if ratio else None,
            from_own_parts=bool(parts.intersection(dataset.schema.names)),
            place=0,
        )


def _placed(entries: list[RelateEntry], alike: dict[str, list[str]]) -> list[RelateEntry]:
    """With each one's `place`: by error against the baseline's, but sums and twins last."""
    twins = {name for members in alike.values() for name in members}

    def key(entry: RelateEntry) -> tuple[bool, float]:
        ours, theirs = entry.searched.test["mae"], entry.baseline.test["mae"]
        return entry.from_own_parts or entry.target in twins, ours / (theirs or 1)

    order = [entry.name for entry in sorted(entries, key=key)]
    return [replace(entry, place=order.index(entry.name) + 1) for entry in entries]
