"""One simulated catalog: events in order of time, each triggering later ones.

An event is first tested against the network's blindness. If it is recorded, it gets its kernel
exactly as a real event does, from the real past and from this catalog so far.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.draws import (
    draw_entry,
    draw_excess,
    draw_lag,
    draw_place,
    mean_children,
    share_within,
)
from tamiz.seismic.spacetime.etas import Etas, kernel_size, productivity, rounding_size
from tamiz.seismic.spacetime.magnitudes import Blindness, link, threshold
from tamiz.seismic.spacetime.memory import N_DIRECTIONS, Memory, forget
from tamiz.seismic.spacetime.network import (
    ELLIPSES,
    N_INPUTS,
    Network,
    build_kernel,
    describe,
    respond,
)
from tamiz.seismic.spacetime.plane import Mask
from tamiz.seismic.spacetime.timescales import AVERAGE, QUICK, TERMS, Clock


class Restraint(NamedTuple):
    """Keeps a simulated sequence from feeding itself for ever.

    Over any run of events, their quick aftershocks may exceed `branching` for each event by no
    more than `slack`. An event above ETAS's knee counts as one at the knee.
    """

    branching: float
    slack: float


class Rules(NamedTuple):
    """The model, in the form that compiled code takes. `network` is unused unless `richer`.

    `decay` is ETAS's weight in each term. `corner` and `largest` are magnitudes above the floor.
    `scatter` is the spread of the log of each simulated event's productivity.
    """

    etas: Etas
    decay: np.ndarray
    richer: bool
    network: Network
    rho: float
    blindness: Blindness
    corner: float
    largest: float
    step: float
    scatter: float
    restraint: Restraint
    mask: Mask
    clock: Clock
    end: float


class Record(NamedTuple):
    """The events so far. The first `n_real` are the real ones that may still blind the network.

    `chain` is `previous_larger`, and `places` has x, y and depth. Its length caps the catalog.
    """

    days: np.ndarray
    excess: np.ndarray
    chain: np.ndarray
    places: np.ndarray
    n_real: int


@compiled(error_model="numpy")
def unfold(
    first: np.ndarray,
    slopes: np.ndarray,
    factor: float,
    rules: Rules,
    record: Record,
    memories: tuple[Memory, Memory],
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """Grow a catalog in `record` from a first generation, given as rows of (day, x, y, depth).

    `factor` multiplies all productivities. Returns the record's length and whether it was capped.
    """
    days, excess, chain, places, n = record
    etas, (memory, earlier) = rules.etas, memories
    forget(memory)
    inputs, directions = np.empty(N_INPUTS, np.float32), np.empty((4, N_DIRECTIONS), np.float32)
    ellipses = ELLIPSES if rules.richer else 1
    weights, shapes = np.empty((ellipses, TERMS), np.float32), np.zeros((ellipses, 6), np.float32)
    within, capped = np.empty(TERMS), False
    waiting = [(first[i, 0], first[i, 1], first[i, 2], first[i, 3]) for i in range(len(first))]
    heapq.heapify(waiting)
    # Most may be missed just after a great event, so more may be drawn than recorded.
    allowance = 10.0 * len(days)
    branching, slack = rules.restraint
    while waiting:
        day, x, y, depth = heapq.heappop(waiting)
        size = draw_excess(slopes, rules.corner, rules.largest, rng)
        blind = threshold(days, excess, chain, day, n - 1, rules.blindness)
        if size < blind and rng.standard_exponential() < rules.blindness.sharpness * (blind - size):
            continue
        if n == len(days):
            return n, True
        if rules.step:
            size = (math.floor(size / rules.step) + 0.5) * rules.step
        days[n], excess[n], places[n, 0], places[n, 1], places[n, 2] = day, size, x, y, depth
        chain[n], last = link(excess, chain, n), max(n - 1, 0)
        n += 1
        plain = (productivity(etas, size), kernel_size(etas, size), etas.least_size)
        if rules.richer:
            network, event, extras = rules.network, (day, x, y, size), (depth, blind, etas.knee)
            previous = (days[last], places[last, 0], places[last, 1], excess[last])
            describe(memory, earlier, network.spacings, event, previous, extras, inputs, directions)
            build_kernel(
                respond(network, inputs), directions, network.terms, plain, weights, shapes
            )
        else:
            shapes[0, 2] = shapes[0, 4] = shapes[0, 5] = 1 / (plain[1] + rounding_size(etas))
            for k in range(TERMS):
                weights[0, k] = plain[0] * rules.decay[k]
        quick = factor * weights[:, QUICK:AVERAGE].sum()
        quick *= productivity(etas, min(size, etas.knee)) / plain[0]
        slack = min(slack, rules.restraint.slack) + branching
        allowed = 1.0 if quick <= slack else slack / quick
        slack -= allowed * quick
        left, age = rules.end - day, max(day - rules.clock.origin, rules.clock.youngest)
        for k in range(TERMS):
            within[k] = share_within(k, left, age) * (allowed if QUICK <= k < AVERAGE else 1)
        luck = math.exp(rules.scatter * (rng.standard_normal() - rules.scatter / 2))
        mean = mean_children(weights, within) * factor * luck
        capped = capped or mean > allowance
        for _ in range(rng.poisson(min(mean, max(allowance, 0.0)))):
            allowance -= 1
            e, term = draw_entry(weights, within, rng)
            east, north = draw_place(x, y, shapes[e], rules.rho, rules.mask, rng)
            heapq.heappush(waiting, (day + draw_lag(term, left, age, rng), east, north, depth))
    return n, capped


@compiled
def unfold_many(
    first: np.ndarray,
    starts: np.ndarray,
    slopes: np.ndarray,
    factors: np.ndarray,
    least: float,
    rules: Rules,
    record: Record,
    memories: tuple[Memory, Memory],
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of (catalog, day, x, y, depth, excess) from excess `least` up, and which were capped."""
    rows, capped, kept = np.empty((1024, 6)), np.zeros(len(slopes), np.bool_), 0
    for c in range(len(slopes)):
        own = first[starts[c] : starts[c + 1]]
        n, capped[c] = unfold(own, slopes[c], factors[c], rules, record, memories, rng)
        for i in range(record.n_real, n):
            if record.excess[i] >= least:
                if kept == len(rows):
                    rows = np.concatenate((rows, rows))
                rows[kept, 0], rows[kept, 1], rows[kept, 5] = c, record.days[i], record.excess[i]
                for k in range(3):
                    rows[kept, 2 + k] = record.places[i, k]
                kept += 1
    return rows[:kept], capped
