"""A fitted model together with a catalog: its rates and scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy from numpy.typing import ArrayLike

from tamiz.core.stored import stored
from tamiz.seismic.spacetime.etas import kernel_size, productivity, rounding_size
from tamiz.seismic.spacetime.evidence import Events, clock_of
from tamiz.seismic.spacetime.far_field import summed_rates
from tamiz.seismic.spacetime.feedback import NO_FEEDBACK, Feedback, changes_of_lag, follow
from tamiz.seismic.spacetime.kernels import Kernels
from tamiz.seismic.spacetime.magnitudes import LONGEST_BLINDNESS, Magnitudes
from tamiz.seismic.spacetime.memory import Memory, empty_memory, forget
from tamiz.seismic.spacetime.network import build_kernels, describe_all
from tamiz.seismic.spacetime.plane import to_plane
from tamiz.seismic.spacetime.timescales import held, omori_weights
lazy from tamiz.seismic.history import History
lazy from tamiz.seismic.spacetime.model import Model

_A_MINUTE = 1 / 1440
_TIMES_AT_ONCE = 200_000


@stored("spacetime.scores")
@dataclass(frozen=True)
class Scores:
    """For each event of a period, from the events before it.

    Attributes
    ----------
    rate, total_rate : events a day a km² at its epicentre, and events a day anywhere.
    integrals : of the total rate between the period's start, each event and the period's end.
    """

    rate: np.ndarray
    total_rate: np.ndarray
    integrals: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Scores]) -> Scores:
        """The scores of periods that follow one another, as those of one period."""
        integrals = np.zeros(1)
        for part in parts:
            integrals = np.r_[integrals[:-1], integrals[-1] + part.integrals[0], part.integrals[1:]]
        rates = np.concatenate([part.rate for part in parts])
        return cls(rates, np.concatenate([part.total_rate for part in parts]), integrals)

    @property
    def expected(self) -> np.ndarray:
        """The integral since the previous event. The last takes in the rest of the period."""
        return np.append(self.integrals[:-2], self.integrals[-2:].sum())[: len(self.rate)]

    @property
    def time(self) -> np.ndarray:
        """Each event's log-likelihood in time, in nats."""
        return np.log(self.total_rate) - self.expected

    @property
    def space(self) -> np.ndarray:
        """Each event's log-likelihood in space, in nats."""
        return np.log(self.rate / self.total_rate)


