"""Simulated futures from a moment, within a budget, and the map of where their events fall."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from tamiz.seismic.grids import Grid
from tamiz.seismic.spacetime.etas import productivity
from tamiz.seismic.spacetime.magnitudes import KNOTS, LARGEST_MAGNITUDE
from tamiz.seismic.spacetime.plane import to_degrees
from tamiz.seismic.spacetime.sequence import Variation, vary
from tamiz.seismic.spacetime.simulation import (
    GREATEST_BRANCHING,
    Catalogs,
    FirstGeneration,
    simulate,
)
from tamiz.seismic.spacetime.timescales import omori_weights, remaining
lazy from tamiz.seismic.spacetime.model import Model
lazy from tamiz.seismic.spacetime.process import Process
lazy from tamiz.seismic.zones import Zone

USUAL_CATALOGS, FEWEST_CATALOGS = 10_000, 200
# Events to simulate for one horizon, by plain ETAS and by learned kernels.
_BUDGETS = 700_000, 250_000
# After this long without a record, the outlook is that of any past time.
_FORGOTTEN_DAYS = 365.0
_MAP_DRAWS = 300_000
_MOST_CELLS = 150_000
_NOISY_COUNT = 10
# A zone with the first number of simulated events is half decided by them, with the second wholly.
_TELLING_COUNT, _AMPLE_COUNT = 50, 1000


class Futures:
    """Continues a catalog from `at`. Nothing is known of the days from `until` to `at`."""

    def __init__(self, process: Process, at: float, until: float, seed: int) -> None:
        self.process, self.at, self.until, self.seed = process, at, until, seed
        self.law = process.law(until)

    def affordable(self, horizon: float, most: int) -> int:
        """How many catalogs can be simulated in a few seconds."""
        model = self.process.model
        # Later generations about double the first.
        direct = float(self.process.expected(self.at, horizon)[0])
        size = max(2 * direct, horizon * model.usual_rate * (model.until - model.start > 365))
        return int(min(max(_BUDGETS[model.network is not None] / size, FEWEST_CATALOGS), most))

    def simulate(self, horizon: float, n_catalogs: int) -> Catalogs:
        """A catalog that ran away to the simulator's cap is cut to the longest that did not."""
        varied = self._variation(horizon, n_catalogs)
        made = simulate(
            self.process, self.at, horizon, n_catalogs, seed=self.seed, variation=varied
        )
        if made.capped.all():
            return made
        places = np.arange(len(made.days)) - (np.cumsum(made.counts) - made.counts)[made.catalog]
        return _keeping(made, places < made.counts[~made.capped].max())

    def _variation(self, horizon: float, n_catalogs: int) -> Variation:
        process, model = self.process, self.process.model
        rng = np.random.default_rng([self.seed, 1])
        varied = vary(process, self.until, n_catalogs, rng)
        branching = varied.future * _branching(model, varied.slopes, horizon)
        future = varied.future / np.maximum(branching / GREATEST_BRANCHING, 1)
        varied = replace(varied, future=future)
        if self.until == self.at:
            return varied
        # Unknown events trigger what those of an equally long spell did, at random past times.
        spell, now = self.at - self.until, process.expected(self.at, horizon)
        longest = min(_FORGOTTEN_DAYS, (model.until - model.start) / 2)
        ends = rng.uniform(model.start + longest, model.until, n_catalogs)
        then = process.expected(ends, horizon)
        if spell < longest:
            begins = ends - spell
            from_before = process.expected(begins, spell + horizon) - process.expected(
                begins, spell
            )
            then = now + np.maximum(then - from_before, 0)
        factor = then / now
        return replace(varied, background=varied.background * factor, past=varied.past * factor)

    def mean_count(self, simulated: Catalogs, zone: Zone, horizon: float) -> float:
        """The expected number of the simulated events in a zone.

        Few fall in a small, quiet one. That leans on its share of the first generation, of which
        very many can be drawn cheaply.
        """
        count, n = len(within(simulated, zone).days), simulated.n_catalogs
        if count >= min(_AMPLE_COUNT, len(simulated.days)) and count:
            return count / n
        drawn = zone.covers(*self._direct_places(horizon))
        guess = max(len(simulated.days), 0.5) / n * max(int(drawn.sum()), 0.5) / len(drawn)
        return (count + _TELLING_COUNT) / (n + _TELLING_COUNT / guess)

    def _direct_places(self, horizon: float) -> tuple[np.ndarray, np.ndarray]:
        """The latitudes and longitudes of many draws of the first generation."""
        rng = np.random.default_rng([self.seed, 2])
        varied = self._variation(horizon, FEWEST_CATALOGS)
        first = FirstGeneration(self.process, self.at, horizon, varied.leaders)
        means = first.means * np.r_[1, 1, varied.factors.mean(axis=0)]
        drawn = first.draw(rng.poisson(_MAP_DRAWS * means / means.sum()), rng)
        return to_degrees(self.process.model.zone, drawn[:, 1:3])

    def share_map(self, zone: Zone, simulated: Catalogs, horizon: float) -> tuple[Grid, np.ndarray]:
        """The zone's cells, and each one's share of the simulated events.

        Draws of the first generation fill in where the simulations are too few.
        """
        steps = (step for step in (0.1, 0.2, 0.5) if zone.outline.area / step**2 <= _MOST_CELLS)
        grid = Grid.over(zone, next(steps, 1.0))
        latitudes, longitudes = self._direct_places(horizon)
        latitudes = np.append(latitudes, simulated.latitudes)
        longitudes = np.append(longitudes, simulated.longitudes)
        cells = grid.locate(latitudes, longitudes)[zone.covers(latitudes, longitudes)]
        counts = _smoothed(grid, np.bincount(cells[cells >= 0], minlength=len(grid)))
        return grid, counts / counts.sum()


def _branching(model: Model, slopes: np.ndarray, horizon: float) -> np.ndarray:
    """For each catalog's slopes, an event's mean number of direct aftershocks within the horizon.

    A fit to a short or odd catalog can put this above 1, which no real region keeps up.
    """
    etas, law = model.etas, model.magnitudes
    edges = np.linspace(0, LARGEST_MAGNITUDE - law.floor, 100)
    covered = np.clip(edges - KNOTS[:-1, None], 0, np.diff(KNOTS)[:, None])
    above = law.share_above(law.floor + edges) * 10 ** ((law.slopes - slopes) @ covered)
    children = productivity(etas, (edges[1:] + edges[:-1]) / 2)
    soon = omori_weights(etas.c, etas.p, etas.tau) @ (1 - remaining(np.array([horizon]))[0])
    return -np.diff(above, axis=1) @ children * soon


def _smoothed(grid: Grid, counts: np.ndarray) -> np.ndarray:
    """Cells with few draws borrow from their like around them, and none is left at zero."""
    few = np.nan_to_num(grid.picture(np.minimum(counts, _NOISY_COUNT)))
    cover = np.nan_to_num(grid.picture(grid.shares))
    used = grid.numbers >= 0
    density = gaussian_filter(few, 2.0)[used] / gaussian_filter(cover, 2.0)[used]
    return np.maximum(counts - _NOISY_COUNT, 0) + (density + 0.01) * grid.shares


def within(simulated: Catalogs, zone: Zone) -> Catalogs:
    """The same catalogs, with only the events in a zone."""
    return _keeping(simulated, zone.covers(simulated.latitudes, simulated.longitudes))


def _keeping(simulated: Catalogs, kept: np.ndarray) -> Catalogs:
    columns = {name: values[kept] for name, values in vars(simulated).items() if name != "capped"}
    return replace(simulated, **columns)
