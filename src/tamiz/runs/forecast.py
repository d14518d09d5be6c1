"""Forecasts as a list of entries, from a catalog alone or for the data sets of a `quake` run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypedDict

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import from_days
from tamiz.core.stored import stored
from tamiz.seismic.features.indicators import FIRST_ROW
from tamiz.seismic.forecasting.chances import Chances
from tamiz.seismic.forecasting.issuing import Forecaster, Request
from tamiz.seismic.forecasting.results import model_name
from tamiz.seismic.options import EventOptions
from tamiz.seismic.quality import day_text
lazy from tamiz.runs.models import SavedModels
lazy from tamiz.seismic.forecasting.known import Known
lazy from tamiz.seismic.forecasting.results import AreaForecast, Outlook, ZoneForecast
lazy from tamiz.seismic.question import Question
lazy from tamiz.seismic.zones import Zone

_MAGNITUDE_SLACK = 0.25


@stored("zone-model")
@dataclass(frozen=True)
class ZoneModel:
    """What a forecast needs of a study beside its saved classifiers.

    `threshold` is the probability of ETAS's alarm. The study's events all lay within `covered`,
    and their least magnitude was `smallest`. `start` and the depths are those that it was given.
    """

    question: Question
    threshold: float
    trained_until: float
    covered: Zone
    smallest: float
    start: str | None = None
    min_depth: float | None = None
    max_depth: float | None = None


class Entry(TypedDict):
    """One zone, magnitude and horizon. docs/forecast.md describes the keys."""

    name: str
    zone: str
    start: str
    end: str
    magnitude: float | None
    horizon: float | None
    probability: float | None
    ratio: float | None
    expected: float | None
    median: int | None
    lower: int | None
    upper: int | None
    above_mainshock: dict[str, float] | None
    mc: float | None
    fitted_until: str | None
    alarm: bool | None
    alarm_threshold: float | None
    probability_model: str | None
    alarm_model: str | None
    notes: list[str]


class Forecasts(list[Entry]):
    """The entries that `--json` prints. `zones` has each zone's `ZoneForecast`."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        super().__init__(entries)
        self.zones: list[ZoneForecast] = []


def forecast_zones(
    known: Known,
    zones: Sequence[Zone],
    options: EventOptions,
    request: Request,
    studied: Sequence[SavedModels] = (),
) -> Forecasts:
    """A zone that cannot be served gets entries with no figures, unless none can be.

    `studied` are a run's data sets. They give the defaults for what was not asked, and alarms.
    """
    forecasts, reasons = Forecasts(), []
    for zone in zones or dict.fromkeys(models.study.question.zone for models in studied):
        own = [models for models in studied if models.study.question.zone == zone]
        asked = _like_studies(request, [models.study.question for models in own or studied])
        try:
            if own:
                _check_like_study(own[0].study, known)
            chosen = _like_study(options, own[0].study) if own else options
            forecaster = Forecaster(known, zone, chosen, asked)
            forecast = forecaster.issue()
        except InputError as error:
            reasons.append(f"{zone.name}: {error.for_command}")
            notes, questions = reasons[-1:], product(asked.magnitudes, asked.horizons)
            blanks = [_blank(known, zone, *question, notes) for question in questions]
            forecasts.extend(blanks or [_blank(known, zone, None, None, notes)])
            continue
        entries = [_entry(known, forecast, a, each) for a in forecast.areas for each in a.outlooks]
        for models in own:
            _add_alarm(entries, models, forecaster)
        forecasts.zones.append(forecast)
        forecasts.extend(entries)
    if not forecasts.zones:
        raise InputError("\n".join(reasons))
    return forecasts


def _like_studies(request: Request, questions: list[Question]) -> Request:
    if not questions:
        return request
    return replace(
        request,
        magnitudes=request.magnitudes or [question.magnitude for question in questions],
        horizons=request.horizons or [questions[0].horizon],
        with_sequence=bool(request.magnitudes or request.horizons),
    )


