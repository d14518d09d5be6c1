"""The temporal ETAS model (Ogata 1988) and the chance that it gives to a target earthquake."""

import math
from dataclasses import dataclass

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.stored import stored
from tamiz.seismic.likelihood import Likelihood, mean_productivity
from tamiz.seismic.omori import Decay, omori
lazy from tamiz.seismic.history import History

# No probability is nearer than this to 0 or 1, so one row costs at most 10 bits.
PROBABILITY_FLOOR = 1e-3

_FEWEST_EVENTS = 10
_MAGNITUDE_HEADROOM = 0.5
_TAPERS = (100.0, 1000.0, 10_000.0)
_TIME_STEPS = 80
_MAGNITUDE_STEPS = 40


@stored("etas")
@dataclass(frozen=True)
class Etas:
    """Events a day above `floor`: mu + the sum of k 10^(alpha (M - floor)) (t - t_j + c)^-p.

    Attributes
    ----------
    mu : background events a day.
    k, alpha : productivity, and its growth with magnitude.
    c, p : Omori's constants, c in days.
    b : the Gutenberg-Richter slope.
    floor : Mc less half a bin.
    max_magnitude : the cap on magnitudes in `branching_ratio` and in simulations.
    blind_days : how long an event hides smaller ones from the network (Hainzl 2021).
    taper_days : Omori's law is multiplied by exp(-t / taper_days), so that p may be 1 or less.
    """

    mu: float
    k: float
    alpha: float
    c: float
    p: float
    b: float
    floor: float
    max_magnitude: float
    blind_days: float = 0.0
    taper_days: float = 10_000.0

    @property
    def decay(self) -> Decay:
        """Omori's law with this model's constants."""
        return omori(self.c, self.p, self.taper_days)

    @property
    def branching_ratio(self) -> float:
        """The mean number of direct aftershocks of an event. Below 1, sequences die out."""
        size = mean_productivity(self.alpha, self.b, self.max_magnitude - self.floor)
        return float(self.k * size * self.decay.masses.sum())

    def productivity(self, magnitudes: np.ndarray) -> np.ndarray:
        """The factor before Omori's law for events of these magnitudes."""
        return self.k * 10 ** (self.alpha * (magnitudes - self.floor))

    def probability(
        self, history: History, times: np.ndarray, target: float, horizon: float
    ) -> np.ndarray:
        """The chance of a target earthquake in (t, t + horizon], from the events up to each t."""
        return chance(self.hazard(history, times, target, horizon))

    def hazard(
        self, history: History, times: np.ndarray, target: float, horizon: float
    ) -> np.ndarray:
        """The expected number of families that start in the window and bring a target in it.

        Families start as background events or as direct aftershocks of past events. They are
        independent, so their number is Poisson, which that of target earthquakes is not.
        """
        background, decay = self.window_hazard(history.above_floor(target), horizon)
        return background + decay.sums(history.days, self.productivity(history.magnitudes), times)

    def window_hazard(self, excess: float, horizon: float) -> tuple[float, Decay]:
        """The hazard from the background, and that from a past event of productivity 1.

        Targets lie at least `excess` above the floor.
        """
        left = horizon * np.append(0.0, np.geomspace(1e-5, 1, _TIME_STEPS))
        brings_target = self._family_chance(excess, left)
        amplitudes = brings_target @ -np.diff(self.decay.within(horizon - left), axis=0)
        return self.mu * float(brings_target @ np.diff(left)), Decay(amplitudes, self.decay.rates)

    def _family_chance(self, excess: float, left: np.ndarray) -> np.ndarray:
        """The chance that an event or a descendant is a target, by the time left in the window.

        It solves Q(u) = P(target) + E[1 - exp(-productivity × (Omori * Q)(u)); not a target],
        with Q constant between the edges `left`.
        """
        middles = (left[1:] + left[:-1]) / 2
        lags = np.maximum(middles[:, None] - left, 0)
        offspring = -np.diff(self.decay.within(lags).sum(axis=2), axis=1)
        edges = np.linspace(0, excess, _MAGNITUDE_STEPS + 1)
        exceeds = 10 ** (-self.b * edges)
        shares = -np.diff(exceeds)
        productivity = self.productivity(self.floor + (edges[1:] + edges[:-1]) / 2)
        family = np.full(len(middles), exceeds[-1])
        for _ in range(500):
            previous = family
            family = exceeds[-1] - np.expm1(-np.outer(offspring @ family, productivity)) @ shares
            if family[-1] - previous[-1] < 1e-6 * family[-1]:
                break
        return family


def chance(hazard: np.ndarray) -> np.ndarray:
    """1 - exp(-hazard), kept `PROBABILITY_FLOOR` away from 0 and 1."""
    return np.clip(-np.expm1(-hazard), PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR)


def fit_etas(history: History, until: float) -> Etas:
    """Fit by maximum likelihood to the times and magnitudes of the events up to day `until`."""
    n = int(history.count(until))
    if n < _FEWEST_EVENTS or until <= history.days[0]:
        raise InputError(
            f"ETAS needs at least {_FEWEST_EVENTS} events spread over time before the cut, and the "
            f"zone has {n}. Widen the zone, lower --mc or move --split later."
        )
    excess = np.maximum(history.magnitudes[:n] - history.floor, 0)
    fits = [_fit(history.days[:n], excess, until, history.floor, taper) for taper in _TAPERS]
    return max(fits, key=lambda fit: fit[0])[1]


def _fit(
    days: np.ndarray, excess: np.ndarray, until: float, floor: float, taper_days: float
) -> tuple[float, Etas]:
    """The best model with this taper, after its log-likelihood."""
    span = float(excess.max()) + _MAGNITUDE_HEADROOM
    likelihood = Likelihood(days, excess, until, span, taper_days)
    value, best = likelihood.maximise()
    return value, Etas(
        mu=math.exp(best.log_mu),
        k=math.exp(likelihood.log_k(best)),
        alpha=best.alpha,
        c=math.exp(best.log_c),
        p=best.p,
        b=best.b,
        floor=floor,
        max_magnitude=floor + span,
        blind_days=math.exp(best.log_blind),
        taper_days=taper_days,
    )
