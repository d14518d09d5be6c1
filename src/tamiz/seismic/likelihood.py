"""The likelihood of ETAS on a catalog that misses small events after large ones.

An event is recorded unless a larger one came within the blind time T before it (Hainzl 2021).
With a true rate R and x = 10^(-b (M - floor)), events of magnitude M are then recorded at the
rate R b ln(10) x exp(-T R x), and all events at (1 - exp(-T R)) / T. Between two events, that
last rate is taken at the mean of R. As T goes to 0 this is the likelihood of Ogata (1988).
"""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize

from tamiz.core.compiled import compiled
from tamiz.seismic.omori import NODES, SMALLEST_C, Decay, omori

MAX_BRANCHING_RATIO = 0.99
_LN10 = math.log(10)


class Point(NamedTuple):
    """The parameters as they are searched: the branching ratio stands in for k, to bound it."""

    log_mu: float
    log_ratio: float
    alpha: float
    log_c: float
    p: float
    b: float
    log_blind: float


_LOWEST = Point(-20.0, math.log(1e-4), 0.0, math.log(SMALLEST_C), 0.7, 0.3, math.log(1e-7))
_HIGHEST = Point(20.0, math.log(MAX_BRANCHING_RATIO), 1.5, 0.0, 2.5, 3.0, math.log(0.05))
# Rough standard errors, relative to each other. The search runs in these units.
_SCALE = np.array(Point(1.0, 0.5, 0.3, 3.0, 0.3, 0.3, 3.0))


def mean_productivity(alpha: float, b: float, span: float) -> float:
    """The mean of 10^(alpha m) under Gutenberg-Richter's law for m from 0 to `span`."""

    def mean_power(slope: float) -> float:
        exponent = slope * span * _LN10
        return math.expm1(exponent) / exponent if exponent else 1.0

    return mean_power(alpha - b) / mean_power(-b)


class Likelihood:
    """Of events at `days`, with magnitudes `excess` above the floor, watched up to `until`."""

    def __init__(
        self, days: np.ndarray, excess: np.ndarray, until: float, span: float, taper_days: float
    ) -> None:
        self.excess = excess
        self.span = span
        self.taper_days = taper_days
        self.gaps = np.diff(days, append=until)
        # The share of each exponential that is lost over each gap, built in place to save memory.
        self.lost = np.multiply.outer(self.gaps, -NODES - 1 / taper_days)
        np.negative(np.expm1(self.lost, out=self.lost), out=self.lost)

    def maximise(self) -> tuple[float, Point]:
        """The highest log-likelihood and its point, searched from a low and a high alpha."""

        def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self.evaluate(Point(*scaled * _SCALE))
            return -value / len(self.gaps), -gradient * _SCALE / len(self.gaps)

        log_mu = math.log(0.3 * len(self.gaps) / self.gaps.sum())
        starts = [
            Point(log_mu, math.log(0.5), 0.4, math.log(0.02), 1.2, 1.0, math.log(1e-4)),
            Point(log_mu, math.log(0.8), 0.9, math.log(0.005), 1.1, 1.0, math.log(1e-3)),
        ]
        bounds = np.column_stack([_LOWEST, _HIGHEST]) / _SCALE[:, None]
        options = {"ftol": 1e-10, "gtol": 1e-6, "maxiter": 200, "maxcor": 20}
        searches = [
            minimize(objective, start / _SCALE, jac=True, bounds=bounds, options=options)
            for start in starts
        ]
        best = min(searches, key=lambda search: search.fun)
        return -best.fun * len(self.gaps), Point(*(best.x * _SCALE).tolist())

    def _decay(self, point: Point) -> Decay:
        return omori(math.exp(point.log_c), point.p, self.taper_days)

    def log_k(self, point: Point) -> float:
        """The productivity that gives the point's branching ratio."""
        return point.log_ratio - math.log(
            mean_productivity(point.alpha, point.b, self.span) * self._decay(point).masses.sum()
        )

    def evaluate(self, point: Point) -> tuple[float, np.ndarray]:
        """The log-likelihood and its gradient."""
        mu, c, blind = np.exp([point.log_mu, point.log_c, point.log_blind])
        decay = self._decay(point)
        terms = math.exp(self.log_k(point)) * decay.amplitudes
        by_term, by_alpha, state, tilted = np.zeros((4, len(terms)))
        value, by_mu, by_b, by_blind = _scan(
            self.gaps,
            self.lost,
            self.excess,
            np.exp(point.alpha * _LN10 * self.excess),
            np.exp(-point.b * _LN10 * self.excess),
            terms,
            1 / decay.rates,
            mu,
            blind,
            state,
            tilted,
            by_term,
            by_alpha,
        )
        n, total = len(self.excess), self.excess.sum()
        value += n * math.log(point.b * _LN10) - point.b * _LN10 * total
        by_term *= terms
        # So far k was held fixed, but it moves with the other parameters.
        gradient = by_term.sum() * self._log_scale_gradient(point) + Point(
            log_mu=mu * by_mu,
            log_ratio=0.0,
            alpha=_LN10 * by_alpha @ terms,
            log_c=-c * by_term @ NODES,
            p=float(by_term @ np.log(NODES)),
            b=n / point.b + _LN10 * (by_b - total),
            log_blind=blind * by_blind,
        )
        return value, gradient

    def _log_scale_gradient(self, point: Point) -> np.ndarray:
        """The gradient of log(k / gamma(p)), the factor that all the terms share."""
        c, step = math.exp(point.log_c), 1e-5
        shares = self._decay(point).masses
        shares /= shares.sum()

        def slope(by_alpha: float, by_b: float) -> float:
            up = mean_productivity(point.alpha + by_alpha, point.b + by_b, self.span)
            down = mean_productivity(point.alpha - by_alpha, point.b - by_b, self.span)
            return math.log(up / down) / (2 * step)

        by_c, by_p = c * shares @ NODES, -shares @ np.log(NODES)
        return np.array(Point(0.0, 1.0, -slope(step, 0), by_c, by_p, -slope(0, step), 0.0))


