"""The chance of a target earthquake at thousands of moments at once, without simulation.

    P = 1 - E[exp(-factor × hazard)],    hazard = ∫ rate(t + v) Q(horizon - v) dv

The rate is that of the background and of the direct aftershocks of the events up to t, within the
zone. Q(u) is the chance that a new event, or a descendant within u days, is a target.

The factor keeps a frozen model in step when a sequence, or the catalog's magnitudes, differ from
its past. It has a gamma posterior, from how many targets lately came and how many were expected.
"""

import numpy as np

from tamiz.seismic.etas import chance
from tamiz.seismic.features.completeness import TOLERANCE, lower_edge
from tamiz.seismic.omori import fading
from tamiz.seismic.spacetime.etas import productivity
from tamiz.seismic.spacetime.plane import to_degrees
from tamiz.seismic.spacetime.timescales import AVERAGE, RATES, held, omori_weights
lazy from tamiz.seismic.spacetime.model import Model
lazy from tamiz.seismic.spacetime.process import Process
lazy from tamiz.seismic.zones import Zone

_TIME_STEPS, _MAGNITUDE_STEPS = 80, 40
# The factor forgets over this many days, and over this many expected targets.
_MEMORY_DAYS, _MEMORY_TARGETS = 1461.0, 4.0
# It starts from this many targets that came as expected.
_PRIOR_TARGETS = 1.0
# However well it is known, it may differ in the next window, as a gamma variable of this shape.
_DRIFT_SHAPE = 2.0
_PATTERN = 40
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Chances:
    """A model's chance of an earthquake of at least `magnitude` in a zone within its region."""

    def __init__(self, process: Process, zone: Zone, magnitude: float, horizon: float) -> None:
        model, self._process = process.model, process
        self._weights = np.einsum("jek,je->jk", process.kernels.weights, _shares(process, zone))
        self._mu = model.mu * min(zone.area_km2 / model.zone.area_km2, 1.0)
        left = horizon * np.append(0.0, np.geomspace(1e-5, 1, _TIME_STEPS))
        target = lower_edge(magnitude, model.magnitudes.step)
        family = _family_chance(model, target, left)
        self._by_term = family @ np.diff(np.exp(-np.outer(horizon - left, RATES)), axis=0)
        self._steady = float(family @ np.diff(left))
        days, points, excess, _ = process.events
        in_zone = zone.covers(*to_degrees(model.zone, points))
        self._came = in_zone & (excess + model.magnitudes.floor >= target - TOLERANCE)
        weights = held(days, self._weights, days[:-1], np.arange(1, len(days)))
        gaps = np.diff(days)
        between = self._mu * gaps + (weights * process.clock.within(days[:-1], gaps)).sum(axis=1)
        self._expected = np.append(0, between) * model.magnitudes.share_above(target)

    def hazard(self, times: np.ndarray) -> np.ndarray:
        """Unscaled, for the window after each of these ordered times, from the events by then."""
        days = self._process.events.days
        weights = held(days, self._weights, times, np.searchsorted(days, times, side="right"))
        background = self._mu + weights[:, AVERAGE] / self._process.clock.age(times)
        return background * self._steady + (weights[:, :AVERAGE] * self._by_term).sum(axis=1)

    def at(self, times: np.ndarray) -> np.ndarray:
        """The probabilities, kept `PROBABILITY_FLOOR` away from 0 and 1."""
        came, expected = (self._lately(each, times) for each in (self._came, self._expected))
        mean = self.hazard(times) * (_PRIOR_TARGETS + came) / (_PRIOR_TARGETS + expected)
        shape = 1 / (1 / (_PRIOR_TARGETS + came) + 1 / _DRIFT_SHAPE)
        return chance(shape * np.log1p(mean / shape))

    def _lately(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The fading sum of a value of each event, from the model's start up to each time."""
        days = self._process.events.days
        counted = values * (days >= self._process.model.start)
        return fading(1.0).sums(self._age(days), counted, self._age(times))

    def _age(self, times: np.ndarray) -> np.ndarray:
        """A clock that ticks once for each span of memory, and so runs fast in a great sequence."""
        seen = np.searchsorted(self._process.events.days, times, side="right")
        return times / _MEMORY_DAYS + np.append(0, self._expected.cumsum())[seen] / _MEMORY_TARGETS


def _family_chance(model: Model, target: float, left: np.ndarray) -> np.ndarray:
    """Q between each pair of the edges `left`.

    It solves Q(u) = P(target) + E[1 - exp(-productivity × (Omori * Q)(u)); not a target].
    """
    etas, law = model.etas, model.magnitudes
    lags = np.maximum((left[1:] + left[:-1])[:, None] / 2 - left, 0)
    decay = omori_weights(etas.c, etas.p, etas.tau)[:AVERAGE]
    offspring = np.diff(np.exp(-lags[..., None] * RATES) @ decay, axis=1)
    edges = np.linspace(law.floor, max(target, law.floor), _MAGNITUDE_STEPS + 1)
    exceeds = law.share_above(edges)
    children = productivity(etas, (edges[1:] + edges[:-1]) / 2 - law.floor)
    family = np.full(len(lags), exceeds[-1])
    for _ in range(500):
        previous = family
        family = exceeds[-1] + np.expm1(-np.outer(offspring @ family, children)) @ np.diff(exceeds)
        if family[-1] - previous[-1] <= 1e-6 * family[-1]:
            break
    return family


def _shares(process: Process, zone: Zone) -> np.ndarray:
    """For each event and ellipse, the zone's part of its aftershocks within the region."""
    _, points, _, shapes, rho = process.kernels
    region = process.model.zone
    if zone.radius_km is None or process.model.one_epicentre:
        return np.ones(shapes.shape[:2])
    counts = np.zeros((2, *shapes.shape[:2]))
    root = np.sqrt(shapes[..., 2])
    # A sunflower of points, each of which stands for an equal part of the kernel.
    for i in range(_PATTERN):
        radius = np.sqrt((1 - (i + 0.5) / _PATTERN) ** (-1 / rho) - 1)
        north = radius * np.sin(i * _GOLDEN_ANGLE) * root / shapes[..., 5]
        east = radius * np.cos(i * _GOLDEN_ANGLE) / root - north * shapes[..., 3] / shapes[..., 2]
        places = points[:, None] + shapes[..., :2] + np.stack([east, north], axis=-1)
        degrees = to_degrees(region, places.reshape(-1, 2))
        counts += np.reshape([area.covers(*degrees) for area in (zone, region)], counts.shape)
    return counts[0] / np.maximum(counts.max(axis=0), 1)
