"""A weighted sample of the pairs of an earlier source and a later target, to fit models on.

A target's rate is a sum over every earlier event, but a few dozen terms decide it. Each pair is
kept with a probability that follows its share under a broad kernel, and is weighted by the inverse,
so the sampled sum is unbiased for any kernel. Sources lie in small buckets, and a bucket that can
add little is sampled without being read.
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.timescales import RATES, remaining

_BUCKET = 64
_AFFORDABLE_PAIRS = 8e6
_ONSET_DAYS = 0.002
_SHORTEST_LAG, _LAG_STEP = 1e-7, 0.02

# Each term's density at each binned lag. The last column is 1, as it depends on the target alone.
LAG_DENSITIES = remaining(_SHORTEST_LAG * np.exp(_LAG_STEP * np.arange(1500))) * np.append(RATES, 1)


class Pairs(NamedTuple):
    """Source j's pairs are numbers `starts[j]` to `starts[j + 1]`.

    Each has a target, a row of `LAG_DENSITIES`, an offset in km, and a weight.
    """

    starts: np.ndarray
    targets: np.ndarray
    lags: np.ndarray
    east: np.ndarray
    north: np.ndarray
    weights: np.ndarray


def sample_pairs(
    days: np.ndarray,
    points: np.ndarray,
    moved: np.ndarray,
    excess: np.ndarray,
    first: int,
    scale_km: float,
    rng: np.random.Generator,
) -> Pairs:
    """Sample pairs whose targets, numbered from 0, are the events from `first` on.

    Sources are at `points` and targets at `moved`. `scale_km` is the size of the tightest clusters.
    """
    per_target = int(np.clip(_AFFORDABLE_PAIRS / len(days), 28, 112))
    order, edges = _buckets(points)
    boxes = [way.reduceat(points[order], edges[:-1]) for way in (np.minimum, np.maximum)]
    sources = np.column_stack([days, points, np.exp(1.4 * excess), scale_km**2 * np.exp(excess)])
    chosen, targets, weights = _sample(
        sources[order],
        np.argsort(order),
        edges,
        np.ascontiguousarray(np.hstack(boxes).T, dtype=np.float32),
        np.column_stack([days, moved])[first:],
        np.searchsorted(days, days[first:]),
        per_target,
        rng,
    )
    chosen = order.astype(np.int32)[chosen]
    starts = np.append(0, np.cumsum(np.bincount(chosen, minlength=len(days))))
    return Pairs(starts, *_by_source(starts, chosen, targets, weights, days, points, moved, first))


def _buckets(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The events in small compact groups, each in order of time, and the edges of the groups."""
    waiting, groups = [np.arange(len(points))], []
    while waiting:
        group = waiting.pop()
        if len(group) <= _BUCKET:
            groups.append(np.sort(group))
        else:
            along = points[group, np.ptp(points[group], axis=0).argmax()]
            waiting += np.array_split(group[np.argsort(along, kind="stable")], 2)
    return np.concatenate(groups), np.cumsum([0, *map(len, groups)])


@compiled(fastmath=True, error_model="numpy", inline="always")
def _strength(sources: np.ndarray, j: int, day: float) -> float:
    return sources[j, 3] / (day - sources[j, 0] + _ONSET_DAYS)


@compiled(fastmath=True, error_model="numpy", inline="always")
def _nearness(sources: np.ndarray, j: int, x: float, y: float) -> float:
    squared = (x - sources[j, 1]) ** 2 + (y - sources[j, 2]) ** 2 + sources[j, 4]
    return 1 / (squared * math.sqrt(math.sqrt(squared)))


@compiled(fastmath=True, error_model="numpy")
def _bound(boxes: np.ndarray, peaks: np.ndarray, point: np.ndarray, bounds: np.ndarray) -> None:
    """The most that one source of each bucket can give at a point (x, y, least squared size)."""
    x, y, least, zero = point[0], point[1], point[2], np.float32(0)
    for b in range(len(peaks)):
        east = max(boxes[0, b] - x, zero) + max(x - boxes[2, b], zero)
        north = max(boxes[1, b] - y, zero) + max(y - boxes[3, b], zero)
        squared = east * east + north * north + least
        bounds[b] = peaks[b] / (squared * np.sqrt(np.sqrt(squared)))


