"""A zone laid flat, by Lambert's equal-area projection about its centre.

Areas are kept exactly, so a density on the plane is a density on the Earth. Lengths are stretched
by under 1% within 1,500 km of the centre. The date line and the poles need no special care.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
lazy from numpy.typing import ArrayLike

from tamiz.seismic.zones import EARTH_RADIUS_KM
lazy from tamiz.seismic.zones import Zone

_MASK_SIDE = 512
_ROUNDING_STEPS = (1.0, 0.5, 0.25, 0.2, 0.1, 0.05, 0.02, 1 / 60, 0.01, 0.005, 0.001)
_FINEST_KM = 0.005


class Mask(NamedTuple):
    """Which squares of a fine grid on the plane lie in a zone. `squares` lists those that do."""

    inside: np.ndarray
    squares: np.ndarray
    corner: float
    step: float


def _axes(zone: Zone) -> np.ndarray:
    """Unit vectors that point east, north and up at the zone's centre."""
    lat, lon = np.radians([zone.latitude or 0.0, zone.longitude or 0.0])
    east = [-np.sin(lon), np.cos(lon), 0.0]
    up = [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    return np.array([east, np.cross(up, east), up])


def to_plane(zone: Zone, latitudes: ArrayLike, longitudes: ArrayLike) -> np.ndarray:
    """Km east and north of the zone's centre, with shape (n, 2)."""
    lat, lon = np.radians(np.ravel(latitudes)), np.radians(np.ravel(longitudes))
    x, y, z = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    east, north, up = (a * x + b * y + c * z for a, b, c in _axes(zone))
    stretch = EARTH_RADIUS_KM * np.sqrt(2 / np.maximum(1 + up, 1e-12))
    return np.column_stack([east * stretch, north * stretch])


def to_degrees(zone: Zone, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The latitudes and longitudes of points on the plane."""
    scaled = points / EARTH_RADIUS_KM
    up = np.maximum(1 - (scaled**2).sum(axis=1) / 2, -1)
    x, y, z = (np.column_stack([scaled * np.sqrt((1 + up) / 2)[:, None], up]) @ _axes(zone)).T
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


@lru_cache(maxsize=8)
def mask_of(zone: Zone) -> Mask:
    """The zone as a grid that compiled code can look up."""
    reach = min(1.001 * (zone.radius_km or np.inf), 2 * EARTH_RADIUS_KM)
    step = 2 * reach / _MASK_SIDE
    centres = (np.indices((_MASK_SIDE, _MASK_SIDE)).reshape(2, -1).T + 0.5) * step - reach
    inside = zone.covers(*to_degrees(zone, centres)) & (np.hypot(*centres.T) <= reach)
    return Mask(inside.reshape(_MASK_SIDE, -1), centres[inside], -reach, step)


def resolution_km(latitudes: np.ndarray, longitudes: np.ndarray) -> float:
    """The coarsest step to which a third or more of the epicentres are rounded.

    No kernel is narrower than this, so none can gain from events sharing a rounded position.

    Examples
    --------
    >>> round(resolution_km(np.array([35.1, 36.4, 35.7]), np.array([139.3, 140.9, 141.1])), 1)
    11.1
    """
    degrees = np.unique(np.column_stack([latitudes, longitudes]), axis=0)
    for step in _ROUNDING_STEPS:
        off_grid = np.abs(degrees - step * np.round(degrees / step)).max(axis=1)
        if np.mean(off_grid < 6e-5) > 1 / 3:
            return float(np.radians(step) * EARTH_RADIUS_KM)
    return _FINEST_KM


def spread_coincident(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move events that share an epicentre apart, by about the distance to the nearest other one.

    A shared epicentre is an artefact of rounding or of the method of location. Models are fitted
    to the moved events, so that they learn nothing from it.
    """
    distinct, which, counts = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    if len(distinct) in (1, len(points)):
        return points
    gaps = KDTree(distinct).query(distinct, k=2)[0][:, 1]
    reach = np.where(counts > 1, gaps / 2, 0.0)[which]
    return points + reach[:, None] * rng.uniform(-1, 1, points.shape)
