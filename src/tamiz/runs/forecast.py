"""A forecast for one moment, from a saved earthquake run and a catalog."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import from_days, to_days
from tamiz.core.stored import stored
from tamiz.engine.fitting import above
from tamiz.seismic.features.indicators import FIRST_ROW
from tamiz.tables.dates import read_date

if TYPE_CHECKING:
    from tamiz.runs.models import SavedModels
    from tamiz.seismic.history import History
    from tamiz.seismic.probability import Forecaster
    from tamiz.seismic.question import Question
    from tamiz.seismic.zones import Zone

_RECENT_EVENTS = 200
_ODD_SILENCE = 3
_DATES_ONLY_SHARE = 0.9
_MAGNITUDE_SLACK = 0.25


@stored("zone-model")
@dataclass(frozen=True)
class ZoneModel:
    """What a forecast needs beside the saved classifiers.

    `thresholds` are the baselines'; `usual` is the share of training windows with a target.
    The study's events all lay within `covered`, and their least magnitude was `smallest`.
    """

    question: Question
    forecaster: Forecaster
    thresholds: dict[str, float]
    usual: float
    trained_until: float
    covered: Zone
    smallest: float


def moment(at: Any) -> pd.Timestamp:
    """`at` in UTC; now if it is None."""
    if at is None:
        return pd.Timestamp.now("UTC").floor("s")
    return read_date(str(at), "--at")


def forecast_zones(
    zones: dict[str, SavedModels], catalog: pd.DataFrame, at: pd.Timestamp
) -> list[dict[str, Any]]:
    """Only events that had happened by `at` are used."""
    known = catalog[catalog["time"] <= at]
    if (known["time"] == known["time"].dt.floor("D")).mean() > _DATES_ONLY_SHARE:
        # An event with a date and no time may have come at the very end of its day.
        known = known.assign(time=known["time"] + pd.Timedelta(days=1))
        known = known[known["time"] <= at]
    forecasts = []
    for name, models in zones.items():
        end = at + pd.Timedelta(days=models.study.question.horizon)
        window = {"name": name, "start": at.isoformat(), "end": end.isoformat()}
        try:
            forecasts.append(window | _forecast(name, models, known, at))
        except InputError as error:
            figures = dict.fromkeys(
                ["probability", "ratio", "alarm", "probability_model", "alarm_model"]
            )
            forecasts.append(window | figures | {"notes": [f"{name}: {error}"]})
    if all(forecast["probability"] is None for forecast in forecasts):
        raise InputError("\n".join(forecast["notes"][0] for forecast in forecasts))
    if ending := _ends_early(catalog, at):
        for forecast in forecasts:
            forecast["notes"].insert(0, ending)
    return forecasts


def _forecast(
    name: str, models: SavedModels, known: pd.DataFrame, at: pd.Timestamp
) -> dict[str, Any]:
    model: ZoneModel = models.study
    asked, times = model.question, to_days(pd.Series([at]))
    history, recommended = asked.history(known), models.roles["recommended"]
    _check_like_study(model, history)
    rates = asked.rates(history, times, model.forecaster.etas)
    if recommended in rates:
        alarm = above(rates[recommended], model.thresholds[recommended])
    else:
        inputs = asked.inputs(asked.indicators(history, times), rates)
        alarm = models.predict(recommended, models.schema.encode(inputs[models.schema.names]))
    probability = float(model.forecaster.probability(history, times)[0])
    notes = []
    if times[0] < model.trained_until:
        notes.append(
            f"The models were trained on events up to {from_days(model.trained_until):%Y-%m-%d}, "
            "after this time, so this is not a true forecast."
        )
    if times[0] - history.days[-1] > _ODD_SILENCE * np.diff(history.days[-_RECENT_EVENTS:]).max():
        notes.append(
            f"{name}: The zone has no event since {from_days(history.days[-1]):%Y-%m-%d}, a far "
            "longer silence than usual. If events are missing, the probability is too low."
        )
    return {
        "probability": probability,
        "ratio": probability / model.usual,
        "alarm": bool(alarm[0]),
        "probability_model": model.forecaster.name,
        "alarm_model": recommended,
        "notes": notes,
    }


def _check_like_study(model: ZoneModel, history: History) -> None:
    """Refuse a catalog that is too short, is of another place, or lacks the small events."""
    if len(history.days) < FIRST_ROW:
        raise InputError(
            f"The catalog has {len(history.days)} events of Mc {history.mc:g} or more in this zone "
            f"by that time, and a forecast needs {FIRST_ROW}. Give a longer catalog."
        )
    epicentres = pd.DataFrame({"latitude": history.latitudes, "longitude": history.longitudes})
    if model.covered.contains(epicentres).mean() < 0.5:
        raise InputError(
            "Most of this catalog lies outside the area of the study's. Give one of the same area."
        )
    if history.magnitudes.min() > model.smallest + _MAGNITUDE_SLACK:
        raise InputError(
            f"This catalog has no event below magnitude {history.magnitudes.min():g} in the zone, "
            f"but the study used them from {model.smallest:g}. Give one that includes those."
        )


def _ends_early(catalog: pd.DataFrame, at: pd.Timestamp) -> str | None:
    """A note if the catalog ends before `at` by more than most of its recent gaps."""
    last = catalog["time"].iloc[-1]
    silence = (at - last) / pd.Timedelta(days=1)
    gaps = np.diff(to_days(catalog["time"].tail(_RECENT_EVENTS)))
    if silence <= max(1.0, float(np.quantile(gaps, 0.95))):
        return None
    return (
        f"The catalog ends on {last:%Y-%m-%d}, {silence:,.0f} days before this time. Any events "
        "since are missing, and the probability may be far too low. Update it with `tamiz fetch`."
    )
