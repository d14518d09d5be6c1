"""What a catalog tells of a moment: the events known by then, and whether it reaches that far."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.seismic.options import date_text
from tamiz.seismic.quality import day_text
from tamiz.tables.dates import read_date

AN_INSTANT = 1e-7
"""Days. A forecast starts this long after its moment, so an event of that moment is known."""

_DATES_ONLY_SHARE = 0.9
_RECENT_EVENTS = 200
_ODD_SILENCE = 3


@dataclass(frozen=True)
class Known:
    """The events that had happened by a `moment`, which is day `at`.

    `until` is `at` or, after a silence too long to be real, the day of the last event.
    """

    catalog: pd.DataFrame
    moment: pd.Timestamp
    at: float
    until: float
    notices: list[str]

    @classmethod
    def by(cls, catalog: pd.DataFrame, when: object = None, end: float = math.inf) -> Known:
        """What was known at a time, or now, if the catalog is taken to stop at day `end`."""
        now = pd.Timestamp.now("UTC").floor("s")
        moment = now if when is None else read_date(date_text(when), "--at")
        known = catalog[(catalog["time"] <= moment) & (to_days(catalog["time"]) < end)]
        if (known["time"] == known["time"].dt.floor("D")).mean() > _DATES_ONLY_SHARE:
            # An event with a date and no time may have come at the very end of its day.
            known = known.assign(time=known["time"] + pd.Timedelta(days=1, milliseconds=-1))
            known = known[known["time"] <= moment]
        if known.empty:
            first = f" Its first is on {catalog['time'].min():%Y-%m-%d}." if len(catalog) else ""
            raise InputError(
                f"The catalog has no earthquake by {moment:%Y-%m-%d %H:%M}.{first} "
                "Give a later --at, or another catalog."
            )
        at = float(to_days(pd.Series([moment]))[0]) + AN_INSTANT
        days = to_days(known["time"].tail(_RECENT_EVENTS))
        silence, gaps = at - days[-1], np.append(np.diff(days), 0.0)
        ends = f"The catalog ends on {day_text(days[-1])}, {silence:,.0f} days before this time."
        if silence > max(1.0, _ODD_SILENCE * gaps.max()):
            notice = (
                f"{ends} The days since were taken as unknown, so this is little more than the "
                "long-run outlook. Update it with `tamiz fetch`, or give an earlier --at."
            )
            return cls(known, moment, at, float(days[-1]) + AN_INSTANT, [notice])
        notice = (
            f"{ends} If events since are missing, the probability may be far too low. "
            "Update it with `tamiz fetch`."
        )
        return cls(
            known, moment, at, at, [notice] if silence > max(1.0, np.quantile(gaps, 0.95)) else []
        )
