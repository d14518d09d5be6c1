"""How well a zone's probabilities did in the test period, beside those of ETAS in time alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tamiz.core.schema import to_days
from tamiz.evaluation import probability as scoring
from tamiz.evaluation.splits import time_blocks
from tamiz.evaluation.verdict import Difference, Evidence, verdicts
from tamiz.runs.results.quake import (
    ForecastSeries,
    ProbabilityDetails,
    TestedProbabilities,
)
from tamiz.seismic.etas import PROBABILITY_FLOOR, fit_etas
from tamiz.seismic.features.labels import clock_times, labels
from tamiz.seismic.forecasting.known import AN_INSTANT
from tamiz.seismic.forecasting.results import model_name
from tamiz.studies.common.details import thinned
from tamiz.studies.quake.zone_study import BLOCK_HORIZONS
lazy from tamiz.studies.quake.zone_study import ZoneStudy

type Model = Callable[[np.ndarray], np.ndarray]

_MOST_SHOWN = 4000
_PARAMETERS = ("mu", "k", "alpha", "c", "p", "b", "branching_ratio")


class ScoredRows:
    """The test period's rows of one kind, with both models' probabilities."""

    def __init__(self, study: ZoneStudy, models: dict[str, Model], times: np.ndarray) -> None:
        asked, history = study.question, study.history
        y, _ = labels(history, times, asked.magnitude, asked.horizon)
        trained = y[times + asked.horizon < study.cut]
        rate = trained.mean() if len(trained) else 0.5
        self.base_rate = float(np.clip(rate, PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR))
        tested = (times >= study.cut) & (times + asked.horizon <= study.end)
        self.times, self.y = times[tested], y[tested]
        self.blocks = time_blocks(self.times, tested[tested], BLOCK_HORIZONS * asked.horizon)
        self.forecasts = {
            "base": np.full(len(self.y), self.base_rate),
            **{name: model(self.times) for name, model in models.items()},
        }

    def gain(self, model: str, over: str, seed: int) -> Difference:
        """Bits a row by which one forecast beats another."""
        if not len(self.y):
            return Difference(np.nan, np.nan, Evidence(0, 1.0))
        first, second = (scoring.log2_likelihood(self.forecasts[k], self.y) for k in (model, over))
        return Difference.by_blocks(
            lambda weights: weights @ (first - second) / weights.sum(axis=1, dtype=float),
            self.blocks,
            Evidence.of(self.y, 2, self.blocks, in_time=True),
            seed,
        )

    def brier(self, model: str) -> float:
        return scoring.brier(self.forecasts[model], self.y) if len(self.y) else np.nan


class ProbabilityScores:
    """Rows issued after events and rows issued by the clock are scored apart."""

    def __init__(self, study: ZoneStudy, seed: int) -> None:
        self.study, self.seed, asked = study, seed, study.question
        history, start = study.history, study.models.chosen.start
        # With no need to explain epicentres, ETAS in time alone is the harder one to beat.
        events = study.models.chosen.events
        learned = asked.history(events[to_days(events["time"]) >= start])
        self.etas = fit_etas(learned, study.cut)
        self.models: dict[str, Model] = {
            "etas": lambda t: self.etas.probability(history, t, asked.magnitude, asked.horizon),
            "probability": study.chances.at,
        }
        # The clock ticks at the cut, so that no window straddles it.
        windows = np.floor((study.cut - start) / asked.horizon)
        first = study.cut - asked.horizon * windows + AN_INSTANT
        ticks = clock_times(history, first, study.end, asked.horizon)
        self.events = ScoredRows(study, self.models, study.times)
        self.clock = ScoredRows(study, self.models, ticks)
        self.over_etas = self.events.gain("probability", "etas", seed)

    def tested(self, model: str) -> TestedProbabilities:
        test, intervals = {}, {}
        for suffix, rows in (("", self.events), ("_clock", self.clock)):
            references = {"information_gain": "base"}
            if model != "etas":
                references["gain_over_etas"] = "etas"
            for metric, reference in references.items():
                gain = rows.gain(model, reference, self.seed)
                test[metric + suffix], intervals[metric + suffix] = gain.value, gain.interval()
            test["brier" + suffix] = rows.brier(model)
        name = model if model == "etas" else model_name(self.study.model)
        return TestedProbabilities(name, test, intervals)

    def details(self) -> ProbabilityDetails:
        study = self.study
        asked, history = study.question, study.history
        targets = history.days[history.is_target(asked.magnitude) & (history.days > study.cut)]
        before = {name: each(targets - AN_INSTANT) for name, each in self.models.items()}
        kinds = {"events": self.events, "clock": self.clock}
        kinds = {kind: rows for kind, rows in kinds.items() if len(rows.y)}
        times = np.concatenate([rows.times for rows in kinds.values()])
        forecast = np.concatenate([rows.forecasts["probability"] for rows in kinds.values()])
        shown = np.argsort(times)[thinned(len(times), _MOST_SHOWN)]
        return ProbabilityDetails(
            corrected=True,
            etas={name: getattr(self.etas, name) for name in _PARAMETERS},
            n_fitted=study.model.n_events,
            n_episodes=self.over_etas.evidence.n_blocks,
            totals={
                kind: {"observed": rows.y.sum()} | {m: p.sum() for m, p in rows.forecasts.items()}
                for kind, rows in kinds.items()
            },
            floor=PROBABILITY_FLOOR,
            clipped=int((np.minimum(forecast, 1 - forecast) <= PROBABILITY_FLOOR * 1.001).sum()),
            base_brier={"events": self.events.brier("base"), "clock": self.clock.brier("base")},
            reliability={
                kind: scoring.reliability(rows.forecasts["probability"], rows.y)
                for kind, rows in kinds.items()
            },
            molchan={
                model: scoring.molchan(self.clock.forecasts[model], before[model])
                for model in before
                if "clock" in kinds
            },
            series=ForecastSeries(times[shown], forecast[shown], targets, self.clock.base_rate),
        )


def judged_probabilities(scores: Sequence[ProbabilityScores]) -> list[TestedProbabilities]:
    """Each zone's probability model, with its verdict against ETAS."""
    judged = zip(scores, verdicts([score.over_etas for score in scores]), strict=True)
    tested = [(score.tested("probability"), *verdict) for score, verdict in judged]
    return [
        replace(each, verdict=verdict, intervals=each.intervals | {"gain_over_etas": interval})
        for each, verdict, interval in tested
    ]
