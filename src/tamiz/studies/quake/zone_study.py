"""One zone and target magnitude as a data set: rows, labels, folds and aftershock baselines."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema, from_days, to_days
from tamiz.engine.baselines import rate_baseline
from tamiz.engine.dataset import Dataset
from tamiz.engine.runner import Task
from tamiz.evaluation.splits import time_blocks, time_folds
from tamiz.seismic.etas import fit_etas
from tamiz.seismic.features.completeness import completeness_notice, estimate_mc, magnitude_step
from tamiz.seismic.features.indicators import FIRST_ROW
from tamiz.seismic.features.labels import event_times, labels
from tamiz.seismic.history import History
from tamiz.seismic.probability import fit_forecaster
from tamiz.seismic.question import Question
from tamiz.studies.common import plans

if TYPE_CHECKING:
    from tamiz.evaluation.splits import Fold
    from tamiz.seismic.probability import Forecaster
    from tamiz.seismic.zones import Zone
    from tamiz.studies.quake.settings import QuakeSettings

BLOCK_HORIZONS = 6
"""The shortest block of time that is treated as independent, in horizons."""

_FEWEST_TRAINING_ROWS = 30


def day_text(days: float) -> str:
    return f"{from_days(days):%Y-%m-%d}"


def _long_silence(days: np.ndarray) -> str | None:
    """A notice of the longest silence, if it dwarfs the hundred gaps on each side of it."""
    gaps = np.diff(days)
    longest = int(gaps.argmax())
    around = np.r_[gaps[max(longest - 100, 0) : longest], gaps[longest + 1 : longest + 101]]
    if gaps[longest] <= 5 * around.max():
        return None
    return (
        f"There is no event from {day_text(days[longest])} to {day_text(days[longest + 1])}, which "
        "was taken as real quiet. If that period is missing, add it or study one side of it."
    )


@dataclass
class ForecastTask(Task):
    """Fits the probability model, beside the sweep's own tasks."""

    key: str
    question: Question
    history: History
    folds: list[Fold]
    cut: float

    @property
    def seconds(self) -> float:
        return 0.3 + len(self.history.days) / 20_000

    def run(self) -> Forecaster | str:
        windows = [fold.window for fold in self.folds[:-1] if fold.window]
        asked = self.question
        try:
            return fit_forecaster(
                self.history,
                asked.magnitude,
                asked.horizon,
                windows,
                self.cut,
                extra=asked.extra,
                characteristic_band=asked.characteristic_band,
            )
        except InputError as error:
            return str(error)

    def failed(self, reason: str) -> str:
        return f"The probability model was not fitted: {reason}."


