"""What temporal ETAS cannot see: how the present sequence differs from the zone's usual one.

A signal of 0 means as ETAS expects. Each uses only the events up to its time.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.omori import Decay, fading
from tamiz.seismic.outlines import EARTH_RADIUS_KM

if TYPE_CHECKING:
    from tamiz.seismic.etas import Etas
    from tamiz.seismic.history import History

# Some signals bear on how many events come, and the others on how large they are.
RATE_SIGNALS = ("surplus_of_days", "surplus_of_events", "depth", "isolation", "outside")
SIZE_SIGNALS = ("target_share", "recent_magnitudes")

_NEIGHBOURS = 100
# Added to both sides of a ratio of counts, so that one or two events move it little.
_PRIOR_COUNT = 3.0
_PRIOR_MAGNITUDES = 30.0


class Signals:
    """A zone's events set against what one ETAS model expected of them."""

    def __init__(self, history: History, etas: Etas, target: float, horizon: float) -> None:
        self.history = history
        self.etas = etas
        self.excess = history.above_floor(target)
        self.background, self.decay = etas.window_hazard(self.excess, horizon)
        self.productivity = etas.productivity(history.magnitudes)
        self.is_target = history.is_target(target)
        previous = np.append(history.days[:1], history.days[:-1])
        self.expected, hidden = self._expected(previous, history.days)
        # Under ETAS this is exponential with mean 1, whatever the network missed.
        self.size = -np.log(self._exceeds(history.magnitudes - history.floor, hidden))
        self.target_chance = self._exceeds(self.excess, hidden)

    def at(self, times: np.ndarray) -> dict[str, np.ndarray]:
        """Each signal at these times."""
        history, days = self.history, self.history.days
        counts = history.count(times)
        triggered = self.decay.sums(days, self.productivity, times)
        hazard = self.background + triggered
        last = np.where(counts, np.append(0.0, days)[counts], times)
        overdue = self._expected(last, times)[0]
        ones = np.ones(len(days))

        def over_days(values: np.ndarray, lifetime: float) -> np.ndarray:
            return fading(lifetime).sums(days, values, times)

        def over_events(values: np.ndarray, lifetime: float) -> np.ndarray:
            return fading(lifetime).sums(np.arange(1, len(days) + 1), values, counts)

        def among_triggers(marks: np.ndarray) -> np.ndarray:
            return self.decay.sums(days, self.productivity * _from_usual(marks), times) / hazard

        surplus = _log_ratio(over_days(ones, 10), over_days(self.expected, 10) + overdue)
        b_ratio = (over_days(ones, 3) + _PRIOR_MAGNITUDES) / (
            over_days(self.size, 3) + _PRIOR_MAGNITUDES
        )
        return {
            "surplus_of_days": surplus * triggered / hazard,
            "surplus_of_events": _log_ratio(
                over_events(ones, 5), over_events(self.expected, 5) + overdue
            ),
            "depth": among_triggers(np.log(np.maximum(history.depths, 0) + 10)),
            "isolation": among_triggers(_isolation(history)),
            "outside": np.log1p(self._outside_hazard(times) / hazard),
            "target_share": _log_ratio(
                over_events(self.is_target, 100), over_events(self.target_chance, 100)
            ),
            "recent_magnitudes": self._target_size * (1 - b_ratio),
        }

    def evidence(self, times: np.ndarray, effects: dict[str, float]) -> float:
        """The log-likelihood ratio, over ETAS, of these effects on every event's time and size.

        `times` are in order, and include every event between the first and the last of them.
        Thousands of events tell the two models apart where a few target earthquakes cannot.
        """
        starts, ends = times[:-1], times[1:]
        signals = self.at(starts)
        # The effects are those on a whole window, which exceed those on the next event alone.
        rate, size = (
            sum(effects[name] * signals[name] for name in names) / 2
            for names in (RATE_SIGNALS, SIZE_SIGNALS)
        )
        counts = self.history.count(times)
        arrived, sizes = np.diff(counts), np.diff(np.append(0.0, np.cumsum(self.size))[counts])
        log_b_ratio = -size / max(self._target_size, 1.0)
        of_times = arrived * rate - np.expm1(rate) * self._expected(starts, ends)[0]
        of_sizes = arrived * log_b_ratio - np.expm1(log_b_ratio) * sizes
        return float(np.sum(of_times + of_sizes))

    @property
    def _target_size(self) -> float:
        return self.etas.b * math.log(10) * self.excess

    def _expected(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The events expected to be recorded in each interval, and those in one blind time."""
        decay, days = self.etas.decay, self.history.days
        still_to_come = Decay(decay.masses, decay.rates)
        promised = np.append(0.0, np.cumsum(self.productivity)) * decay.masses.sum()
        before, after = (
            promised[self.history.count(times)] - still_to_come.sums(days, self.productivity, times)
            for times in (starts, ends)
        )
        gaps = ends - starts
        expected = self.etas.mu * gaps + np.maximum(after - before, 0)
        hidden = np.maximum(self.etas.blind_days * expected / np.maximum(gaps, 1e-9), 1e-12)
        return expected * -np.expm1(-hidden) / hidden, hidden

    def _exceeds(self, excess: np.ndarray | float, hidden: np.ndarray) -> np.ndarray:
        """The chance that a recorded event is at least `excess` above the floor."""
        return np.expm1(-hidden * 10 ** (-self.etas.b * excess)) / np.expm1(-hidden)

    def _outside_hazard(self, times: np.ndarray) -> np.ndarray:
        """The hazard from events beyond the zone, fading with distance in rupture lengths."""
        magnitudes = self.history.outside_magnitudes
        reach_km = 5 + 10 ** (0.5 * magnitudes - 1.8)
        weights = self.etas.productivity(magnitudes) / (1 + self.history.outside_km / reach_km) ** 2
        return self.decay.sums(self.history.outside_days, weights, times)


def _log_ratio(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log((observed + _PRIOR_COUNT) / (expected + _PRIOR_COUNT))


def _from_usual(marks: np.ndarray) -> np.ndarray:
    """Each event's mark less the mean of the marks so far, or 0 where it is unknown."""
    known = np.isfinite(marks)
    usual = np.cumsum(np.where(known, marks, 0)) / np.maximum(np.cumsum(known), 1)
    return np.where(known, marks - usual, 0)


def _isolation(history: History) -> np.ndarray:
    """log10 of each event's distance to its nearest earlier neighbour (Zaliapin et al. 2008)."""
    latitudes, longitudes = np.radians(history.latitudes), np.radians(history.longitudes)
    ring = np.cos(latitudes)
    points = np.column_stack(
        [ring * np.cos(longitudes), ring * np.sin(longitudes), np.sin(latitudes)]
    )
    nearest = np.full(len(points), np.inf)
    rarity = 10 ** (history.floor - history.magnitudes)
    _find_nearest(np.array(history.days), EARTH_RADIUS_KM * points, rarity, nearest)
    return np.clip(np.log10(nearest), -1, 3)


@compiled
def _find_nearest(
    days: np.ndarray, points: np.ndarray, rarity: np.ndarray, nearest: np.ndarray
) -> None:
    """The least days × km^1.6 × 10^-M to an earlier event, allowing for errors of location."""
    for i in range(len(days)):
        for j in range(i - 1, max(i - _NEIGHBOURS, 0) - 1, -1):
            wait = (days[i] - days[j] + 1e-3) * rarity[j]
            if wait < nearest[i]:
                squared = 0.0
                for axis in range(3):
                    squared += (points[i, axis] - points[j, axis]) ** 2
                distance = wait * (math.sqrt(squared) + 2) ** 1.6
                if distance < nearest[i]:
                    nearest[i] = distance
