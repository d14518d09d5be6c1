"""Origin times in UTC, from one column or from several."""

from __future__ import annotations

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import candidates, is_local, is_universal
from tamiz.seismic.catalogs.fields import Fields
from tamiz.tables.cells import first_of, fold
from tamiz.tables.dates import CLOCK, DATE, AmbiguousDatesError, has_zone, read_dates
from tamiz.tables.numbers import NUMBER

NO_TIME_OF_DAY = "events with no time of day put at midnight, their order within a day lost"

# Times, and whether each is known to be in UTC.
Times = tuple[pd.Series, pd.Series | bool]

_MIDNIGHT = "[T ]00:00(?::00)?$"
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_COMPACT_DAY = "([12][0-9]{3})(0[1-9]|1[0-2])([0-3][0-9])"
_COMPACT_CLOCK = r"([0-9]{2})([0-9]{2})([0-9]{2}(?:\.[0-9]+)?Z?)"


def parse_timezone(text: str) -> tzinfo:
    """A zone given by name, such as America/Santiago, or as an offset, such as +09:00."""
    offset = re.fullmatch(r"(?:UTC)?([-+]?)(1[0-4]|0?[0-9])(?::?([0-5][0-9]))?", text)
    if offset:
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-shift if offset[1] == "-" else shift)
    try:
        return ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"--timezone {text!r} is not known. Use a name such as America/Santiago or an "
            "offset such as +09:00."
        ) from None


def origin_times(fields: Fields, zone: tzinfo | None) -> pd.Series:
    """UTC times. `zone` applies to those that name none themselves."""
    source = _source(fields)
    column = fields.column(source)
    if source == "year":
        times, zoned = _from_parts(fields)
    elif column.dtype.kind == "M" and not _has_clock_apart(fields, source):
        times, zoned = pd.to_datetime(column, utc=True), column.dt.tz is not None
    else:
        times, zoned = _from_texts(fields, source)
    times = times.dt.as_unit("us")
    at_midnight = times == times.dt.normalize()
    if at_midnight.sum() > 0.5 * times.count():
        fields.repairs.add(NO_TIME_OF_DAY, at_midnight.sum())
    naive = times.notna() & ~np.asarray(zoned)
    return _in_utc(fields, source, times, naive, zone) if naive.any() else times


def _mostly(texts: pd.Series, pattern: str) -> bool:
    return bool(texts[texts != ""].head(1000).str.fullmatch(pattern).mean() > 0.5)


def _source(fields: Fields) -> str:
    """The role whose column holds the day."""
    roles = [role for role in ("time", "date", "year") if role in fields.roles]
    if "time" in roles and len(roles) > 1:
        sample = fields.texts("time", 1000)
        whole = _mostly(sample, f"{DATE}.*|-?[0-9]{{9,}}(?:\\.[0-9]*)?")
        if not whole and ("time" not in fields.given or _has_clock_apart(fields, roles[1])):
            roles.remove("time")
    return min(roles, key=lambda r: (r not in fields.given, is_local(fields.heading(r))))


def _has_clock_apart(fields: Fields, source: str) -> bool:
    if source == "time" or not {"time", "hour"} & set(fields.roles):
        return False
    if source == "year":
        return True
    days = fields.texts(source, 1000).str.replace(_MIDNIGHT, "", regex=True)
    return not _mostly(days, ".*:.*|[0-9T ]{14,}.*")


def _from_texts(fields: Fields, source: str) -> Times:
    texts = fields.texts(source)
    if _mostly(texts, f"{_COMPACT_DAY}(?:[T ]?{_COMPACT_CLOCK})?"):
        texts = texts.str.replace(
            f"^{_COMPACT_DAY}[T ]?{_COMPACT_CLOCK}$", r"\1-\2-\3 \4:\5:\6", regex=True
        ).str.replace(f"^{_COMPACT_DAY}$", r"\1-\2-\3", regex=True)
    elif _mostly(texts, NUMBER):
        return _from_numbers(fields.number(source)), True
    elif _mostly(texts, f"{DATE} [0-9]+ km .*"):
        texts = texts.str.replace(" [0-9]+ km .*", "", regex=True)
    if not _has_clock_apart(fields, source):
        return _read(fields, texts), has_zone(texts)
    return _with_clock(fields, texts.str.replace(_MIDNIGHT, "", regex=True), source)


def _with_clock(fields: Fields, days: pd.Series, source: str) -> Times:
    """Join days to the time of day, which is in one column or in three."""
    clocks = fields.texts("time").mask(days.str.contains(":"), "")
    if "time" not in fields.roles or (
        "hour" in fields.roles and not _mostly(clocks, ".*:.*|.{5,}")
    ):
        return _read(fields, days) + _time_of_day(fields), False
    if _mostly(clocks, r"[0-9]{5,6}(?:\.[0-9]+)?"):
        digits = ("00000" + clocks).mask(clocks == "", "")
        clocks = digits.str.replace(f"^0*{_COMPACT_CLOCK}$", r"\1:\2:\3", regex=True)
    wrong = (clocks != "") & ~clocks.str.lower().str.fullmatch(CLOCK)
    if wrong.any():
        raise InputError(f"{first_of(clocks, wrong)} is not a time of day. Write it as 15:30:00.")
    _check_same_zone(fields, source)
    texts = (days + " " + clocks).str.strip().mask(days == "", "").rename(days.name)
    blank = (texts != "") & ~texts.str.contains(":")
    fields.repairs.add("blank times of day read as midnight", blank.sum())
    return _read(fields, texts), has_zone(texts)


