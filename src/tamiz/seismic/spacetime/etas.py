"""Space-time ETAS (Ogata 1998), fitted from a cold start with weak priors.

With m an event's magnitude above the floor, it adds this to the rate at lag t and distance r:

    k exp(alpha m) × omori(t) × rho / (pi D) × (1 + r² / D)^-(1 + rho),    D = d exp(gamma m)

The few events above the `knee` have slopes of their own, since the many small ones would otherwise
decide what a great earthquake does. The priors of those slopes say that ruptures are self-similar.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.core.stored import stored
from tamiz.seismic.spacetime.pairs import LAG_DENSITIES, Pairs
from tamiz.seismic.spacetime.timescales import AVERAGE, RATES, omori_weights
lazy from tamiz.seismic.spacetime.evidence import Evidence

_EVENTS_ABOVE_KNEE = 30


@stored("spacetime.etas")
class Etas(NamedTuple):
    """The parameters.

    Attributes
    ----------
    mu : background events a day in the whole zone.
    k, alpha, alpha_large : direct aftershocks, and their growth below and above the knee.
    c, p, tau : Omori's law (t + c)^-p and its taper, in days.
    d, gamma, gamma_large : the kernel's size in km², and its growth below and above the knee.
    rho : how fast the kernel falls with distance.
    knee : a magnitude above the floor.
    least_size : km² that are added to every kernel, for the rounding of epicentres.
    """

    mu: float
    k: float
    alpha: float
    alpha_large: float
    c: float
    p: float
    tau: float
    d: float
    gamma: float
    gamma_large: float
    rho: float
    knee: float = 99.0
    least_size: float = 0.0


@compiled
def productivity(etas: Etas, excess: np.ndarray) -> np.ndarray:
    """The mean number of direct aftershocks of events of these magnitudes above the floor."""
    small = np.minimum(excess, etas.knee)
    return etas.k * np.exp(etas.alpha * small + etas.alpha_large * (excess - small))


@compiled
def kernel_size(etas: Etas, excess: np.ndarray) -> np.ndarray:
    """D in km², without `least_size`."""
    small = np.minimum(excess, etas.knee)
    return etas.d * np.exp(etas.gamma * small + etas.gamma_large * (excess - small))


@compiled
def rounding_size(etas: Etas) -> float:
    """What plain ETAS adds to D. A kernel that falls faster must be wider to be as smooth."""
    return etas.least_size * max(etas.rho, 1.0)


class _Prior(NamedTuple):
    """A normal prior within bounds. If `log`, it is for the log, and `spread` is on that scale."""

    centre: float
    spread: float
    low: float
    high: float
    log: bool = False


def _priors(evidence: Evidence) -> dict[str, _Prior]:
    """In the order of `Etas`."""
    rate = evidence.usual_rate
    size = 10 ** (0.8 * evidence.magnitudes.floor - 2.3)
    priors = {
        "mu": _Prior(0.3 * rate, 1.5, 1e-5 * rate, 10 * rate, log=True),
        "k": _Prior(0.15, 1.5, 1e-5, 10.0, log=True),
        "alpha": _Prior(1.8, 0.4, 0.2, 3.5),
        "alpha_large": _Prior(2.2, 0.15, 0.5, 3.5),
        "c": _Prior(0.005, 2.0, 2e-6, 3.0, log=True),
        "p": _Prior(1.05, 0.15, 0.3, 2.5),
        "tau": _Prior(3000.0, 1.5, 0.5, 1e7, log=True),
        "d": _Prior(size, 3.0, 1e-7, 1e6, log=True),
        "gamma": _Prior(1.2, 0.5, 0.0, 3.5),
        "gamma_large": _Prior(2.0, 0.3, 0.0, 3.5),
        "rho": _Prior(0.7, 0.5, 0.1, 8.0, log=True),
    }
    if evidence.one_epicentre:
        # A kernel whose peak is 1 / area leaves a model of time alone.
        fixed = {"d": evidence.area / math.pi, "gamma": 0.0, "gamma_large": 0.0, "rho": 1.0}
        priors |= {name: _Prior(v, 1e-6, v, v, priors[name].log) for name, v in fixed.items()}
    return priors


@dataclass(frozen=True)
class EtasFit:
    """The estimate, each target's rate under it, and the parameters that stopped at a bound.

    `covariance` is that of the logs of the background and of the mean productivity.
    """

    etas: Etas
    covariance: np.ndarray
    rates: np.ndarray
    at_bounds: tuple[str, ...]


def maximise_posterior(evidence: Evidence, guess: Etas | None = None) -> EtasFit:
    """Fisher scoring, which without a guess needs a dozen or so passes over the sampled pairs."""
    priors = _priors(evidence)
    centre, spread, low, high, logs = np.array(list(priors.values())).T
    logs = logs > 0
    at = centre.copy() if guess is None else np.array(guess[: len(priors)])
    for values in (at, centre, low, high):
        values[logs] = np.log(values[logs])
    knee = float(np.sort(evidence.events.excess)[-_EVENTS_ABOVE_KNEE:][0])
    least = 0.0 if evidence.one_epicentre else evidence.resolution**2
    exposure = evidence.exposure()

    def unpack(at: np.ndarray) -> Etas:
        return Etas._make([*np.where(logs, np.exp(at), at).tolist(), knee, least])

    def assess(at: np.ndarray) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        value, gradient, information, rates = _likelihood(unpack(at), evidence, *exposure)
        z = (at - centre) / spread
        return value - z @ z / 2, gradient - z / spread, information + np.diag(spread**-2), rates

    at = at.clip(low, high)
    value, gradient, information, rates = assess(at)
    for _ in range(60):
        free = ~(((at <= low) & (gradient <= 0)) | ((at >= high) & (gradient >= 0)))
        step = np.zeros(len(at))
        step[free] = np.linalg.solve(information[np.ix_(free, free)], gradient[free])
        if step @ gradient < 0.01 + 2e-6 * len(rates):
            break
        for length in 0.4 ** np.arange(8) / max(1.0, np.abs(step).max() / 1.5):
            trial = np.clip(at + length * step, low, high)
            result = assess(trial)
            if result[0] > value:
                at, (value, gradient, information, rates) = trial, result
                break
        else:
            break
    stuck = ((at <= low) | (at >= high)) & (low < high)
    # Productivity is taken at the mean magnitude of parents, where it hardly depends on alpha.
    weights = productivity(unpack(at), evidence.events.excess)
    small = np.minimum(evidence.events.excess, knee)
    contrasts = np.eye(2, len(at))
    contrasts[1, 2:4] = np.average([small, evidence.events.excess - small], 1, weights)
    covariance = contrasts @ np.linalg.solve(information, contrasts.T)
    return EtasFit(unpack(at), covariance, rates, tuple(np.array(list(priors))[stuck].tolist()))


def _likelihood(
    etas: Etas, evidence: Evidence, days: float, exposures: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The log-likelihood, its gradient, Fisher's information and the targets' rates."""
    excess = evidence.events.excess
    small = np.minimum(excess, etas.knee)
    slopes = np.column_stack([np.ones(len(excess)), small, excess - small])
    weights = omori_weights(etas.c, etas.p, etas.tau)[:AVERAGE]
    changes = np.column_stack([-RATES * etas.c, np.log(RATES), 1 / (RATES * etas.tau)])
    # The weights, then their derivatives by log c, p and log tau.
    decay = weights[:, None] * np.column_stack([np.ones(AVERAGE), changes - weights @ changes])
    counts = productivity(etas, excess)
    sums = np.zeros((evidence.n_targets, 11))
    by_lag = LAG_DENSITIES[:, :AVERAGE] @ decay
    _sum_pairs(evidence.pairs, etas, counts, kernel_size(etas, excess), slopes, by_lag, sums)
    sums[:, 0] = etas.mu / evidence.area
    rates = sums[:, 0] + sums[:, 1]
    scores = sums / rates[:, None]
    expected = counts[:, None] * (exposures[:, :AVERAGE] @ decay)
    loss = np.r_[etas.mu * days, expected[:, 0] @ slopes, expected[:, 1:].sum(axis=0), np.zeros(4)]
    value = np.log(rates).sum() - loss[0] - loss[1]
    return float(value), scores.sum(axis=0) - loss, scores.T @ scores, rates


