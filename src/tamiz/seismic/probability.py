"""The probability model: ETAS, times a learned correction where validation shows a gain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.seismic.etas import FEWEST_EVENTS, PROBABILITY_FLOOR, Etas, chance, fit_etas
from tamiz.seismic.indicators import FIRST_ROW, ORIGINAL, indicators
from tamiz.seismic.labels import clock_times, event_times, labels

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tamiz.seismic.history import History

__all__ = ["PROBABILITY_FLOOR", "Forecaster", "fit_forecaster"]


@dataclass(frozen=True)
class Correction:
    """A linear term added to the log of ETAS's hazard."""

    columns: list[str]
    coefficients: np.ndarray
    intercept: float


@dataclass(frozen=True)
class Forecaster:
    """The chance of a target earthquake within the horizon, at any moment."""

    etas: Etas
    target: float
    horizon: float
    correction: Correction | None
    description: str
    trials: dict[str, float]

    @property
    def corrected(self) -> bool:
        return self.correction is not None

    def probability(self, history: History, times: np.ndarray) -> np.ndarray:
        return _predict(self.etas, self.correction, history, times, self.target, self.horizon)


def _predict(
    etas: Etas,
    correction: Correction | None,
    history: History,
    times: np.ndarray,
    target: float,
    horizon: float,
) -> np.ndarray:
    times = np.asarray(times, dtype=float)
    hazard = etas.hazard(history, times, target, horizon)
    if correction is not None:
        ready = history.count(times) >= FIRST_ROW
        values = indicators(history, times[ready], target)[correction.columns].to_numpy()
        hazard[ready] *= np.exp(
            np.clip(values @ correction.coefficients + correction.intercept, -3, 3)
        )
    return chance(hazard)


def _learn(
    etas: Etas, columns: list[str], history: History, until: float, target: float, horizon: float
) -> Correction:
    times = np.append(event_times(history), clock_times(history, history.days[0], until, horizon))
    times = times[times + horizon <= until]
    if not len(times):
        return Correction(columns, np.zeros(len(columns)), 0.0)
    values = indicators(history, times, target)[columns].to_numpy()
    mean, scale = values.mean(axis=0), values.std(axis=0) + 1e-6
    design = np.column_stack([(values - mean) / scale, np.ones(len(times))])
    hazard, label = (
        etas.hazard(history, times, target, horizon),
        labels(history, times, target, horizon)[0],
    )
    beta, penalty = np.zeros(design.shape[1]), 500.0
    for _ in range(20):
        h = np.clip(hazard * np.exp(design @ beta), 1e-9, 30)
        p = -np.expm1(-h)
        information = (design.T * (h * h * (1 - p) / p)) @ design + penalty * np.eye(len(beta))
        beta += np.linalg.solve(information, design.T @ ((label - p) * h / p) - penalty * beta)
    return Correction(columns, beta[:-1] / scale, float(beta[-1] - beta[:-1] @ (mean / scale)))


def fit_forecaster(
    history: History,
    target: float,
    horizon: float,
    windows: Sequence[tuple[float, float]],
    until: float,
    *,
    extra: bool = True,
) -> Forecaster:
    """Fit ETAS up to day `until`, and the correction that gains clearly on `windows`, if any."""
    candidates = {"ETAS + the 16 indicators": list(ORIGINAL)}
    if extra:
        names = indicators(history, np.empty(0), target).columns
        candidates["ETAS + the extra indicators"] = list(names[len(ORIGINAL) :])
    gains: dict[str, list[np.ndarray]] = {name: [] for name in candidates}
    issued, blocks = event_times(history), []
    for start, end in windows:
        times = issued[(issued >= start) & (issued < end) & (issued + horizon <= until)]
        if not len(times) or history.count(start) < FEWEST_EVENTS:
            continue
        etas, label = fit_etas(history, start), labels(history, times, target, horizon)[0]
        blocks.append(times // (6 * horizon))
        base = np.log2(np.abs(1 - label - etas.probability(history, times, target, horizon)))
        for name, columns in candidates.items():
            correction = _learn(etas, columns, history, start, target, horizon)
            p = _predict(etas, correction, history, times, target, horizon)
            gains[name].append(np.log2(np.abs(1 - label - p)) - base)
    etas = fit_etas(history, until)
    trials = {name: float(np.concatenate(parts).mean()) for name, parts in gains.items() if parts}
    if trials:
        best = max(trials, key=trials.__getitem__)
        block = np.unique(np.concatenate(blocks), return_inverse=True)[1]
        sums = np.bincount(block, np.concatenate(gains[best]))
        if sums.sum() > 2 * np.sqrt(sums @ sums):
            correction = _learn(etas, candidates[best], history, until, target, horizon)
            return Forecaster(etas, target, horizon, correction, best, trials)
    return Forecaster(
        etas,
        target,
        horizon,
        None,
        "ETAS alone: no correction gained clearly on validation rows",
        trials,
    )
