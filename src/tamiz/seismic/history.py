"""The events of one zone that rows, labels and models are made from."""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from tamiz.core.schema import to_days
from tamiz.seismic.features.completeness import TOLERANCE, is_complete, lower_edge
lazy from tamiz.seismic.zones import Zone


@dataclass(frozen=True)
class History:
    """A zone's events at or above Mc less half a bin, oldest first. Times are days since 1970."""

    days: np.ndarray
    magnitudes: np.ndarray
    latitudes: np.ndarray
    longitudes: np.ndarray
    depths: np.ndarray
    mc: float
    delta_m: float

    @classmethod
    def of(cls, catalog: pd.DataFrame, zone: Zone, mc: float, delta_m: float) -> History:
        """Select from a catalog as `read_catalog` returns it."""
        events = catalog[is_complete(catalog["magnitude"].to_numpy(float), mc, delta_m)]
        events = events[zone.contains(events)]
        magnitudes, latitudes, longitudes, depths = (
            events[name].to_numpy(float, copy=True)
            for name in ("magnitude", "latitude", "longitude", "depth")
        )
        days = to_days(events["time"]).copy()
        return cls(days, magnitudes, latitudes, longitudes, depths, float(mc), float(delta_m))

    @property
    def floor(self) -> float:
        """The lower edge of the lowest magnitude bin that is kept."""
        return lower_edge(self.mc - self.delta_m / 2, self.delta_m)

    def is_target(self, magnitude: float) -> np.ndarray:
        """Which events are of at least this magnitude."""
        return self.magnitudes >= magnitude - TOLERANCE

    def above_floor(self, target: float) -> float:
        """How far above `floor` an unrounded magnitude must be to count as a target."""
        return max(lower_edge(target, self.delta_m) - self.floor, 0.0)

    def count(self, times: np.ndarray | float) -> np.ndarray:
        """The number of events at or before each time."""
        return np.asarray(np.searchsorted(self.days, times, side="right"))
