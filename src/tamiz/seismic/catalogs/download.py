"""Getting every event in a span of time from a service that will not send them all at once.

Paging with `limit` and `offset` is optional in the specification, and skips an event whenever an
earlier one is deleted between pages. Every service selects by time, so the span is cut instead.
"""

import math
import re
from dataclasses import dataclass, field

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.reading import COLUMNS, every_event
from tamiz.seismic.catalogs.service import Parameters, Service, TooMuchError
from tamiz.seismic.zones import Zone
from tamiz.tables.files import check_shape, naming

# Both ends belong to it, as the specification has them.
Window = tuple[pd.Timestamp, pd.Timestamp]

_SECOND = pd.Timedelta(seconds=1)
# In one event's place or author, neither of which is kept, these would spoil the whole reply.
_NOT_XML = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)|[\x00-\x08\x0b\x0c\x0e-\x1f]")


def boxes(zone: Zone | None) -> list[dict[str, float]]:
    """The boxes that cover a zone: two if it crosses the date line, which not all services can."""
    if zone is None or zone.radius_km is None:
        return [{}]
    west, south, east, north = zone.outline.bounds
    west, south = (math.floor(100 * edge - 0.5) / 100 for edge in (west, south))
    east, north = (math.ceil(100 * edge + 0.5) / 100 for edge in (east, north))
    band = {"minlatitude": max(south, -90), "maxlatitude": min(north, 90)}
    if east - west >= 360:
        return [band]
    spans = [(max(west + turn, -180), min(east + turn, 180)) for turn in (0, 360, -360)]
    return [
        band | {"minlongitude": round(left, 2), "maxlongitude": round(right, 2)}
        for left, right in spans
        if left < right
    ]


@dataclass
class Download:
    """The events received from one service so far."""

    service: Service
    replies: list[pd.DataFrame] = field(default_factory=list)
    # A service may cut a reply short without a word, but not below a length that it has sent.
    longest_reply: int = 0
    seen: set[int] = field(default_factory=set)

    def add(self, selection: Parameters, start: pd.Timestamp, end: pd.Timestamp) -> None:
        """Ask for all that is selected, in windows as long as the service will bear."""
        windows, span = [(start, end)], end - start
        while windows:
            start, end = windows.pop()
            if end - start > span:
                windows.append((start + span, end))
                end = start + span
            try:
                events = self._receive(selection, start, end)
            except TooMuchError:
                windows.append((start, end))
                span = ((end - start) / 2).ceil("s")
                continue
            if len(events) == self.longest_reply > 1:
                windows += self._unproven(selection, events["time"], start, end)
            elif end - start == span and 2 * len(events) <= self.longest_reply:
                span *= 2

    def events(self) -> pd.DataFrame | None:
        """Each event once, as it was last sent; None if there were none."""
        if not self.replies:
            return None
        events = pd.concat(self.replies, ignore_index=True)
        return events[~_identities(events).duplicated(keep="last")]

    def _receive(
        self, selection: Parameters, start: pd.Timestamp, end: pd.Timestamp
    ) -> pd.DataFrame:
        body = self.service.ask(selection, start, end)
        if not body:
            return pd.DataFrame()
        text = _NOT_XML.sub("", body.decode("utf-8-sig", errors="replace"))
        with naming("its reply is not a catalog"):
            events = every_event(text.encode(), lenient=True)
        self.longest_reply = max(self.longest_reply, len(events))
        n_before = len(self.seen)
        self.seen.update(_identities(events))
        if len(events):
            self.replies.append(events)
        if len(self.seen) > n_before:
            check_shape(len(self.seen), len(COLUMNS))
            self.service.progress(f"{len(self.seen):,} events received")
        return events

    def _unproven(
        self, selection: Parameters, times: pd.Series, start: pd.Timestamp, end: pd.Timestamp
    ) -> list[Window]:
        """Where events would be missing if a reply with these times had been cut short."""
        times = times[times.between(start, end)]
        if times.empty:
            return []
        first, last = times.min().floor("s"), times.max().ceil("s")
        if last - first <= _SECOND:
            around = [(start, first - _SECOND), (last + _SECOND, end)]
            self._require_nothing_in(selection, around, first)
            return []
        if times.is_monotonic_increasing or times.is_monotonic_decreasing:
            return [(last - _SECOND, end), (start, first + _SECOND)]
        middle = min(max(times.median().floor("s"), first + _SECOND), last - _SECOND)
        return [(middle, end), (start, middle)]

    def _require_nothing_in(
        self, selection: Parameters, around: list[Window], at: pd.Timestamp
    ) -> None:
        """A reply that lies within one second cannot be split, so it must have been whole."""
        n_before = len(self.seen)
        for early, late in around:
            if early < late:
                self._receive(selection, early, late)
        if len(self.seen) > n_before:
            raise InputError(
                f"it cuts its replies short, and has more events at {at:%Y-%m-%d %H:%M:%S} than "
                "fit in one. Nothing was saved. Narrow the zone or raise --min-magnitude."
            )


def _identities(events: pd.DataFrame) -> pd.Series:
    """A number that is the same for an event in every reply."""
    named = pd.util.hash_pandas_object(events[["id", "time"]], index=False)
    unnamed = pd.util.hash_pandas_object(events[COLUMNS], index=False)
    return named.mask(events["id"] == "", unnamed)
