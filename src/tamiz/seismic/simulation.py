"""Catalogs drawn from ETAS, whose truth is known."""

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
lazy from tamiz.seismic.etas import Etas


def simulate_catalog(
    etas: Etas, days: float, *, delta_m: float = 0.1, start: str = "2000-01-01", seed: int = 0
) -> pd.DataFrame:
    """A catalog of `days` days from `start`, in the form that `read_catalog` returns.

    With `etas.k` at 0 it is a Poisson catalog. Magnitudes are rounded to `delta_m`, unless that
    is 0. Epicentres lie within half a degree of (0, 0) and, like depths, carry no information.
    """
    if etas.branching_ratio >= 1:
        raise InputError(
            f"The branching ratio is {etas.branching_ratio:.2f}, so sequences would never end. "
            "Lower k or alpha until it is below 1."
        )
    rng = np.random.default_rng(seed)
    times, magnitudes = _cascade(etas, days, rng)
    recorded = _recorded(times, magnitudes, etas.blind_days)
    times, magnitudes = times[recorded], magnitudes[recorded]
    if delta_m:
        magnitudes = np.round(np.round(magnitudes / delta_m) * delta_m, 6)
    elapsed = pd.to_timedelta(np.round(times * 86_400e6).astype(np.int64), unit="us")
    return pd.DataFrame(
        {
            "time": pd.Timestamp(start, tz="UTC") + elapsed,
            "latitude": rng.uniform(-0.5, 0.5, len(times)),
            "longitude": rng.uniform(-0.5, 0.5, len(times)),
            "depth": rng.uniform(0, 30, len(times)),
            "magnitude": magnitudes,
        }
    )


def _cascade(etas: Etas, days: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Times and magnitudes of the background events and each generation after, in time order."""
    mass = etas.decay.masses
    below_cap = 1 - 10 ** (-etas.b * (etas.max_magnitude - etas.floor))
    times = rng.uniform(0, days, rng.poisson(etas.mu * days))
    generations = [np.empty((2, 0))]
    while len(times):
        magnitudes = etas.floor - np.log10(1 - below_cap * rng.random(len(times))) / etas.b
        generations.append(np.array([times, magnitudes]))
        parents = np.repeat(times, rng.poisson(etas.productivity(magnitudes) * mass.sum()))
        rates = rng.choice(etas.decay.rates, len(parents), p=mass / mass.sum())
        times = parents + rng.exponential(1 / rates)
        times = times[times < days]
    times, magnitudes = np.hstack(generations)
    order = np.argsort(times)
    return times[order], magnitudes[order]


def _recorded(times: np.ndarray, magnitudes: np.ndarray, blind_days: float) -> np.ndarray:
    """Which events have no larger one within the blind time before them."""
    recorded = np.ones(len(times), dtype=bool)
    for lag in range(1, len(times)):
        close = times[lag:] - times[:-lag] < blind_days
        if not close.any():
            break
        recorded[lag:] &= ~(close & (magnitudes[:-lag] > magnitudes[lag:]))
    return recorded
