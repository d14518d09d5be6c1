"""The maps of a forecast's bulletin."""

import numpy as np
lazy from matplotlib.figure import Figure

from tamiz.report.charts.maps import Map
from tamiz.report.drawing import BLUE, HALF, INK, canvas
lazy from tamiz.seismic.forecasting.results import ZoneForecast
lazy from tamiz.seismic.zones import Zone

_MOST_EVENTS = 1500


def rate_map(forecast: ZoneForecast) -> Figure:
    figure, base = _rates(forecast, forecast.zone)
    for area in forecast.areas[1:]:
        base.edge(area.zone, BLUE, "sequence")
    return _with_mainshock(figure, base, forecast)


def sequence_map(forecast: ZoneForecast) -> Figure:
    zone, history, shock = forecast.areas[-1].zone, forecast.history, forecast.mainshock
    figure, base = _rates(forecast, zone)
    since = history.days > (shock.day if shock else -np.inf)
    events = np.flatnonzero(since & zone.covers(history.latitudes, history.longitudes))
    shown = events[np.argsort(history.magnitudes[events], kind="stable")[-_MOST_EVENTS:]]
    label = "aftershocks" if len(shown) == len(events) else f"largest {len(shown):,} aftershocks"
    x, y = base.x(history.longitudes[shown]), history.latitudes[shown]
    base.ax.plot(x, y, ".", color=INK, markersize=5, mfc="white", markeredgewidth=0.4, label=label)
    return _with_mainshock(figure, base, forecast)


def _rates(forecast: ZoneForecast, shown: Zone) -> tuple[Figure, Map]:
    west, south, east, north = shown.outline.bounds
    tall = (north - south) / (east - west) / max(np.cos(np.radians((south + north) / 2)), 0.2)
    figure, ax = canvas(HALF, float(np.clip(0.8 + 3.1 * tall, 2.6, 4.6)))
    base, (grid, rates) = Map(ax, shown), forecast.rate_map
    base.rates(grid, rates / grid.shares, f"expected number in {grid.step:g}° × {grid.step:g}°")
    return figure, base


def _with_mainshock(figure: Figure, base: Map, forecast: ZoneForecast) -> Figure:
    if shock := forecast.mainshock:
        label = f"M{shock.magnitude:.1f} mainshock"
        base.ax.plot(
            base.x(shock.longitude),
            shock.latitude,
            "*",
            color=BLUE,
            markersize=10,
            mfc="white",
            label=label,
        )
        figure.legend(loc="outside upper center", ncols=2)
    return figure
