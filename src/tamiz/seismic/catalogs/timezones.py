"""Turning a catalog's local times into UTC."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import OFFSET, is_local, is_universal
from tamiz.seismic.catalogs.fields import Fields

_EXAMPLE = "such as America/Santiago or +09:00"
# The downloads of JMA's intensity database are in Japan Standard Time.
_JMA_HEADING = "地震の発生"
# Brackets that hold more than a pattern such as hh:mm:ss may name a zone, as "(Beijing)" does.
_REMARK = r"(?i)[(\[][^)\]]*[^\W\dymdhs]"


def parse_timezone(text: str) -> tzinfo:
    """A zone given by name, such as America/Santiago, or as an offset, such as +09:00."""
    offset = re.fullmatch(r"(?:UTC|GMT)?([-+]?)(1[0-4]|0?[0-9])(?::?([0-5][0-9]))?", text)
    if offset:
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-shift if offset[1] == "-" else shift)
    try:
        return ZoneInfo("UTC" if text.upper() in ("Z", "UT", "UTC") else text)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise InputError(
            f"--timezone {text!r} is not known. Use a name or an offset, {_EXAMPLE}."
        ) from None


def in_utc(fields: Fields, times: pd.Series, heading: str, given: tzinfo | None) -> pd.Series:
    """Times whose cells name no zone, moved from the one that the file or the user states."""
    if is_universal(heading):
        return times
    if offset := re.search(OFFSET, heading):
        return _converted(fields, times, parse_timezone(offset[1].replace(" ", "")))
    if given:
        return _converted(fields, times, given)
    if _JMA_HEADING in heading:
        return _converted(fields, times, parse_timezone("+09:00"))
    stated = fields.texts("timezone")[times.index]
    # ComCat's tz is the offset at the epicentre in minutes, and its times are UTC all the same.
    if (stated != "").any() and not stated.str.fullmatch("-?[0-9]*0(?:.0)?|").all():
        groups = times.groupby(stated)
        moved = [_converted(fields, part, _stated(fields, str(text))) for text, part in groups]
        return pd.concat(moved).reindex(times.index)
    if is_local(heading):
        raise InputError(
            f"its times are local ({' '.join(heading.split())!r}). "
            f"Name their zone with --timezone, {_EXAMPLE}."
        )
    if re.search(_REMARK, heading):
        note = f"times under {' '.join(heading.split())!r} read as UTC (see --timezone)"
        fields.repairs.add(note, len(times))
    return times


def _stated(fields: Fields, text: str) -> tzinfo:
    try:
        return parse_timezone(text or "UTC")
    except InputError:
        raise InputError(
            f"column {fields.roles['timezone']!r} gives the time zone as {text[:60]!r}, which is "
            f"not known. Name the zone with --timezone, {_EXAMPLE}."
        ) from None


def _converted(fields: Fields, times: pd.Series, zone: tzinfo) -> pd.Series:
    # The hour that repeats when clocks go back is taken as standard time.
    standard = np.zeros(len(times), dtype=bool)
    local = times.dt.tz_localize(None).dt.tz_localize(
        zone, ambiguous=standard, nonexistent=timedelta(hours=1)
    )
    converted = local.dt.tz_convert("UTC")
    fields.repairs.add("local times converted to UTC", (converted != times).sum())
    return converted
