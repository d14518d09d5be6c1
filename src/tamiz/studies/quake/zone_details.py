"""A zone's probability scores, and the figures behind its maps and timelines."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tamiz.core.schema import to_days
from tamiz.evaluation import probability as scoring
from tamiz.evaluation.splits import time_blocks
from tamiz.evaluation.verdict import Difference, Evidence, verdicts
from tamiz.runs.results.quake import (
    AlarmRecord,
    DrawnEvents,
    ForecastSeries,
    MagnitudeFrequency,
    ProbabilityDetails,
    TestedProbabilities,
    ZoneDetails,
)
from tamiz.seismic.features.completeness import b_value
from tamiz.seismic.features.labels import clock_times, labels
from tamiz.seismic.probability import PROBABILITY_FLOOR
from tamiz.studies.common.details import thinned
from tamiz.studies.quake.zone_study import BLOCK_HORIZONS, day_text

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tamiz.engine.analysis import Analysis
    from tamiz.seismic.probability import Forecaster
    from tamiz.studies.quake.zone_study import ZoneStudy

_MOST_EVENTS = 4000
_AN_INSTANT = 1e-7


class ScoredRows:
    """The test period's rows of one kind, with both models' probabilities."""

    def __init__(self, study: ZoneStudy, forecaster: Forecaster, times: np.ndarray) -> None:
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
            "etas": forecaster.etas.probability(
                history, self.times, asked.magnitude, asked.horizon
            ),
            "probability": forecaster.probability(history, self.times),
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

    def __init__(self, study: ZoneStudy, forecaster: Forecaster, seed: int) -> None:
        self.study, self.forecaster, self.seed = study, forecaster, seed
        history, step = study.history, study.question.horizon
        # The clock ticks at the cut, so that no window straddles it.
        start = study.cut - step * np.ceil((study.cut - history.days[0]) / step)
        ticks = clock_times(history, start + _AN_INSTANT, study.end, step)
        self.events = ScoredRows(study, forecaster, study.times)
        self.clock = ScoredRows(study, forecaster, ticks)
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
        corrected = model != "etas" and self.forecaster.corrected
        return TestedProbabilities("etas + correction" if corrected else "etas", test, intervals)

    def details(self) -> ProbabilityDetails:
        study, forecaster = self.study, self.forecaster
        asked, history = study.question, study.history
        targets = history.days[history.is_target(asked.magnitude) & (history.days > study.cut)]
        just_before = targets - _AN_INSTANT
        before = {
            "etas": forecaster.etas.probability(
                history, just_before, asked.magnitude, asked.horizon
            ),
            "probability": forecaster.probability(history, just_before),
        }
        kinds = {"events": self.events, "clock": self.clock}
        kinds = {kind: rows for kind, rows in kinds.items() if len(rows.y)}
        times = np.concatenate([rows.times for rows in kinds.values()])
        forecast = np.concatenate([rows.forecasts["probability"] for rows in kinds.values()])
        shown = np.argsort(times)[thinned(len(times), _MOST_EVENTS)]
        return ProbabilityDetails(
            corrected=forecaster.corrected,
            trials=forecaster.trials,
            etas={**vars(forecaster.etas), "branching_ratio": forecaster.etas.branching_ratio},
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


def zone_details(study: ZoneStudy, analysis: Analysis) -> ZoneDetails:
    asked, history = study.question, study.history
    is_target = history.is_target(asked.magnitude)
    shown = np.union1d(
        thinned(len(is_target), _MOST_EVENTS), np.argsort(history.magnitudes)[-_MOST_EVENTS // 4 :]
    )
    alarms = {
        role: _alarm_record(study, analysis, analysis.roles[role])
        for role in ("searched", "baseline")
    }
    return ZoneDetails(
        n_events=len(history.days),
        first=day_text(history.days[0]),
        cut=day_text(study.cut),
        end=day_text(study.end),
        cuts=[fold.window[0] for fold in study.dataset.folds if fold.window],
        n_targets={
            "training": (is_target & (history.days <= study.cut)).sum(),
            "test": (is_target & (history.days > study.cut)).sum(),
        },
        events=DrawnEvents(
            history.days[shown].round(3),
            history.latitudes[shown].round(3),
            history.longitudes[shown].round(3),
            history.magnitudes[shown].round(2),
            is_target[shown].tolist(),
        ),
        frequency=_magnitude_frequency(study),
        alarms=alarms,
    )


def _magnitude_frequency(study: ZoneStudy) -> MagnitudeFrequency:
    asked = study.question
    magnitudes = study.events["magnitude"].to_numpy()[to_days(study.events["time"]) < study.cut]
    tenths, counts = np.unique(np.floor(magnitudes * 10 + 1e-6), return_counts=True)
    return MagnitudeFrequency(
        magnitudes=tenths / 10,
        counts=counts,
        cumulative=counts[::-1].cumsum()[::-1],
        mc=asked.mc,
        n_complete=int(study.history.count(study.cut)),
        b_value=b_value(magnitudes, asked.mc, asked.delta_m),
    )


def _alarm_record(study: ZoneStudy, analysis: Analysis, name: str) -> AlarmRecord:
    """A target earthquake is hit if an alarm was raised within the horizon before it."""
    stored, history, horizon = analysis.predictions, study.history, study.question.horizon
    columns = stored.columns("test")
    issued = study.times[stored.row[columns]]
    raised = issued[analysis.contender(name).prediction[columns] == 1]
    targets = history.days[history.is_target(study.question.magnitude) & (history.days > study.cut)]

    def preceded_by(times: np.ndarray) -> np.ndarray:
        return np.searchsorted(times, targets) > np.searchsorted(times, targets - horizon - 1e-9)

    starts = raised[np.diff(raised, prepend=-np.inf) > horizon]
    ends = raised[np.diff(raised, append=np.inf) > horizon] + horizon
    hit = preceded_by(raised)
    return AlarmRecord(
        name=name,
        periods=np.column_stack([starts, ends - starts]).round(3),
        hit=hit.sum(),
        missed=(~hit).sum(),
        unheralded=(~preceded_by(issued)).sum(),
        share_of_time=(ends - starts).sum() / (study.end - study.cut),
    )
