"""The models that a backtest keeps, and their rate at any time and place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from numpy.typing import ArrayLike

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.core.stored import stored
from tamiz.seismic.history import History
from tamiz.seismic.options import EventOptions
from tamiz.seismic.selection import events_in
from tamiz.seismic.spacetime.model import Model
from tamiz.seismic.spacetime.process import Process
from tamiz.seismic.zones import Zone
from tamiz.tables.dates import read_date


@stored("backtest.models")
@dataclass(frozen=True)
class RateModels:
    """A zone's models in the order of their fitting, and which events they take."""

    models: list[Model]
    zone: Zone
    mc: float
    delta_m: float
    min_depth: float | None
    max_depth: float | None

    def rate(
        self, catalog: pd.DataFrame, at: object, latitudes: ArrayLike, longitudes: ArrayLike
    ) -> np.ndarray:
        """The rate of the latest model that was fitted by `at`, or else of the first."""
        day = float(to_days(pd.Series([read_date(str(at), "--at")]))[0])
        north, east = _points(latitudes, longitudes)
        limits = EventOptions(min_depth=self.min_depth, max_depth=self.max_depth)
        events = events_in(catalog, self.zone, limits)[0]
        history = History.of(
            events[to_days(events["time"]) < day], self.zone, self.mc, self.delta_m
        )
        model = [self.models[0], *(model for model in self.models if model.until <= day)][-1]
        return Process(model, history).rate(day, north, east).reshape(north.shape)


def _points(latitudes: ArrayLike, longitudes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    try:
        north, east = np.broadcast_arrays(np.array(latitudes, float), np.array(longitudes, float))
    except TypeError, ValueError:
        raise InputError(
            "The latitudes and longitudes must be numbers, and as many of one as of the other."
        ) from None
    if not ((np.abs(north) <= 90) & (np.abs(east) <= 360)).all():
        raise InputError(
            "A point is missing or not on the Earth. Give latitudes from -90 to 90 first, and then "
            "longitudes."
        )
    return north, east
