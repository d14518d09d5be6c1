"""A forecast in the layouts that other programs read: the USGS's, pyCSEP's and GeoJSON."""

import json

import numpy as np
import pandas as pd

from tamiz.seismic.forecasting.results import horizon_label, model_name
lazy from tamiz.seismic.forecasting.results import AreaForecast, Outlook, ZoneForecast

WARNING = "This is a research tool, not a public warning."
_MOST_LINES = 1_000_000
_TOP_MAGNITUDE = 10.0
_USUAL_DEPTHS = (0.0, 30.0)


def usgs_json(forecast: ZoneForecast, area: AreaForecast) -> str:
    """One area, laid out as the USGS's forecast.json. Times are milliseconds since 1970."""
    horizons, model, mainshock = forecast.horizons, forecast.model, forecast.mainshock
    start = round(forecast.moment.timestamp() * 1000)

    def after(days: float) -> int:
        return start + round(days * 86_400_000)

    def window(i: int, days: float) -> dict[str, object]:
        above = {"aboveMainshockMag": _bin(area.above_mainshock[i])} if mainshock else {}
        return {
            "timeStart": start,
            "timeEnd": after(days),
            "label": horizon_label(days).title(),
            "bins": [_bin(each) for each in area.outlooks if each.horizon == days],
        } | above

    parameters = model.etas._asdict() | {"b": model.magnitudes.b, "Mc": forecast.history.mc}
    document = {
        "creationTime": start,
        "expireTime": after(horizons[-1]),
        "nextForecastTime": -1,
        "advisoryTimeFrame": horizon_label(forecast.main_horizon).title(),
        "template": "Mainshock",
        "injectableText": f"{area.zone.name}. {WARNING}",
        "observations": [{"magnitude": m, "count": count} for m, count in area.observed.items()],
        "model": {
            "name": f"Tamiz: {model_name(model)}",
            "reference": "#url",
            "parameters": parameters | ({"magMain": mainshock.magnitude} if mainshock else {}),
        },
        "forecast": [window(i, days) for i, days in enumerate(horizons)],
    }
    return json.dumps(document, indent=2, allow_nan=False)


def _bin(outlook: Outlook) -> dict[str, float]:
    return {
        "magnitude": outlook.magnitude,
        "probability": outlook.probability,
        "median": outlook.median,
        "p95minimum": outlook.lower,
        "p95maximum": outlook.upper,
    }


def catalogs_csv(forecast: ZoneForecast) -> str:
    """The simulated catalogs of the shortest horizon, for `csep.load_catalog_forecast`."""
    events = forecast.catalogs
    times = np.ceil(events.days * 86_400e6).astype("datetime64[us]")
    table = pd.DataFrame(
        {
            "lon": events.longitudes.round(5),
            "lat": events.latitudes.round(5),
            "mag": events.magnitudes.round(3),
            "time_string": np.datetime_as_string(times),
            "depth": events.depths.round(2),
            "catalog_id": events.catalog,
            "event_id": np.arange(len(times)),
        }
    )
    # pyCSEP knows of empty catalogs at the end only from a row that names the last.
    last = f",,,,,{events.n_catalogs - 1},\n" if events.counts[-1] == 0 else ""
    return table.to_csv(index=False, lineterminator="\n") + last


def rates_dat(forecast: ZoneForecast) -> str:
    """Expected counts by cell and magnitude for `csep.load_gridded_forecast`.

    Bins are 0.1 wide, or 0.5 in a large zone. The last holds all larger events.
    """
    (grid, rates), law = forecast.rate_map, forecast.futures.law
    reach = max(min(law.corner + 0.5, 9.0) - law.floor, 1.0)
    width = max(0.1 if len(grid) * reach / 0.1 <= _MOST_LINES else 0.5, law.step)
    edges = np.round(law.floor + width * np.arange(np.ceil(reach / width)), 4)
    # Events missed just after a large one are the small ones, so the simulations set the shape.
    seen = np.bincount(
        np.searchsorted(edges, forecast.catalogs.magnitudes + 1e-6).clip(min=1) - 1,
        minlength=len(edges),
    )
    by_law = -np.diff(law.share_above(edges), append=0.0).clip(max=-1e-12)
    common = np.minimum.accumulate(seen) >= 1000
    rest = by_law / by_law[~common].sum() if not common.all() else by_law
    shares = np.where(common, seen, rest * max(seen[~common].sum(), 1))
    depths = forecast.history.depths[np.isfinite(forecast.history.depths)]
    top, bottom = min([_USUAL_DEPTHS[0], *depths]), max([_USUAL_DEPTHS[1], *depths])
    uppers = np.append(edges[1:], max(_TOP_MAGNITUDE, edges[-1] + width))
    bins = [f"{low:g} {high:g}" for low, high in zip(edges, uppers, strict=True)]
    lines = []
    for x, y, counts in zip(
        grid.west, grid.south, np.outer(rates, shares / shares.sum()).tolist(), strict=True
    ):
        cell = f"{x:.2f} {x + grid.step:.2f} {y:.2f} {y + grid.step:.2f} {top:g} {bottom:g}"
        lines += [f"{cell} {b} {count:.5g} 1\n" for b, count in zip(bins, counts, strict=True)]
    return "".join(lines)


def rates_geojson(forecast: ZoneForecast) -> str:
    """A square for each cell, with its expected number from Mc up over the shortest horizon."""
    grid, rates = forecast.rate_map

    def square(west: float, south: float, expected: float) -> dict[str, object]:
        east, north = round(west + grid.step, 6), round(south + grid.step, 6)
        ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
        return {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [ring]},
            "properties": {"expected": float(f"{expected:.5g}")},
        }

    document = {
        "type": "FeatureCollection",
        "name": forecast.zone.name,
        "start": forecast.moment.isoformat(),
        "horizon": forecast.horizons[0],
        "mc": forecast.history.mc,
        "features": list(
            map(square, grid.west.tolist(), grid.south.tolist(), rates.tolist(), strict=True)
        ),
    }
    return json.dumps(document, separators=(",", ":"), allow_nan=False)