class ZoneStudy:
    """`events` are all of the zone's, below Mc too; `cut` and `end` are the catalog's."""

    def __init__(
        self,
        name: str,
        catalog: pd.DataFrame,
        zone: Zone,
        magnitude: float,
        mc: float | None,
        cut: float,
        settings: QuakeSettings,
    ) -> None:
        self.cut, self.end = cut, float(to_days(catalog["time"].tail(1))[0])
        self.events = catalog[zone.contains(catalog)]
        if settings.horizon >= self.end - cut:
            raise InputError(
                f"The test period, from {day_text(cut)}, is no longer than the horizon. "
                "Shorten --horizon or choose an earlier --split."
            )
        self.question, notices = self._ask(catalog, zone, magnitude, mc, settings)
        self.history = self.question.history(catalog)
        times = event_times(self.history)
        self.times = times[times + settings.horizon <= self.end]
        y, targets = labels(self.history, self.times, magnitude, settings.horizon)
        folds = self._folds(y)
        table = self.question.indicators(self.history, self.times)
        # ETAS learns from data, so each fold has its own, fitted before that fold's window.
        rates = [
            self.question.rates(self.history, self.times, fit_etas(self.history, fold.window[0]))
            for fold in folds
            if fold.window
        ]
        inputs = [self.question.inputs(table, fold_rates) for fold_rates in rates]
        schema = Schema.of(inputs[-1])
        fold_values = [schema.encode(frame) for frame in inputs]
        self.dataset = Dataset(
            name=name,
            target=f"M{magnitude:g}+ within {settings.horizon:g} days",
            schema=schema,
            values=fold_values[-1],
            fold_values=fold_values,
            y=y,
            classes=["no", "yes"],
            folds=folds,
            origin=np.arange(len(y)),
            blocks=time_blocks(self.times, self.times >= cut, BLOCK_HORIZONS * settings.horizon),
            times=self.times,
            issued=pd.DatetimeIndex(self.events["time"])[
                np.searchsorted(to_days(self.events["time"]), self.times)
            ],
            events=targets,
            goal=plans.goal(settings, 2),
            seed=settings.seed,
            time_limit=settings.time_limit,
            notices=notices,
        )
        self.dataset.plan(plans.classification_cells(settings, 2))
        self.thresholds: dict[str, float] = {}
        for kind in rates[0]:
            baseline, self.thresholds[kind] = rate_baseline(
                kind, self.dataset, [r[kind] for r in rates]
            )
            self.dataset.baselines.append(baseline)

    def _ask(
        self,
        catalog: pd.DataFrame,
        zone: Zone,
        magnitude: float,
        mc: float | None,
        settings: QuakeSettings,
    ) -> tuple[Question, list[str]]:
        if self.events.empty:
            raise InputError(
                f"No event lies in this zone; the nearest is "
                f"{zone.distance_km(catalog).min():,.0f} km from its centre. "
                "Check --zone (latitude first) and the catalog."
            )
        days, magnitudes = to_days(self.events["time"]), self.events["magnitude"].to_numpy()
        before = days < self.cut
        self._require_events(int(before.sum()), "")
        if mc is None:
            mc = estimate_mc(days[before], magnitudes[before])
        if magnitude <= mc:
            raise InputError(
                f"The target magnitude {magnitude:g} is not above Mc {mc:g}, the smallest that is "
                "reliably recorded. Raise --magnitude or lower --mc."
            )
        question = Question(
            zone,
            magnitude,
            settings.horizon,
            mc,
            magnitude_step(magnitudes[before]),
            settings.indicators == "all",
            settings.characteristic_band,
        )
        return question, list(
            filter(None, [completeness_notice(days, magnitudes, mc), _long_silence(days)])
        )

    def _require_events(self, count: int, which: str) -> None:
        if count < FIRST_ROW + _FEWEST_TRAINING_ROWS:
            raise InputError(
                f"Too few events: the zone has {count}{which} before the test cut of "
                f"{day_text(self.cut)}, and {FIRST_ROW + _FEWEST_TRAINING_ROWS} are needed. Widen "
                "the zone, lower --mc or use a longer catalog."
            )

    def _folds(self, y: np.ndarray) -> list[Fold]:
        asked = self.question
        self._require_events(int(self.history.count(self.cut)), f" at or above Mc {asked.mc:g}")
        folds = time_folds(self.times, self.cut, y, asked.horizon)
        for side, rows in (("before", folds[-1].train), ("after", folds[-1].held)):
            where = f"{side} the test cut of {day_text(self.cut)}"
            if not y[rows].any():
                raise InputError(
                    f"No target earthquake (M{asked.magnitude:g} or more) follows any row {where}. "
                    f"{self._remedy(y)}"
                )
            if y[rows].all():
                raise InputError(
                    f"A target earthquake follows every row {where}, so there is nothing to "
                    "forecast. Raise --magnitude, shorten --horizon or narrow the zone."
                )
        if len(folds) == 1:
            raise InputError(
                "The target earthquakes before the test cut are too few or too close together to "
                f"train on some and validate on others. {self._remedy(y)}"
            )
        return folds

    def _remedy(self, y: np.ndarray) -> str:
        """Suggests a cut with a third of the separate runs of positive rows after it."""
        starts = self.times[np.diff(y, prepend=0) == 1]
        if len(starts) < 3:
            largest = self.history.magnitudes.max()
            return (
                f"Lower --magnitude (the largest is {largest:g}), or widen the zone or --horizon."
            )
        cut = starts[2 * len(starts) // 3] - 1
        return f"Try --split {day_text(cut)}, or lower --magnitude."
