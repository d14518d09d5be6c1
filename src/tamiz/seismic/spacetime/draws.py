"""Random times, places and magnitudes, as the model's kernels and law give them."""

import math

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.kernels import Kernels
from tamiz.seismic.spacetime.magnitudes import KNOTS, LN10
from tamiz.seismic.spacetime.plane import Mask
from tamiz.seismic.spacetime.timescales import AVERAGE, RATES, TERMS

_TRIES = 40


@compiled(error_model="numpy", inline="always")
def share_within(term: int, days: float, age: float) -> float:
    """`Clock.within` for one term."""
    if term == AVERAGE:
        return math.log1p(days / age)
    return -math.expm1(-RATES[term] * days) if RATES[term] * days < 40 else 1.0


@compiled(error_model="numpy")
def draw_lag(term: int, days: float, age: float, rng: np.random.Generator) -> float:
    """A time within the next `days`, from one term."""
    reached = rng.random() * share_within(term, days, age)
    return age * math.expm1(reached) if term == AVERAGE else -math.log1p(-reached) / RATES[term]


@compiled(error_model="numpy")
def draw_place(
    x: float, y: float, shape: np.ndarray, rho: float, mask: Mask, rng: np.random.Generator
) -> tuple[float, float]:
    """A point in the zone from an ellipse of the event at (x, y).

    A point outside is drawn again, because the model was fitted to put all its weight inside.
    """
    root, side = math.sqrt(shape[2]), len(mask.inside)
    for _ in range(_TRIES):
        radius, angle = math.sqrt((1 - rng.random()) ** (-1 / rho) - 1), 2 * math.pi * rng.random()
        north = radius * math.sin(angle) * root / shape[5]
        east = radius * math.cos(angle) / root - north * shape[3] / shape[2]
        east, north = x + shape[0] + east, y + shape[1] + north
        column, row = (east - mask.corner) / mask.step, (north - mask.corner) / mask.step
        if 0 <= column < side and 0 <= row < side and mask.inside[int(column), int(row)]:
            return east, north
    return x, y


@compiled(error_model="numpy")
def draw_excess(
    slopes: np.ndarray, corner: float, largest: float, rng: np.random.Generator
) -> float:
    """A magnitude above the floor. The tapered law is that of the lesser of two draws."""
    while True:
        rarity, k = rng.standard_exponential() / LN10, 0
        while k < len(slopes) - 1 and rarity > slopes[k] * (KNOTS[k + 1] - KNOTS[k]):
            rarity -= slopes[k] * (KNOTS[k + 1] - KNOTS[k])
            k += 1
        excess = KNOTS[k] + rarity / slopes[k]
        if excess > corner - 4:
            moment = 1 + rng.standard_exponential() * 10 ** (1.5 * corner)
            excess = min(excess, math.log10(moment) / 1.5)
        if excess < largest:
            return excess


@compiled(error_model="numpy")
def mean_children(weights: np.ndarray, shares: np.ndarray) -> float:
    """The sum of one event's weights, given the share of each term that falls in the window."""
    total = 0.0
    for e in range(len(weights)):
        for k in range(TERMS):
            total += weights[e, k] * shares[k]
    return total


@compiled(error_model="numpy")
def draw_entry(
    weights: np.ndarray, shares: np.ndarray, rng: np.random.Generator
) -> tuple[int, int]:
    """An ellipse and a term, in proportion to their parts of `mean_children`."""
    wait = mean_children(weights, shares) * rng.random()
    for e in range(len(weights)):
        for k in range(TERMS):
            wait -= weights[e, k] * shares[k]
            if wait < 0:
                return e, k
    return 0, 0


@compiled(error_model="numpy")
def draw_children(
    kernels: Kernels,
    shares: np.ndarray,
    sources: np.ndarray,
    days: float,
    age: float,
    mask: Mask,
    rng: np.random.Generator,
) -> np.ndarray:
    """A row of (lag, x, y) for one child of each of these sources within the next `days`."""
    _, points, weights, shapes, rho = kernels
    children = np.empty((len(sources), 3))
    for i, j in enumerate(sources):
        e, term = draw_entry(weights[j], shares[j], rng)
        x, y = draw_place(points[j, 0], points[j, 1], shapes[j, e], rho, mask, rng)
        children[i, 0], children[i, 1], children[i, 2] = draw_lag(term, days, age, rng), x, y
    return children