def _check_same_zone(fields: Fields, source: str) -> None:
    """A local day joined to a UTC clock would be a day out for some events."""
    day, clock = fields.roles[source], fields.roles["time"]
    if source in fields.given or is_universal(day) or not is_universal(clock):
        return
    if is_local(day) or len(candidates(list(fields.cells.frame.columns), "time")) > 1:
        raise InputError(
            f"{clock!r} is in UTC, but {day!r} may be local. If it is UTC too, confirm with "
            f"--column {source}=NAME. If not, give the local --column time=NAME and --timezone."
        )


def _read(fields: Fields, texts: pd.Series) -> pd.Series:
    present = texts[texts != ""]
    try:
        times = read_dates(present, fields.options.date_order, fields.repairs)
    except AmbiguousDatesError:
        if not fold(texts.name).startswith("fecha"):
            raise
        times = read_dates(present, "dmy", fields.repairs)
        note = "dates under a Spanish heading read day first (see --date-order)"
        fields.repairs.add(note, len(present))
    return times.reindex(texts.index)


def _from_numbers(numbers: pd.Series) -> pd.Series:
    """Decimal years, or seconds or milliseconds since 1970."""
    largest = numbers.abs().max()
    if numbers.min() >= 1000 and largest < 3000:
        years = np.floor(numbers)
        start, end = _new_year(years), _new_year(years + 1)
        return (start + (end - start) * (numbers - years)).dt.round("ms")
    if not 1e8 < largest < 1e13 or 4e9 < largest < 1e11:
        raise InputError(
            f"{first_of(numbers, numbers.abs() == largest)} is not a date, a decimal year, or "
            "seconds or milliseconds since 1970. Write times as 2010-04-03 15:30:00, or name "
            "another column with --column time=NAME."
        )
    microseconds = (numbers * (1e3 if largest >= 1e11 else 1e6)).round()
    return pd.to_datetime(microseconds, unit="us", utc=True)


def _new_year(years: pd.Series) -> pd.Series:
    starts = (years.to_numpy() - 1970).astype("datetime64[Y]").astype("datetime64[us]")
    return pd.Series(starts, index=years.index).dt.tz_localize("UTC")


def _from_parts(fields: Fields) -> Times:
    years = fields.checked("year", fields.number("year"))
    if "month" not in fields.roles or "day" not in fields.roles:
        if (years % 1 > 0).any():
            return _from_numbers(years), True
        raise InputError(
            "it has a year but no month and day. Name them with --column month=NAME and "
            "--column day=NAME, or the whole date with --column time=NAME."
        )
    if (years < 100).any():
        raise InputError(f"{first_of(years, years < 100)} lacks its century. Write years in full.")
    month, day = (fields.checked(role, fields.number(role)) for role in ("month", "day"))
    # A decimal year late in December can have been rounded up to the next one.
    rounded_up = (years % 1 == 0) & (month == 12) & (day > 27) & ((years % 1 > 0).mean() > 0.5)
    parts = [np.floor(years) - rounded_up, month, day]
    year_text, month_text, day_text = (_digits(p, n) for p, n in zip(parts, (4, 2, 2), strict=True))
    days = (year_text + "-" + month_text + "-" + day_text).fillna("").rename(fields.roles["day"])
    return _with_clock(fields, days, "year")


def _digits(numbers: pd.Series, width: int) -> pd.Series:
    return np.floor(numbers).astype("int64[pyarrow]").astype("str").str.pad(width, fillchar="0")


def _time_of_day(fields: Fields) -> pd.Series:
    seconds = pd.Series(0.0, index=fields.cells.frame.index)
    for role in _SECONDS.keys() & fields.roles.keys():
        part = fields.checked(role, fields.number(role))
        fields.repairs.add(f"missing {role}s read as 0", part.isna().sum())
        if role == "second":
            fields.repairs.add("60th seconds carried into the next minute", (part >= 60).sum())
        seconds += part.fillna(0) * _SECONDS[role]
    return pd.to_timedelta((seconds * 1e6).round().astype("int64"), unit="us")


def _in_utc(
    fields: Fields, source: str, times: pd.Series, naive: pd.Series, zone: tzinfo | None
) -> pd.Series:
    heading = fields.heading(source)
    if _has_clock_apart(fields, source):
        heading += f" {fields.heading('time')} {fields.heading('hour')}"
    if is_universal(heading) or (zone is None and not is_local(heading)):
        return times
    if zone is None:
        raise InputError(
            f"its times are local ({' '.join(heading.split())!r}). Name their zone with "
            "--timezone, such as America/Santiago or +09:00."
        )
    # The hour that repeats when clocks go back is taken as standard time.
    standard = np.zeros(len(times), dtype=bool)
    local = times.dt.tz_localize(None).dt.tz_localize(
        zone, ambiguous=standard, nonexistent=timedelta(hours=1)
    )
    fields.repairs.add("local times converted to UTC", naive.sum())
    return times.mask(naive, local.dt.tz_convert("UTC"))
