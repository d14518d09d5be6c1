"""Sums of very many kernels at very many points, in far less time than every pair would take.

Over a small box, the kernels of distant and older events add up to a smooth field. That is summed
exactly at a few Chebyshev nodes and interpolated between them. The box is then halved, and the
nearer events are treated likewise. A rate is seldom off by 0.01%.
"""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.kernels import BLOCK, SPENT, Kernels
from tamiz.seismic.spacetime.timescales import AVERAGE, RATES, TERMS, Clock

# Until a catalog has this many events, every pair is visited.
_MANY_EVENTS = 100_000
_FEW_TARGETS = 4096
# The nodes of a box, once for each term that outlasts `_OLD_DAYS`, fill one block.
_SIDE, _SLOW = 6, np.array([0, 1, 2, 3, 4, 5, AVERAGE])
_OLD_DAYS = SPENT / RATES[len(_SLOW) - 1]
_NODES = np.stack(np.meshgrid(chebpts1(_SIDE), chebpts1(_SIDE), indexing="ij"), -1).reshape(-1, 2)
_TO_NODES = np.linalg.inv(chebvander(chebpts1(_SIDE), _SIDE - 1))
_LEAST_SEPARATION = 2.0


def summed_rates(
    kernels: Kernels, clock: Clock, times: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """The same as `kernels.rates`, but quicker once the catalog is very large."""
    early = int(np.searchsorted(np.searchsorted(kernels.days, times), _MANY_EVENTS))
    exact = kernels.rates(clock, times[:early], points[:early])
    return np.append(exact, _by_time(kernels, clock, times[early:], points[early:]))


def _by_time(kernels: Kernels, clock: Clock, times: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Take the events that are old for all these targets, then the rest for each half of them."""
    if len(times) <= _FEW_TARGETS:
        return kernels.rates(clock, times, points)
    n_old = int(np.searchsorted(kernels.days, times[0] - _OLD_DAYS))
    rest, middle = kernels.part(slice(n_old, None)), len(times) // 2
    halves = [_by_time(rest, clock, times[h], points[h]) for h in np.s_[:middle, middle:]]
    return np.concatenate(halves) + _by_place(kernels, np.arange(n_old), clock, times, points)


def _by_place(
    kernels: Kernels, old: np.ndarray, clock: Clock, times: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """Take the `old` events that are far from all these targets, then the rest for each half."""
    if len(times) <= 2 * BLOCK or not len(old):
        return kernels.part(old).rates(clock, times, points)
    low, high = points.min(axis=0), points.max(axis=0)
    centre, reach = (low + high) / 2, (high - low) / 2 + 1e-6
    smooth = _is_smooth(kernels, old, centre, reach)
    field = _field(kernels.part(old[smooth]), times[0], centre + reach * _NODES)
    east, north = (
        chebvander(each, _SIDE - 1) @ _TO_NODES for each in ((points - centre) / reach).T
    )
    by_term = (east[:, :, None] * north[:, None]).reshape(len(times), -1) @ field.T
    rates = (by_term * clock.density_since(times[0], times)[:, _SLOW]).sum(axis=1)
    order = np.argsort(points[:, reach.argmax()], kind="stable")
    for half in map(np.sort, np.split(order, [-(-len(order) // (2 * BLOCK)) * BLOCK])):
        rates[half] += _by_place(kernels, old[~smooth], clock, times[half], points[half])
    return rates


def _field(kernels: Kernels, start: float, nodes: np.ndarray) -> np.ndarray:
    """The weight a km² that each slow term still holds at each node; shape (terms, nodes)."""
    term = np.resize(np.repeat(_SLOW, len(nodes)), BLOCK)
    sums = kernels.before_block(start, np.resize(nodes, (BLOCK, 2)), np.eye(TERMS)[term])
    return sums[: len(_SLOW) * len(nodes)].reshape(len(_SLOW), -1)


@compiled(fastmath=True)
def _is_smooth(
    kernels: Kernels, which: np.ndarray, centre: np.ndarray, reach: np.ndarray
) -> np.ndarray:
    """Whether the box is small beside its distance, by the measure of each ellipse."""
    _, points, _, shapes, _ = kernels
    smooth = np.ones(len(which), np.bool_)
    for i, j in enumerate(which):
        for e in range(shapes.shape[1]):
            x = centre[0] - points[j, 0] - shapes[j, e, 0]
            y = centre[1] - points[j, 1] - shapes[j, e, 1]
            xx, xy, yy = shapes[j, e, 2], 2 * shapes[j, e, 3], shapes[j, e, 4]
            box = reach[0] * (xx * reach[0] + abs(xy) * reach[1]) + yy * reach[1] ** 2
            smooth[i] &= 1 + x * (xx * x + xy * y) + yy * y * y > _LEAST_SEPARATION**2 * box
    return smooth
