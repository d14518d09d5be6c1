"""A forecast for one moment, from a saved earthquake run and a catalog."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tamiz.errors import InputError
from tamiz.seismic.indicators import FIRST_ROW
from tamiz.sweep.fitting import above
from tamiz.tables.dates import read_date
from tamiz.tables.schema import from_days, to_days

if TYPE_CHECKING:
    from tamiz.seismic.probability import Forecaster
    from tamiz.studies.zone_study import Question
    from tamiz.sweep.models import SavedModels

_RECENT_EVENTS = 200


@dataclass(frozen=True)
class ZoneModel:
    """What a forecast needs beside the saved classifiers.

    `thresholds` are the baselines'; `usual` is the share of training windows with a target.
    """

    question: Question
    forecaster: Forecaster
    thresholds: dict[str, float]
    usual: float
    trained_until: float


def moment(at: Any) -> pd.Timestamp:
    """`at` in UTC; now if it is None."""
    if at is None:
        return pd.Timestamp.now("UTC").floor("s")
    return read_date(str(at), "--at")


def forecast_zones(
    zones: dict[str, SavedModels], catalog: pd.DataFrame, at: pd.Timestamp
) -> list[dict[str, Any]]:
    """Only events up to `at` are used."""
    known = catalog[catalog["time"] <= at]
    forecasts = []
    for name, models in zones.items():
        end = at + pd.Timedelta(days=models.study.question.horizon)
        window = {"name": name, "start": at.isoformat(), "end": end.isoformat()}
        forecasts.append(window | _forecast(models, known, at))
    if all(forecast["probability"] is None for forecast in forecasts):
        raise InputError("\n".join(f"{f['name']}: {f['notes'][0]}" for f in forecasts))
    for forecast in forecasts:
        forecast["notes"] += _stale(catalog, at)
    return forecasts


def _forecast(models: SavedModels, known: pd.DataFrame, at: pd.Timestamp) -> dict[str, Any]:
    model: ZoneModel = models.study
    asked, times = model.question, to_days(pd.Series([at]))
    history, recommended = asked.history(known), models.roles["recommended"]
    if len(history.days) < FIRST_ROW:
        reason = (
            f"The catalog has {len(history.days)} events of Mc {asked.mc:g} or more in this zone "
            f"by {at:%Y-%m-%d}, and a forecast needs {FIRST_ROW}. Give a longer catalog."
        )
        return dict.fromkeys(["probability", "ratio", "alarm", "model"]) | {"notes": [reason]}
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
    return {
        "probability": probability,
        "ratio": probability / model.usual,
        "alarm": bool(alarm[0]),
        "model": recommended,
        "notes": notes,
    }


def _stale(catalog: pd.DataFrame, at: pd.Timestamp) -> list[str]:
    """A note if the silence before `at` is longer than this catalog's recent gaps."""
    last = catalog["time"].iloc[-1]
    silence = (at - last) / pd.Timedelta(days=1)
    gaps = np.diff(to_days(catalog["time"].tail(_RECENT_EVENTS)))
    if silence <= max(1.0, float(np.quantile(gaps, 0.95))):
        return []
    return [
        f"The catalog ends on {last:%Y-%m-%d}, {silence:,.0f} days before this time. Any events "
        "since are missing, and the probability may be far too low. Update it with `tamiz fetch`."
    ]
