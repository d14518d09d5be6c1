"""Fit the richer model, and measure on held-out stretches of time whether it beats plain ETAS."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tamiz.seismic.spacetime.etas import EtasFit, kernel_size, productivity
from tamiz.seismic.spacetime.gradients import Ledger, Objective, Sources, gradients
from tamiz.seismic.spacetime.memory import LEVELS, empty_memory
from tamiz.seismic.spacetime.network import Network, build_kernels, describe_all
from tamiz.seismic.spacetime.pairs import LAG_DENSITIES
from tamiz.seismic.spacetime.perceptron import Perceptron
from tamiz.seismic.spacetime.timescales import AVERAGE, TERMS, omori_weights
lazy from tamiz.seismic.spacetime.evidence import Evidence

_STRETCHES, _FIFTHS_HELD_OUT = 60, (2, 4, 0)
_LEAST_GAIN = 0.02
_TRIAL_EPOCHS = 4
_BATCH, _MOST_BATCHES = 64, 256
_PACE = 3e-3
# The latest events count this many e-folds more than the earliest, as networks change.
_RECENCY = 0.5
# The finest grid's spacing, as a share of the radius of ETAS's smallest kernel.
_FINEST = 0.8
# From a small catalog to a large one, training lasts longer and needs less to hold it back.
_N_EVENTS, _EPOCHS, _NOISE, _DECAY = (12_000, 40_000), (8, 15), (0.35, 0.2), (1.0, 0.3)


@dataclass(frozen=True)
class Trained:
    """The network, or None if it did not beat ETAS, and its held-out gain in nats an event."""

    network: Network | None
    gain: float


class _Part(NamedTuple):
    """A weighting of time, and the days for which the uniform background acts under it."""

    objective: Objective
    days: float


def train(evidence: Evidence, plain: EtasFit, rng: np.random.Generator) -> Trained:
    """Train with a fifth of the time held out and, if that shows a gain, go on with all of it.

    A gain that is promising but unclear, as is usual in a small catalog, is tried on more fifths.
    """
    days = evidence.events.days[evidence.first :]
    cuts = days[np.arange(1, _STRETCHES) * len(days) // _STRETCHES]
    stretch = np.searchsorted(cuts, evidence.edges[:-1], side="right")
    recency = np.exp(_RECENCY * (stretch / _STRETCHES - 1))
    recency /= recency.mean()
    totals = np.zeros(3)
    for fifth in _FIFTHS_HELD_OUT:
        trainer = _Trainer(evidence, plain, rng)
        totals += _held_out_gain(trainer, plain, stretch % 5 == fifth, recency)
        nats, variance, n_checked = totals.tolist()
        gain, error = nats / n_checked, math.sqrt(variance) / n_checked
        if not _LEAST_GAIN < gain <= _LEAST_GAIN + error:
            break
    if not gain > _LEAST_GAIN + error:
        return Trained(None, gain)
    everything = trainer.part(recency)
    for pace in np.linspace(1, 0, trainer.n_epochs + 1)[:-1]:
        trainer.epoch(everything, pace)
    # Noise biases the rates, so the last short steps go without.
    for pace in (0.1, 0.05):
        trainer.epoch(everything, pace, noisy=False)
    return Trained(trainer.network(everything), gain)


def _held_out_gain(
    trainer: _Trainer, plain: EtasFit, held_out: np.ndarray, recency: np.ndarray
) -> tuple[float, float, float]:
    """Train on the other steps of time. Gives the nats gained, their variance, and the events."""
    learning, checking = trainer.part(~held_out * recency), trainer.part(1.0 * held_out)
    etas, emphasis = plain.etas, checking.objective.emphasis
    plain_weights = np.outer(trainer.sources.counts, omori_weights(etas.c, etas.p, etas.tau))
    baseline = _log_likelihood(checking, plain.rates, plain_weights, etas.mu)
    trainer.epoch(learning, 0.0)  # Fills the ledger.
    for pace in np.linspace(1, 0.3, _TRIAL_EPOCHS).tolist():
        trainer.epoch(learning, pace)
    differences = np.log(trainer.state[0] / plain.rates) * emphasis
    nats = _log_likelihood(checking, *trainer.state) - baseline
    return nats, differences @ differences, max(emphasis.sum(), 1)


def _expected(part: _Part, weights: np.ndarray, mu: float) -> float:
    return float(mu * part.days + np.vdot(weights, part.objective.exposures))


def _log_likelihood(part: _Part, rates: np.ndarray, weights: np.ndarray, mu: float) -> float:
    return float(part.objective.emphasis @ np.log(rates)) - _expected(part, weights, mu)


class _Trainer:
    """The network, its inputs, and the ledger of the rates that it gives."""

    def __init__(self, evidence: Evidence, plain: EtasFit, rng: np.random.Generator) -> None:
        self.evidence, self.rng, self.perceptron = evidence, rng, Perceptron(rng)
        etas, events, n = plain.etas, evidence.events, len(evidence.events.days)
        finest = _FINEST * math.sqrt(etas.d + etas.least_size)
        self.spacings = np.geomspace(finest, max(math.sqrt(evidence.area) / 4, 8 * finest), LEVELS)
        table = events.table(evidence.magnitudes)
        inputs, directions = describe_all(empty_memory(n), self.spacings, table, etas.knee, 0, n)
        spread = inputs.std(axis=0, dtype=float) + 0.05
        self.scaling = np.array(
            [inputs.min(0), inputs.max(0), inputs.mean(0, float), spread], np.float32
        )
        inputs -= self.scaling[2]
        inputs /= self.scaling[3]
        self.inputs = inputs
        # Most of ETAS's uniform background starts out as the smoothed one.
        terms, self.mu = omori_weights(etas.c, etas.p, etas.tau) + 1e-3, 0.1 * etas.mu
        terms[AVERAGE] = 0.9 * etas.mu / evidence.usual_rate
        counts, sizes = productivity(etas, events.excess), kernel_size(etas, events.excess)
        self.sources = Sources(counts, sizes, etas.least_size, directions, terms)
        self.ledger = Ledger(
            np.full(len(evidence.pairs.targets), 1e-30, np.float32),
            np.full(evidence.n_targets, self.mu / evidence.area),
            np.zeros((n, TERMS)),
        )
        self.n_epochs = round(np.interp(evidence.n_targets, _N_EVENTS, _EPOCHS))
        self.noise = float(np.interp(evidence.n_targets, _N_EVENTS, _NOISE))
        self.decay = float(np.interp(evidence.n_targets, _N_EVENTS, _DECAY))

    @property
    def state(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The targets' rates, the sources' weights and the uniform background."""
        least = self.mu / self.evidence.area
        return np.maximum(self.ledger.rates, least), self.ledger.weights, self.mu

    def part(self, emphasis: np.ndarray) -> _Part:
        """The likelihood with these weights on the steps of time."""
        evidence = self.evidence
        times = evidence.events.days[evidence.first :]
        days, exposures = evidence.exposure(emphasis)
        at_targets = emphasis[np.searchsorted(evidence.edges, times)]
        averages = (1 / evidence.clock.age(times)).astype(np.float32)
        densities = LAG_DENSITIES.astype(np.float32)
        return _Part(Objective(at_targets, exposures, averages, densities), days)

    def epoch(self, part: _Part, pace: float, noisy: bool = True) -> None:
        """Pass once over the sources, in batches. `pace` is a share of the full step."""
        n, pairs = len(self.inputs), self.evidence.pairs
        n_batches = int(np.clip(n // _BATCH, 8, _MOST_BATCHES))
        for batch in np.array_split(self.rng.permutation(n), n_batches):
            batch = np.sort(batch)
            inputs = self.inputs[batch]
            if noisy:
                inputs += self.noise * self.rng.standard_normal(inputs.shape, np.float32)
            outputs = self.perceptron.forward(inputs, self.rng if noisy else None)
            slopes = gradients(batch, outputs, self.sources, pairs, part.objective, self.ledger)
            if pace:
                self.perceptron.climb(slopes, _PACE * pace, self.decay)
        rates, area = self.state[0], self.evidence.area
        mu = (self.mu / area * (part.objective.emphasis / rates).sum() + 1) / part.days
        self.ledger.rates[:] = rates + (mu - self.mu) / area
        self.mu = float(mu)

    def network(self, part: _Part) -> Network:
        """The network as it now stands, scaled to expect as many events as came in this part.

        The last steps leave that total a percent or so out, by the seed, and the later generations
        of a long simulation would multiply the error.
        """
        first, second, last = self.perceptron.layers
        counts, sizes, least, directions, terms = self.sources
        network = Network(first, second, last, self.scaling, terms, self.spacings, self.mu)
        inputs = self.inputs * self.scaling[3] + self.scaling[2]
        weights = build_kernels(network, inputs, directions, counts, sizes, least)[0].sum(axis=1)
        scale = float(part.objective.emphasis.sum() / _expected(part, weights, self.mu))
        return network._replace(terms=terms * scale, mu=self.mu * scale)
