"""The sixteen functions of time from which every kernel's decay is mixed.

Fifteen are exponential densities, with lifetimes from half a second to 22 years, so that sums over
past events take linear time. The last is 1 / (the catalog's age), the same for every event. It
turns a sum over past events into their long-run average, which is a smoothed background.
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled

RATES = np.exp(np.arange(-9.0, 13.0, 1.5))
AVERAGE = len(RATES)
TERMS = AVERAGE + 1
# The terms from this one up to `AVERAGE` last three weeks or less.
QUICK = 4


class Clock(NamedTuple):
    """Gives the catalog's age: the days since `origin`, and never less than `youngest`."""

    origin: float
    youngest: float

    def age(self, times: np.ndarray | float) -> np.ndarray:
        """The catalog's age at these times."""
        return np.maximum(np.asarray(times) - self.origin, self.youngest)

    def density(self, times: np.ndarray) -> np.ndarray:
        """Events a day for each unit of weight still held at these times; shape (n, TERMS)."""
        return np.column_stack([np.tile(RATES, (len(times), 1)), 1 / self.age(times)])

    def density_since(self, start: float, times: np.ndarray) -> np.ndarray:
        """The same, for each unit of weight that was held at an earlier `start`."""
        return self.density(times) * remaining(times - start)

    def within(self, times: np.ndarray, days: np.ndarray | float) -> np.ndarray:
        """Events in the next `days` for each unit of weight still held; shape (n, TERMS)."""
        days = np.broadcast_to(days, times.shape)
        spent = -np.expm1(-np.outer(days, RATES))
        return np.column_stack([spent, np.log1p(days / self.age(times))])


def omori_weights(c: float, p: float, tau: float) -> np.ndarray:
    """The shares of the terms that mix to (t + c)^-p, tapered beyond `tau` days.

    Examples
    --------
    >>> weights = omori_weights(c=0.01, p=1.2, tau=1e5)[:AVERAGE]
    >>> day, month = np.exp(-np.outer([1, 30], RATES)) @ (weights * RATES)
    >>> round(float(np.log(day / month) / np.log(30)), 1)
    1.2
    """
    weights = RATES ** (p - 1) * np.exp(-RATES * c - 1 / (RATES * tau))
    return np.append(weights / weights.sum(), 0.0)


def remaining(lags: np.ndarray) -> np.ndarray:
    """The share of each term's weight that an event still holds after a lag; shape (n, TERMS)."""
    return np.column_stack([np.exp(-np.minimum(np.outer(lags, RATES), 60)), np.ones(len(lags))])


@compiled
def held(days: np.ndarray, weights: np.ndarray, times: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For each time, the weight of each term that the first `seen` events still hold.

    `days` and `seen` must be in order.
    """
    sums, state, j = np.zeros((len(times), TERMS)), np.zeros(TERMS), 0
    for row in range(len(times)):
        while j < seen[row]:
            gap = days[j] - days[j - 1] if j else 0.0
            for k in range(AVERAGE):
                state[k] = state[k] * _left(RATES[k] * gap) + weights[j, k]
            state[AVERAGE] += weights[j, AVERAGE]
            j += 1
        if j:
            for k in range(AVERAGE):
                sums[row, k] = state[k] * _left(RATES[k] * (times[row] - days[j - 1]))
            sums[row, AVERAGE] = state[AVERAGE]
    return sums


def exposures(days: np.ndarray, edges: np.ndarray, heights: np.ndarray, clock: Clock) -> np.ndarray:
    """For each event and term, the integral after the event of the term times a step function.

    The steps have these `heights` between these `edges`, among which is every event's day.
    """
    averages = np.log1p(np.diff(edges) / clock.age(edges[:-1]))
    return _exposures(np.searchsorted(edges, days), edges, heights, averages)


@compiled
def _exposures(
    places: np.ndarray, edges: np.ndarray, heights: np.ndarray, averages: np.ndarray
) -> np.ndarray:
    result, state, step = np.zeros((len(places), TERMS)), np.zeros(TERMS), len(heights)
    for j in range(len(places) - 1, -1, -1):
        while step > places[j]:
            step -= 1
            for k in range(AVERAGE):
                left = _left(RATES[k] * (edges[step + 1] - edges[step]))
                state[k] = state[k] * left + heights[step] * (1 - left)
            state[AVERAGE] += heights[step] * averages[step]
        for k in range(TERMS):
            result[j, k] = state[k]
    return result


@compiled
def _left(lifetimes: float) -> float:
    return math.exp(-lifetimes) if lifetimes < 40 else 0.0
