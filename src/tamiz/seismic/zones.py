"""The circles within which earthquakes are studied."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.tables.cells import unaccented

EARTH_RADIUS_KM = 6371.0


@dataclass(frozen=True)
class Zone:
    """A circle on the Earth, or with only a name the whole catalog.

    `magnitude` is the usual target magnitude of a named zone.
    """

    name: str
    latitude: float | None = None
    longitude: float | None = None
    radius_km: float | None = None
    magnitude: float | None = None

    def distance_km(self, catalog: pd.DataFrame) -> np.ndarray:
        """Each epicentre's great-circle distance from the centre; zero if there is no centre."""
        if self.latitude is None or self.longitude is None:
            return np.zeros(len(catalog))
        centre = np.radians(self.latitude)
        north = np.radians(catalog["latitude"].to_numpy(dtype=float))
        east = np.radians(catalog["longitude"].to_numpy(dtype=float) - self.longitude)
        haversine = np.sin((north - centre) / 2) ** 2
        haversine += np.cos(centre) * np.cos(north) * np.sin(east / 2) ** 2
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))

    def contains(self, catalog: pd.DataFrame) -> np.ndarray:
        """Which events lie in the zone, its edge included."""
        return self.distance_km(catalog) <= (np.inf if self.radius_km is None else self.radius_km)


NAMED_ZONES = (
    Zone("Tokyo", 35.68, 139.69, 200.0, 5.5),
    Zone("Nagoya", 35.18, 136.91, 300.0, 5.0),
    Zone("Osaka", 34.69, 135.50, 300.0, 5.0),
    Zone("Valparaíso", -33.05, -71.62, 150.0, 5.0),
    Zone("Santiago", -33.45, -70.67, 150.0, 5.0),
    Zone("Talca", -35.43, -71.66, 150.0, 5.0),
    Zone("Pichilemu", -34.39, -72.00, 150.0, 5.0),
    Zone("Mojave", 35.0, -117.0, 200.0, 4.5),
)


def parse_zone(text: str) -> Zone:
    """The zone given by a name, regardless of case and accents, or by LAT,LON,RADIUS_KM."""
    for zone in NAMED_ZONES:
        if unaccented(zone.name) == unaccented(text):
            return zone
    try:
        parts = text.lower().replace("−", "-").strip().removesuffix("km").split(",")
        latitude, longitude, radius = map(float, parts)
    except ValueError:
        names = ", ".join(zone.name for zone in NAMED_ZONES)
        raise InputError(
            f"Zone {text!r} is not known. Use one of {names}, or a circle as LAT,LON,RADIUS_KM "
            "with decimal points, such as 37.2,-3.6,150."
        ) from None
    for allowed, rule in [
        (-90 <= latitude <= 90, "the latitude, which comes first, must be from -90 to 90"),
        (-180 <= longitude <= 360, "the longitude must be from -180 to 360"),
        (0 < radius < np.inf, "the radius must be above 0 km"),
    ]:
        if not allowed:
            raise InputError(f"Zone {text!r}: {rule}.")
    name = ",".join(f"{number:.10g}" for number in (latitude, longitude, radius))
    return Zone(name, latitude, longitude - 360 if longitude > 180 else longitude, radius)
