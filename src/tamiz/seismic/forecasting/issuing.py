"""Fit the model up to a moment, simulate from there, and summarise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.core.wording import counted
from tamiz.seismic.features.completeness import TOLERANCE
from tamiz.seismic.forecasting.fitting import YEAR, fit_or_assume
from tamiz.seismic.forecasting.futures import USUAL_CATALOGS, Futures, within
from tamiz.seismic.forecasting.known import AN_INSTANT
from tamiz.seismic.forecasting.mainshocks import Mainshock, latest_mainshock
from tamiz.seismic.forecasting.outlooks import Past, in_order, outlook
from tamiz.seismic.forecasting.results import AreaForecast, ZoneForecast
from tamiz.seismic.forecasting.surroundings import Surroundings
from tamiz.seismic.quality import day_text
from tamiz.seismic.selection import events_in, select_events
from tamiz.seismic.spacetime.process import Process
lazy from tamiz.seismic.forecasting.known import Known
lazy from tamiz.seismic.options import EventOptions
lazy from tamiz.seismic.selection import Selection
lazy from tamiz.seismic.spacetime.model import Model
lazy from tamiz.seismic.spacetime.simulation import Catalogs
lazy from tamiz.seismic.zones import Zone

HORIZONS = (1.0, 7.0, 30.0, 365.0)
_LITTLE_HISTORY = 100
_RECENT_EVENTS = 200
_ODD_SILENCE = 3
_NOTABLE_CAPPED = 0.02


@dataclass(frozen=True)
class Request:
    """What to forecast. Empty lists, and None, stand for the defaults of `tamiz.forecast`."""

    magnitudes: Sequence[float] = ()
    horizons: Sequence[float] = ()
    simulations: int | None = None
    seed: int = 0
    with_sequence: bool = True


class Forecaster:
    """A zone's model, fitted to all that is known.

    Examples
    --------
    >>> from tamiz.seismic.catalogs.reading import read_catalog
    >>> from tamiz.seismic.forecasting.known import Known
    >>> from tamiz.seismic.options import EventOptions
    >>> from tamiz.seismic.zones import parse_zone
    >>> known = Known.by(read_catalog("example:chile"), "2010-02-28")
    >>> request = Request(magnitudes=[6], horizons=[7], simulations=500)
    >>> issued = Forecaster(known, parse_zone("Talca"), EventOptions(), request).issue()
    >>> issued.mainshock.zone.name, issued.areas[0].outlooks[0].ratio > 10
    ('M8.8 sequence of 2010-02-27', True)
    """

    def __init__(self, known: Known, zone: Zone, options: EventOptions, request: Request) -> None:
        self.known, self.request = known, request
        self.chosen = _select(known, zone, options, request.magnitudes)
        self.around = Surroundings.of(known.catalog, zone, options, self.chosen, known.at)
        self.events, _ = events_in(known.catalog, zone, options)
        self.zone = zone if zone.radius_km else self.around.region
        history, start = self.around.history, self.chosen.start
        # The latest silence may be only the catalog's delay, which the sequence's update weighs.
        until = float(to_days(known.catalog["time"].tail(1))[0]) + AN_INSTANT
        self.fitted = fit_or_assume(self.around, start, until, request.seed)
        self.process = Process(self.fitted.model, history)
        self.futures = Futures(self.process, known.at, known.until, request.seed)
        self.mainshock = latest_mainshock(history, zone, known.at)

    def issue(self) -> ZoneForecast:
        request, mainshock = self.request, self.mainshock
        horizons = sorted(set(request.horizons or HORIZONS))
        most = request.simulations or USUAL_CATALOGS
        numbers = [self.futures.affordable(horizon, most) for horizon in horizons]
        numbers[0] = request.simulations or numbers[0]
        simulated = {
            horizon: self.futures.simulate(horizon, number)
            for horizon, number in zip(horizons, numbers, strict=True)
        }
        areas = [self._area(self.zone, simulated)]
        if mainshock and mainshock.active and request.with_sequence:
            areas.append(self._area(mainshock.zone, simulated))
        shortest = simulated[horizons[0]]
        return ZoneForecast(
            self.known.moment,
            self.known.at,
            areas,
            mainshock,
            self.fitted.model,
            self.around.history,
            self.known.until,
            self.chosen.quality,
            within(shortest, self.zone),
            self.futures.mean_count(shortest, self.zone, horizons[0]),
            self.futures,
            notices=[*self.known.notices, *self.chosen.notices, *self._notices(simulated)],
        )

    def _area(self, zone: Zone, simulated: dict[float, Catalogs]) -> AreaForecast:
        history, model, mainshock = self.around.history, self.fitted.model, self.mainshock
        here = zone.covers(history.latitudes, history.longitudes)
        days, sizes = history.days[here], history.magnitudes[here]
        past = _usual_times(days, sizes, model, self.known.until, mainshock)
        inside = {horizon: within(catalogs, zone) for horizon, catalogs in simulated.items()}
        means = {h: self.futures.mean_count(c, zone, h) for h, c in simulated.items()}
        law = self.futures.law
        magnitudes = sorted(set(self.request.magnitudes)) or self._usual_magnitudes()
        rows = sorted({*magnitudes, *([mainshock.magnitude] if mainshock else [])})
        table = in_order(
            [[outlook(inside[h], means[h], law, past, m, h) for h in inside] for m in rows]
        )
        since = sizes[days > mainshock.day] if mainshock else sizes[:0]
        return AreaForecast(
            zone,
            [each for m in magnitudes for each in table[rows.index(m)]],
            table[rows.index(mainshock.magnitude)] if mainshock else [],
            {m: int(np.sum(since >= m - TOLERANCE)) for m in magnitudes},
        )

    def _usual_magnitudes(self) -> list[float]:
        """Whole magnitudes from Mc to just beyond the largest event seen: three to six of them."""
        history = self.around.history
        low = math.ceil(history.mc - TOLERANCE)
        high = max(min(math.ceil(history.magnitudes.max() + 0.2), 9), min(low + 2, 9), low)
        return [float(magnitude) for magnitude in range(max(low, high - 5), high + 1)]

    def _notices(self, simulated: dict[float, Catalogs]) -> list[str]:
        model, notices = self.fitted.model, list(self.fitted.notes)
        if model.n_events < _LITTLE_HISTORY or model.until - model.start < YEAR:
            notices.append(
                f"There is little history ({counted(model.n_events, 'event')} in "
                f"{counted(model.until - model.start, 'day')}), so the forecast leans on typical "
                "sequences elsewhere, and the usual level is a rough guess. Give a longer catalog."
            )
        days = self.around.history.days[self.around.inside][-_RECENT_EVENTS:]
        if len(days) > 30 and self.known.until - days[-1] > _ODD_SILENCE * np.diff(days).max() > 1:
            notices.append(
                f"{self.zone.name}: The zone has no event since {day_text(days[-1])}, a far longer "
                "silence than usual. If events are missing, the probability is too low."
            )
        if runaway := [h for h, c in simulated.items() if c.capped.mean() > _NOTABLE_CAPPED]:
            notices.append(
                f"Some simulated sequences grew too large within {runaway[0]:g} days and were "
                "stopped, so the expected counts and upper limits from there on are uncertain."
            )
        return notices


def _select(
    known: Known, zone: Zone, options: EventOptions, magnitudes: Sequence[float]
) -> Selection:
    """An estimated Mc gives way to a lower magnitude that was asked for, if the catalog has it."""
    chosen, least = select_events(known.catalog, zone, options), min(magnitudes, default=math.inf)
    mc, smallest = chosen.history.mc, known.catalog["magnitude"].min()
    if least >= mc - TOLERANCE:
        return chosen
    if options.mc is not None or smallest > least + 0.1:
        raise InputError(
            f"--magnitude {least:g} is below Mc {mc:g}, and smaller events cannot be forecast. "
            "Raise --magnitude, or give a catalog and an --mc that reach that low."
        )
    return select_events(known.catalog, zone, replace(options, mc=least))


def _usual_times(
    days: np.ndarray, sizes: np.ndarray, model: Model, until: float, mainshock: Mainshock | None
) -> Past:
    """The period learned from, up to any active sequence. An empty one counts as a year."""
    end = min(until, mainshock.day) if mainshock and mainshock.active else until
    kept = (days >= model.start) & (days < end)
    start = min(model.start, end - (1 if kept.any() else YEAR))
    return Past(days[kept], sizes[kept], start, end, model.magnitudes)
