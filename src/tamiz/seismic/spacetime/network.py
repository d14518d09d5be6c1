"""The richer model's kernels: a small network adjusts ETAS's kernel for each event.

An event triggers through several ellipses. The network sees only what came before the event, and
sets each ellipse's size, centre and elongation, and its weight in each term of `timescales`.
Centres and elongations are mixed from those of the earlier events around, so no compass direction
is favoured. With all outputs at zero the kernel is close to plain ETAS's.
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.core.stored import stored
from tamiz.seismic.spacetime.memory import N_DIRECTIONS, N_FEATURES, Memory, observe
from tamiz.seismic.spacetime.timescales import AVERAGE, TERMS

# The ellipses' first sizes, as multiples of ETAS's D, and their first shares of the weight.
_SIZES = np.array([0.4, 2.0, 10.0, 100.0])
_SHARES = np.array([0.3, 0.35, 0.22, 0.13])
ELLIPSES = len(_SIZES)
SIZE, SHIFTS, STRETCHES, PER_ELLIPSE = (
    TERMS,
    TERMS + 1,
    TERMS + 1 + N_DIRECTIONS,
    TERMS + 1 + 2 * N_DIRECTIONS,
)
N_INPUTS, N_OUTPUTS = N_FEATURES + 6, ELLIPSES * PER_ELLIPSE
# How far a unit of output moves each part, and so how readily that part is learned.
SIZE_GAIN, DIRECTION_GAIN = 2.5, 0.15
LIMIT = 7.0


@stored("spacetime.network")
class Network(NamedTuple):
    """Two hidden layers of rectified units. The last row of each layer is its bias.

    `scaling` has each input's least and greatest value in training, its mean and its spread.
    `terms` is the weight of each term that the outputs multiply, and `spacings` are the grids of
    `memory` in km. `mu` is the uniform background, in events a day.
    """

    first: np.ndarray
    second: np.ndarray
    last: np.ndarray
    scaling: np.ndarray
    terms: np.ndarray
    spacings: np.ndarray
    mu: float


@compiled(error_model="numpy")
def describe(
    memory: Memory,
    earlier: Memory,
    spacings: np.ndarray,
    event: tuple[float, float, float, float],
    previous: tuple[float, float, float, float],
    extras: tuple[float, float, float],
    inputs: np.ndarray,
    directions: np.ndarray,
) -> None:
    """Fill in the inputs of an event (day, x, y, excess) and remember it.

    `extras` are its depth, the threshold of completeness at its time, and ETAS's knee.
    """
    observe(memory, earlier, spacings, event, inputs, directions)
    depth, threshold, knee = extras
    distance = math.hypot(event[1] - previous[1], event[2] - previous[2])
    inputs[N_FEATURES] = min(event[3], knee)
    inputs[N_FEATURES + 1] = math.log(max(depth, 0.0) + 5)
    inputs[N_FEATURES + 2] = threshold
    inputs[N_FEATURES + 3] = math.log(event[0] - previous[0] + 1e-5)
    inputs[N_FEATURES + 4] = math.log(distance + spacings[0] / 4)
    inputs[N_FEATURES + 5] = min(previous[3], knee)


@compiled
def describe_all(
    memory: Memory, spacings: np.ndarray, table: np.ndarray, knee: float, begin: int, end: int
) -> tuple[np.ndarray, np.ndarray]:
    """`describe` rows `begin` to `end` of (day, x, y, excess, depth, threshold), in order."""
    inputs = np.empty((end - begin, N_INPUTS), np.float32)
    directions = np.empty((end - begin, 4, N_DIRECTIONS), np.float32)
    for i in range(begin, end):
        row, last = table[i], table[max(i - 1, 0)]
        event, previous = (row[0], row[1], row[2], row[3]), (last[0], last[1], last[2], last[3])
        extras, at = (row[4], row[5], knee), i - begin
        describe(memory, memory, spacings, event, previous, extras, inputs[at], directions[at])
    return inputs, directions


@compiled(fastmath=True, error_model="numpy")
def _layer(inputs: np.ndarray, weights: np.ndarray, least: float) -> np.ndarray:
    outputs = weights[-1].copy()
    for i in range(len(inputs)):
        value = inputs[i]
        if value > least:
            for k in range(len(outputs)):
                outputs[k] += value * weights[i, k]
    return outputs


@compiled(fastmath=True, error_model="numpy")
def respond(network: Network, inputs: np.ndarray) -> np.ndarray:
    """The outputs for one event. Inputs are held to the range that was seen in training."""
    scaling, scaled = network.scaling, np.empty(N_INPUTS, np.float32)
    for i in range(N_INPUTS):
        within = min(max(inputs[i], scaling[0, i]), scaling[1, i])
        scaled[i] = (within - scaling[2, i]) / scaling[3, i]
    hidden = _layer(_layer(scaled, network.first, -1e30), network.second, 0.0)
    return _layer(hidden, network.last, 0.0)


@compiled(fastmath=True, error_model="numpy", inline="always")
def ellipse(
    outputs: np.ndarray, directions: np.ndarray, which: int, size: float
) -> tuple[float, float, float, float, float]:
    """An ellipse's size in km², its centre's offset in km, and the two parts of its elongation."""
    at, east, north, along, across = which * PER_ELLIPSE, 0.0, 0.0, 0.0, 0.0
    size *= _SIZES[which] * math.exp(min(max(SIZE_GAIN * outputs[at + SIZE], -LIMIT), LIMIT))
    for k in range(N_DIRECTIONS):
        east += outputs[at + SHIFTS + k] * directions[0, k]
        north += outputs[at + SHIFTS + k] * directions[1, k]
        along += outputs[at + STRETCHES + k] * directions[2, k]
        across += outputs[at + STRETCHES + k] * directions[3, k]
    reach = DIRECTION_GAIN * math.sqrt(size)
    return size, reach * east, reach * north, DIRECTION_GAIN * along, DIRECTION_GAIN * across


@compiled(fastmath=True, error_model="numpy")
def build_kernel(
    outputs: np.ndarray,
    directions: np.ndarray,
    terms: np.ndarray,
    plain: tuple[float, float, float],
    weights: np.ndarray,
    shapes: np.ndarray,
) -> None:
    """Fill in one event's rows of `Kernels`, given ETAS's (productivity, D, least size)."""
    productivity, plain_size, least = plain
    for e in range(ELLIPSES):
        for k in range(TERMS):
            change = min(max(outputs[e * PER_ELLIPSE + k], -2 * LIMIT), LIMIT)
            scale = productivity if k < AVERAGE else 1.0
            weights[e, k] = _SHARES[e] * terms[k] * scale * np.exp(np.float32(change))
        size, east, north, along, across = ellipse(outputs, directions, e, plain_size)
        mean = math.sqrt(1 + along**2 + across**2)
        xx, xy, yy = size * (mean + along) + least, size * across, size * (mean - along) + least
        determinant = xx * yy - xy * xy
        shapes[e, 0], shapes[e, 1] = east, north
        shapes[e, 2], shapes[e, 3] = yy / determinant, -xy / determinant
        shapes[e, 4], shapes[e, 5] = xx / determinant, 1 / math.sqrt(determinant)


@compiled
def build_kernels(
    network: Network,
    inputs: np.ndarray,
    directions: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
    least: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and shapes of many events, given ETAS's productivities and sizes."""
    weights = np.empty((len(inputs), ELLIPSES, TERMS), np.float32)
    shapes = np.empty((len(inputs), ELLIPSES, 6), np.float32)
    for j in range(len(inputs)):
        outputs, plain = respond(network, inputs[j]), (counts[j], sizes[j], least)
        build_kernel(outputs, directions[j], network.terms, plain, weights[j], shapes[j])
    return weights, shapes
