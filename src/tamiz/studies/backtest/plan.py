"""Planning a backtest for each zone, and carrying the plan out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tamiz.core.errors import InputError
from tamiz.engine.events import Planned
from tamiz.engine.sweep import Unusable
from tamiz.evaluation.verdict import verdicts
from tamiz.runs import storage
from tamiz.runs.folder import file_name
from tamiz.runs.rates import RateModels
from tamiz.runs.results.backtest import Findings
from tamiz.runs.results.common import CellCounts, NotStudied
from tamiz.runs.results.quake import CatalogDescription
from tamiz.seismic.catalogs.examples import EXAMPLES
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.quality import day_text
from tamiz.seismic.zones import Zone, parse_zones
from tamiz.studies.backtest.outcome import Outcome
from tamiz.studies.backtest.periods import ZoneTest, plan_test
from tamiz.studies.backtest.tables import daily_table, predictions_table, results_table
from tamiz.studies.backtest.tasks import DaysTask, Period, PeriodTask, day_seconds
from tamiz.studies.common.launch import Output, launch
from tamiz.studies.common.sources import Source, example_among, sources_of
lazy from tamiz.engine.events import Progress
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.folder import RunFolder
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.backtest.settings import BacktestSettings
lazy from tamiz.studies.common.settings import Execution

_DAYS_IN_A_TASK = 50


def start(catalogs: Sequence[object], settings: BacktestSettings, execution: Execution) -> Run:
    sources = sources_of(catalogs)
    return launch("backtest", settings, execution, sources, lambda p: _Plan(sources, settings, p))


class _Plan:
    def __init__(
        self, sources: list[Source], settings: BacktestSettings, progress: Progress
    ) -> None:
        self.unusable = Unusable()
        zones = parse_zones(settings.zone)
        catalog = read_catalog(*(source.data for source in sources), **settings.reading)
        if catalog.empty:
            raise InputError(f"{sources[0].name} holds no earthquakes. Use another catalog.")
        credits = [EXAMPLES[s.location].credit for s in sources if s.location in EXAMPLES]
        self.catalog = CatalogDescription(len(catalog), catalog.attrs.get("repairs", {}), credits)
        for repair, count in self.catalog.repairs.items():
            progress.say(f"Catalog: {repair} ({count:,}).")
        if example := example_among(sources):
            zones = zones or [example.zone]
            settings = replace(settings, mc=example.mc) if settings.mc is None else settings
        self.settings = settings
        self.tests: dict[str, ZoneTest] = {}
        for zone in zones or [Zone("whole catalog")]:
            with self.unusable.catching(zone.name):
                self.tests[zone.name] = plan_test(catalog, zone, settings)
        self.unusable.require(self.tests)
        for name, test in self.tests.items():
            progress.emit(_planned(name, test))

    def carry_out(self, runner: Runner, folder: RunFolder) -> Output:
        periods = self._fit(runner)
        tasks = {name: self._day_tasks(name, fits) for name, fits in periods.items()}
        runner.run(
            [task for by_role in tasks.values() for each in by_role.values() for task in each]
        )
        outcomes = []
        for name, by_role in tasks.items():
            days = {
                role: [day for task in each for day in runner.result(task.key)]
                for role, each in by_role.items()
            }
            days.setdefault("model", days["etas"])
            outcomes.append(
                Outcome(name, self.tests[name], periods[name], days, self.settings.seed)
            )
        judged = verdicts([outcome.difference for outcome in outcomes])
        entries = []
        for position, (outcome, (verdict, interval)) in enumerate(
            zip(outcomes, judged, strict=True)
        ):
            file = file_name(position, outcome.name)
            folder.write(f"predictions/{file}.parquet", predictions_table(outcome).to_parquet())
            folder.write(f"models/{file}.zip", storage.dumps(self._saved(outcome), compress=True))
            entries.append(outcome.entry(file, verdict, interval))
        planned = sum(len(test.edges) - 1 + len(test.days) for test in self.tests.values())
        done = sum(len(outcome.periods) + len(outcome.daily) for outcome in outcomes)
        findings = Findings(
            cells=CellCounts(planned, done, planned - done, 0),
            unusable=[NotStudied(*item) for item in self.unusable.reasons.items()],
            datasets=entries,
            catalog=self.catalog,
        )
        return Output(findings, results_table(entries), {"daily.csv": daily_table(outcomes)})

    def _fit(self, runner: Runner) -> dict[str, list[Period]]:
        """Each usable zone's periods."""
        tasks = {
            name: [
                PeriodTask(
                    key=f"fit-{i}-{k}",
                    history=test.selection.history,
                    zone=test.selection.zone,
                    start=test.selection.start,
                    split=float(test.edges[k]),
                    end=float(test.edges[k + 1]),
                    seed=self.settings.seed,
                )
                for k in range(len(test.edges) - 1)
            ]
            for i, (name, test) in enumerate(self.tests.items())
        }
        later = sum(_days_seconds(test, self.settings) for test in self.tests.values())
        runner.run([task for each in tasks.values() for task in each], later)
        periods = {}
        for name, each in tasks.items():
            results = [runner.result(task.key) for task in each]
            if reasons := [result for result in results if isinstance(result, str)]:
                self.unusable.reasons[name] = reasons[0]
            else:
                periods[name] = results
        self.unusable.require(periods)
        return periods

    def _day_tasks(self, name: str, periods: list[Period]) -> dict[str, list[DaysTask]]:
        """The tasks for "etas" and, if it ever differs from that, for "model"."""
        test, settings, i = self.tests[name], self.settings, list(self.tests).index(name)
        richer = any(period.fitted.model.network for period in periods)
        tasks: dict[str, list[DaysTask]] = {role: [] for role in ("etas", "model")[: 1 + richer]}
        for k, period in enumerate(periods):
            days = test.days[np.searchsorted(test.edges, test.days, side="right") - 1 == k]
            for role, each in tasks.items():
                each += [
                    DaysTask(
                        key=f"days-{i}-{k}-{role}-{first}",
                        history=test.selection.history,
                        model=getattr(period.fitted, role),
                        days=days[first : first + _DAYS_IN_A_TASK],
                        simulations=settings.simulations,
                        seed=settings.seed,
                    )
                    for first in range(0, len(days), _DAYS_IN_A_TASK)
                ]
        return tasks

    def _saved(self, outcome: Outcome) -> RateModels:
        history = outcome.test.selection.history
        return RateModels(
            models=[period.fitted.model for period in outcome.periods],
            zone=outcome.test.zone,
            mc=history.mc,
            delta_m=history.delta_m,
            min_depth=self.settings.min_depth,
            max_depth=self.settings.max_depth,
        )


def _planned(name: str, test: ZoneTest) -> Planned:
    history, tested = test.selection.history, test.tested
    return Planned(
        name=name,
        target=f"events from M{history.mc:g} up",
        unit="event",
        n_training=int(tested.start - np.searchsorted(history.days, test.selection.start)),
        n_test=int(tested.stop - tested.start),
        split=f"by time: from {day_text(test.edges[0])} on",
        notices=list(test.selection.notices),
    )


def _days_seconds(test: ZoneTest, settings: BacktestSettings) -> float:
    """The daily forecasts' rough time, before it is known whether both models will make them."""
    work = test.selection.history, test.poisson_rate, settings.simulations
    return len(test.days) * sum(day_seconds(*work, richer) for richer in (False, True))
