"""What a forecast says. Times are days since 1970."""

from dataclasses import dataclass
from functools import cached_property

lazy import numpy as np
lazy import pandas as pd

lazy from tamiz.seismic.forecasting.futures import Futures
lazy from tamiz.seismic.forecasting.mainshocks import Mainshock
lazy from tamiz.seismic.grids import Grid
lazy from tamiz.seismic.history import History
lazy from tamiz.seismic.quality import Quality
lazy from tamiz.seismic.spacetime.model import Model
lazy from tamiz.seismic.spacetime.simulation import Catalogs
lazy from tamiz.seismic.zones import Zone

PLAIN_MODEL, RICHER_MODEL = "space-time ETAS", "space-time ETAS with learned kernels"


def model_name(model: Model) -> str:
    return PLAIN_MODEL if model.network is None else RICHER_MODEL


def horizon_label(days: float) -> str:
    names = {1.0: "1 day", 7.0: "1 week", 30.0: "1 month", 365.0: "1 year"}
    return names.get(days, f"{days:g} days")


@dataclass(frozen=True)
class Outlook:
    """The earthquakes of at least `magnitude` within `horizon` days.

    Attributes
    ----------
    probability, usual : the chance of one or more, now and in the long run.
    expected, median : their number.
    lower, upper : the range that holds their number 95% of the time.
    counts : their number in each simulated catalog.
    """

    magnitude: float
    horizon: float
    probability: float
    usual: float
    expected: float
    median: int
    lower: int
    upper: int
    counts: np.ndarray

    @property
    def ratio(self) -> float:
        """How many times the usual probability this is."""
        return self.probability / self.usual


@dataclass(frozen=True)
class AreaForecast:
    """The forecast for a zone, or for the circle of a sequence within it.

    Attributes
    ----------
    outlooks : one for each magnitude and horizon, in that order.
    above_mainshock : for each horizon, events at least as large as the mainshock, if there is one.
    observed : for each magnitude, the number of events here since the mainshock.
    """

    zone: Zone
    outlooks: list[Outlook]
    above_mainshock: list[Outlook]
    observed: dict[float, int]


@dataclass(frozen=True)
class ZoneForecast:
    """Everything that is forecast for one zone at a `moment`, which is day `at`.

    Attributes
    ----------
    areas : the zone's forecast and, while a sequence is active, that of its circle.
    model : fitted to the zone and its surroundings, whose events are `history`.
    fitted_until : `at` or, if the catalog ends long before it, the catalog's end.
    catalogs, mean_count : the zone's simulated events for the shortest horizon, and their
        expected number.
    futures : simulates more of them.
    """

    moment: pd.Timestamp
    at: float
    areas: list[AreaForecast]
    mainshock: Mainshock | None
    model: Model
    history: History
    fitted_until: float
    quality: Quality
    catalogs: Catalogs
    mean_count: float
    futures: Futures
    notices: list[str]

    @cached_property
    def rate_map(self) -> tuple[Grid, np.ndarray]:
        """The zone's cells, and the expected number from Mc up in each for the shortest horizon."""
        grid, shares = self.futures.share_map(self.zone, self.catalogs, self.horizons[0])
        return grid, self.mean_count * shares

    @property
    def zone(self) -> Zone:
        return self.areas[0].zone

    @property
    def magnitudes(self) -> list[float]:
        return sorted({outlook.magnitude for outlook in self.areas[0].outlooks})

    @property
    def horizons(self) -> list[float]:
        return sorted({outlook.horizon for outlook in self.areas[0].outlooks})

    @property
    def main_horizon(self) -> float:
        """The one that a single sentence speaks of: a week, or the nearest to it."""
        return min(self.horizons, key=lambda days: abs(days - 7))
