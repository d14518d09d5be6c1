"""Saving a catalog from an FDSN event service, and keeping it up to date."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.files import write_whole
from tamiz.seismic.catalogs.download import Download, boxes
from tamiz.seismic.catalogs.reading import COLUMNS, every_event
from tamiz.seismic.catalogs.service import Progress, connected, spelled
from tamiz.seismic.zones import Zone
from tamiz.tables.dates import read_date
from tamiz.tables.files import naming
from tamiz.tables.sources import load

USGS = "https://earthquake.usgs.gov"
# Agencies revise recent events, so an update downloads these days again.
REVISED_DAYS = 30

_LABELS = ["type", "id", "magnitude_type"]
_SAVED = [*COLUMNS, *_LABELS]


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
        return replace(self, start=spelled(start), end=spelled(end))


def fetch_catalog(query: Query, out: Path, timeout: float, progress: Progress) -> int:
    """Download events to a new CSV file, with the query beside it, and count them."""
    if out.exists():
        raise InputError(f"{out} exists. Add --update to bring it up to date, or name a new file.")
    query = query.settled()
    _check_writable(out)
    events = _download(query, timeout, progress)
    if events is None or (events["withdrawn"] != "").all():
        raise InputError(
            "The service has no such events, so nothing was saved. "
            "Widen the zone or the dates, or lower --min-magnitude."
        )
    return _save(events, query, out)


def update_catalog(
    out: Path, end: str | None, restated: Mapping[str, Any], timeout: float, progress: Progress
) -> int:
    """Extend a file from `fetch_catalog` to `end` or the present, and count its events.

    `restated` holds any fields of `Query` that the user gave again, which must not differ.
    """
    earlier = _recall(out)
    if replace(earlier, **restated).settled() != earlier:
        raise InputError(
            f"{out} was fetched with another zone, start, magnitude or service, listed in "
            f"{_query_file(out).name}. Leave those options out, or name a new file."
        )
    query = replace(earlier, end=end).settled()
    if str(query.end) < str(earlier.end):
        raise InputError(f"{out} already reaches {earlier.end}. Give a later --end, or none.")
    with naming(out):
        content = load(out)
        header = content.partition(b"\n")[0].decode().strip().split(",")
        if not set(header) <= set(_SAVED) or not set(header) >= {*COLUMNS, "type", "id"}:
            raise InputError("its columns have been changed, and would be lost. Fetch a new file.")
        events = every_event(content)
    _check_writable(out)
    since = query.start
    if events["time"].count():
        reached = min(pd.Timestamp(earlier.end, tz="UTC"), events["time"].max())
        since = max(since, spelled(reached - pd.Timedelta(days=REVISED_DAYS)))
    recent = _download(replace(query, start=since), timeout, progress)
    events = events[events["time"] < pd.Timestamp(since, tz="UTC")]
    if recent is not None:
        revised = events["id"].isin(recent["id"]) & (events["id"] != "")
        events = pd.concat([events[~revised], recent])
    return _save(events, query, out)


def _download(query: Query, timeout: float, progress: Progress) -> pd.DataFrame | None:
    start, end = (pd.Timestamp(moment, tz="UTC") for moment in (query.start, query.end))
    least = {}
    if query.min_magnitude is not None:
        # Some services, GeoNet among them, leave out the events that have exactly the minimum.
        least["minmagnitude"] = round(query.min_magnitude - 1e-6, 6)
    with naming(query.url), connected(query.url, timeout, progress) as service:
        download = Download(service)
        for box in boxes(query.zone):
            download.add(box | least, start, end)
    events = download.events()
    if events is None:
        return None
    placed = events[["time", "latitude", "longitude"]].notna().all(axis=1)
    if not placed.all():
        progress(f"{(~placed).sum():,} events without a readable time or epicentre left out")
    events = events[placed]
    for name in _LABELS:
        # A spreadsheet would run a service's text that starts like a formula.
        events[name] = events[name].str.lstrip("=+-@\t\r ")
    return events[query.zone.contains(events)] if query.zone else events


def _save(events: pd.DataFrame, query: Query, out: Path) -> int:
    kept = events.loc[events["withdrawn"] == "", _SAVED].sort_values("time", kind="stable")
    text = kept.to_csv(index=False, date_format="%Y-%m-%dT%H:%M:%S.%fZ", lineterminator="\n")
    with _writing(out):
        write_whole(out, text)
        write_whole(_query_file(out), json.dumps(asdict(query), indent=2) + "\n")
    return len(kept)


def _query_file(out: Path) -> Path:
    return out.with_name(f"{out.name}.query.json")


def _recall(out: Path) -> Query:
    try:
        saved = json.loads(_query_file(out).read_text(encoding="utf-8"))
        return Query(**saved | {"zone": saved["zone"] and Zone(**saved["zone"])}).settled()
    except OSError, ValueError, TypeError, KeyError:
        raise InputError(
            f"{_query_file(out)} is missing or damaged, so it is not known what {out.name} holds. "
            "Fetch a new file without --update."
        ) from None


def _check_writable(out: Path) -> None:
    """Find an unusable folder before a long download."""
    with _writing(out):
        tempfile.TemporaryFile(dir=out.parent).close()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Use another.") from None
