"""The temporal ETAS model (Ogata 1988) and the chance that it gives to a target earthquake."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.errors import InputError
from tamiz.seismic.likelihood import Likelihood, mean_productivity
from tamiz.seismic.omori import DECAY_RATES, decayed_sums, decayed_within, omori_terms

if TYPE_CHECKING:
    from tamiz.seismic.history import History

# No probability is nearer than this to 0 or 1, so one row costs at most 10 bits.
PROBABILITY_FLOOR = 1e-3

FEWEST_EVENTS = 10
_MAGNITUDE_HEADROOM = 0.5
_TIME_STEPS = 80
_MAGNITUDE_STEPS = 40


@dataclass(frozen=True)
class Etas:
    """Events a day above `floor`: mu + the sum of k 10^(alpha (M - floor)) (t - t_j + c)^-p.

    Attributes
    ----------
    mu : background events a day.
    k, alpha : productivity, and its growth with magnitude.
    c, p : Omori's constants, c in days. The law tapers off after `omori.TAPER_DAYS`.
    b : the Gutenberg-Richter slope.
    floor : Mc less half a bin.
    max_magnitude : the cap on magnitudes in `branching_ratio` and in simulations.
    blind_days : how long an event hides smaller ones from the network (Hainzl 2021).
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

    @property
    def branching_ratio(self) -> float:
        """The mean number of direct aftershocks of an event. Below 1, sequences die out."""
        size = mean_productivity(self.alpha, self.b, self.max_magnitude - self.floor)
        return float(self.k * size * (omori_terms(self.c, self.p) / DECAY_RATES).sum())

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
        background, amplitudes = self.window_kernel(history.above_floor(target), horizon)
        weights = self.productivity(history.magnitudes)
        return background + decayed_sums(history.days, weights, times, amplitudes)

    def window_kernel(self, excess: float, horizon: float) -> tuple[float, np.ndarray]:
        """The hazard from the background, and that from a past event as exponential terms."""
        left = horizon * np.append(0.0, np.geomspace(1e-5, 1, _TIME_STEPS))
        brings_target = self._family_chance(excess, left)
        within = brings_target @ -np.diff(decayed_within(horizon - left), axis=0)
        return self.mu * float(brings_target @ np.diff(left)), omori_terms(self.c, self.p) * within

    def _family_chance(self, excess: float, left: np.ndarray) -> np.ndarray:
        """The chance that an event or a descendant is a target, by the time left in the window.

        It solves Q(u) = P(target) + E[1 - exp(-productivity × (Omori * Q)(u)); not a target],
        with Q constant between the edges `left`.
        """
        middles = (left[1:] + left[:-1]) / 2
        lags = np.maximum(middles[:, None] - left, 0)
        omori = -np.diff(decayed_within(lags) @ omori_terms(self.c, self.p), axis=1)
        edges = np.linspace(0, excess, _MAGNITUDE_STEPS + 1)
        exceeds = 10 ** (-self.b * edges)
        shares = -np.diff(exceeds)
        productivity = self.productivity(self.floor + (edges[1:] + edges[:-1]) / 2)
        family = np.full(len(middles), exceeds[-1])
        for _ in range(500):
            previous = family
            family = exceeds[-1] - np.expm1(-np.outer(omori @ family, productivity)) @ shares
            if family[-1] - previous[-1] < 1e-6 * family[-1]:
                break
        return family


def chance(hazard: np.ndarray) -> np.ndarray:
    """1 - exp(-hazard), kept `PROBABILITY_FLOOR` away from 0 and 1."""
    return np.clip(-np.expm1(-hazard), PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR)


def fit_etas(history: History, until: float) -> Etas:
    """Fit by maximum likelihood to the times and magnitudes of the events up to day `until`."""
    n = int(history.count(until))
    if n < FEWEST_EVENTS or until <= history.days[0]:
        raise InputError(
            f"ETAS needs at least {FEWEST_EVENTS} events spread over time before the cut, and the "
            f"zone has {n}. Widen the zone, lower --mc or move --split later."
        )
    excess = np.maximum(history.magnitudes[:n] - history.floor, 0)
    span = float(excess.max()) + _MAGNITUDE_HEADROOM
    likelihood = Likelihood(history.days[:n], excess, until, span)
    best = likelihood.maximise()
    return Etas(
        mu=math.exp(best.log_mu),
        k=math.exp(likelihood.log_k(best)),
        alpha=best.alpha,
        c=math.exp(best.log_c),
        p=best.p,
        b=best.b,
        floor=history.floor,
        max_magnitude=history.floor + span,
        blind_days=math.exp(best.log_blind),
    )
