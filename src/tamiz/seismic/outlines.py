"""Distances and shapes on a sphere.

An outline is a Shapely polygon with longitude as x and latitude as y, so its edges are straight
in plain degrees, as GeoJSON's are. Across the date line its longitudes run on past ±180.
"""

import numpy as np
lazy import shapely

EARTH_RADIUS_KM = 6371.0

type Outline = shapely.Polygon | shapely.MultiPolygon
type Rings = tuple[tuple[tuple[float, float], ...], ...]
type Degrees = np.ndarray | float

_HULL_MARGIN, _MARGIN_SHARE = 0.1, 0.01
# A catalog that leaves no wider band of longitudes empty goes round the world.
_WIDEST_GLOBAL_GAP = 60.0


def near(longitudes: Degrees, centre: float) -> np.ndarray:
    """The same meridians within 180 degrees of `centre`. Those already there are not rounded."""
    return np.asarray(longitudes - 360 * np.round((longitudes - centre) / 360))


def distance_km(lat_a: Degrees, lon_a: Degrees, lat_b: Degrees, lon_b: Degrees) -> np.ndarray:
    """The great-circle distance between points a and b, given in degrees."""
    a, b, east = np.radians(lat_a), np.radians(lat_b), np.radians(lon_b - lon_a)
    haversine = np.sin((b - a) / 2) ** 2 + np.cos(a) * np.cos(b) * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))


def widest_gap(longitudes: np.ndarray) -> tuple[float, float]:
    """The width of the widest band without these meridians, and the longitude opposite it."""
    ordered = np.sort(longitudes % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    widest = int(gaps.argmax())
    return float(gaps[widest]), float(near(ordered[widest] + gaps[widest] / 2 + 180, 0))


def circle_outline(latitude: float, longitude: float, radius_km: float) -> Outline:
    """A polygon that just encloses a circle, which may hold a pole."""
    reach, centre = min(1.0002 * radius_km / EARTH_RADIUS_KM, np.pi), np.radians(latitude)
    south, north = max(centre - reach, -np.pi / 2), min(centre + reach, np.pi / 2)
    heights = south + (north - south) * (1 - np.cos(np.linspace(0, np.pi, 181))) / 2
    cosine = (np.cos(reach) - np.sin(centre) * np.sin(heights)) / (np.cos(centre) * np.cos(heights))
    half_width, y = np.degrees(np.arccos(np.clip(cosine, -1, 1))), np.degrees(heights)
    x = np.append(longitude + half_width, longitude - half_width[::-1])
    return shapely.Polygon(np.column_stack([x, np.append(y, y[::-1])])).buffer(0)


def hull_outline(latitudes: np.ndarray, longitudes: np.ndarray) -> Outline:
    """The convex hull of some points, with a margin so that even one point has an area."""
    gap, centre = widest_gap(longitudes)
    if gap < _WIDEST_GLOBAL_GAP:
        centre, hull = 0.0, shapely.box(-180, latitudes.min(), 180, latitudes.max())
    else:
        hull = shapely.multipoints(np.column_stack([near(longitudes, centre), latitudes]))
    hull = hull.convex_hull
    # A wide rim with no events would make the background look uneven.
    margin = min(_HULL_MARGIN, _MARGIN_SHARE * hull.area**0.5) if hull.area > 0.01 else _HULL_MARGIN
    widened = hull.buffer(margin, quad_segs=2)
    return widened & shapely.box(centre - 180, -90, centre + 180, 90)


def shifted(outline: Outline, degrees: float) -> Outline:
    """The same place, with longitudes moved by the whole turns nearest to `degrees`."""
    offset = np.array([360 * round(degrees / 360), 0])
    return shapely.transform(outline, lambda points: points + offset)


def outline_area_km2(outline: Outline) -> float:
    """The area on the sphere, through Lambert's equal-area projection."""

    def project(points: np.ndarray) -> np.ndarray:
        x, y = np.radians(points).T
        return EARTH_RADIUS_KM * np.column_stack([x, np.sin(y)])

    return float(shapely.transform(outline.segmentize(0.1), project).area)


def rings_of(outline: Outline) -> Rings:
    """Plain numbers to store: each part's edge anticlockwise, then its holes clockwise."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(outline)))
    return tuple(tuple(ring.coords) for ring in rings)


def outline_of(rings: Rings) -> Outline:
    """The reverse of `rings_of`."""
    closed = [shapely.LinearRing(ring) for ring in rings]
    parts = np.cumsum(shapely.is_ccw(closed)) - 1
    return shapely.MultiPolygon(list(shapely.polygons(closed, indices=parts)))
