"""How simulated catalogs differ in more than chance: uncertain parameters and productivities.

Earthquakes of one magnitude differ severalfold in their number of aftershocks. So each large recent
event has a factor with a gamma prior, which the aftershocks that it has had so far update.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.seismic.spacetime.timescales import exposures

if TYPE_CHECKING:
    from tamiz.seismic.spacetime.process import Process

_MOST_LEADERS = 5
_LEADER_DAYS = 365.0
_FEWEST_AFTERSHOCKS = 5.0
_PRIOR_SHAPE = 1.5
# However many aftershocks were seen, the next ones may decay otherwise than the model says.
_GREATEST_SHAPE = 8.0
_DAILY_SPREAD = 0.2
_EVENT_SPREAD = 0.6


@dataclass(frozen=True)
class Variation:
    """Factors with a row for each simulated catalog.

    Attributes
    ----------
    background, past, future : multiply the uniform background, the productivity of real events,
        and that of simulated events.
    b : the mean Gutenberg-Richter slope.
    leaders, factors : the numbers of a few real events, and a further factor for each of them, with
        shape (catalogs, leaders).
    scatter : the spread of the log of each simulated event's own productivity.
    """

    background: np.ndarray
    past: np.ndarray
    future: np.ndarray
    b: np.ndarray
    leaders: np.ndarray
    factors: np.ndarray
    scatter: float

    @classmethod
    def none(cls, process: Process, n_catalogs: int) -> Variation:
        """Every catalog follows the fitted model exactly."""
        ones, b = np.ones(n_catalogs), process.model.magnitudes.b
        return cls(ones, ones, ones, b * ones, np.zeros(0, int), np.ones((n_catalogs, 0)), 0.0)


def vary(process: Process, start: float, n_catalogs: int, rng: np.random.Generator) -> Variation:
    """Draw each catalog's factors from what is known before `start`."""
    model = process.model
    logs = rng.multivariate_normal(-np.diag(model.covariance) / 2, model.covariance, n_catalogs)
    background, triggering = np.exp(logs).T
    daily = rng.lognormal(-(_DAILY_SPREAD**2) / 2, _DAILY_SPREAD, n_catalogs)
    leaders = _leaders(process, start)
    observed, expected = aftershocks_so_far(process, leaders, start)
    means = (_PRIOR_SHAPE + observed) / (_PRIOR_SHAPE + expected)
    shapes = 1 / (1 / (_PRIOR_SHAPE + observed) + 1 / _GREATEST_SHAPE)
    return Variation(
        background=background * daily,
        past=triggering * daily,
        future=triggering,
        b=np.maximum(rng.normal(model.magnitudes.b, model.magnitudes.b_error, n_catalogs), 0.3),
        leaders=leaders,
        factors=rng.gamma(shapes, means / shapes, (n_catalogs, len(leaders))),
        scatter=_EVENT_SPREAD,
    )


def _leaders(process: Process, start: float) -> np.ndarray:
    """The most productive events of the last year."""
    recent = np.arange(process.count(start - _LEADER_DAYS), process.count(start))
    counts = process.kernels.weights[recent].sum(axis=(1, 2))
    best = np.argsort(-counts, kind="stable")[:_MOST_LEADERS]
    return np.sort(recent[best[counts[best] > _FEWEST_AFTERSHOCKS]])


def aftershocks_so_far(
    process: Process, leaders: np.ndarray, start: float
) -> tuple[np.ndarray, np.ndarray]:
    """The recorded direct aftershocks of some events before `start`: attributed, and expected."""
    if not len(leaders):
        return np.zeros(0), np.zeros(0)
    kernels, since = process.kernels.part(leaders), slice(leaders[0], process.count(start))
    days, points, excess, _ = (column[since] for column in process.events)
    edges, recorded = process.model.magnitudes.recorded_steps(days, excess, np.array([start]))
    by_term = exposures(kernels.days, edges, recorded, process.clock)
    expected = (kernels.weights.sum(axis=1) * by_term).sum(axis=1)
    own = np.array(
        [
            kernels.part(slice(j, j + 1)).rates(process.clock, days, points)
            for j in range(len(leaders))
        ]
    )
    others = np.maximum(process.true_rates(since) - own.sum(axis=0), 1e-300)
    factors = np.ones(len(leaders))
    for _ in range(20):
        observed = factors * (own / (others + factors @ own)).sum(axis=1)
        factors = (_PRIOR_SHAPE + observed) / (_PRIOR_SHAPE + expected)
    return observed, expected