@compiled(fastmath=True, error_model="numpy")
def _sum_pairs(
    pairs: Pairs,
    etas: Etas,
    counts: np.ndarray,
    sizes: np.ndarray,
    slopes: np.ndarray,
    by_lag: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to each target's row the derivatives of its rate by the parameters."""
    starts, targets, lags, east, north, weights = pairs
    for j in range(len(counts)):
        size = sizes[j] + rounding_size(etas)
        peak = counts[j] * etas.rho / (math.pi * size)
        for n in range(starts[j], starts[j + 1]):
            i, lag = targets[n], lags[n]
            q = (east[n] ** 2 + north[n] ** 2) / size
            log_q = np.log(np.float32(1 + q))
            in_space = weights[n] * peak * np.exp(np.float32(-(1 + etas.rho) * log_q))
            rate = in_space * by_lag[lag, 0]
            widening = rate * ((1 + etas.rho) * q / (1 + q) - 1) / size
            for k in range(3):
                sums[i, 1 + k] += rate * slopes[j, k]
                sums[i, 4 + k] += in_space * by_lag[lag, 1 + k]
                sums[i, 7 + k] += widening * sizes[j] * slopes[j, k]
            sums[i, 10] += rate * (1 - etas.rho * log_q)
            sums[i, 10] += widening * (size - sizes[j]) * (etas.rho > 1)
