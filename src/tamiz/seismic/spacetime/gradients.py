"""The gradient of the likelihood by the network's outputs, for a batch of sources at a time.

Each pair remembers what it last gave to its target's rate, so a batch needs only its own pairs:
the other sources keep their last values until their turn comes (Neal and Hinton 1998).
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.memory import N_DIRECTIONS
from tamiz.seismic.spacetime.network import (
    DIRECTION_GAIN,
    ELLIPSES,
    LIMIT,
    PER_ELLIPSE,
    SHIFTS,
    SIZE,
    SIZE_GAIN,
    STRETCHES,
    build_kernel,
    ellipse,
)
from tamiz.seismic.spacetime.pairs import Pairs
from tamiz.seismic.spacetime.timescales import AVERAGE, TERMS

_CHUNK = 256


class Sources(NamedTuple):
    """What is fixed for each source: ETAS's productivity and D, and the shapes around it."""

    counts: np.ndarray
    sizes: np.ndarray
    least: float
    directions: np.ndarray
    terms: np.ndarray


class Ledger(NamedTuple):
    """What each pair last gave, each target's rate, and each source's weight in each term."""

    given: np.ndarray
    rates: np.ndarray
    weights: np.ndarray


class Objective(NamedTuple):
    """The weight of each target's log rate, and each source's exposure under the same weights.

    `averages` is 1 / age at each target, and `densities` is `LAG_DENSITIES` in single precision.
    """

    emphasis: np.ndarray
    exposures: np.ndarray
    averages: np.ndarray
    densities: np.ndarray


@compiled(fastmath=True, error_model="numpy")
def gradients(
    batch: np.ndarray,
    outputs: np.ndarray,
    sources: Sources,
    pairs: Pairs,
    objective: Objective,
    ledger: Ledger,
) -> np.ndarray:
    """Bring the batch's part of the ledger up to date, and return the shape of `outputs`."""
    result = np.zeros_like(outputs)
    weights, shapes = np.empty((ELLIPSES, TERMS), np.float32), np.empty((ELLIPSES, 6), np.float32)
    by_term, by_shape = np.empty((ELLIPSES, TERMS), np.float32), np.empty((ELLIPSES, 6))
    work = (
        np.empty((TERMS, _CHUNK), np.float32),
        np.empty((ELLIPSES, 5, _CHUNK), np.float32),
        np.empty((4, _CHUNK), np.float32),
    )
    for row, j in enumerate(batch):
        plain, directions = (
            (sources.counts[j], sources.sizes[j], sources.least),
            sources.directions[j],
        )
        build_kernel(outputs[row], directions, sources.terms, plain, weights, shapes)
        by_term.fill(0)
        by_shape.fill(0)
        for begin in range(pairs.starts[j], pairs.starts[j + 1], _CHUNK):
            n = min(_CHUNK, pairs.starts[j + 1] - begin)
            _update(begin, n, weights, shapes, pairs, objective, ledger, work)
            _accumulate(n, work, by_term, by_shape)
        expected = 0.0
        for k in range(TERMS):
            ledger.weights[j, k] = 0
            for e in range(ELLIPSES):
                ledger.weights[j, k] += weights[e, k]
                expected += weights[e, k] * objective.exposures[j, k]
                slope = weights[e, k] * (by_term[e, k] - objective.exposures[j, k])
                if outputs[row, e * PER_ELLIPSE + k] < LIMIT or slope < 0:
                    result[row, e * PER_ELLIPSE + k] = slope
        for e in range(ELLIPSES):
            _chain(outputs[row], directions, e, plain[1], shapes[e], by_shape[e], result[row])
        # A great sequence is one observation of how such events behave, not thousands.
        temper = np.float32(1 / math.sqrt(1 + expected / 10))
        for k in range(result.shape[1]):
            result[row, k] *= temper
    return result


