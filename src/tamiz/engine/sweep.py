"""The one loop of every search: fit each cell on each fold, then choose."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import Any

from tamiz.core.errors import InputError
from tamiz.core.wording import counted
from tamiz.engine.analysis import Analysis
from tamiz.engine.events import Planned
from tamiz.engine.predictions import Predictions
from tamiz.engine.race import Race, races_of, settle
from tamiz.engine.tasks import bundled, plan_tasks
from tamiz.evaluation.splits import first_test
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.engine.events import Progress
lazy from tamiz.engine.fitting import FittedCell
lazy from tamiz.engine.runner import Runner, Task
lazy from tamiz.engine.tasks import Bundle, FitTask, Outcome

_MOST_ANNOUNCED = 8
_BUNDLE_SECONDS = 0.25
_FEWEST_BUNDLES = 40


@dataclass
class Unusable:
    """Data sets that cannot be studied, with the reasons. They do not stop the others."""

    reasons: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def catching(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.reasons[name] = error.for_command

    def require(self, usable: Sized) -> None:
        if not usable:
            raise InputError("\n".join(f"{name}: {why}" for name, why in self.reasons.items()))


def sweep(
    datasets: Sequence[Dataset],
    runner: Runner,
    unusable: Unusable,
    *,
    tasks_of: Callable[[Dataset], Iterable[FitTask]] = plan_tasks,
    also_run: Sequence[Task] = (),
) -> list[Analysis]:
    """Run every cell, then choose. A data set carries its own baselines and rules of choice.

    Parameters
    ----------
    tasks_of : a data set's tasks, fold by fold. A study may measure more in each.
    also_run : other work, which shares the cores with the cells.
    """
    races = {d: races_of(d) for own in datasets for d in (own, *(a.dataset for a in own.asides))}
    _announce(datasets, runner.progress)
    _run_races(races, runner)
    asides = [aside.dataset for dataset in datasets for aside in dataset.asides]
    tasks = [list(each) for each in (*map(tasks_of, datasets), *map(plan_tasks, asides))]
    kept: dict[str, dict[str, FittedCell]] = {}

    def keep_models(key: str, results: list[dict[str, Outcome]]) -> None:
        if all(task.key != key for task in also_run):
            kept[key] = {name: o.model for each in results for name, o in each.items() if o.model}

    planned = _run("", tasks, runner, also_run, on_result=keep_models)
    analysed = {}
    for dataset, bundles in zip([*datasets, *asides], planned, strict=True):
        with suppress(InputError) if dataset in asides else unusable.catching(dataset.name):
            predictions = Predictions(dataset, _by_fold(bundles, runner))
            analysed[dataset] = Analysis(predictions, runner.map)
            for bundle in bundles:
                analysed[dataset].fitted |= kept.get(bundle.key, {})
    analyses = [analysed[dataset] for dataset in datasets if dataset in analysed]
    unusable.require(analyses)
    for analysis in analyses:
        answered = [aside for aside in analysis.dataset.asides if aside.dataset in analysed]
        analysis.asides = [(aside, analysed[aside.dataset]) for aside in answered]
    return analyses


def _run(
    key: str,
    tasks: list[list[FitTask]],
    runner: Runner,
    also_run: Sequence[Task] = (),
    later: float = 0.0,
    on_result: Callable[[str, Any], None] | None = None,
) -> list[list[Bundle]]:
    """Run each data set's tasks, and return the bundles under which their results are kept."""
    longest = min(_BUNDLE_SECONDS, sum(t.seconds for each in tasks for t in each) / _FEWEST_BUNDLES)
    planned = [bundled(f"{key}{i}", each, longest) for i, each in enumerate(tasks)]
    runner.run(
        [*also_run, *(bundle for bundles in planned for bundle in bundles)], later, on_result
    )
    return planned


def _run_races(races: dict[Dataset, list[Race]], runner: Runner) -> None:
    """Stage by stage, all data sets together. Afterwards each has only its leaders to run."""
    raced = [race for own in races.values() for race in own]
    if not raced:
        return
    runner.progress.say("The cells race on growing samples, and the leaders get all the rows.")
    others = sum(
        t.seconds for dataset, own in races.items() if not own for t in plan_tasks(dataset)
    )
    for number in count():
        if not (stages := {race: race.next_stage() for race in raced if race.sizes}):
            break
        later = others + sum(race.seconds_left for race in raced)
        tasks = [list(plan_tasks(stage)) for stage in stages.values()]
        planned = _run(f"race-{number}-", tasks, runner, later=later)
        for (race, stage), bundles in zip(stages.items(), planned, strict=True):
            race.drop_losers(stage, _by_fold(bundles, runner))
    for dataset, own in races.items():
        if own:
            settle(dataset, own)


def _by_fold(bundles: list[Bundle], runner: Runner) -> Iterator[dict[str, Outcome]]:
    """Each fold's outcomes by name, read only when that fold is reached."""
    done = (pair for b in bundles for pair in zip(b.tasks, runner.result(b.key), strict=True))
    for _, pairs in groupby(done, key=lambda pair: pair[0].fold):
        yield {name: outcome for _, outcomes in pairs for name, outcome in outcomes.items()}


def _announce(datasets: Sequence[Dataset], progress: Progress) -> None:
    """Say what is about to run, and what is not."""
    for dataset in datasets[:_MOST_ANNOUNCED]:
        last = dataset.folds[-1]
        # With batches that last through the time, no one split has every row.
        n_rows = len(dataset.y) if dataset.batches else len(last.train) + len(last.held)
        progress.say(
            f"{dataset.name}: predicting {dataset.target} from "
            f"{n_rows:,} rows and {counted(dataset.values.shape[1], 'input')}; "
            f"{counted(len(dataset.cells_to_run), 'cell')} on {len(dataset.folds)} folds."
        )
        if skipped := Counter(dataset.skipped.values()):
            reasons = "; ".join(reason for reason, _ in skipped.most_common(3))
            more = " and more" if len(skipped) > 3 else ""
            progress.say(f"  Skipping {skipped.total()} cells ({reasons}{more}).")
    if datasets[_MOST_ANNOUNCED:]:
        progress.say(f"And {len(datasets) - _MOST_ANNOUNCED} more data sets.")
    for dataset in datasets:
        progress.emit(_planned(dataset))


def _planned(dataset: Dataset) -> Planned:
    fold = first_test(dataset.folds)
    words = {"random": "at random", "file": "by your test file", "time": "by time: the latest rows"}
    split = words.get(dataset.split.kind, "by batch")
    if dataset.split.kind == "time" and dataset.split.column:
        split += f" by {dataset.split.column}"
    if dataset.batches:
        split += f", with the rows of each {dataset.batches} kept together"
    return Planned(
        name=dataset.name,
        target=dataset.target,
        classes=dataset.classes,
        n_inputs=dataset.values.shape[1],
        n_training=len(fold.train),
        n_test=len(fold.held),
        n_cells=len(dataset.cells_to_run),
        split=split + f", {dataset.n_splits} times over" * (dataset.n_splits > 1),
        notices=dataset.notices,
    )