@compiled(fastmath={"reassoc", "contract"})
def _scan(
    gaps: np.ndarray,
    lost: np.ndarray,
    excess: np.ndarray,
    weights: np.ndarray,
    rarity: np.ndarray,
    terms: np.ndarray,
    lifetimes: np.ndarray,
    mu: float,
    blind: float,
    state: np.ndarray,
    tilted: np.ndarray,
    by_term: np.ndarray,
    by_alpha: np.ndarray,
) -> tuple[float, float, float, float]:
    """One pass over the events. `state` sums their decayed weights; `tilted`, weight × excess."""
    value = by_mu = by_b = by_blind = 0.0
    # Simultaneous events do not trigger each other: they wait here until time moves on.
    waiting = waiting_tilted = 0.0
    for i in range(len(gaps)):
        rate = mu
        for k in range(len(terms)):
            rate += terms[k] * state[k]
        hidden = blind * rarity[i]
        value += math.log(rate) - hidden * rate
        by_rate = 1 / rate - hidden
        by_mu += by_rate
        by_b += hidden * rate * excess[i]
        by_blind -= rarity[i] * rate
        for k in range(len(terms)):
            by_term[k] += by_rate * state[k]
            by_alpha[k] += by_rate * tilted[k]
        waiting += weights[i]
        waiting_tilted += weights[i] * excess[i]
        if gaps[i] == 0:
            continue
        expected = mu * gaps[i]
        for k in range(len(terms)):
            state[k] += waiting
            tilted[k] += waiting_tilted
            expected += terms[k] * state[k] * lost[i, k] * lifetimes[k]
        waiting = waiting_tilted = 0.0
        busy = -math.expm1(-blind * expected / gaps[i])
        recorded = busy * gaps[i] / blind
        value -= recorded
        by_mu -= (1 - busy) * gaps[i]
        by_blind += (recorded - (1 - busy) * expected) / blind
        for k in range(len(terms)):
            exposure = (1 - busy) * lost[i, k] * lifetimes[k]
            by_term[k] -= exposure * state[k]
            by_alpha[k] -= exposure * tilted[k]
            state[k] *= 1 - lost[i, k]
            tilted[k] *= 1 - lost[i, k]
    return value, by_mu, by_b, by_blind
