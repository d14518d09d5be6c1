"""A forecast as its page shows it: the bulletin's own sentences and figures, and its map."""

import json
from pathlib import Path

import numpy as np

from tamiz.core.files import write_whole
from tamiz.report.sentences import forecast as words
lazy from tamiz.runs.folder import Document
lazy from tamiz.runs.forecast import Forecasts
lazy from tamiz.seismic.forecasting.results import AreaForecast, Outlook, ZoneForecast

VIEW = "view.json"
"""Written last, so it marks a finished forecast."""

_DECADES_SHOWN = 4


def save_view(forecasts: Forecasts, folder: Path) -> None:
    top = max(float(zone.rate_map[1].max()) for zone in forecasts.zones)
    least = min(float(zone.rate_map[1].min()) for zone in forecasts.zones)
    bottom = min(max(least, top / 10**_DECADES_SHOWN), top / 10)
    first = forecasts.zones[0]
    view = {
        "zones": [_zone(forecasts, zone) for zone in forecasts.zones],
        "unserved": words.unserved(forecasts),
        "warning": words.WARNING,
        "map": {
            "pictures": [_picture(zone, bottom, top) for zone in forecasts.zones],
            "ends": [
                np.format_float_positional(float(f"{x:.1g}"), trim="-") for x in (bottom, top)
            ],
            "caption": f"Earthquakes of magnitude {first.history.mc:g} or more expected in each "
            f"{first.rate_map[0].step:g}° cell {words.within(first.horizons[0])}.",
        },
    }
    write_whole(folder / VIEW, json.dumps(view))


def _zone(forecasts: Forecasts, forecast: ZoneForecast) -> Document:
    name = forecast.zone.name
    notes = (note for entry in forecasts if entry["zone"] == name for note in entry["notes"])
    return {
        "name": name,
        "moment": words.minute(forecast.at),
        "headline": words.headline(forecast),
        "more": [*filter(None, [words.mainshock(forecast)]), *words.alarms(forecasts, name)],
        "notes": list(dict.fromkeys(notes)),
        "basis": words.basis(forecast),
        "horizons": [words.horizon_label(horizon) for horizon in forecast.horizons],
        "areas": {area.zone.name: _rows(area) for area in forecast.areas},
    }


def _rows(area: AreaForecast) -> dict[str, list[dict[str, str]]]:
    return {label: list(map(_cell, outlooks)) for label, outlooks in words.rows(area)}


def _cell(outlook: Outlook) -> dict[str, str]:
    return {
        "chance": words.percent(outlook.probability),
        "usual": words.percent(outlook.usual),
        "number": f"{words.amount(outlook.expected)} ({words.count_range(outlook)})",
    }


def _picture(forecast: ZoneForecast, bottom: float, top: float) -> Document:
    """Rows of cells from the north, each from 0 to 100 on a log scale, or -1 outside the zone."""
    grid, rates = forecast.rate_map
    levels = 100 * np.log(rates.clip(min=bottom) / bottom) / np.log(top / bottom)
    shock = forecast.mainshock
    return {
        "west": grid.first_column * grid.step,
        "south": grid.first_row * grid.step,
        "step": grid.step,
        "levels": np.nan_to_num(grid.picture(levels), nan=-1)[::-1].round().astype(int).tolist(),
        "mainshock": shock and [shock.longitude, shock.latitude],
    }
