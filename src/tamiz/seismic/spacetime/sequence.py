"""How simulated catalogs differ in more than chance: uncertain parameters and productivities.

Earthquakes of one magnitude differ severalfold in their number of aftershocks. So each large recent
event has a factor with a log-normal prior, which the aftershocks that it has had so far update.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, softmax

from tamiz.seismic.spacetime.timescales import exposures, remaining
lazy from tamiz.seismic.spacetime.process import Process

_MOST_LEADERS = 5
_LEADER_DAYS = 365.0
_FEWEST_AFTERSHOCKS = 0.2
_PRIOR_SPREAD = 1.0
# With this many events, a zone's own fit counts as much as a typical sequence does. That has
# 10^(_TYPICAL + magnitude - floor) direct aftershocks from its first hour to its 30th day.
_EVENTS_TO_TRUST, _TYPICAL = 300, -1.8
_MAGNITUDES_TO_DOUBT = 1.5
# However many aftershocks were seen, the next ones may decay otherwise than the model says.
_DRIFT = 0.6
# The chance that a silence since the last event is only the catalog's delay.
_UNREPORTED = 0.02
_LOG_FACTORS = np.linspace(-5, 4, 181)
_DAILY_SPREAD = 0.2
_EVENT_SPREAD = 0.6


@dataclass(frozen=True)
class Variation:
    """Factors with a row for each simulated catalog.

    Attributes
    ----------
    background, past, future : multiply the uniform background, the productivity of real events,
        and that of simulated events.
    slopes : the Gutenberg-Richter slopes, with shape (catalogs, 3).
    leaders, factors : the numbers of a few real events, and a further factor for each of them, with
        shape (catalogs, leaders).
    scatter : the spread of the log of each simulated event's own productivity.
    """

    background: np.ndarray
    past: np.ndarray
    future: np.ndarray
    slopes: np.ndarray
    leaders: np.ndarray
    factors: np.ndarray
    scatter: float

    @classmethod
    def none(cls, process: Process, n_catalogs: int) -> Variation:
        """Every catalog follows the fitted model exactly."""
        ones = np.ones(n_catalogs)
        slopes = np.outer(ones, process.model.magnitudes.slopes)
        return cls(ones, ones, ones, slopes, np.zeros(0, int), np.ones((n_catalogs, 0)), 0.0)


def vary(process: Process, start: float, n_catalogs: int, rng: np.random.Generator) -> Variation:
    """Draw each catalog's factors from what is known before `start`."""
    model, leaders = process.model, _leaders(process, start)
    shares = _evenly(4 + 2 * len(leaders), n_catalogs, rng)
    normal = ndtri(shares)
    spreads, axes = np.linalg.eigh(model.covariance)
    logs = axes * np.sqrt(spreads.clip(min=0)) @ normal[:2]
    background, triggering = np.exp(logs - np.diag(model.covariance)[:, None] / 2)
    daily = np.exp(_DAILY_SPREAD * (normal[2] - _DAILY_SPREAD / 2))
    factors = np.exp(_DRIFT * (normal[4::2] - _DRIFT / 2))
    posteriors = _posteriors(process, leaders, start)
    for factor, share, posterior in zip(factors, shares[5::2], posteriors, strict=True):
        factor *= np.exp(np.interp(share, posterior.cumsum(), _LOG_FACTORS))
    law = model.magnitudes
    b = np.maximum(law.b + law.b_error * normal[3], 0.3)
    return Variation(
        background=background * daily,
        past=triggering * daily,
        future=triggering,
        slopes=np.outer(b / law.b, process.law(start).slopes),
        leaders=leaders,
        factors=factors.T,
        scatter=_EVENT_SPREAD,
    )


def _evenly(n_rows: int, n: int, rng: np.random.Generator) -> np.ndarray:
    """Uniform draws, with one in each nth of the range in every row: a Latin hypercube.

    Each column is an ordinary draw, but a mean over a few hundred of them is far steadier.
    """
    ranks = rng.permuted(np.tile(np.arange(n), (n_rows, 1)), axis=1)
    return (ranks + rng.uniform(1e-9, 1 - 1e-9, ranks.shape)) / n


def _leaders(process: Process, start: float) -> np.ndarray:
    """The events of the last year that are expected to have the most aftershocks in a week."""
    recent = np.arange(process.count(start - _LEADER_DAYS), process.count(start))
    shares = remaining(start - process.kernels.days[recent])
    shares *= process.clock.within(np.array([start]), 7.0)
    counts = np.einsum("jek,jk->j", process.kernels.weights[recent], shares)
    best = np.argsort(-counts, kind="stable")[:_MOST_LEADERS]
    return np.sort(recent[best[counts[best] > _FEWEST_AFTERSHOCKS]])


def _posteriors(process: Process, leaders: np.ndarray, start: float) -> np.ndarray:
    """For each leader, the chance of each of `_LOG_FACTORS`, given the events before `start`."""
    if not len(leaders):
        return np.zeros((0, len(_LOG_FACTORS)))
    kernels, since = process.kernels.part(leaders), slice(leaders[0], process.count(start))
    days, points, excess, _ = (column[since] for column in process.events)
    edges, recorded = process.model.magnitudes.recorded_steps(days, excess, np.array([start]))
    by_now, by_last = (
        (kernels.weights.sum(axis=1) * exposures(kernels.days, edges, heights, process.clock)).sum(
            1
        )
        for heights in (recorded, recorded * (edges[:-1] < days[-1]))
    )
    factors = np.exp(_LOG_FACTORS)
    prior = (_LOG_FACTORS - _prior_means(process, leaders)[:, None]) / _PRIOR_SPREAD
    reported, unreported = -np.outer(by_now, factors), -np.outer(by_last, factors)
    before_events = np.logaddexp(reported, np.log(_UNREPORTED) + unreported) - prior**2 / 2
    own = np.array(
        [
            kernels.part(np.array([j])).rates(process.clock, days, points)
            for j in range(len(leaders))
        ]
    )
    others = np.maximum(process.true_rates(since) - own.sum(axis=0), 1e-300)
    means = np.ones(len(leaders))
    # The events are shared out between their possible parents, and the factors updated, in turn.
    for _ in range(20):
        children = means * (own / (others + means @ own)).sum(axis=1)
        posteriors = softmax(before_events + np.outer(children, _LOG_FACTORS), axis=1)
        means = posteriors @ factors
    return posteriors


def _prior_means(process: Process, leaders: np.ndarray) -> np.ndarray:
    """Of the log factors: 0 for the zone's own fit, and less so the less that can be trusted."""
    model, excess = process.model, process.events.excess[leaders]
    early = np.diff(-remaining(np.array([1 / 24, 30.0])), axis=0)[0]
    typical = np.log(10 ** (_TYPICAL + excess) / (process.weights[leaders] @ early))
    # It says little of an event far larger than any before.
    earlier = np.maximum.accumulate(np.append(0, process.events.excess))[leaders]
    trust = np.exp(-np.maximum(excess - earlier, 0) / _MAGNITUDES_TO_DOUBT)
    return typical * (1 - trust * model.n_events / (_EVENTS_TO_TRUST + model.n_events))
