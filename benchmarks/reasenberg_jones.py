"""The USGS's Bayesian Reasenberg-Jones aftershock model, as a peer (Page et al. 2016).

    rate(t, M or more) = 10^(a + b (mainshock - M)) (t + c)^-p

b, p, c and the prior of a come from the mainshock's tectonic regime. The aftershocks so far,
above a magnitude of completeness that falls with time, update a. Counts are then a mixture of
Poissons. The constants are read from ../shared/data/usgs.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy.stats import poisson

USGS = Path(__file__).resolve().parents[2] / "shared/data/usgs"


@cache
def _regime_table():
    return pd.read_csv(USGS / "tectonic_regimes.csv.gz")


def _parameters(file, latitude, longitude, elsewhere):
    """The constants of the first listed region that holds a point, else those of `elsewhere`."""
    listed = json.loads((USGS / f"{file}_ParametersFetch.json").read_text())
    name = elsewhere
    for region in reversed(listed["regions"]):
        corners = [(v["lon"], v["lat"]) for v in region["region"]["vertex_list"]]
        if shapely.intersects_xy(shapely.Polygon(corners), longitude, latitude):
            name = region["regime"]
    return next(each["params"] for each in listed["regimes"] if each["regime"] == name)


def _world_regime(latitude, longitude):
    table = _regime_table()
    nearest = table["latitude"][(table["latitude"] - latitude).abs().idxmin()]
    row = table[(table["latitude"] == nearest) & (table["from_longitude"] <= longitude)]
    return row["regime"].iloc[-1]


class ReasenbergJones:
    """The generic model for one mainshock, until `update` is called."""

    def __init__(self, latitude, longitude, magnitude, regime=None):
        regime = regime or _world_regime(latitude, longitude)
        given = _parameters("GenericRJ", latitude, longitude, regime)
        self.completeness = _parameters("MagCompPage", latitude, longitude, "WORLD")["magCompFn"]
        self.magnitude = magnitude
        self.b, self.p, self.c = (given[f"{name}Value"] for name in "bpc")
        variance = given["aValue_sigma0"] ** 2 + given["aValue_sigma1"] ** 2 / 10 ** max(
            magnitude, 6
        )
        self.a = np.arange(given["aValue_min"], given["aValue_max"] + 1e-9, given["aValue_delta"])
        self.log_weights = -((self.a - given["aValue_mean"]) ** 2) / variance / 2

    def update(self, lags, magnitudes, until, floor):
        """Learn from the aftershocks of the first `until` days, in a catalog from `floor` up."""

        def complete_from(lag):
            f, g, h = (self.completeness[f"cap{letter}"] for letter in "FGH")
            return np.maximum(floor, f * self.magnitude - g - h * np.log10(lag))

        edges = np.append(0, np.geomspace(1e-6, until, 400))
        heights = complete_from((edges[1:] + edges[:-1]) / 2)
        exposure = self._unit_count(edges[:-1], edges[1:], heights).sum()
        seen = np.sum(magnitudes >= complete_from(lags))
        self.log_weights += seen * np.log(10) * self.a - 10**self.a * exposure

    def _unit_count(self, start, end, magnitude):
        power = 1 - self.p
        in_time = ((end + self.c) ** power - (start + self.c) ** power) / power
        return 10 ** (self.b * (self.magnitude - magnitude)) * in_time

    def _mixed(self, function, count, start, end, magnitude):
        weights = np.exp(self.log_weights - self.log_weights.max())
        means = 10**self.a * self._unit_count(start, end, magnitude)
        return float(function(count, means) @ weights / weights.sum())

    def chance_of(self, count, start, end, magnitude):
        """The chance of exactly `count` aftershocks of `magnitude` or more between these lags."""
        return self._mixed(poisson.pmf, count, start, end, magnitude)

    def holds(self, count, start, end, magnitude):
        """Whether `count` is within the 95% range."""
        at_most, below = (
            self._mixed(poisson.cdf, n, start, end, magnitude) for n in (count, count - 1)
        )
        return at_most >= 0.025 and below < 0.975


def check():
    """The generic model gives the USGS's published forecast for Puerto Rico in 2020."""
    published = json.loads((USGS / "forecast_example_2020.json").read_text())
    day = published["forecast"][0]
    start = (day["timeStart"] / 1000 - pd.Timestamp("2020-01-07T08:24:26Z").timestamp()) / 86_400
    model = ReasenbergJones(17.9, -66.8, 6.6, "SZ-GENERIC")
    for each in day["bins"]:
        ours = 1 - model.chance_of(0, start, start + 1, each["magnitude"])
        assert abs(ours / each["probability"] - 1) < 0.01, (ours, each)
