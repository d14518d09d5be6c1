"""The two kinds of work in a backtest: fit and score a period, and forecast some days."""

from dataclasses import dataclass, replace

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.stored import stored
from tamiz.engine.runner import Task
from tamiz.seismic.grids import Grid
from tamiz.seismic.spacetime.daily import DayScore, score_day
from tamiz.seismic.spacetime.fitting import Fitted, fit
from tamiz.seismic.spacetime.process import Process, Scores
lazy from tamiz.seismic.history import History
lazy from tamiz.seismic.spacetime.model import Model
lazy from tamiz.seismic.zones import Zone


@stored("backtest.period")
@dataclass(frozen=True)
class Period:
    """The models that were fitted at a period's start, and their scores within it.

    Where the richer model is not used, the baseline stands for both.
    """

    fitted: Fitted
    etas: Scores
    model: Scores


@dataclass(frozen=True)
class PeriodTask(Task):
    """Fits to the events from `start` up to `split`, and scores those from then up to `end`."""

    key: str
    history: History
    zone: Zone
    start: float
    split: float
    end: float
    seed: int

    @property
    def seconds(self) -> float:
        return 2 + 4e-4 * float(self.history.count(self.end))

    def run(self) -> Period | str:
        try:
            fitted = fit(
                self.history, self.zone, start=self.start, until=self.split, seed=self.seed
            )
        except InputError as error:
            return self.failed(error.for_command)
        etas = Process(fitted.etas, self.history).score(self.split, self.end)
        if fitted.model.network is None:
            return Period(replace(fitted, model=fitted.etas), etas, etas)
        return Period(fitted, etas, Process(fitted.model, self.history).score(self.split, self.end))

    def failed(self, reason: str) -> str:
        return reason


@dataclass(frozen=True)
class DaysTask(Task):
    """Forecasts these days with one model. A day's result depends on no other day."""

    key: str
    history: History
    model: Model
    days: np.ndarray
    simulations: int
    seed: int

    @property
    def seconds(self) -> float:
        rate, richer = self.model.usual_rate, self.model.network is not None
        return 1 + len(self.days) * day_seconds(self.history, rate, self.simulations, richer)

    def run(self) -> list[DayScore]:
        process, grid = Process(self.model, self.history), Grid.over(self.model.zone)
        return [
            score_day(process, self.history, grid, day, self.simulations, self._seed_for(day))
            for day in self.days.tolist()
        ]

    def failed(self, reason: str) -> list[DayScore]:
        return []

    def _seed_for(self, day: float) -> int:
        return int(np.random.SeedSequence([self.seed, int(day) % 2**32]).generate_state(1)[0])


def day_seconds(history: History, rate: float, simulations: int, richer: bool) -> float:
    """The rough time of one day's forecast, where `rate` events come in a usual day."""
    an_event = 1e-5 if richer else 1.5e-6
    return 0.02 + 0.1 * min(rate, 1) + 1e-6 * len(history.days) + an_event * simulations * rate
