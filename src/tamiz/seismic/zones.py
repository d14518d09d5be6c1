"""The circles and polygons within which earthquakes are studied."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
lazy import shapely
lazy from numpy.typing import ArrayLike

from tamiz.core.errors import InputError
from tamiz.core.stored import stored
from tamiz.seismic.outlines import (
    EARTH_RADIUS_KM,
    Outline,
    Rings,
    circle_outline,
    distance_km,
    hull_outline,
    near,
    outline_area_km2,
    outline_of,
    rings_of,
)
from tamiz.seismic.polygon_files import is_polygon_file, read_polygon
from tamiz.tables.cells import unaccented

_MOST_DRAWS = 1_000_000


@stored("zone")
@dataclass(frozen=True)
class Zone:
    """A circle or a polygon on the Earth, or with only a name the whole catalog.

    Parameters
    ----------
    name : str
    latitude, longitude, radius_km : float, optional
        The circle. A polygon has the circle that encloses it.
    magnitude : float, optional
        The usual target magnitude of a named zone.
    rings : tuple, optional
        A polygon's corners as (longitude, latitude), ring by ring. `Zone.polygon` makes them.

    Examples
    --------
    >>> zone = Zone("Granada", 37.2, -3.6, radius_km=100)
    >>> zone.covers([37.0, 40.4], [-3.0, -3.7]).tolist()
    [True, False]
    >>> round(zone.area_km2)
    31415
    """

    name: str
    latitude: float | None = None
    longitude: float | None = None
    radius_km: float | None = None
    magnitude: float | None = None
    rings: Rings = ()

    def __post_init__(self) -> None:
        # JSON gives lists back, and a zone must be hashable.
        rings = tuple(tuple((x, y) for x, y in ring) for ring in self.rings)
        object.__setattr__(self, "rings", rings)

    @classmethod
    def polygon(cls, name: str, outline: Outline) -> Zone:
        """The zone within a Shapely polygon whose x is longitude and y latitude."""
        west, south, east, north = outline.bounds
        latitude, longitude = (south + north) / 2, float(near((west + east) / 2, 0))
        x, y = shapely.get_coordinates(outline.segmentize(0.5)).T
        radius = float(distance_km(latitude, longitude, y, x).max())
        if east - west > 180:
            radius = np.pi * EARTH_RADIUS_KM
        return cls(name, latitude, longitude, radius, rings=rings_of(outline))

    def bounded(self, catalog: pd.DataFrame) -> Zone:
        """This zone or, if it has no edge, a convex polygon just around the catalog's events."""
        if self.radius_km is not None:
            return self
        latitudes, longitudes = catalog[["latitude", "longitude"]].to_numpy(float).T
        return Zone.polygon(self.name, hull_outline(latitudes, longitudes))

    @property
    def outline(self) -> Outline:
        """A Shapely polygon in degrees. Across the date line, longitudes run past ±180."""
        return _outline(self)

    @property
    def area_km2(self) -> float:
        """The area on a sphere of the Earth's mean radius."""
        if self.rings or self.radius_km is None:
            return outline_area_km2(self.outline)
        reach = min(self.radius_km / EARTH_RADIUS_KM, np.pi)
        return float(4 * np.pi * (EARTH_RADIUS_KM * np.sin(reach / 2)) ** 2)

    def distance_km(self, catalog: pd.DataFrame) -> np.ndarray:
        """Each epicentre's great-circle distance from the centre; zero if there is no centre."""
        if self.latitude is None or self.longitude is None:
            return np.zeros(len(catalog))
        latitudes, longitudes = catalog[["latitude", "longitude"]].to_numpy(float).T
        return distance_km(self.latitude, self.longitude, latitudes, longitudes)

    def contains(self, catalog: pd.DataFrame) -> np.ndarray:
        """Which events lie in the zone, its edge included."""
        return self.covers(*catalog[["latitude", "longitude"]].to_numpy(float).T)

    def covers(self, latitudes: ArrayLike, longitudes: ArrayLike) -> np.ndarray:
        """Which points lie in the zone, its edge included."""
        y, x = np.asarray(latitudes, dtype=float), np.asarray(longitudes, dtype=float)
        if self.latitude is None or self.longitude is None or self.radius_km is None:
            return np.ones(y.shape, dtype=bool)
        if not self.rings:
            return distance_km(self.latitude, self.longitude, y, x) <= self.radius_km
        outline = self.outline
        west, _, east, _ = outline.bounds
        return np.asarray(shapely.intersects_xy(outline, near(x, (west + east) / 2), y))

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The latitudes and longitudes of `count` points spread uniformly over the zone's area."""
        west, south, east, north = self.outline.bounds
        share = self.area_km2 / outline_area_km2(shapely.box(west, south, east, north))
        points = np.empty((2, 0))
        while points.shape[1] < count:
            draws = min(int(1.1 * (count - points.shape[1]) / share) + 10, _MOST_DRAWS)
            heights = rng.uniform(np.sin(np.radians(south)), np.sin(np.radians(north)), draws)
            drawn = np.array([np.degrees(np.arcsin(heights)), rng.uniform(west, east, draws)])
            points = np.hstack([points, drawn[:, self.covers(*drawn)]])
        return points[0, :count], near(points[1, :count], 0)


@lru_cache(maxsize=32)
def _outline(zone: Zone) -> Outline:
    if zone.rings:
        outline = outline_of(zone.rings)
    elif zone.latitude is None or zone.longitude is None or zone.radius_km is None:
        outline = shapely.box(-180, -90, 180, 90)
    else:
        outline = circle_outline(zone.latitude, zone.longitude, zone.radius_km)
    shapely.prepare(outline)
    return outline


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


def parse_zone(text: str | Path) -> Zone:
    """The zone that `--zone` stands for.

    Parameters
    ----------
    text : str or Path
        A name, regardless of case and accents; LAT,LON,RADIUS_KM; or a polygon file, which is
        GeoJSON or a table with latitude and longitude.

    Examples
    --------
    >>> parse_zone("valparaiso").radius_km
    150.0
    """
    text = str(text)
    for zone in NAMED_ZONES:
        if unaccented(zone.name) == unaccented(text):
            return zone
    if is_polygon_file(text):
        return Zone.polygon(Path(text.removesuffix(".gz")).stem, read_polygon(text))
    try:
        parts = text.lower().replace("−", "-").strip().removesuffix("km").split(",")
        latitude, longitude, radius = map(float, parts)
    except ValueError:
        names = ", ".join(zone.name for zone in NAMED_ZONES)
        raise InputError(
            f"Zone {text!r} is not known. Use one of {names}; a circle as LAT,LON,RADIUS_KM "
            "with decimal points, such as 37.2,-3.6,150; or a polygon in a GeoJSON or CSV file."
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


def parse_zones(texts: Iterable[str]) -> list[Zone]:
    """The distinct zones. Results go by a zone's name, so no two may share one."""
    zones = list(dict.fromkeys(map(parse_zone, texts)))
    names = [zone.name for zone in zones]
    if shared := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two zones are named {shared[0]!r}. Rename the file of one.")
    return zones
