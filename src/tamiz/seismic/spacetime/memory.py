"""What a new event knows of the events before it: their number, size and shape around it.

Seven square grids, from the size of the tightest clusters to that of the zone, hold fading sums of
past events at their nodes. An event reads the nine nodes around it on each grid and then adds
itself. That takes the same few microseconds however long the catalog, uses nothing later, and
serves real and simulated events alike.

An event also leaves its own traits on some grids: how closely it followed others, and how large it
was. Their means tell a later event whether this place, and this sequence, tend to tight bursts.
"""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled

LEVELS = 7
_LIFETIMES = np.array([0.01, 0.2, 4.0, 100.0, 3650.0])
_COUNTS, _LEAST_COUNT = len(_LIFETIMES), 0.05
# Two sums weight events by their size, and two clouds hold x, y, xx, xy and yy. Each fades with
# the lifetime of this number.
_SIZED, _CLOUDS = np.array([1, 3]), np.array([2, 4])
_FIRST_MOMENT = _COUNTS + len(_SIZED)
_FADES_WITH = np.concatenate([np.arange(_COUNTS), _SIZED, np.repeat(_CLOUDS, 5)])
_PER_LEVEL = _FIRST_MOMENT + 3 * len(_CLOUDS)
# Every second grid also holds each cloud's sums of the traits.
_TRAITS, _FIRST_TRAIT = 5, len(_FADES_WITH)
_FADES_WITH = np.append(_FADES_WITH, np.repeat(_CLOUDS, _TRAITS))
_SUMS = len(_FADES_WITH)

N_FEATURES = LEVELS * _PER_LEVEL + LEVELS // 2 * (_SUMS - _FIRST_TRAIT)
N_DIRECTIONS = LEVELS * len(_CLOUDS)


class Memory(NamedTuple):
    """A hash table of nodes. `used[0]` of them exist, each with a key, slot, last day and sums.

    `totals` has the sum of each trait over all events, and then their number.
    """

    table: np.ndarray
    used: np.ndarray
    keys: np.ndarray
    slots: np.ndarray
    stamps: np.ndarray
    sums: np.ndarray
    totals: np.ndarray


def empty_memory(n_events: int) -> Memory:
    """Room for this many events. Only the nodes that are used take up memory."""
    nodes = 9 * LEVELS * n_events + 1
    return Memory(
        table=np.zeros(2 ** int(nodes * 1.1).bit_length(), np.int32),
        used=np.zeros(1, np.int64),
        keys=np.empty(nodes, np.int64),
        slots=np.empty(nodes, np.int32),
        stamps=np.empty(nodes),
        sums=np.empty((nodes, _SUMS), np.float32),
        totals=np.zeros(_TRAITS + 1),
    )


@compiled
def forget(memory: Memory) -> None:
    """Empty the memory."""
    for node in range(memory.used[0]):
        memory.table[memory.slots[node]] = 0
    memory.used[0] = 0
    memory.totals.fill(0)


@compiled(inline="always")
def _slot(table: np.ndarray, keys: np.ndarray, key: int) -> int:
    """Where a key is, or would go. The table holds each node's number plus one."""
    slot = ((key * 0x2545F4914F6CDD1D) >> 32) & (len(table) - 1)
    while table[slot] and keys[table[slot] - 1] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@compiled(fastmath=True, inline="always")
def _spline(offset: float) -> float:
    """The quadratic B-spline, with which an event's place within its square hardly matters."""
    return 0.75 - offset**2 if abs(offset) < 0.5 else (1.5 - abs(offset)) ** 2 / 2


