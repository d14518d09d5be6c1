"""Omori's law as a sum of exponentials, so that sums over past events take linear time.

(t + c)^-p is the integral over s of s^(p - 1) exp(-s (t + c)) / gamma(p). The trapezoid rule in
log s, with one term for each factor of e, gives it to about 0.1% from seconds to decades.
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled

NODES = np.exp(np.arange(-16.0, 13.0))
SMALLEST_C = 1e-4


class Decay(NamedTuple):
    """The function sum(amplitudes × exp(-rates × t)) of the time t since an event."""

    amplitudes: np.ndarray
    rates: np.ndarray

    @property
    def masses(self) -> np.ndarray:
        """The integral of each term over all time."""
        return self.amplitudes / self.rates

    def within(self, days: np.ndarray | float) -> np.ndarray:
        """The integral of each term from 0 to `days`, along a new last axis."""
        return -np.expm1(-np.multiply.outer(days, self.rates)) * self.masses

    def sums(self, days: np.ndarray, weights: np.ndarray, times: np.ndarray) -> np.ndarray:
        """At each time, the sum over events at or before it of weight × this function.

        The events' `days` must be in order; `times` need not be.
        """
        # Copies give the kernel one signature, whatever was passed.
        days, weights, times, amplitudes, rates = (
            np.array(part, dtype=float) for part in (days, weights, times, *self)
        )
        order, state, sums = np.argsort(times), np.zeros(len(rates)), np.zeros(len(times))
        _accumulate(days, weights, times, amplitudes, rates, order, state, sums)
        return sums


def omori(c: float, p: float, taper_days: float = math.inf) -> Decay:
    """(t + c)^-p exp(-t / taper_days)."""
    return Decay(NODES**p * np.exp(-NODES * c) / math.gamma(p), NODES + 1 / taper_days)


def fading(lifetime: float) -> Decay:
    """exp(-t / lifetime)."""
    return Decay(np.ones(1), np.array([1 / lifetime]))


@compiled
def _accumulate(
    days: np.ndarray,
    weights: np.ndarray,
    times: np.ndarray,
    amplitudes: np.ndarray,
    rates: np.ndarray,
    order: np.ndarray,
    state: np.ndarray,
    sums: np.ndarray,
) -> None:
    # The state moves from event to event only, so no row depends on which others were asked for.
    seen = 0
    for row in order:
        while seen < len(days) and days[seen] <= times[row]:
            gap = days[seen] - days[seen - 1] if seen else 0.0
            for k in range(len(rates)):
                state[k] = state[k] * math.exp(-rates[k] * gap) + weights[seen]
            seen += 1
        if seen:
            gap = times[row] - days[seen - 1]
            for k in range(len(rates)):
                left = state[k] * math.exp(-rates[k] * gap) if gap else state[k]
                sums[row] += amplitudes[k] * left
