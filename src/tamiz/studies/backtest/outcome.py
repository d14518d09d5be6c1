"""From one zone's scores to its findings: gains with intervals over blocks of time."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from tamiz.evaluation.verdict import Difference, Evidence
from tamiz.runs.results.backtest import BacktestEntry, Daily, Gain, LargerEvents, LogLikelihood
from tamiz.seismic.quality import day_text
from tamiz.seismic.spacetime.process import Scores
from tamiz.studies.backtest.pictures import daily_series, rate_map, through_time
lazy from tamiz.seismic.spacetime.daily import DayScore
lazy from tamiz.studies.backtest.periods import ZoneTest
lazy from tamiz.studies.backtest.tasks import Period

# Blocks last a month where the test period allows, and longer if it is long.
_BLOCK_DAYS, _FEWEST_BLOCKS, _MOST_BLOCKS = 30.0, 12, 60
_LARGER_BY, _FEWEST_LARGER = 1.5, 30
_TESTS = ("number", "spatial", "magnitude")


class Outcome:
    """One zone's results.

    Attributes
    ----------
    scores : each test event's scores under "poisson", "etas" and "model".
    daily : a row for each day that was forecast. ETAS's columns end in `_etas`.
    """

    def __init__(
        self,
        name: str,
        test: ZoneTest,
        periods: list[Period],
        days: dict[str, list[DayScore]],
        seed: int,
    ) -> None:
        self.name, self.test, self.periods, self.seed = name, test, periods, seed
        self.history = test.selection.history
        self.times = self.history.days[test.tested]
        rate = np.full(len(self.times), test.poisson_rate)
        gaps = np.diff(np.r_[test.edges[0], self.times, test.edges[-1]])
        self.scores = {
            "poisson": Scores(rate / test.selection.zone.area_km2, rate, test.poisson_rate * gaps),
            "etas": Scores.joined([period.etas for period in periods]),
            "model": Scores.joined([period.model for period in periods]),
        }
        model, etas = (pd.DataFrame(map(vars, days[role])) for role in ("model", "etas"))
        self.daily = pd.DataFrame()
        if len(model) and len(etas):
            self.daily = model.merge(etas, on=["day", "observed"], suffixes=("", "_etas"))

    @cached_property
    def difference(self) -> Difference:
        """The model's gain over ETAS in time and space together."""
        return self._mean(self._gains("etas", "time") + self._gains("etas", "space"))

    def entry(self, file: str, verdict: str, interval: list[float] | None) -> BacktestEntry:
        """The findings, given the verdict on `difference`."""
        test, fitted = self.test, self.periods[0].fitted
        notes = [note for period in self.periods for note in period.fitted.notes]
        over_poisson = self._gains("poisson", "time") + self._gains("poisson", "space")
        return BacktestEntry(
            name=self.name,
            file=file,
            zone=test.selection.zone,
            mc=self.history.mc,
            start=day_text(test.selection.start),
            split=day_text(test.edges[0]),
            end=day_text(test.edges[-1]),
            n_learned=fitted.etas.n_events,
            n_events=len(self.times),
            n_fits=len(self.periods),
            richer=any(period.fitted.model.network for period in self.periods),
            validation_gain=math.nan if fitted.validation_gain is None else fitted.validation_gain,
            log_likelihood={
                role: LogLikelihood(float(scores.time.mean()), float(scores.space.mean()))
                for role, scores in self.scores.items()
            },
            verdict=verdict,
            difference=self.difference.value,
            interval=interval,
            n_blocks=self.difference.evidence.n_blocks,
            largest_block_share=self.difference.evidence.largest_share,
            gains={
                "time": _gain(self._mean(self._gains("etas", "time"))),
                "space": _gain(self._mean(self._gains("etas", "space"))),
                "poisson": _gain(self._mean(over_poisson)),
            },
            larger=self._larger(),
            daily=self._daily(),
            etas={key: float(value) for key, value in fitted.etas.etas._asdict().items()},
            b=fitted.etas.magnitudes.b,
            notices=test.selection.notices + list(dict.fromkeys(notes[: len(fitted.notes) + 3])),
            map=rate_map(fitted.model, self.history, test.tested, self.seed),
            series=through_time(self.times, self.scores),
            days=daily_series(self.daily),
        )

    def _gains(self, over: str, part: str) -> np.ndarray:
        return getattr(self.scores["model"], part) - getattr(self.scores[over], part)

    def _mean(self, gains: np.ndarray) -> Difference:
        return self._ratio(self.times, gains, np.ones(len(gains)))

    def _ratio(self, times: np.ndarray, gains: np.ndarray, counts: np.ndarray) -> Difference:
        """The sum of the gains over that of the counts, with its error over blocks of time."""
        first, span = self.test.edges[0], float(np.ptp(self.test.edges))
        n = int(np.clip(span / _BLOCK_DAYS, _FEWEST_BLOCKS, _MOST_BLOCKS))
        blocks = ((times - first) / span * n).astype(int)
        gains, counts = (np.bincount(blocks, values, n) for values in (gains, counts))
        evidence = Evidence(int(np.count_nonzero(counts)), float(counts.max() / counts.sum()))

        def ratio(weights: np.ndarray) -> np.ndarray:
            total = weights @ counts
            return weights @ gains / np.where(total > 0, total, np.nan)

        return Difference.by_blocks(ratio, np.arange(n), evidence, self.seed)

    def _larger(self) -> LargerEvents:
        """The gain if only the larger events are forecast, as a fixed share of all events."""
        sizes = self.history.magnitudes[self.test.tested]
        model, etas = self.scores["model"], self.scores["etas"]
        least = min(self.history.mc + _LARGER_BY, np.sort(sizes)[-_FEWEST_LARGER:][0])
        least = math.floor(least * 10 + 1e-6) / 10
        larger = sizes >= least - 1e-6
        surplus = model.expected - etas.expected
        gains = larger * np.log(model.rate / etas.rate) - larger.mean() * surplus
        gain = _gain(self._ratio(self.times, gains, larger))
        return LargerEvents(least, int(larger.sum()), gain.value, gain.interval)

    def _daily(self) -> Daily:
        days = self.daily
        if days.empty:
            return Daily()
        gain = Gain(math.nan, None)
        if days["observed"].any():
            gains = (days["log_likelihood"] - days["log_likelihood_etas"]).to_numpy()
            gain = _gain(self._ratio(days["day"].to_numpy(), gains, days["observed"].to_numpy()))
        passed = days[[test + role for test in _TESTS for role in ("", "_etas")]].astype(float)
        return Daily(
            days=len(days),
            number_pass=passed["number"].mean(),
            spatial_pass=passed["spatial"].mean(),
            magnitude_pass=passed["magnitude"].mean(),
            gain=gain.value,
            interval=gain.interval,
            observed=int(days["observed"].sum()),
            expected=days["expected"].sum(),
            etas_expected=days["expected_etas"].sum(),
            etas_pass={test: passed[f"{test}_etas"].mean() for test in _TESTS},
            tested={test: int(passed[test].count()) for test in _TESTS},
        )


def _gain(difference: Difference) -> Gain:
    return Gain(difference.value, None if difference.evidence.too_few else difference.interval())