@compiled(fastmath=True, error_model="numpy")
def observe(
    memory: Memory,
    earlier: Memory,
    spacings: np.ndarray,
    event: tuple[float, float, float, float],
    features: np.ndarray,
    directions: np.ndarray,
) -> None:
    """Describe the surroundings of an event (day, x, y, excess), then add it to `memory`.

    A node that `memory` lacks starts as a copy from `earlier`, which is never changed. `features`
    gets `N_FEATURES` numbers that do not depend on direction. For each grid and cloud, `directions`
    gets the offset to the cloud's centre and the two components of its elongation.
    """
    day, x, y, excess = event
    table, used, keys, slots, stamps, sums, _ = memory
    around, nearness = np.empty((LEVELS, 9), np.int64), np.empty((LEVELS, 9))
    fades, read = np.empty(_COUNTS, np.float32), np.empty(_SUMS)
    size = math.exp(1.5 * excess)
    for level in range(LEVELS):
        u, v = x / spacings[level], y / spacings[level]
        n_sums = _SUMS if level % 2 else _FIRST_TRAIT
        for k in range(_SUMS):
            read[k] = 0
        for corner in range(9):
            column, row = math.floor(u - 0.5) + corner % 3, math.floor(v - 0.5) + corner // 3
            key = (((column << 28) + row) << 3) + level
            slot = _slot(table, keys, key)
            if not table[slot]:
                node, old = used[0], earlier.table[_slot(earlier.table, earlier.keys, key)] - 1
                used[0] += 1
                table[slot], keys[node], slots[node] = node + 1, key, slot
                stamps[node] = earlier.stamps[old] if old >= 0 else day
                for k in range(n_sums):
                    sums[node, k] = earlier.sums[old, k] if old >= 0 else 0
            node = table[slot] - 1
            for k in range(_COUNTS):
                lifetimes = (day - stamps[node]) / _LIFETIMES[k]
                fades[k] = np.exp(np.float32(-lifetimes)) if lifetimes < 20 else 0
            stamps[node] = day
            for k in range(n_sums):
                sums[node, k] *= fades[_FADES_WITH[k]]
            east, north = u - column, v - row
            weight = _spline(east) * _spline(north)
            around[level, corner], nearness[level, corner] = node, weight
            for k in range(_FIRST_MOMENT):
                read[k] += weight * sums[node, k]
                sums[node, k] += weight if k < _COUNTS else weight * size
            for cloud in range(len(_CLOUDS)):
                at, count = _FIRST_MOMENT + 5 * cloud, sums[node, _CLOUDS[cloud]] + 1e-9
                for k, moment in enumerate((east, north, east**2, east * north, north**2)):
                    sums[node, at + k] += weight * moment
                sum_x, sum_y = sums[node, at], sums[node, at + 1]
                read[at] += weight * (sum_x - count * east)
                read[at + 1] += weight * (sum_y - count * north)
                # Scatter about each node's own mean, so that the grid's axes leave no trace.
                read[at + 2] += weight * (sums[node, at + 2] - sum_x * sum_x / count)
                read[at + 3] += weight * (sums[node, at + 3] - sum_x * sum_y / count)
                read[at + 4] += weight * (sums[node, at + 4] - sum_y * sum_y / count)
        for k in range(_FIRST_MOMENT):
            features[level * _PER_LEVEL + k] = np.log(np.float32(read[k] + _LEAST_COUNT))
        for cloud in range(len(_CLOUDS)):
            at, count = _FIRST_MOMENT + 5 * cloud, read[_CLOUDS[cloud]] + 0.3
            scatter = max(read[at + 2] + read[at + 4], 0.0)
            east, north = 2 * read[at] / count, 2 * read[at + 1] / count
            along = (read[at + 2] - read[at + 4]) / (scatter + 0.03)
            across = 2 * read[at + 3] / (scatter + 0.03)
            for k, value in enumerate((east, north, along, across)):
                directions[k, level * len(_CLOUDS) + cloud] = value
            at = level * _PER_LEVEL + _FIRST_MOMENT + 3 * cloud
            features[at] = math.sqrt(east**2 + north**2)
            features[at + 1] = math.sqrt(along**2 + across**2)
            features[at + 2] = math.sqrt(scatter / count)
    _exchange_traits(memory, earlier, around, nearness, excess, features)


@compiled(fastmath=True, error_model="numpy", inline="always")
def _exchange_traits(
    memory: Memory,
    earlier: Memory,
    around: np.ndarray,
    nearness: np.ndarray,
    excess: float,
    features: np.ndarray,
) -> None:
    """Read how the neighbours' traits differ from the catalog's, and leave the event's own."""
    sums, totals = memory.sums, memory.totals
    traits = (
        min(features[3 * _PER_LEVEL], 1.0),  # It came within minutes of others in its area,
        min(features[3 * _PER_LEVEL + 2], 2.0),  # or within days,
        min(features[1], 1.0),  # or within hours on the very spot.
        np.float64(features[4] - features[2 * _PER_LEVEL + 4]),  # It lay in a tight old cluster.
        min(excess, 1.2),
    )
    at, n_events = LEVELS * _PER_LEVEL, max(totals[-1] + earlier.totals[-1], 1)
    for level in range(1, LEVELS, 2):
        for cloud in range(len(_CLOUDS)):
            count = math.exp(features[level * _PER_LEVEL + _CLOUDS[cloud]]) - _LEAST_COUNT
            for k in range(_TRAITS):
                column, total = _FIRST_TRAIT + _TRAITS * cloud + k, 0.0
                for corner in range(9):
                    node, weight = around[level, corner], nearness[level, corner]
                    total += weight * sums[node, column]
                    sums[node, column] += weight * traits[k]
                usual = (totals[k] + earlier.totals[k]) / n_events
                features[at] = (total - count * usual) / (count + 1)
                at += 1
    for k in range(_TRAITS):
        totals[k] += traits[k]
    totals[-1] += 1
