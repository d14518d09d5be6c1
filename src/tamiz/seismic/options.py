"""The options that every seismic command has. Importing them loads no numerical library."""

import math
import os
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from tamiz.core.options import Options, listed, option
lazy from tamiz.tables.dates import read_date

QUESTION, EVENTS = "What to forecast", "Which events to use"


def date_text(value: Any) -> str:
    """A date, a time or a year that was given to an option, as text."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def day_of(text: str, flag: str) -> float:
    """An option's date in days since 1970."""
    moment = read_date(text, flag)
    return (moment - moment.fromtimestamp(0, "UTC")).total_seconds() / 86_400


def _zones(value: object) -> list[str]:
    """A zone is a name, a file, "LAT,LON,RADIUS_KM", or those three numbers."""
    zones = listed(value)
    if zones and all(isinstance(part, Real) for part in zones):
        zones = [zones]
    texts = [",".join(map(str, listed(zone))) for zone in zones]
    return [str(Path(text).resolve()) if is_file(text) else text for text in texts]


def is_file(text: str) -> bool:
    """Unlike `Path.is_file`, this does not fail on text that is too long to be a file's name."""
    return os.path.isfile(text)  # noqa: PTH113


def zone_option() -> Any:
    """Declares `zone: list[str]`."""
    return option(
        QUESTION,
        "NAME|LAT,LON,KM|FILE",
        "A named zone, a circle, or a polygon in a GeoJSON or CSV file; by default the whole "
        "catalog.",
        [],
        parse=_zones,
    )


@dataclass(frozen=True, kw_only=True)
class EventOptions(Options):
    """Which of a zone's events are used."""

    mc: float | None = option(EVENTS, "M", "The magnitude of completeness; by default estimated.")
    start: str | None = option(
        EVENTS,
        "DATE",
        "The first day that is learned from; earlier events only trigger later ones. "
        "By default, early years are passed over if they are incomplete.",
        parse=date_text,
    )
    end: str | None = option(EVENTS, "DATE", "Leave out events from this time on.", parse=date_text)
    min_depth: float | None = option(EVENTS, "KM", "Leave out shallower events.")
    max_depth: float | None = option(EVENTS, "KM", "Leave out deeper events.")

    @property
    def start_day(self) -> float | None:
        return None if self.start is None else day_of(self.start, "--start")

    @property
    def end_day(self) -> float:
        return math.inf if self.end is None else day_of(self.end, "--end")
