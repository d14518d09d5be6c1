"""Downloading a catalog from an FDSN event service (fdsnws-event 1.2)."""

from __future__ import annotations

import json
import math
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import httpx
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.reading import COLUMNS, every_event
from tamiz.seismic.zones import EARTH_RADIUS_KM, Zone
from tamiz.tables.dates import read_date
from tamiz.tables.files import check_shape, check_size, naming, to_utf8
from tamiz.tables.sources import load

USGS = "https://earthquake.usgs.gov"
# Agencies revise recent events, so an update downloads these days again.
REVISED_DAYS = 30

_SAVED = [*COLUMNS, "type", "id"]
_PAGE = 10_000
_SMALLEST_PAGE = 50
_PAUSES = (1, 3, 9)
_LONGEST_PAUSE = 60
_TRANSIENT = {408, 429, 500, 502, 503, 504}

Progress = Callable[[int], object]


@dataclass(frozen=True)
class Query:
    """What to download. Times are UTC, and an `end` of None is the present."""

    start: str
    end: str | None = None
    zone: Zone | None = None
    min_magnitude: float | None = None
    url: str = USGS

    def settled(self) -> Query:
        """The query with both times spelled as the specification asks."""
        start = read_date(self.start, "--start")
        end = pd.Timestamp.now("UTC") if self.end is None else read_date(self.end, "--end")
        if start >= end:
            raise InputError(f"--start ({start}) must come before --end ({end}).")
        return replace(self, start=_spelled(start), end=_spelled(end))

    def parameters(self) -> dict[str, Any]:
        chosen: dict[str, Any] = {"starttime": self.start, "endtime": self.end}
        if self.zone and self.zone.radius_km:
            # A little wider than the zone, because services differ on the shape of the Earth.
            degrees = math.degrees(1.01 * self.zone.radius_km / EARTH_RADIUS_KM)
            chosen["latitude"], chosen["longitude"] = self.zone.latitude, self.zone.longitude
            chosen["maxradius"] = min(round(degrees, 5), 180)
        if self.min_magnitude is not None:
            chosen["minmagnitude"] = self.min_magnitude
        return chosen


def fetch_catalog(
    query: Query, out: Path, *, timeout: float = 120, progress: Progress | None = None
) -> int:
    """Download events to a new CSV file, with the query beside it, and count them."""
    if out.exists():
        raise InputError(f"{out} exists. Add --update to bring it up to date, or name a new file.")
    query = query.settled()
    with _replacing(out) as draft:
        events = _download(query, timeout, progress)
        if events.empty:
            raise InputError(
                "The service has no such events, so nothing was saved. "
                "Widen the zone or the dates, or lower --min-magnitude."
            )
        _write(events, draft)
    _remember(query, out)
    return len(events)


def update_catalog(
    out: Path,
    end: str | None = None,
    *,
    expected: dict[str, Any] | None = None,
    timeout: float = 120,
    progress: Progress | None = None,
) -> int:
    """Extend a file from `fetch_catalog` to `end` or the present, and count its events.

    `expected` holds any fields of `Query` that the user stated again, which must not differ.
    """
    earlier = _recall(out)
    if replace(earlier, **expected or {}).settled() != earlier:
        raise InputError(
            f"{out} was fetched with another zone, start, magnitude or service, listed in "
            f"{_query_file(out).name}. Leave those options out, or name a new file."
        )
    query = replace(earlier, end=end).settled()
    if str(query.end) < str(earlier.end):
        raise InputError(f"{out} already reaches {earlier.end}. Give a later --end, or none.")
    with naming(out):
        content = load(out)
        if content.splitlines()[:1] != [",".join(_SAVED).encode()]:
            raise InputError("its columns have been changed, and would be lost. Fetch a new file.")
        events = every_event(content)
    reached = min(pd.Timestamp(earlier.end, tz="UTC"), events["time"].max())
    since = max(query.start, _spelled(reached - pd.Timedelta(days=REVISED_DAYS)))
    with _replacing(out) as draft:
        recent = _download(replace(query, start=since), timeout, progress)
        if not recent.empty:
            revised = events["id"].isin(recent["id"]) & (events["id"] != "")
            older = events["time"] < pd.Timestamp(since, tz="UTC")
            events = pd.concat([events[older & ~revised], recent])
        _write(events, draft)
    _remember(query, out)
    return len(events)


def _spelled(moment: pd.Timestamp) -> str:
    return moment.tz_localize(None).isoformat(timespec="seconds")


def _query_file(out: Path) -> Path:
    return out.with_name(f"{out.name}.query.json")


def _remember(query: Query, out: Path) -> None:
    with _replacing(_query_file(out)) as draft:
        draft.write_text(json.dumps(asdict(query), indent=2) + "\n", encoding="utf-8")


