"""Simulated continuations of a catalog, from either model."""

from dataclasses import dataclass

import numpy as np

from tamiz.seismic.spacetime.cascade import Record, Restraint, Rules, unfold_many
from tamiz.seismic.spacetime.draws import draw_children
from tamiz.seismic.spacetime.etas import productivity
from tamiz.seismic.spacetime.magnitudes import LARGEST_MAGNITUDE, previous_larger
from tamiz.seismic.spacetime.memory import empty_memory
from tamiz.seismic.spacetime.network import Network
from tamiz.seismic.spacetime.plane import mask_of, to_degrees
from tamiz.seismic.spacetime.sequence import Variation, vary
from tamiz.seismic.spacetime.timescales import AVERAGE, QUICK, omori_weights, remaining
lazy from tamiz.seismic.spacetime.process import Process

_BATCH_EVENTS = 200_000
_LEAST_CAP, _GREATEST_CAP = 10_000, 500_000
GREATEST_BRANCHING, _LEAST_SLACK = 0.95, 20.0
_NO_LAYER = np.zeros((1, 1), np.float32)
_NO_NETWORK = Network(_NO_LAYER, _NO_LAYER, _NO_LAYER, _NO_LAYER, np.zeros(1), np.zeros(1), 0.0)


@dataclass(frozen=True)
class Catalogs:
    """The recorded events of many catalogs, in order of catalog and then of time.

    Attributes
    ----------
    catalog : each event's catalog, from 0.
    days, latitudes, longitudes, depths, magnitudes : the events. Depths are those of their parents.
    capped : for each catalog, whether it grew so large that it was stopped.
    """

    catalog: np.ndarray
    days: np.ndarray
    latitudes: np.ndarray
    longitudes: np.ndarray
    depths: np.ndarray
    magnitudes: np.ndarray
    capped: np.ndarray

    @property
    def n_catalogs(self) -> int:
        """The number of catalogs, empty ones included."""
        return len(self.capped)

    @property
    def counts(self) -> np.ndarray:
        """The number of events in each catalog."""
        return np.bincount(self.catalog, minlength=self.n_catalogs)


