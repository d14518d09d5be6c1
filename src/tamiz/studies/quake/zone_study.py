"""One zone and target magnitude as a data set: rows, labels, folds and ETAS's alarm."""

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema, to_days
from tamiz.engine.dataset import Contender, Dataset
from tamiz.engine.fitting import prediction_type
from tamiz.evaluation.splits import time_blocks, time_folds
from tamiz.seismic.alarms import AlarmRule
from tamiz.seismic.features.labels import event_times, labels
from tamiz.seismic.forecasting.chances import Chances
from tamiz.seismic.quality import day_text
from tamiz.seismic.question import Question
from tamiz.studies.common import plans
lazy from tamiz.evaluation.splits import Fold
lazy from tamiz.studies.quake.zone_models import ZoneModels

BLOCK_HORIZONS = 6
"""The shortest block of time that is treated as independent, in horizons."""


class ZoneStudy:
    """`end` is the catalog's. `chances` and `threshold` are those of `model`, which is tested."""

    def __init__(self, name: str, models: ZoneModels, magnitude: float, end: float) -> None:
        self.models, self.history, self.cut, self.end = models, models.history, models.cut, end
        settings, cut, events = models.settings, models.cut, models.chosen.events
        self.question = _question(models, magnitude, end)
        times = event_times(self.history)
        self.times = times[(times >= models.chosen.start) & (times + settings.horizon <= end)]
        y, targets = labels(self.history, self.times, magnitude, settings.horizon)
        folds = self._folds(y)
        # The model learns from data, so each fold has its own, fitted before that fold's window.
        by_fold = [
            Chances(models.process(fold.window[0]), models.zone, magnitude, settings.horizon)
            for fold in folds
            if fold.window
        ]
        self.model = models.fitted(cut).model
        self.chances, probabilities = by_fold[-1], [each.at(self.times) for each in by_fold]
        table = self.question.indicators(self.history, self.times)
        inputs = [self.question.inputs(table, each) for each in probabilities]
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
            issued=pd.DatetimeIndex(events["time"])[
                np.searchsorted(to_days(events["time"]), self.times)
            ],
            events=targets,
            goal=plans.goal(settings, 2),
            seed=settings.seed,
            time_limit=settings.time_limit,
            notices=[*models.chosen.notices, *models.fitted(cut).notes],
        )
        self.dataset.plan(plans.classification_cells(settings, 2))
        self.threshold = self._add_baseline(probabilities, targets)

    def _add_baseline(self, probabilities: list[np.ndarray], targets: np.ndarray) -> float:
        """An alarm above a threshold from each fold's training rows. Returns the test fold's."""
        settings, dataset = self.models.settings, self.dataset
        rule = AlarmRule(
            dataset.goal, settings.horizon, settings.alarm_probability, settings.alarm_time
        )
        alarms, held = [], []
        for fold, chances in zip(dataset.folds, probabilities, strict=True):
            rows = (values[fold.train] for values in (self.times, chances, dataset.y, targets))
            threshold = rule.threshold(*rows)
            held.append(chances[fold.held])
            alarms.append(held[-1] > threshold)
        prediction: np.ndarray = np.concatenate(alarms).astype(prediction_type(2))
        confidence = np.concatenate(held).astype(np.float32)
        dataset.baselines.append(Contender("etas", prediction, confidence))
        return threshold

    def _folds(self, y: np.ndarray) -> list[Fold]:
        asked = self.question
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


def _question(models: ZoneModels, magnitude: float, end: float) -> Question:
    settings, history = models.settings, models.history
    if settings.horizon >= end - models.cut:
        raise InputError(
            f"The test period, from {day_text(models.cut)}, is no longer than the horizon. "
            "Shorten --horizon or choose an earlier --split."
        )
    if magnitude <= history.mc:
        raise InputError(
            f"The target magnitude {magnitude:g} is not above Mc {history.mc:g}, the smallest that "
            "is reliably recorded. Raise --magnitude or lower --mc."
        )
    return Question(
        models.zone,
        magnitude,
        settings.horizon,
        history.mc,
        history.delta_m,
        settings.indicators == "all",
        settings.characteristic_band,
    )