def _like_study(options: EventOptions, model: ZoneModel) -> EventOptions:
    limits = {name: getattr(model, name) for name in ("start", "min_depth", "max_depth")}
    given = {name: getattr(options, name) for name in EventOptions.declared()}
    return EventOptions.checked(
        {"mc": model.question.mc} | limits | {k: v for k, v in given.items() if v is not None}
    )


def _blank(
    known: Known, zone: Zone, magnitude: float | None, horizon: float | None, notes: list[str]
) -> Entry:
    entry: Entry = dict.fromkeys(Entry.__annotations__)  # type: ignore[assignment]
    return entry | {
        "name": zone.name if magnitude is None else f"{zone.name} M{magnitude:g}",
        "zone": zone.name,
        "start": known.moment.isoformat(),
        "end": (known.moment + pd.Timedelta(days=horizon or 0)).isoformat(),
        "magnitude": magnitude,
        "horizon": horizon,
        "notes": list(notes),
    }


def _entry(known: Known, forecast: ZoneForecast, area: AreaForecast, each: Outlook) -> Entry:
    above = [
        {"magnitude": larger.magnitude, "probability": larger.probability}
        for larger in area.above_mainshock
        if larger.horizon == each.horizon
    ]
    until = known.moment if known.until == known.at else from_days(known.until).floor("s")
    return _blank(known, area.zone, each.magnitude, each.horizon, forecast.notices) | {
        "probability": each.probability,
        "ratio": each.ratio,
        "expected": each.expected,
        "median": each.median,
        "lower": each.lower,
        "upper": each.upper,
        "above_mainshock": above[0] if above else None,
        "mc": forecast.history.mc,
        "fitted_until": until.isoformat(),
        "probability_model": model_name(forecast.model),
    }


def _add_alarm(entries: list[Entry], models: SavedModels, forecaster: Forecaster) -> None:
    """Give the entry that answers a data set's question, if any does, the recommended alarm."""
    model: ZoneModel = models.study
    asked, recommended, at = model.question, models.roles["recommended"], forecaster.known.at
    for entry in entries:
        question = entry["zone"], entry["magnitude"], entry["horizon"]
        if question != (asked.zone.name, asked.magnitude, asked.horizon):
            continue
        if models.members(recommended):
            times, history = np.array([at]), asked.history(forecaster.events)
            chances = Chances(forecaster.process, asked.zone, asked.magnitude, asked.horizon)
            inputs = asked.inputs(asked.indicators(history, times), chances.at(times))
            alarm = models.predict(recommended, models.schema.encode(inputs[models.schema.names]))
            entry["alarm"], entry["alarm_model"] = bool(alarm[0]), recommended
        else:
            entry["alarm"] = bool((entry["probability"] or 0) > model.threshold)
            entry["alarm_model"], entry["alarm_threshold"] = "etas", model.threshold
        if at < model.trained_until:
            entry["notes"].append(
                f"The alarm was trained on events up to {day_text(model.trained_until)}, after "
                "this time, so it is not a true forecast."
            )


def _check_like_study(model: ZoneModel, known: Known) -> None:
    """Refuse a catalog that is too short, is of another place, or lacks the small events."""
    history = model.question.history(known.catalog)
    if len(history.days) < FIRST_ROW:
        raise InputError(
            f"The catalog has {len(history.days)} events of Mc {history.mc:g} or more in this zone "
            f"by that time, and the study's alarm needs {FIRST_ROW}. Give a longer catalog."
        )
    if model.covered.covers(history.latitudes, history.longitudes).mean() < 0.5:
        raise InputError(
            "Most of this catalog lies outside the area of the study's. Give one of the same area."
        )
    if history.magnitudes.min() > model.smallest + _MAGNITUDE_SLACK:
        raise InputError(
            f"This catalog has no event below magnitude {history.magnitudes.min():g} in the zone, "
            f"but the study used them from {model.smallest:g}. Give one that includes those."
        )
