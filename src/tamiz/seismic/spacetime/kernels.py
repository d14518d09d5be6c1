"""Each event's kernel, and exact sums of them at points in time and space.

Both models have kernels of one form: a sum of ellipses, each with a weight in each term of
`timescales` and the density rho / pi × sqrt(det P) × (1 + v'Pv)^-(1 + rho) at an offset v from its
centre. That density integrates to 1 over the plane. Plain ETAS has a single, circular ellipse.
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.timescales import AVERAGE, RATES, TERMS, Clock

BLOCK = 256
# After this many lifetimes, a term has nothing left.
SPENT = 25.0


class Kernels(NamedTuple):
    """The kernels of n events.

    Attributes
    ----------
    days, points : the events; shapes (n,) and (n, 2).
    weights : shape (n, ellipses, TERMS).
    shapes : shape (n, ellipses, 6): the centre's offset, P's xx, xy and yy, and sqrt(det P).
    rho : the exponent of the tail.
    """

    days: np.ndarray
    points: np.ndarray
    weights: np.ndarray
    shapes: np.ndarray
    rho: float

    def part(self, which: slice | np.ndarray) -> Kernels:
        """The kernels of some of the events."""
        days, points, weights, shapes, rho = self
        return Kernels(days[which], points[which], weights[which], shapes[which], rho)

    def rates(self, clock: Clock, times: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Events a day a km² at each of these times, in order, and points, from earlier events."""
        rates = np.zeros(len(times))
        for begin in range(0, len(times), BLOCK):
            # Every block is full, so that a rate does not depend on which others are asked for.
            block = np.minimum(np.arange(begin, begin + BLOCK), len(times) - 1)
            at, n = times[block], min(BLOCK, len(times) - begin)
            sums = self.before_block(at[0], points[block], clock.density_since(at[0], at))
            sums += _within_block(self, at, points[block], clock.density(at)) * self.rho / math.pi
            rates[begin : begin + n] = sums[:n]
        return rates

    def before_block(self, start: float, points: np.ndarray, densities: np.ndarray) -> np.ndarray:
        """The rates at `BLOCK` points from the events before `start`.

        Each point has a row of `densities`, for a unit of each term's weight held at `start`.
        """
        places, later = (np.ascontiguousarray(each.T, np.float32) for each in (points, densities))
        return _before_block(self, start, places, later) * self.rho / math.pi


@compiled(fastmath=True, error_model="numpy", inline="always")
def _power(base: np.float32, exponent: np.float32) -> np.float32:
    """base ** exponent for base >= 1 and exponent < 0, to six figures, in code that vectorises."""
    f32, one = np.float32, np.float32(1)
    whole = np.int32((np.float32(base).view(np.int32) - np.int32(0x3F3504F3)) >> 23)
    part = np.int32(np.float32(base).view(np.int32) - (whole << 23)).view(np.float32)
    z = (part - one) / (part + one)
    series = one + z * z * (f32(1 / 3) + z * z * (f32(1 / 5) + z * z * f32(1 / 7)))
    log2 = max(exponent * (f32(whole) + f32(2 / math.log(2)) * z * series), f32(-80))
    nearest = np.floor(log2 + f32(0.5))
    x = (log2 - nearest) * f32(math.log(2))
    tail = f32(1 / 6) + x * (f32(1 / 24) + x * (f32(1 / 120) + x * f32(1 / 720)))
    scale = np.int32((np.int32(nearest) + 127) << 23).view(np.float32)
    return (one + x * (one + x * (f32(0.5) + x * tail))) * scale


@compiled(fastmath=True, error_model="numpy")
def _before_block(
    kernels: Kernels, start: float, places: np.ndarray, later: np.ndarray
) -> np.ndarray:
    """The sums over events before `start`. `later` has each term's density at each target."""
    days, points, weights, shapes, rho = kernels
    sums, partial = np.zeros(BLOCK), np.zeros(BLOCK, np.float32)
    in_time, left = np.empty(BLOCK, np.float32), np.zeros(TERMS, np.float32)
    one, exponent, n = np.float32(1), np.float32(-1 - rho), np.searchsorted(days, start)
    for j in range(n):
        live = 0
        while live < AVERAGE and RATES[live] * (start - days[j]) < SPENT:
            left[live] = np.exp(np.float32(RATES[live] * (days[j] - start)))
            live += 1
        for e in range(weights.shape[1]):
            peak, average = shapes[j, e, 5], weights[j, e, AVERAGE]
            for i in range(BLOCK):
                in_time[i] = average * later[AVERAGE, i]
            for k in range(0, live, 3):
                a = weights[j, e, k] * left[k]
                b = weights[j, e, k + 1] * left[k + 1] * np.float32(k + 1 < live)
                c = weights[j, e, k + 2] * left[k + 2] * np.float32(k + 2 < live)
                for i in range(BLOCK):
                    in_time[i] += a * later[k, i] + b * later[k + 1, i] + c * later[k + 2, i]
            x0 = np.float32(points[j, 0] + shapes[j, e, 0])
            y0 = np.float32(points[j, 1] + shapes[j, e, 1])
            xx, xy, yy = shapes[j, e, 2], shapes[j, e, 3] + shapes[j, e, 3], shapes[j, e, 4]
            if rho == 1:
                for i in range(BLOCK):
                    x, y = places[0, i] - x0, places[1, i] - y0
                    base = one + x * (xx * x + xy * y) + yy * y * y
                    partial[i] += peak * in_time[i] / (base * base)
            else:
                for i in range(BLOCK):
                    x, y = places[0, i] - x0, places[1, i] - y0
                    base = one + x * (xx * x + xy * y) + yy * y * y
                    partial[i] += peak * in_time[i] * _power(base, exponent)
        if j % 128 == 127 or j == n - 1:
            for i in range(BLOCK):
                sums[i] += partial[i]
                partial[i] = 0
    return sums


@compiled(fastmath=True, error_model="numpy")
def _within_block(
    kernels: Kernels, times: np.ndarray, places: np.ndarray, densities: np.ndarray
) -> np.ndarray:
    """The sums over events from the first target's time on."""
    days, points, weights, shapes, rho = kernels
    sums, terms, first = np.zeros(BLOCK), np.empty(TERMS), np.searchsorted(days, times[0])
    for i in range(BLOCK):
        terms[AVERAGE] = densities[i, AVERAGE]
        for j in range(first, np.searchsorted(days, times[i])):
            for k in range(AVERAGE):
                lifetimes = RATES[k] * (times[i] - days[j])
                terms[k] = RATES[k] * np.exp(np.float32(-lifetimes)) if lifetimes < SPENT else 0.0
            for e in range(weights.shape[1]):
                x = places[i, 0] - points[j, 0] - shapes[j, e, 0]
                y = places[i, 1] - points[j, 1] - shapes[j, e, 1]
                base = (
                    1 + x * (shapes[j, e, 2] * x + 2 * shapes[j, e, 3] * y) + shapes[j, e, 4] * y**2
                )
                in_space = shapes[j, e, 5] * _power(np.float32(base), np.float32(-1 - rho))
                for k in range(TERMS):
                    sums[i] += weights[j, e, k] * terms[k] * in_space
    return sums
