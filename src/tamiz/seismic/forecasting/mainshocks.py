"""The large earthquake whose aftershocks matter most at a moment, and where they lie."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.seismic.aftershocks import duration_days, reach_km
from tamiz.seismic.outlines import distance_km
from tamiz.seismic.quality import day_text
from tamiz.seismic.zones import Zone

if TYPE_CHECKING:
    from tamiz.seismic.history import History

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


def latest_mainshock(history: History, inside: np.ndarray, at: float) -> Mainshock | None:
    """Of the events marked `inside`, the large one with the highest rate of aftershocks at `at`.

    An earthquake is large if it is of magnitude 6, or is a unit above Mc and of a size that comes
    at most three times a year. Its sequence is active for a month, ten times as long for each
    unit more, and at most for a year or its aftershock window. An aftershock of an active sequence
    stands for its mainshock.
    """
    days, sizes = history.days[inside], history.magnitudes[inside]
    if len(days) == 0:
        return None
    latitudes, longitudes = history.latitudes[inside], history.longitudes[inside]
    rank = int(_LARGE_A_YEAR * max(at - history.days[0], _YEAR) / _YEAR)
    rare = np.sort(sizes)[-rank:][0]
    large = min(max(rare, history.mc + _LEAST_ABOVE_MC), _ALWAYS_LARGE)
    ages = at - days
    lasts = np.minimum(_SHORTEST_SEQUENCE * 10 ** (sizes - large), duration_days(sizes)).clip(
        max=_YEAR
    )
    active = (sizes >= large) & (ages <= lasts)
    candidates = active if active.any() else sizes >= min(large, sizes.max())
    # By Omori's and Utsu's laws, this is the log of the rate, give or take a constant.
    top = int(np.where(candidates, sizes - np.log10(ages + 0.05), -np.inf).argmax())
    apart = distance_km(latitudes[top], longitudes[top], latitudes, longitudes)
    owners = active & (apart <= reach_km(sizes)) & (sizes > sizes[top])
    if owners.any():
        top = int(np.where(owners, sizes, -np.inf).argmax())
    place = float(latitudes[top]), float(longitudes[top])
    return Mainshock(float(days[top]), *place, float(sizes[top]), bool(active[top]))
