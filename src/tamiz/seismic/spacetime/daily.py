"""One day's forecast, made of simulations at its start, against what then happened."""

from dataclasses import dataclass

import numpy as np

from tamiz.core.stored import stored
from tamiz.seismic.csep import magnitude_bins, magnitude_test, number_test, spatial_test
from tamiz.seismic.spacetime.plane import to_degrees
from tamiz.seismic.spacetime.simulation import FirstGeneration, simulate
lazy from tamiz.seismic.grids import Grid
lazy from tamiz.seismic.history import History
lazy from tamiz.seismic.spacetime.process import Process

_DIRECT_DRAWS = 200_000
# A cell with about this many simulated events is half decided by them.
_SMOOTHING = 5.0
# After a great earthquake fewer catalogs are made, so that a day's cost is bounded.
_MOST_DIRECT_EVENTS, _FEWEST_CATALOGS = 100_000, 200


@stored("spacetime.day")
@dataclass(frozen=True)
class DayScore:
    """How one model's forecast for one day fared.

    Attributes
    ----------
    day : the day's start, in days since 1970.
    observed, expected, lower, upper : the count, and the forecast's mean and 95% range.
    log_likelihood : of the counts in the cells, as Poisson counts, without the factorials.
    number, spatial, magnitude : whether each CSEP test passed; None if it had nothing to test.
    """

    day: float
    observed: int
    expected: float
    lower: float
    upper: float
    log_likelihood: float
    number: bool
    spatial: bool | None
    magnitude: bool | None


def score_day(
    process: Process, history: History, grid: Grid, day: float, n_catalogs: int, seed: int
) -> DayScore:
    """Forecast the 24 hours from `day` with at most `n_catalogs` simulations, and test them."""
    first = FirstGeneration(process, day, 1.0, np.zeros(0, int))
    affordable = max(int(_MOST_DIRECT_EVENTS / first.means.sum()), _FEWEST_CATALOGS)
    catalogs = simulate(process, day, 1.0, min(n_catalogs, affordable), seed=seed)
    cells = grid.locate(catalogs.latitudes, catalogs.longitudes)
    today = slice(process.count(day), process.count(day + 1))
    seen = grid.locate(history.latitudes[today], history.longitudes[today])
    expected = (len(cells) + 1) / (catalogs.n_catalogs + 1 / first.means.sum())
    log_likelihood = -expected
    if len(seen):
        shares = _shares(first, cells, grid, np.random.default_rng([seed, 1]))
        log_likelihood += np.log(expected * shares[seen[seen >= 0]]).sum()
    spatial = spatial_test(catalogs.catalog[cells >= 0], cells[cells >= 0], seen[seen >= 0])
    sizes = (
        magnitude_bins(m, history.floor) for m in (catalogs.magnitudes, history.magnitudes[today])
    )
    magnitude = magnitude_test(catalogs.catalog, *sizes)
    lower, upper = np.quantile(catalogs.counts, [0.025, 0.975], method="inverted_cdf")
    return DayScore(
        day=day,
        observed=len(seen),
        expected=float(expected),
        lower=float(lower),
        upper=float(upper),
        log_likelihood=float(log_likelihood),
        number=number_test(catalogs.catalog, catalogs.n_catalogs, len(seen)).passed,
        spatial=None if spatial is None or process.model.one_epicentre else spatial.passed,
        magnitude=None if magnitude is None else magnitude.passed,
    )


def _shares(
    first: FirstGeneration, cells: np.ndarray, grid: Grid, rng: np.random.Generator
) -> np.ndarray:
    """Each cell's share of the simulated events, which fell in these `cells`.

    Most cells get few simulated events or none. These lean on the first generation, of which very
    many can be drawn cheaply, so that no cell's forecast is zero by chance.
    """
    direct = direct_map(first, grid, _DIRECT_DRAWS, rng)
    counts = np.bincount(cells[cells >= 0], minlength=len(grid))
    shares = (counts + _SMOOTHING) / (len(cells) + _SMOOTHING * direct.sum() / direct)
    return shares / shares.sum()


def direct_map(
    first: FirstGeneration, grid: Grid, n_draws: int, rng: np.random.Generator
) -> np.ndarray:
    """The mean number of events of the first generation in each cell."""
    area, triggered = grid.area_km2, first.means[1:]
    drawn = first.draw(
        np.append(0, rng.poisson(n_draws * triggered / (triggered.sum() + 1e-300))), rng
    )
    cells = grid.locate(*to_degrees(first.process.model.zone, drawn[:, 1:3]))
    counts = np.bincount(cells[cells >= 0], minlength=len(grid))
    return first.means[0] * area / area.sum() + triggered.sum() * counts / n_draws