class Process:
    """Gives each event its kernel. Every method uses only the events before the time asked about.

    Rates are of recorded events from Mc up, and times are days since 1970.

    Parameters
    ----------
    model : a fitted model.
    history : the zone's events from Mc up, those that the model was fitted to included.

    Attributes
    ----------
    events, kernels : the events on the plane, and their kernels.
    weights : each event's weight in each term of `timescales`, summed over its ellipses.
    """

    def __init__(self, model: Model, history: History) -> None:
        self.model = model
        self.events = Events.of(history, model.zone, model.magnitudes.floor)
        days, etas, network = self.events.days, model.etas, model.network
        self.clock = clock_of(days, model.start, model.until, model.usual_rate)
        self._inside = model.zone.covers(history.latitudes, history.longitudes)
        self.table = self.events.table(model.magnitudes)
        self._memory, self._remembered = empty_memory(0 if network is None else len(days)), 0
        counts, sizes = (
            productivity(etas, self.events.excess),
            kernel_size(etas, self.events.excess),
        )
        if network is None:
            decay = omori_weights(etas.c, etas.p, etas.tau)
            weights = (counts[:, None, None] * decay).astype(np.float32)
            circle = np.array([0, 0, 1, 0, 1, 1])
            shapes = (circle / (sizes[:, None, None] + rounding_size(etas))).astype(np.float32)
        else:
            described = describe_all(
                self._memory, network.spacings, self.table, etas.knee, 0, len(days)
            )
            weights, shapes = build_kernels(network, *described, counts, sizes, etas.least_size)
            self._remembered = len(days)
        self.kernels = Kernels(days, self.events.points, weights, shapes, model.rho)
        self.weights, self._rates = weights.sum(axis=1), np.full(len(days), np.nan)

    def count(self, at: float) -> int:
        """The number of events before a time."""
        return int(np.searchsorted(self.events.days, at))

    def memory(self, at: float) -> Memory:
        """The network's memory of the events before a time. Times in order are quickest."""
        if self.model.network is not None:
            if self._remembered > self.count(at):
                forget(self._memory)
                self._remembered = 0
            spacings, knee = self.model.network.spacings, self.model.etas.knee
            describe_all(self._memory, spacings, self.table, knee, self._remembered, self.count(at))
            self._remembered = self.count(at)
        return self._memory

    def law(self, at: float) -> Magnitudes:
        """The law of the magnitudes to come. The richer model's slopes follow the latest events."""
        law, (excess, thresholds) = self.model.magnitudes, self.table[: self.count(at), [3, 5]].T
        if self.model.network is None:
            return law
        return replace(law, slopes=tuple(law.lately(excess, thresholds).tolist()))

    def recorded(self, times: np.ndarray) -> np.ndarray:
        """The share of events that is recorded at each time."""
        return self.model.magnitudes.recorded(self.events.days, self.events.excess, times)

    @cached_property
    def feedback(self) -> Feedback:
        """The factor by which recent events correct the rates; always 1 for plain ETAS.

        `true_rates`, `expected` and simulations leave it out: `sequence` allows for an unusual
        sequence there.
        """
        model, (days, _, excess, _) = self.model, self.events
        first = self.count(model.start)
        if model.network is None or first == len(days):
            return NO_FEEDBACK
        marks = np.append(changes_of_lag(days[first:]), days[-1] + LONGEST_BLINDNESS + 1)
        edges, expected = self._steps(days[first], marks)
        starts = edges[:-1]
        thresholds = model.magnitudes.thresholds(days, excess, np.nextafter(starts, np.inf))
        levels = self.expected(starts, _A_MINUTE) / (_A_MINUTE * model.usual_rate)
        return follow(days, excess, starts, expected, thresholds, levels)

    def rate(self, at: float, latitudes: ArrayLike, longitudes: ArrayLike) -> np.ndarray:
        """Events a day a km² at these points."""
        points = to_plane(self.model.zone, latitudes, longitudes)
        times = np.full(len(points), float(at))
        inside = self.model.zone.covers(np.ravel(latitudes), np.ravel(longitudes))
        return self._true_rates(times, points, inside) * self._factor(times)

    def true_rates(self, which: slice) -> np.ndarray:
        """The rate just before each of these events, at its epicentre, with missed events too."""
        days, points = self.events.days[which], self.events.points[which]
        rates, unknown = self._rates[which], np.isnan(self._rates[which])
        rates[unknown] = self._true_rates(
            days[unknown], points[unknown], self._inside[which][unknown]
        )
        return rates.copy()

    def total_rate(self, times: ArrayLike) -> np.ndarray:
        """Events a day anywhere, at each time."""
        times = np.array(times, dtype=float, ndmin=1)
        return self._true_totals(times) * self._factor(times)

    def expected(self, times: ArrayLike, horizon: np.ndarray | float) -> np.ndarray:
        """Background events and direct aftershocks in the `horizon` days after each time.

        Events at that very time count as sources. Events that will be missed are included, and the
        aftershocks of events within the window are not.
        """
        times = np.array(times, dtype=float, ndmin=1)
        spans, triggered = np.broadcast_to(horizon, times.shape), np.empty(len(times))
        for begin in range(0, len(times), _TIMES_AT_ONCE):
            part = slice(begin, begin + _TIMES_AT_ONCE)
            shares = self.clock.within(times[part], spans[part])
            triggered[part] = np.vecdot(self._held(times[part], "right"), shares)
        return self.model.mu * horizon + triggered

    def score(self, start: float, end: float) -> Scores:
        """Score the events from `start` up to `end`."""
        which = slice(self.count(start), self.count(end))
        times = self.events.days[which]
        rates = self.true_rates(which) * self._factor(times)
        return Scores(rates, self.total_rate(times), self._integrals(start, end))

    def _factor(self, times: np.ndarray) -> np.ndarray:
        return self.recorded(times) * self.feedback.at(times)

    def _steps(self, start: float, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Edges from `start` to the last mark, and the recorded events expected between them."""
        days, _, excess, _ = self.events
        edges, recorded = self.model.magnitudes.recorded_steps(
            days, excess, np.append(start, marks)
        )
        begin = np.searchsorted(edges, start)
        edges, recorded = edges[begin:], recorded[begin:]
        return edges, recorded * self.expected(edges[:-1], np.diff(edges))

    def _integrals(self, start: float, end: float) -> np.ndarray:
        """The integrals of the total rate between `start`, each event and `end`."""
        changes = self.feedback.edges
        edges, expected = self._steps(start, np.append(changes[changes < end], end))
        so_far = np.append(0, np.cumsum(expected * self.feedback.at(edges[1:])))
        times = np.r_[start, self.events.days[self.count(start) : self.count(end)], end]
        return np.diff(so_far[np.searchsorted(edges, times)])

    def _true_totals(self, times: np.ndarray) -> np.ndarray:
        return self.model.mu + (self._held(times, "left") * self.clock.density(times)).sum(axis=1)

    def _true_rates(self, times: np.ndarray, points: np.ndarray, inside: np.ndarray) -> np.ndarray:
        area = self.model.zone.area_km2
        if self.model.one_epicentre:
            return self._true_totals(times) / area
        triggered = summed_rates(self.kernels, self.clock, times, points)
        return inside * self.model.mu / area + triggered

    def _held(self, times: np.ndarray, side: str) -> np.ndarray:
        order, days = np.argsort(times, kind="stable"), self.events.days
        seen = np.searchsorted(days, times[order], side="left" if side == "left" else "right")
        return held(days, self.weights, times[order], seen)[np.argsort(order)]
