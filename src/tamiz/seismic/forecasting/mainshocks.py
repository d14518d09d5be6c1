"""The large earthquake whose aftershocks matter most at a moment, and where they lie."""

from dataclasses import dataclass

import numpy as np
import shapely

from tamiz.seismic.aftershocks import duration_days, reach_km
from tamiz.seismic.outlines import distance_km
from tamiz.seismic.quality import day_text
from tamiz.seismic.zones import Zone
lazy from tamiz.seismic.history import History

_YEAR = 365.25
_LARGE_A_YEAR = 3
_LEAST_ABOVE_MC = 1.0
_ALWAYS_LARGE = 6.0
_SHORTEST_SEQUENCE = 30.0


@dataclass(frozen=True)
class Mainshock:
    """`day` is in days since 1970. It is `active` while its sequence deserves its own forecast."""

    day: float
    latitude: float
    longitude: float
    magnitude: float
    active: bool

    @property
    def zone(self) -> Zone:
        """The circle in which its aftershocks lie."""
        name = f"M{self.magnitude:.1f} sequence of {day_text(self.day)}"
        return Zone(name, self.latitude, self.longitude, round(float(reach_km(self.magnitude))))


def latest_mainshock(history: History, zone: Zone, at: float) -> Mainshock | None:
    """The active large earthquake with the highest rate of aftershocks, or else the latest one.

    An earthquake is large if it is of magnitude 6, or is a unit above Mc and of a size that comes
    to the zone at most three times a year. Its sequence is active for a month, ten times as long
    for each unit more, and at most for a year or its aftershock window. One that is up to half a
    unit smaller is active for its shorter time, and so is one whose aftershocks reach into the
    zone. An aftershock stands for its mainshock.
    """
    days, sizes = history.days, history.magnitudes
    latitudes, longitudes = history.latitudes, history.longitudes
    inside = zone.covers(latitudes, longitudes)
    if not inside.any():
        return None
    rank = int(_LARGE_A_YEAR * max(at - days[0], _YEAR) / _YEAR)
    least = min(history.mc + _LEAST_ABOVE_MC, _ALWAYS_LARGE)
    large = float(np.clip(np.sort(sizes[inside])[-rank:][0], least, _ALWAYS_LARGE))
    lasts = np.minimum(_SHORTEST_SEQUENCE * 10 ** (sizes - large), duration_days(sizes))
    lasts = lasts.clip(max=_YEAR) * (sizes >= max(large - 0.5, least))
    active = at - days < lasts
    outside, reach = active & ~inside, reach_km(sizes)
    active[outside] = _km_from(zone, latitudes[outside], longitudes[outside]) < reach[outside]
    if active.any():
        # By Omori's and Utsu's laws, this is the log of the rate, give or take a constant.
        top = int(np.where(active, sizes - np.log10(at - days + 0.05), -np.inf).argmax())
        owners = active
    else:
        top = int(np.flatnonzero(inside & (sizes >= min(large, sizes[inside].max())))[-1])
        owners = inside & (days[top] - days < lasts)
    apart = distance_km(latitudes[top], longitudes[top], latitudes, longitudes)
    owners = owners & (apart <= reach) & (sizes > sizes[top])
    if owners.any():
        top = int(np.where(owners, sizes, -np.inf).argmax())
    place = float(latitudes[top]), float(longitudes[top])
    return Mainshock(float(days[top]), *place, float(sizes[top]), bool(active[top]))


def _km_from(zone: Zone, latitudes: np.ndarray, longitudes: np.ndarray) -> np.ndarray:
    """From each point to the zone's edge."""
    x, y = shapely.get_coordinates(zone.outline.segmentize(0.1)).T
    return distance_km(latitudes[:, None], longitudes[:, None], y, x).min(axis=1, initial=np.inf)
