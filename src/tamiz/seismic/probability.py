"""The probability model: ETAS, times a learned correction where validation shows a gain."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.core.stored import stored
from tamiz.evaluation.probability import log2_likelihood
from tamiz.seismic.correction import Correction, Examples
from tamiz.seismic.etas import PROBABILITY_FLOOR, Etas, chance, fit_etas
from tamiz.seismic.features.indicators import CHARACTERISTIC_BAND, FIRST_ROW, indicators
from tamiz.seismic.features.labels import clock_times, event_times, labels
from tamiz.seismic.signals import Signals
from tamiz.seismic.usual_effects import usual_effects

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tamiz.seismic.history import History

__all__ = ["PROBABILITY_FLOOR", "Forecaster", "fit_forecaster"]

ETAS_ALONE = "ETAS"
WITH_INDICATORS = "ETAS + the 16 indicators"
WITH_SIGNALS = "ETAS + the sequence signals"


# If ETAS is true, a likelihood ratio of 100 against it arises at most once in 100 catalogs.
_CLEAR_EVIDENCE = math.log(100)
_MOST_CLOCK_ROWS = 5000


@stored("forecaster")
@dataclass(frozen=True)
class Forecaster:
    """The chance of a target earthquake within the horizon, at any moment.

    Attributes
    ----------
    name : `ETAS_ALONE`, `WITH_INDICATORS` or `WITH_SIGNALS`.
    trials : each correction's gain over ETAS on validation rows after events, in bits a row.
        It is empty if there were no such rows.
    """

    name: str
    etas: Etas
    target: float
    horizon: float
    characteristic_band: tuple[float, float]
    correction: Correction | None
    trials: dict[str, float]

    @property
    def corrected(self) -> bool:
        """Whether the forecasts differ from those of `etas`."""
        return self.correction is not None

    def probability(self, history: History, times: np.ndarray) -> np.ndarray:
        """The chance for the window after each time. Before the 70th event it is that of ETAS."""
        times = np.asarray(times, dtype=float)
        hazard = self.etas.hazard(history, times, self.target, self.horizon)
        if self.correction is not None:
            ready = history.count(times) >= FIRST_ROW
            problem = Problem(history, self.target, self.horizon, self.characteristic_band)
            inputs = problem.inputs(self.name, self.etas, times[ready])
            hazard[ready] = self.correction.apply(hazard[ready], inputs)
        return chance(hazard)


def fit_forecaster(
    history: History,
    target: float,
    horizon: float,
    windows: Sequence[tuple[float, float]],
    until: float,
    *,
    extra: bool = True,
    characteristic_band: tuple[float, float] = CHARACTERISTIC_BAND,
) -> Forecaster:
    """Fit ETAS and, if one gains clearly on validation rows, a correction to it.

    Parameters
    ----------
    windows : the start and end days of validation periods. Each is forecast by models fitted to
        what precedes it. Without any, the result is ETAS.
    until : the day after which nothing is used.
    extra : whether the sequence signals may be used, or only the 16 indicators.
    characteristic_band : as in `indicators`.
    """
    problem = Problem(history, target, horizon, characteristic_band)
    etas = fit_etas(history, until)
    names = [WITH_INDICATORS, WITH_SIGNALS] if extra else [WITH_INDICATORS]
    times, gains = problem.validate(names, windows, until)
    trials = {name: float(gain.mean()) for name, gain in gains.items()}

    def evidence(name: str) -> float:
        if name == WITH_SIGNALS:
            return problem.evidence_for_signals(etas, until)
        return math.log(2) * gains[name][_without_overlap(times, horizon)].sum()

    clear = [name for name in trials if trials[name] > 0 and evidence(name) > _CLEAR_EVIDENCE]
    best = max(clear, key=trials.__getitem__, default=ETAS_ALONE)
    correction = problem.learn(best, etas, until) if clear else None
    return Forecaster(best, etas, target, horizon, characteristic_band, correction, trials)


def _without_overlap(times: np.ndarray, horizon: float) -> list[int]:
    """Rows whose windows do not overlap, so that their likelihoods can be multiplied."""
    rows, free_from = [], -math.inf
    for row, time in enumerate(times):
        if time >= free_from:
            rows.append(row)
            free_from = time + horizon
    return rows


@dataclass(frozen=True)
class Problem:
    """What is to be forecast, and from which events."""

    history: History
    target: float
    horizon: float
    characteristic_band: tuple[float, float]

    def inputs(self, name: str, etas: Etas, times: np.ndarray) -> dict[str, np.ndarray]:
        if name == WITH_SIGNALS:
            return Signals(self.history, etas, self.target, self.horizon).at(times)
        table = indicators(
            self.history,
            times,
            self.target,
            extra=False,
            characteristic_band=self.characteristic_band,
        )
        return {column: table[column].to_numpy() for column in table}

    def examples(self, name: str, etas: Etas, cut: float) -> tuple[Examples, dict[str, np.ndarray]]:
        """The rows, after events and by the clock, whose windows close by `cut`."""
        start = self.history.days[0]
        step = max(self.horizon, (cut - start) / _MOST_CLOCK_ROWS)
        times = np.union1d(event_times(self.history), clock_times(self.history, start, cut, step))
        times = times[times + self.horizon <= cut]
        # Rows in a burst share their outcome, so each counts for less.
        reach = self.horizon / 2
        crowd = np.searchsorted(times, times + reach) - np.searchsorted(times, times - reach)
        examples = Examples(*self._hazard_and_label(etas, times), weight=1 / np.sqrt(crowd))
        return examples, self.inputs(name, etas, times)

    def learn(self, name: str, etas: Etas, cut: float) -> Correction:
        examples, inputs = self.examples(name, etas, cut)
        if name == WITH_SIGNALS:
            return examples.adjust(inputs, usual_effects(self.history, cut))
        return examples.learn(inputs)

    def validate(
        self, names: list[str], windows: Sequence[tuple[float, float]], until: float
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The validation rows' times, and the bits that each correction gains on each row."""
        issued = event_times(self.history)
        issued = issued[issued + self.horizon <= until]
        scored = [np.empty(0)]
        gains: dict[str, np.ndarray] = {}
        for start, end in sorted(windows):
            times = issued[(issued > start) & (issued <= end)]
            if len(times) == 0 or issued[0] + self.horizon > start:
                continue
            scored.append(times)
            etas = fit_etas(self.history, start)
            hazard, label = self._hazard_and_label(etas, times)
            for name in names:
                corrected = self.learn(name, etas, start).apply(
                    hazard, self.inputs(name, etas, times)
                )
                gain = _bits(corrected, label) - _bits(hazard, label)
                gains[name] = np.append(gains.get(name, []), gain)
        return np.concatenate(scored), gains

    def evidence_for_signals(self, etas: Etas, until: float) -> float:
        """The log-likelihood ratio of the signals' usual effects on all events up to `until`.

        `etas` was fitted to these very events and the effects were not, which favours ETAS.
        """
        days = self.history.days[FIRST_ROW - 1 : self.history.count(until)]
        # Extra times in quiet spells let the signals fade between events.
        times = np.union1d(days, np.linspace(days[0], until, _MOST_CLOCK_ROWS))
        signals = Signals(self.history, etas, self.target, self.horizon)
        return signals.evidence(times, usual_effects(self.history, until))

    def _hazard_and_label(self, etas: Etas, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hazard = etas.hazard(self.history, times, self.target, self.horizon)
        return hazard, labels(self.history, times, self.target, self.horizon)[0]


def _bits(hazard: np.ndarray, label: np.ndarray) -> np.ndarray:
    """log2 of the probability given to what happened."""
    return log2_likelihood(chance(hazard), label)
