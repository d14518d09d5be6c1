"""How large events are, and which of them the network misses just after a larger one.

Magnitudes follow the Gutenberg-Richter law with Kagan's taper. Its slope may bend at two knots,
because catalogs measure small and large events on different scales.

A lag t after an event of magnitude M, the catalog is complete only above f M - g - h log10(t)
(Helmstetter et al. 2006). An event that is x below that threshold is still recorded with
probability exp(-sharpness × x).

Here an `excess` is a magnitude less the catalog's floor, which is Mc less half a bin.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import exprel

from tamiz.core.compiled import compiled
from tamiz.core.stored import stored

LN10 = math.log(10)
LARGEST_MAGNITUDE = 9.6
KNOTS = np.array([0.0, 0.5, 1.2, 12.0])
LONGEST_BLINDNESS = 30.0
# Not fitted: a softer threshold explains the magnitudes better, but forecasts the times worse.
_SHARPNESS = 8.0
_RECENT_EVENTS, _EVENTS_TO_TRUST = 500, 60
_LAGS = np.geomspace(1e-6, LONGEST_BLINDNESS, 44)


@stored("spacetime.blindness")
class Blindness(NamedTuple):
    """The threshold, as an excess, is `slope` × excess - `offset` - `recovery` × log10(lag)."""

    slope: float
    offset: float
    recovery: float
    sharpness: float


NEVER_BLIND = Blindness(0.0, 99.0, 0.75, _SHARPNESS)


@stored("spacetime.magnitudes")
@dataclass(frozen=True)
class Magnitudes:
    """The law of magnitudes.

    Attributes
    ----------
    floor, step : Mc less half a bin, and the width of a bin.
    slopes : the Gutenberg-Richter slope between each pair of `KNOTS`.
    b_error : the standard error of `b`.
    corner : the magnitude beyond which events become much rarer than the slopes say.
    blindness : which events are missed after a larger one.
    """

    floor: float
    step: float
    slopes: tuple[float, ...]
    b_error: float
    corner: float
    blindness: Blindness = NEVER_BLIND

    @property
    def b(self) -> float:
        """The mean slope over the first three units of magnitude."""
        return float(self.rarity(3.0) / (3 * LN10))

    def rarity(self, excess: np.ndarray | float) -> np.ndarray:
        """Minus the log of the share of events above each excess, without the taper."""
        return (
            np.interp(excess, KNOTS, np.append(0, np.cumsum(np.diff(KNOTS) * self.slopes))) * LN10
        )

    def share_above(self, magnitudes: np.ndarray | float) -> np.ndarray:
        """The share of all events, missed ones too, whose unrounded magnitude is above these.

        Examples
        --------
        >>> law = Magnitudes(floor=3.0, step=0.0, slopes=(1.0, 1.0, 1.0), b_error=0.0, corner=8.0)
        >>> law.share_above(np.array([3.0, 5.0])).round(4).tolist()
        [1.0, 0.01]
        """
        top = np.maximum(magnitudes, self.floor)
        taper = 10 ** (1.5 * (self.floor - self.corner)) - 10 ** (1.5 * (top - self.corner))
        return np.exp(taper - self.rarity(top - self.floor)) * (top < LARGEST_MAGNITUDE)

    def lately(self, excess: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """The slopes, updated by the latest of these events that came when none was being missed.

        Networks and magnitude scales change over the years, and swarms have slopes of their own.
        """
        sizes = excess[thresholds == 0][-5 * _RECENT_EVENTS :]
        weight = np.exp(np.arange(1 - len(sizes), 1) / _RECENT_EVENTS)
        ended, lengths = _by_segment(sizes, weight)
        return (ended + _EVENTS_TO_TRUST) / (
            LN10 * lengths + _EVENTS_TO_TRUST / np.array(self.slopes)
        )

    def thresholds(self, days: np.ndarray, excess: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The excess above which the catalog is complete at each time, from earlier events."""
        latest = np.searchsorted(days, times) - 1
        return _thresholds(days, excess, previous_larger(excess), times, latest, self.blindness)

    def recorded(self, days: np.ndarray, excess: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The share of events that is recorded at each time."""
        return self.recorded_under(self.thresholds(days, excess, times))

    def recorded_under(self, thresholds: np.ndarray) -> np.ndarray:
        """The share of events that is recorded under each threshold."""
        share, sharpness = np.exp(-self.rarity(thresholds)), self.blindness.sharpness
        for low, high, slope in zip(KNOTS, KNOTS[1:], self.slopes, strict=False):
            width, beta = np.clip(thresholds - low, 0, high - low), slope * LN10
            density = beta * np.exp(-self.rarity(low) - sharpness * np.maximum(thresholds - low, 0))
            share += density * width * exprel((sharpness - beta) * width)
        return share

    def recorded_steps(
        self, days: np.ndarray, excess: np.ndarray, marks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`recorded` as steps up to the last mark: edges, with every day and mark, and heights."""
        slope, offset, recovery, _ = self.blindness
        blind_days = 10 ** np.minimum((slope * excess - offset) / recovery, 2)
        after = [days[blind_days > lag / 1.5] + lag for lag in _LAGS]
        edges = np.unique(np.concatenate([days, marks, *after]))
        edges = edges[edges <= marks.max()]
        return edges, self.recorded(days, excess, (edges[1:] + edges[:-1]) / 2)


def fit_magnitudes(
    days: np.ndarray, excess: np.ndarray, first: int, floor: float, step: float
) -> Magnitudes:
    """The most probable law for the events from number `first` on."""
    times, sizes = days[first:], excess[first:]
    chain, latest = previous_larger(excess), np.searchsorted(days, times) - 1
    counts, lengths = _by_segment(sizes, np.ones(len(sizes)))
    # Priors: a top slope near 1, small bends, and a threshold near Helmstetter's.
    means = np.array([1.0, 0.0, 0.0, 0.9, 4.2, 0.75])
    spreads = np.array([0.1, 0.12, 0.12, 0.15, 0.8, 0.15])

    def unpack(scaled: np.ndarray) -> Magnitudes:
        top, upper, lower, slope, offset, recovery = (means + spreads * scaled).tolist()
        slopes = (top * math.exp(upper + lower), top * math.exp(upper), top)
        return Magnitudes(
            floor, step, slopes, 0.0, 99.0, Blindness(slope, offset, recovery, _SHARPNESS)
        )

    def cost(scaled: np.ndarray) -> float:
        law = unpack(scaled)
        heights = _thresholds(days, excess, chain, times, latest, law.blindness)
        blind = heights > 0
        value = counts @ np.log(law.slopes) - LN10 * lengths @ law.slopes
        value -= law.blindness.sharpness * np.maximum(heights[blind] - sizes[blind], 0).sum()
        value -= np.log(law.recorded_under(heights[blind])).sum()
        return float(scaled @ scaled / 2 - value) / math.sqrt(len(sizes))

    bounds = [(-6, 12), (-8, 8), (-8, 8), (-4, 3), (-4, 6), (-3, 4)]
    law = unpack(minimize(cost, np.zeros(6), method="L-BFGS-B", bounds=bounds, tol=1e-7).x)
    errors = np.diff(np.minimum(KNOTS, 3)) / 3 * law.slopes / np.sqrt(counts + 50)
    corner = _corner(excess + floor, law.slopes[-1])
    return replace(law, b_error=float(np.linalg.norm(errors)), corner=corner)


def _by_segment(excess: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Between each pair of knots, the events that lie there and the magnitude that all cover."""
    counts = np.bincount(np.searchsorted(KNOTS[1:-1], excess), weight, minlength=len(KNOTS) - 1)
    return counts, weight @ np.clip(excess[:, None] - KNOTS[:-1], 0, np.diff(KNOTS))


def _corner(magnitudes: np.ndarray, b: float) -> float:
    """Catalogs seldom reach the corner, so its prior leaves room above the largest event."""
    largest = float(magnitudes.max())
    expected = min(max(largest + 0.5, 7.5), max(largest, 9.2))

    def cost(corner: float) -> float:
        moments = 10 ** (1.5 * (magnitudes - corner))
        prior = ((corner - expected) / 0.4) ** 2 / 2
        return float(prior + (moments - np.log(b + 1.5 * moments)).sum())

    return float(minimize_scalar(cost, bounds=(largest, expected + 1), method="bounded").x)


@compiled
def previous_larger(excess: np.ndarray) -> np.ndarray:
    """For each event, the latest earlier one that is larger, or -1."""
    chain = np.empty(len(excess), np.int64)
    for i in range(len(excess)):
        chain[i] = link(excess, chain, i)
    return chain


@compiled
def link(excess: np.ndarray, chain: np.ndarray, i: int) -> int:
    """Event i's entry in `previous_larger`, given the earlier entries."""
    j = i - 1
    while j >= 0 and excess[j] <= excess[i]:
        j = chain[j]
    return j


@compiled
def threshold(
    days: np.ndarray, excess: np.ndarray, chain: np.ndarray, time: float, j: int, law: Blindness
) -> float:
    """The threshold that event j and those before it set at a later time."""
    height = 0.0
    # An earlier event can matter only if it is larger.
    while j >= 0 and time - days[j] < LONGEST_BLINDNESS:
        lag = max(time - days[j], 1e-7)
        height = max(height, law.slope * excess[j] - law.offset - law.recovery * math.log10(lag))
        j = chain[j]
    return height


@compiled
def _thresholds(
    days: np.ndarray,
    excess: np.ndarray,
    chain: np.ndarray,
    times: np.ndarray,
    latest: np.ndarray,
    law: Blindness,
) -> np.ndarray:
    heights = np.empty(len(times))
    for i in range(len(times)):
        heights[i] = threshold(days, excess, chain, times[i], latest[i], law)
    return heights
