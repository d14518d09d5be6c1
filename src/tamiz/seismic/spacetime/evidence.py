"""What both models are fitted to: a zone's events before a date, prepared once."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from tamiz.core.errors import InputError
from tamiz.seismic.spacetime.magnitudes import NEVER_BLIND, Magnitudes, fit_magnitudes
from tamiz.seismic.spacetime.pairs import Pairs, sample_pairs
from tamiz.seismic.spacetime.plane import resolution_km, spread_coincident, to_plane
from tamiz.seismic.spacetime.timescales import Clock, exposures
lazy from tamiz.seismic.history import History
lazy from tamiz.seismic.zones import Zone

FEWEST_EVENTS = 10
_USUAL_DEPTH_KM = 10.0


class Events(NamedTuple):
    """Events in order of time: days, points on the plane, excess magnitudes and depths."""

    days: np.ndarray
    points: np.ndarray
    excess: np.ndarray
    depths: np.ndarray

    @classmethod
    def of(cls, history: History, zone: Zone, floor: float, until: float = np.inf) -> Events:
        """The events before `until`, on the zone's plane."""
        n = np.searchsorted(history.days, until)
        return cls(
            np.array(history.days[:n], dtype=float),
            to_plane(zone, history.latitudes[:n], history.longitudes[:n]),
            np.maximum(history.magnitudes[:n] - floor, 0.0),
            np.nan_to_num(history.depths[:n], nan=_USUAL_DEPTH_KM),
        )

    def table(self, magnitudes: Magnitudes) -> np.ndarray:
        """A row for each: day, x, y, excess, depth, and the threshold of completeness then."""
        return np.column_stack([*self, magnitudes.thresholds(self.days, self.excess, self.days)])


def clock_of(days: np.ndarray, start: float, until: float, usual_rate: float) -> Clock:
    """Events before `start`, however sparse, add the age that they would at the usual rate."""
    youngest = 0.03 * (until - start)
    begins = max(start, days[0]) if len(days) else start
    return Clock(float(begins - np.searchsorted(days, start) / usual_rate - youngest), youngest)


@dataclass(frozen=True)
class Evidence:
    """Events that trigger, of which those from number `first` on are also learned from.

    `edges` and `recorded` are the steps of the share of events that is recorded, which is 0 before
    `start`. `resolution` is the narrowest kernel allowed, in km.
    """

    events: Events
    first: int
    start: float
    until: float
    area: float
    resolution: float
    one_epicentre: bool
    magnitudes: Magnitudes
    pairs: Pairs
    edges: np.ndarray
    recorded: np.ndarray

    @property
    def n_targets(self) -> int:
        """The number of events that are learned from."""
        return len(self.events.days) - self.first

    @property
    def usual_rate(self) -> float:
        """Their mean number a day."""
        return self.n_targets / (self.until - self.start)

    @property
    def clock(self) -> Clock:
        """The catalog's age."""
        return clock_of(self.events.days, self.start, self.until, self.usual_rate)

    def without_blindness(self) -> Evidence:
        """The same, taking every event to have been recorded."""
        law = replace(self.magnitudes, blindness=NEVER_BLIND)
        return replace(self, magnitudes=law, recorded=1.0 * (self.edges[:-1] >= self.start))

    def exposure(self, emphasis: np.ndarray | float = 1.0) -> tuple[float, np.ndarray]:
        """The recorded events that a rate of 1 a day, and a weight of 1 in each term, lead to.

        `emphasis` weights the steps between `edges`.
        """
        heights = self.recorded * emphasis
        by_term = exposures(self.events.days, self.edges, heights, self.clock)
        return float(heights @ np.diff(self.edges)), by_term


def gather(
    history: History, zone: Zone, start: float | None, until: float, rng: np.random.Generator
) -> Evidence:
    """Prepare the events before `until`, of which those from `start` on are learned from."""
    events = Events.of(history, zone, history.floor, until)
    days, n = events.days, len(events.days)
    first = 0 if start is None else int(np.searchsorted(days, start))
    if n - first < FEWEST_EVENTS or days[first] == days[-1]:
        raise InputError(
            f"The model needs at least {FEWEST_EVENTS} events at different times to learn from, "
            f"and {zone.name} has {n - first} of magnitude {history.mc:g} or more in that period. "
            "Widen the zone, lower --mc, or lengthen the period."
        )
    start = float(days[0] if start is None else max(start, days[0]))
    magnitudes = fit_magnitudes(days, events.excess, first, history.floor, history.delta_m)
    edges, recorded = magnitudes.recorded_steps(days, events.excess, np.array([start, until]))
    resolution = resolution_km(history.latitudes[first:n], history.longitudes[first:n])
    moved = spread_coincident(events.points, rng)
    nearest = KDTree(np.unique(moved, axis=0)).query(moved[:: n // 2000 + 1], k=2)[0][:, 1]
    one_epicentre = bool(np.isinf(nearest).all())
    scale = 1.0 if one_epicentre else max(float(np.median(nearest)), resolution)
    return Evidence(
        events=events,
        first=first,
        start=start,
        until=until,
        area=zone.area_km2,
        resolution=resolution,
        one_epicentre=one_epicentre,
        magnitudes=magnitudes,
        pairs=sample_pairs(days, events.points, moved, events.excess, first, scale, rng),
        edges=edges,
        recorded=recorded * (edges[:-1] >= start),
    )
