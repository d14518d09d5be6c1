"""The figures behind a zone's map, its magnitudes and its timeline of alarms."""

import numpy as np

from tamiz.core.schema import to_days
from tamiz.runs.results.quake import (
    AlarmRecord,
    DrawnEvents,
    MagnitudeFrequency,
    ZoneDetails,
)
from tamiz.seismic.aftershocks import is_aftershock
from tamiz.seismic.alarms import alarm_periods
from tamiz.seismic.features.completeness import is_complete
from tamiz.seismic.quality import day_text
from tamiz.studies.common.details import thinned
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.studies.quake.zone_study import ZoneStudy

_MOST_EVENTS = 4000


def zone_details(study: ZoneStudy, analysis: Analysis) -> ZoneDetails:
    asked, history = study.question, study.history
    is_target, start = history.is_target(asked.magnitude), study.models.chosen.start
    learned = np.flatnonzero(history.days >= start)
    largest = np.argsort(history.magnitudes[learned], kind="stable")[-_MOST_EVENTS // 4 :]
    shown = learned[np.union1d(thinned(len(learned), _MOST_EVENTS), largest)]
    alarms = {
        role: _alarm_record(study, analysis, analysis.roles[role])
        for role in ("searched", "baseline")
    }
    return ZoneDetails(
        n_events=len(learned),
        first=day_text(start),
        start=start,
        quality=study.models.chosen.quality,
        cut=day_text(study.cut),
        end=day_text(study.end),
        cuts=[fold.window[0] for fold in study.dataset.folds if fold.window],
        n_targets={
            "training": (is_target & (history.days <= study.cut))[learned].sum(),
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
    asked, chosen = study.question, study.models.chosen
    days = to_days(chosen.events["time"])
    magnitudes = chosen.events["magnitude"].to_numpy()[(days >= chosen.start) & (days < study.cut)]
    tenths, counts = np.unique(np.floor(magnitudes * 10 + 1e-6), return_counts=True)
    return MagnitudeFrequency(
        magnitudes=tenths / 10,
        counts=counts,
        cumulative=counts[::-1].cumsum()[::-1],
        mc=asked.mc,
        n_complete=int(is_complete(magnitudes, asked.mc, asked.delta_m).sum()),
        b_value=chosen.quality.b.b,
    )


def _alarm_record(study: ZoneStudy, analysis: Analysis, name: str) -> AlarmRecord:
    """A target earthquake is hit if an alarm was raised within the horizon before it."""
    stored, history, horizon = analysis.predictions, study.history, study.question.horizon
    columns = stored.columns("test")
    issued = study.times[stored.row[columns]]
    raised = issued[analysis.contender(name).prediction[columns] == 1]
    tested = history.is_target(study.question.magnitude) & (history.days > study.cut)
    later = is_aftershock(history.days, history.magnitudes, history.latitudes, history.longitudes)
    targets, is_mainshock = history.days[tested], ~later[tested]

    def preceded_by(times: np.ndarray) -> np.ndarray:
        return np.searchsorted(times, targets) > np.searchsorted(times, targets - horizon - 1e-9)

    periods, hit = alarm_periods(raised, horizon), preceded_by(raised)
    return AlarmRecord(
        name=name,
        periods=periods.round(3),
        hit=hit.sum(),
        missed=(~hit).sum(),
        unheralded=(~preceded_by(issued)).sum(),
        share_of_time=periods[:, 1].sum() / (study.end - study.cut),
        mainshocks=is_mainshock.sum(),
        mainshocks_hit=(hit & is_mainshock).sum(),
    )