def _recall(out: Path) -> Query:
    try:
        saved = json.loads(_query_file(out).read_text(encoding="utf-8"))
        return Query(**saved | {"zone": saved["zone"] and Zone(**saved["zone"])}).settled()
    except (OSError, ValueError, TypeError, KeyError):
        raise InputError(
            f"{_query_file(out)} is missing or damaged, so it is not known what {out.name} holds. "
            "Fetch a new file without --update."
        ) from None


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A file to write that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        # Tried at once, so that an unusable folder is known before a long download.
        draft.touch()
        draft.unlink()
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Use another.") from None


def _write(events: pd.DataFrame, path: Path) -> None:
    events = events[_SAVED].sort_values("time", kind="stable")
    for name in ("type", "id"):
        # A spreadsheet would run a service's text that starts like a formula.
        events[name] = events[name].str.lstrip("=+-@\t\r ")
    events.to_csv(path, index=False, date_format="%Y-%m-%dT%H:%M:%S.%fZ", lineterminator="\n")


def _download(query: Query, timeout: float, progress: Progress | None) -> pd.DataFrame:
    pages: list[pd.DataFrame] = []
    n_events = 0
    with httpx.Client(timeout=timeout, follow_redirects=True) as client, naming(query.url):
        service = _Service(client, _endpoint(query.url), query.parameters(), timeout)
        # A short page need not be the last, since a service may have a lower limit of its own.
        while not (page := service.page(offset=n_events + 1)).empty:
            if pages and page.equals(pages[-1]):
                if len(page) == service.limit:
                    raise InputError("it cannot send a catalog in pages. Ask for fewer events.")
                break
            pages.append(page)
            n_events += len(page)
            check_shape(n_events, len(_SAVED))
            if progress:
                progress(n_events)
    if not pages:
        return page
    events = pd.concat(pages, ignore_index=True)
    return events[~events.duplicated(["id", "time"], keep="last") | (events["id"] == "")]


def _endpoint(url: str) -> str:
    """The query address, given it, the service's address or just the host's."""
    if not url.startswith(("http://", "https://")) or "?" in url:
        raise InputError("--url must start with https:// or http:// and hold no query.")
    base = url.rstrip("/").removesuffix("/query")
    if not base.endswith("/event/1"):
        base = base.removesuffix("/event").removesuffix("/fdsnws") + "/fdsnws/event/1"
    return f"{base}/query"


@dataclass
class _Service:
    """One query to a service, adapted to what that service accepts."""

    client: httpx.Client
    endpoint: str
    parameters: dict[str, Any]
    timeout: float
    limit: int = _PAGE
    # QuakeML first: the text format need not say which events are quarry blasts.
    format: str = "xml"

    def page(self, offset: int) -> pd.DataFrame:
        paging = {"orderby": "time-asc", "limit": self.limit, "offset": offset}
        status, body = self._get(self.parameters | paging | {"format": self.format})
        if status == 204 or (status == 200 and not body.strip()):
            return pd.DataFrame(columns=_SAVED)
        if status == 200:
            with naming("its reply is not a catalog"):
                return every_event(to_utf8(body))
        reason = " ".join(body[:2000].decode(errors="replace").split())[:300]
        complaint = reason.partition("Request:")[0].lower() if status == 400 else ""
        if (status == 413 or "limit" in complaint) and self.limit > _SMALLEST_PAGE:
            self.limit //= 2
        elif "format" in complaint and self.format == "xml":
            self.format = "text"
        else:
            raise InputError(f"it answered HTTP {status}: {reason!r}. Check --url and the query.")
        return self.page(offset)

    def _get(self, parameters: dict[str, Any]) -> tuple[int, bytes]:
        for pause in (*_PAUSES, None):
            asked = ""
            try:
                with self.client.stream("GET", self.endpoint, params=parameters) as response:
                    if response.status_code not in _TRANSIENT:
                        return response.status_code, self._body(response)
                    failure = f"HTTP {response.status_code}"
                    asked = response.headers.get("Retry-After", "")
            except (httpx.InvalidURL, UnicodeError) as error:
                raise InputError(f"this is not an address ({error}). Check --url.") from None
            except httpx.HTTPError as error:
                failure = f"{type(error).__name__}: {error}"
            if pause is not None:
                time.sleep(min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else pause)
        raise InputError(
            f"no answer in {len(_PAUSES) + 1} tries ({failure}). Nothing was saved. "
            "Check the address and the connection, raise --timeout, or try later."
        )

    def _body(self, response: httpx.Response) -> bytes:
        """The whole reply. The client's time-out alone would let a trickle go on for ever."""
        deadline = time.monotonic() + 10 * self.timeout
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            check_size(len(body))
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the reply is too slow")
        return bytes(body)