@compiled(fastmath=True, error_model="numpy")
def _sample(
    sources: np.ndarray,
    places: np.ndarray,
    edges: np.ndarray,
    boxes: np.ndarray,
    targets: np.ndarray,
    earlier: np.ndarray,
    per_target: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    room, n_buckets = len(targets) * (per_target + 1), len(edges) - 1
    chosen, owners = np.empty(room, np.int32), np.empty(room, np.int32)
    weights = np.empty(room, np.float32)
    # A bucket's peak is the greatest strength in it when last read. Strengths only fall.
    peaks, bounds = np.zeros(n_buckets, np.float32), np.zeros(n_buckets, np.float32)
    counts, point = np.zeros(n_buckets, np.int64), np.zeros(3, np.float32)
    candidates, values = np.empty(len(sources), np.int64), np.empty(len(sources))
    chances = np.empty(len(sources))
    point[2], seen, kept = sources[:, 4].min(), 0, 0
    for i in range(len(targets)):
        day, x, y = targets[i, 0], targets[i, 1], targets[i, 2]
        while seen < earlier[i]:
            b = np.searchsorted(edges, places[seen] + 1) - 1
            counts[b] += 1
            peaks[b] = max(peaks[b], _strength(sources, places[seen], day))
            seen += 1
        point[0], point[1] = x, y
        _bound(boxes, peaks, point, bounds)
        # Part of the sum, from the latest events and the likeliest bucket, says what is small.
        recent, likeliest, top = 1e-30, 0.0, bounds.argmax()
        for j in places[max(seen - 16, 0) : seen]:
            recent += _strength(sources, j, day) * _nearness(sources, j, x, y)
        for j in range(edges[top], edges[top] + counts[top]):
            likeliest += _strength(sources, j, day) * _nearness(sources, j, x, y)
        scale, total, found, wait = per_target / max(recent, likeliest), 0.0, 0, rng.random()
        for b in range(n_buckets):
            chance = bounds[b] * scale
            if chance * counts[b] > 1:
                peak = 0.0
                for j in range(edges[b], edges[b] + counts[b]):
                    strength = _strength(sources, j, day)
                    peak = max(peak, strength)
                    candidates[found], chances[found] = j, 1.0
                    values[found] = strength * _nearness(sources, j, x, y)
                    total += values[found]
                    found += 1
                peaks[b] = peak
                scale = min(scale, per_target / total)
                continue
            if wait < chance * counts[b]:
                j = edges[b] + min(int(wait / chance), counts[b] - 1)
                candidates[found], chances[found] = j, chance
                values[found] = _strength(sources, j, day) * _nearness(sources, j, x, y)
                total += values[found] / chance
                found += 1
                wait += 1
            wait -= chance * counts[b]
        wait = rng.random()
        for n in range(found):
            share = min(1.0, per_target * values[n] / (total * chances[n]))
            wait -= share
            if wait < 0:
                wait += 1
                chosen[kept], owners[kept] = candidates[n], i
                weights[kept] = 1 / (share * chances[n])
                kept += 1
    return chosen[:kept], owners[:kept], weights[:kept]


@compiled
def _by_source(
    starts: np.ndarray,
    chosen: np.ndarray,
    owners: np.ndarray,
    weights: np.ndarray,
    days: np.ndarray,
    points: np.ndarray,
    moved: np.ndarray,
    first: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    targets, lags = np.empty_like(owners), np.empty(len(owners), np.uint16)
    east, north, ordered = np.empty_like(weights), np.empty_like(weights), np.empty_like(weights)
    free = starts.copy()
    for n in range(len(chosen)):
        j, i = chosen[n], owners[n] + first
        at = free[j]
        free[j] += 1
        lag = math.log(max((days[i] - days[j]) / _SHORTEST_LAG, 1.0)) / _LAG_STEP
        targets[at], lags[at], ordered[at] = owners[n], min(int(lag + 0.5), 1499), weights[n]
        east[at], north[at] = moved[i, 0] - points[j, 0], moved[i, 1] - points[j, 1]
    return targets, lags, east, north, ordered
