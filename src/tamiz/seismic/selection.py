"""From a catalog and a zone to the events that are modelled. Every seismic command starts here."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.core.wording import counted
from tamiz.seismic.completeness import Recording
from tamiz.seismic.features.completeness import is_complete, magnitude_step
from tamiz.seismic.history import History
from tamiz.seismic.options import EventOptions
from tamiz.seismic.quality import Quality, day_text, quality_notices
from tamiz.seismic.usable_years import GAP_SHARE, usable_start
from tamiz.seismic.zones import Zone

_ENOUGH_FOR_MC = 500
_GREATEST_MARGIN_KM = 1000.0


@dataclass(frozen=True)
class Selection:
    """The events to model, and what was decided in choosing them.

    Attributes
    ----------
    zone : Zone
        Always bounded. For a whole catalog it is the hull of the events before `until`, and
        later events are kept even if they fall outside it.
    events : DataFrame
        All the zone's events within the limits of depth and `end`, small and early ones too.
    history : History
        Those from Mc up. It has `mc` and `delta_m`.
    start : float
        The first day to learn from. Earlier events are in `history`, to trigger later ones.
    quality : Quality
        b, Mc through time and the mix of magnitude types. Like Mc and `start`, it is judged
        from a wider circle if the zone has under 500 events.
    notices : list of str
    """

    zone: Zone
    events: pd.DataFrame
    history: History
    start: float
    quality: Quality
    notices: list[str]


def select_events(
    catalog: pd.DataFrame, zone: Zone, options: EventOptions | None = None, until: float = math.inf
) -> Selection:
    """Choose a zone's events, their magnitude of completeness and the day to start from.

    Parameters
    ----------
    catalog : DataFrame
        As `read_catalog` returns it.
    zone : Zone
    options : EventOptions, optional
    until : float, optional
        In days since 1970. Every choice is made from the events before it.

    Examples
    --------
    >>> from tamiz.seismic.catalogs.reading import read_catalog
    >>> chosen = select_events(read_catalog("example:japan"), Zone("all"))
    >>> chosen.history.mc, round(chosen.quality.b.b, 1)
    (5.3, 0.9)
    """
    options = options or EventOptions()
    events, notices = events_in(catalog, zone, options)
    own = to_days(events["time"]) < until
    judged, circle = events, zone
    if zone.radius_km is not None and own.sum() < _ENOUGH_FOR_MC:
        around, _ = events_in(catalog, Zone(zone.name), options)
        circle = circle_around(zone, around[to_days(around["time"]) < until], _ENOUGH_FOR_MC, 0.0)
        judged = around[circle.contains(around)]
    days, magnitudes = to_days(judged["time"]), judged["magnitude"].to_numpy(float)
    known, given = days < until, options.start_day
    if not (known & (days >= (-math.inf if given is None else given))).any():
        limits = [f"from --start {options.start}"] * (given is not None)
        limits += [f"before {day_text(until)}"] if math.isfinite(until) else []
        raise InputError(
            f"The zone has no event {' and '.join(limits)} to learn from: its events run from "
            f"{day_text(days[0])} to {day_text(days[-1])}. Choose dates within those."
        )
    start = usable_start(judged[known], options.mc) if given is None else max(given, days[0])
    learned = known & (days >= start)
    mc, delta_m = options.mc, magnitude_step(magnitudes[learned])
    if mc is None:
        mc = Recording(judged[learned]).mc_from(0)
    if not is_complete(magnitudes[learned], mc, delta_m).any():
        raise InputError(
            f"--mc {mc:g} leaves no event to learn from: the zone's largest is "
            f"{magnitudes[learned].max():g}. Lower --mc, or leave it out."
        )
    quality = Quality.of(judged, learned, mc, delta_m)
    if known.sum() > (n_own := int(own.sum())):
        notices.append(
            f"The zone has only {counted(n_own, 'event')} to judge completeness and b by, so "
            f"the {known.sum():,} within {circle.radius_km:,.0f} km of its centre were used."
        )
    if given is None and start > days[0]:
        notices.append(_late_start(days[known], start))
    if options.mc is None and (judged[learned].get("mc_current", pd.Series()) >= mc).any():
        notices.append(f"Mc {mc:g} is the magnitude of completeness that the catalog states.")
    return Selection(
        zone=zone.bounded(events[own]),
        events=events,
        history=History.of(events, zone, mc, delta_m),
        start=float(start),
        quality=quality,
        notices=notices + quality_notices(quality, days[days >= start]),
    )


def circle_around(zone: Zone, events: pd.DataFrame, wanted: int, least_margin: float) -> Zone:
    """The circle about a zone that holds so many of the events, within 1,000 km of its edge."""
    radius, nearest = zone.radius_km or 0.0, np.sort(zone.distance_km(events))[:wanted]
    margin = np.clip(nearest.max(initial=0) + 1 - radius, least_margin, _GREATEST_MARGIN_KM)
    return replace(zone, radius_km=radius + float(margin), rings=())


def _late_start(days: np.ndarray, start: float) -> str:
    earlier = days[days < start]
    cause = "is less complete before"
    if start - earlier[-1] > GAP_SHARE * (days[-1] - days[0]):
        cause = f"seems to have a gap, with no event from {day_text(earlier[-1])} to"
    return (
        f"The catalog {cause} {day_text(start)}, so learning starts then. The {len(earlier):,} "
        "earlier events only trigger later ones. --start chooses another day."
    )


def events_in(
    catalog: pd.DataFrame, zone: Zone, options: EventOptions
) -> tuple[pd.DataFrame, list[str]]:
    """The zone's events of any size within the limits of depth and `end`, and any notice."""
    if catalog.empty:
        raise InputError("The catalog holds no earthquakes. Use another.")
    if options.start_day is not None and options.start_day >= options.end_day:
        raise InputError(f"--start {options.start} is not before --end {options.end}. Swap them.")
    events = catalog[zone.contains(catalog)]
    if events.empty:
        raise InputError(
            f"No event lies in this zone; the nearest is {zone.distance_km(catalog).min():,.0f} km "
            "from its centre. Check --zone and the catalog: a circle has latitude first, and "
            "GeoJSON longitude first."
        )
    days = to_days(events["time"])
    if days[0] >= options.end_day:
        raise InputError(
            f"--end {options.end} leaves nothing: the zone's first event is on "
            f"{day_text(days[0])}. Choose a later date."
        )
    return _within_depths(events[days < options.end_day], options.min_depth, options.max_depth)


def _within_depths(
    events: pd.DataFrame, least: float | None, most: float | None
) -> tuple[pd.DataFrame, list[str]]:
    if least is None and most is None:
        return events, []
    depths = events["depth"]
    if depths.isna().all():
        raise InputError("The catalog has no depths. Leave out --min-depth and --max-depth.")
    within = depths.between(-np.inf if least is None else least, np.inf if most is None else most)
    if not within.any():
        raise InputError(
            f"No event lies within those depths: the zone's run from {depths.min():g} to "
            f"{depths.max():g} km. Widen --min-depth and --max-depth."
        )
    unknown = int(depths.isna().sum())
    notice = f"{unknown:,} events have no depth, and were kept despite the depth limits."
    return events[within | depths.isna()], [notice] if unknown else []
