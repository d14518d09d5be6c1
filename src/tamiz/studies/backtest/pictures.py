"""The numbers behind a backtest's charts, thinned to what a chart can show."""

import numpy as np
lazy import pandas as pd

from tamiz.runs.results.backtest import DailySeries, RateMap, ThroughTime
from tamiz.seismic.grids import Grid
from tamiz.seismic.spacetime.daily import direct_map
from tamiz.seismic.spacetime.process import Process
from tamiz.seismic.spacetime.simulation import FirstGeneration
lazy from tamiz.seismic.history import History
lazy from tamiz.seismic.spacetime.model import Model
lazy from tamiz.seismic.spacetime.process import Scores

_MOST_CELLS, _MOST_EPICENTRES, _MOST_POINTS = 25_000, 1000, 600
_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
_MAP_DRAWS = 2_000_000


def rate_map(model: Model, history: History, tested: slice, seed: int) -> RateMap:
    """What the model expected at the split for the year ahead, and the largest test events."""
    fitting = (step for step in _STEPS if model.zone.outline.area / step**2 <= _MOST_CELLS)
    grid = Grid.over(model.zone, next(fitting, 2.0))
    first = FirstGeneration(Process(model, history), model.until, 365.25, np.zeros(0, int))
    counts = direct_map(first, grid, _MAP_DRAWS, np.random.default_rng(seed))
    rates = [float(f"{rate:.3g}") for rate in 1000 * counts / grid.area_km2]
    magnitudes = history.magnitudes[tested]
    shown = np.argsort(-magnitudes, kind="stable")[:_MOST_EPICENTRES]
    latitudes, longitudes = history.latitudes[tested][shown], history.longitudes[tested][shown]
    return RateMap(grid.step, np.array(rates), latitudes, longitudes, magnitudes[shown])


def through_time(times: np.ndarray, scores: dict[str, Scores]) -> ThroughTime:
    """Running totals, at moments that are spread evenly over both the events and the calendar."""
    by_count = np.linspace(0, len(times) - 1, _MOST_POINTS // 2).astype(int)
    by_date = np.searchsorted(times, np.linspace(times[0], times[-1], _MOST_POINTS // 2))
    at, model, etas = np.union1d(by_count, by_date), scores["model"], scores["etas"]

    def running(values: np.ndarray) -> np.ndarray:
        return np.cumsum(values)[at].round(2)

    return ThroughTime(
        days=times[at].round(3),
        observed=at + 1.0,
        expected={role: running(each.expected) for role, each in scores.items()},
        time_gain=running(model.time - etas.time),
        space_gain=running(model.space - etas.space),
    )


def daily_series(daily: pd.DataFrame) -> DailySeries | None:
    """Each day's count against the model's forecast; None if no day was forecast."""
    if daily.empty:
        return None
    columns = ("day", "observed", "expected", "lower", "upper")
    return DailySeries(*(daily[column].to_numpy(float).round(3) for column in columns))