class FirstGeneration:
    """The background events, and the direct aftershocks of real events, in a window.

    They come in groups: the uniform background, the children of ordinary events, and those of each
    of the `leaders`. `means` is the expected number in each group.
    """

    def __init__(self, process: Process, start: float, days: float, leaders: np.ndarray) -> None:
        self.process, self.start, self.days, self.leaders = process, start, days, leaders
        self.past = process.kernels.part(slice(process.count(start)))
        self.shares = remaining(start - self.past.days) * process.clock.within(
            np.array([start]), days
        )
        by_source = np.einsum("jk,jk->j", process.weights[: len(self.shares)], self.shares)
        own, by_source[leaders] = by_source[leaders], 0
        self.cumulative = np.cumsum(by_source)
        self.means = np.r_[process.model.mu * days, by_source.sum(), own]

    def draw(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Rows of (day, x, y, depth): so many from each group in turn."""
        process, past, n = self.process, self.past, counts[0]
        mask, depths = mask_of(process.model.zone), process.events.depths[: len(past.days)]
        places = rng.choice(mask.squares, n) + mask.step * rng.uniform(-0.5, 0.5, (n, 2))
        usual = rng.choice(depths if len(depths) else np.zeros(1), n)
        uniform = np.column_stack([self.days * rng.random(n), places, usual])
        ordinary = np.searchsorted(
            self.cumulative, self.cumulative[-1:].sum() * rng.random(counts[1])
        )
        sources = np.append(ordinary, np.repeat(self.leaders, counts[2:]))
        age = float(process.clock.age(self.start))
        children = draw_children(past, self.shares, sources, self.days, age, mask, rng)
        rows = np.vstack([uniform, np.column_stack([children, depths[sources]])])
        rows[:, 0] += self.start
        return rows


def simulate(
    process: Process,
    start: float,
    days: float,
    n_catalogs: int,
    *,
    seed: int = 0,
    min_magnitude: float | None = None,
    variation: Variation | None = None,
) -> Catalogs:
    """Continue the catalog from the events before `start`.

    Parameters
    ----------
    process : the model and the real events.
    start, days : the window's start in days since 1970, and its length.
    n_catalogs : how many independent continuations to make.
    seed : the same seed gives the same catalogs.
    min_magnitude : smaller events are simulated but not kept, which bounds the memory.
    variation : how the catalogs' parameters differ; by default as `sequence.vary` draws them.
    """
    rng, law = np.random.default_rng(seed), process.model.magnitudes
    varied = variation or vary(process, start, n_catalogs, rng)
    first = FirstGeneration(process, start, float(days), varied.leaders)
    factors = np.column_stack(
        [varied.background, varied.past, varied.past[:, None] * varied.factors]
    )
    means = factors * first.means
    cap = int(min(_LEAST_CAP + 20 * means.sum(axis=1).mean(), _GREATEST_CAP))
    counts = rng.poisson(means / np.maximum(means.sum(axis=1, keepdims=True) / (10 * cap), 1))
    rules, record = (
        _rules(process, start, start + days, varied.scatter),
        _record(process, start, cap),
    )
    memories = (empty_memory(cap if rules.richer else 0), process.memory(start))
    least = -np.inf if min_magnitude is None else min_magnitude - law.floor - 1e-6
    batches = np.cumsum(counts.sum(axis=1)) // _BATCH_EVENTS
    parts, capped = [], []
    for batch in np.split(np.arange(n_catalogs), np.flatnonzero(np.diff(batches)) + 1):
        owners = np.repeat(np.tile(batch, counts.shape[1]), counts[batch].T.ravel())
        drawn = first.draw(counts[batch].sum(axis=0), rng)[np.argsort(owners, kind="stable")]
        starts = np.append(0, np.cumsum(counts[batch].sum(axis=1)))
        slopes, future = varied.slopes[batch], varied.future[batch]
        rows, stopped = unfold_many(
            drawn, starts, slopes, future, least, rules, record, memories, rng
        )
        parts.append(rows + np.eye(6)[0] * batch[0])
        capped.append(stopped)
    return _catalogs(process, np.vstack(parts), np.concatenate(capped))


def _rules(process: Process, start: float, end: float, scatter: float) -> Rules:
    model, etas, law = process.model, process.model.etas, process.model.magnitudes
    return Rules(
        etas=etas,
        decay=omori_weights(etas.c, etas.p, etas.tau),
        richer=model.network is not None,
        network=model.network or _NO_NETWORK,
        rho=model.rho,
        blindness=law.blindness,
        corner=law.corner - law.floor,
        largest=LARGEST_MAGNITUDE - law.floor,
        step=float(law.step),
        scatter=float(scatter),
        restraint=_restraint(process, start),
        mask=mask_of(model.zone),
        clock=process.clock,
        end=float(end),
    )


def _restraint(process: Process, start: float) -> Restraint:
    """Learned kernels are held to ETAS's branching, but for a slack that ordinary clusters need.

    ETAS itself has a limit halfway to 1, with the slack that the real past needs.
    """
    etas, excess = process.model.etas, process.events.excess[: process.count(start)]
    counted = productivity(etas, np.minimum(excess, etas.knee))
    share = omori_weights(etas.c, etas.p, etas.tau)[QUICK:].sum()
    plain = counted.sum() / max(len(excess), 1) * share
    if process.model.network is not None:
        slack = _LEAST_SLACK + share * productivity(etas, etas.knee)
        return Restraint(float(min(plain, GREATEST_BRANCHING)), float(slack))
    branching = min((1 + plain) / 2, GREATEST_BRANCHING)
    quick = process.weights[: len(excess), QUICK:AVERAGE].sum(axis=1)
    surplus = np.append(0, np.cumsum(quick * counted / productivity(etas, excess) - branching))
    needed = (surplus - np.minimum.accumulate(surplus)).max()
    return Restraint(float(branching), float(needed + _LEAST_SLACK))


def _record(process: Process, start: float, cap: int) -> Record:
    """Room for `cap` events after the real ones that no later event has outdone."""
    days, points, excess, depths = (column[: process.count(start)] for column in process.events)
    real = excess > np.append(np.maximum.accumulate(excess[::-1])[::-1][1:], -1.0)[: len(excess)]
    n = int(real.sum())
    places = np.vstack([np.column_stack([points, depths])[real], np.zeros((cap, 3))])
    chain = np.pad(previous_larger(excess[real]), (0, cap))
    return Record(np.pad(days[real], (0, cap)), np.pad(excess[real], (0, cap)), chain, places, n)


def _catalogs(process: Process, rows: np.ndarray, capped: np.ndarray) -> Catalogs:
    model = process.model
    if model.one_epicentre:
        rows[:, 2:4] = process.events.points[0]
    latitudes, longitudes = to_degrees(model.zone, rows[:, 2:4])
    # The mask is right to within one of its squares.
    inside = model.zone.covers(latitudes, longitudes)
    catalog, days, _, _, depths, excess = rows[inside].T
    magnitudes = np.round(model.magnitudes.floor + excess, 6)
    return Catalogs(
        catalog.astype(int), days, latitudes[inside], longitudes[inside], depths, magnitudes, capped
    )
