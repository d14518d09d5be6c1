"""The region that a zone's model is fitted to: the zone, and enough of the catalog around it.

Earthquakes just outside a zone trigger others inside it, and a small zone has too few of its own
to show how aftershocks behave.
"""

from dataclasses import dataclass

import shapely
lazy import numpy as np
lazy import pandas as pd

from tamiz.core.schema import to_days
from tamiz.seismic.features.completeness import is_complete
from tamiz.seismic.history import History
from tamiz.seismic.outlines import near, shifted
from tamiz.seismic.selection import Selection, circle_around, events_in
from tamiz.seismic.zones import Zone
lazy from tamiz.seismic.options import EventOptions

_WANTED_EVENTS = 4000
_LEAST_MARGIN_KM = 100.0


@dataclass(frozen=True)
class Surroundings:
    """A bounded region and its events from Mc up, of which those marked `inside` are the zone's."""

    region: Zone
    history: History
    inside: np.ndarray

    @classmethod
    def of(
        cls,
        catalog: pd.DataFrame,
        zone: Zone,
        options: EventOptions,
        chosen: Selection,
        until: float,
    ) -> Surroundings:
        """The region is drawn from the events before `until`. `chosen` sets Mc and the start."""
        mc, delta_m = chosen.history.mc, chosen.history.delta_m
        events, _ = events_in(catalog, Zone(zone.name), options)
        days = to_days(events["time"])
        if zone.radius_km is None:
            region, reach = zone.bounded(events[days < until]), zone
        else:
            complete = is_complete(events["magnitude"].to_numpy(float), mc, delta_m)
            learned = events[complete & (days >= chosen.start) & (days < until)]
            circle = circle_around(zone, learned, _WANTED_EVENTS, _LEAST_MARGIN_KM)
            region = reach = _covered_part(circle, zone, events[days < until])
        history = History.of(events, reach, mc, delta_m)
        return cls(region, history, zone.covers(history.latitudes, history.longitudes))


def _covered_part(circle: Zone, zone: Zone, events: pd.DataFrame) -> Zone:
    """The zone, and the part of the circle that the catalog covers."""
    hull = Zone("").bounded(events[circle.contains(events)]).outline
    middle = hull.centroid.x
    hull = shifted(hull, float(near(middle, zone.outline.centroid.x)) - middle)
    return Zone.polygon(zone.name, shapely.union(hull, zone.outline))
