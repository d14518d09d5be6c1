"""Omori's law as a sum of exponentials, so that sums over past events take linear time.

(t + c)^-p is the integral over s of s^(p - 1) exp(-s (t + c)) / gamma(p), and the trapezoid
rule in log s gives it to about 0.1% with one term per factor of e. Every term also decays with
`TAPER_DAYS`, which keeps the number of aftershocks finite when p is 1 or less.
"""

from __future__ import annotations

import math

import numpy as np
from numba import njit

TAPER_DAYS = 10_000.0
SMALLEST_C = 1e-4

NODES = np.exp(np.arange(-14.0, 13.0))
DECAY_RATES = NODES + 1 / TAPER_DAYS


def omori_terms(c: float, p: float) -> np.ndarray:
    """Amplitudes a, such that sum(a exp(-DECAY_RATES t)) = (t + c)^-p exp(-t / TAPER_DAYS)."""
    return NODES**p * np.exp(-NODES * c) / math.gamma(p)


def decayed_within(days: np.ndarray | float) -> np.ndarray:
    """The integral of each exponential from 0 to `days`, along a new last axis."""
    return -np.expm1(-np.multiply.outer(days, DECAY_RATES)) / DECAY_RATES


def decayed_sums(
    days: np.ndarray,
    weights: np.ndarray,
    times: np.ndarray,
    amplitudes: np.ndarray,
    rates: np.ndarray = DECAY_RATES,
) -> np.ndarray:
    """At each time, the sum over events at or before it of weight × kernel(time since).

    A kernel is a row of `amplitudes`, one for each of `rates`. The result has a row for each
    kernel, or is flat if `amplitudes` is. `days` must be in order; `times` need not be.
    """
    times = np.asarray(times, dtype=float)
    order = np.argsort(times, kind="stable")
    kernels = np.atleast_2d(amplitudes)
    sums = np.zeros((len(kernels), len(times)))
    arrays = (np.array(part, float, order="C") for part in (days, weights, times, kernels, rates))
    _accumulate(*arrays, order, np.zeros(len(rates)), sums)
    return sums if amplitudes.ndim == 2 else sums[0]


@njit(cache=True)
def _accumulate(
    days: np.ndarray,
    weights: np.ndarray,
    times: np.ndarray,
    kernels: np.ndarray,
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
                for j in range(len(kernels)):
                    sums[j, row] += kernels[j, k] * left