@compiled(fastmath=True, error_model="numpy", inline="always")
def _update(
    begin: int,
    n: int,
    weights: np.ndarray,
    shapes: np.ndarray,
    pairs: Pairs,
    objective: Objective,
    ledger: Ledger,
    work: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Evaluate n pairs, enter them in the ledger, and leave in `work` what the gradient needs."""
    terms, parts, rows = work
    one, padded = np.float32(1), (n + 7) // 8 * 8
    for p in range(padded):
        at = begin + min(p, n - 1)
        for k in range(AVERAGE):
            terms[k, p] = objective.densities[pairs.lags[at], k]
        terms[AVERAGE, p] = objective.averages[pairs.targets[at]]
        rows[0, p], rows[1, p], rows[2, p], rows[3, p] = pairs.east[at], pairs.north[at], 0, 0
    for e in range(ELLIPSES):
        x0, y0, xx, xy, yy = shapes[e, 0], shapes[e, 1], shapes[e, 2], shapes[e, 3], shapes[e, 4]
        peak = shapes[e, 5] / np.float32(math.pi)
        for p in range(padded):
            x, y = rows[0, p] - x0, rows[1, p] - y0
            u, v = xx * x + xy * y, xy * x + yy * y
            fall, in_time = one / (one + u * x + v * y), np.float32(0)
            for k in range(TERMS):
                in_time += weights[e, k] * terms[k, p]
            in_space = peak * fall * fall
            parts[e, 0, p], parts[e, 1, p], parts[e, 2, p] = in_space, in_space * in_time, fall
            parts[e, 3, p], parts[e, 4, p] = u, v
            rows[2, p] += in_space * in_time
    for p in range(n):
        at, i = begin + p, pairs.targets[begin + p]
        old, new = ledger.given[at], pairs.weights[at] * rows[2, p] + np.float32(1e-30)
        # The other sources will have changed too. Assuming half as much keeps the steps stable.
        rate = max(ledger.rates[i], old) * np.sqrt(new / old)
        rows[3, p] = objective.emphasis[i] * pairs.weights[at] / max(rate, new)
        ledger.rates[i] += np.float64(new) - old
        ledger.given[at] = new


@compiled(fastmath=True, error_model="numpy", inline="always")
def _accumulate(
    n: int,
    work: tuple[np.ndarray, np.ndarray, np.ndarray],
    by_term: np.ndarray,
    by_shape: np.ndarray,
) -> None:
    """Sum over the pairs each term's part, and the moments of the offsets, of each ellipse."""
    terms, parts, rows = work
    padded = (n + 7) // 8 * 8
    for e in range(ELLIPSES):
        total = sum_u = sum_v = sum_uu = sum_uv = sum_vv = np.float32(0)
        for p in range(padded):
            share, u, v = rows[3, p] * parts[e, 1, p], parts[e, 3, p], parts[e, 4, p]
            pull = share * parts[e, 2, p]
            total += share
            sum_u += pull * u
            sum_v += pull * v
            sum_uu += pull * u * u
            sum_uv += pull * u * v
            sum_vv += pull * v * v
            rows[2, p] = rows[3, p] * parts[e, 0, p]
        for k, value in enumerate((total, sum_u, sum_v, sum_uu, sum_uv, sum_vv)):
            by_shape[e, k] += value
        for k in range(TERMS):
            part = np.float32(0)
            for p in range(padded):
                part += rows[2, p] * terms[k, p]
            by_term[e, k] += part


@compiled(fastmath=True, error_model="numpy", inline="always")
def _chain(
    outputs: np.ndarray,
    directions: np.ndarray,
    which: int,
    plain_size: float,
    shape: np.ndarray,
    sums: np.ndarray,
    result: np.ndarray,
) -> None:
    """From an ellipse's moments to the gradient by the outputs that set its shape."""
    size, east, north, along, across = ellipse(outputs, directions, which, plain_size)
    mean, at = math.sqrt(1 + along**2 + across**2), which * PER_ELLIPSE
    by_east, by_north = 4 * sums[1], 4 * sums[2]
    by_xx, by_yy = 2 * sums[3] - sums[0] * shape[2] / 2, 2 * sums[5] - sums[0] * shape[4] / 2
    by_xy, by_both = 4 * sums[4] - sums[0] * shape[3], by_xx + by_yy
    by_size = size * (mean * by_both + along * (by_xx - by_yy) + across * by_xy)
    by_size += (east * by_east + north * by_north) / 2
    if abs(SIZE_GAIN * outputs[at + SIZE]) < LIMIT or by_size * outputs[at + SIZE] < 0:
        result[at + SIZE] = SIZE_GAIN * by_size
    by_along = DIRECTION_GAIN * size * (by_both * along / mean + by_xx - by_yy)
    by_across = DIRECTION_GAIN * size * (by_both * across / mean + by_xy)
    reach = DIRECTION_GAIN * math.sqrt(size)
    for k in range(N_DIRECTIONS):
        result[at + SHIFTS + k] = reach * (by_east * directions[0, k] + by_north * directions[1, k])
        result[at + STRETCHES + k] = by_along * directions[2, k] + by_across * directions[3, k]
