"""Origin times in UTC, from one column or from several."""

from datetime import tzinfo

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import candidates, is_local, is_universal
from tamiz.seismic.catalogs.fields import Fields, mostly
from tamiz.seismic.catalogs.time_columns import MIDNIGHT, SPACED_CLOCK, find_time_columns
from tamiz.seismic.catalogs.time_values import (
    CARRIED,
    COMPACT_CLOCK,
    ODD_CLOCK,
    after,
    from_numbers,
    from_texts,
    spelled_out,
)
from tamiz.seismic.catalogs.timezones import in_utc
from tamiz.tables.cells import first_of
from tamiz.tables.dates import CLOCK, DATE, MONTHS, has_zone
from tamiz.tables.numbers import NUMBER

NO_TIME_OF_DAY = "events with no time of day put at midnight, their order within a day lost"

# Times, and whether each is known to be in UTC.
Times = tuple[pd.Series, pd.Series | bool]

# The day that spreadsheets and libraries put on a bare time of day.
_NO_DAY = "^(?:1899-12-3[01]|1900-01-01|1970-01-01)[T ]"
# Each part of a time of day: its length in seconds, and the unit that it divides.
_PARTS = {
    "hour": (3600, "D"),
    "minute": (60, "h"),
    "second": (1, "min"),
    "centisecond": (1e-2, "s"),
    "millisecond": (1e-3, "s"),
    "microsecond": (1e-6, "ms"),
}


def origin_times(fields: Fields, zone: tzinfo | None) -> pd.Series:
    """UTC times. `zone` applies to those that name none themselves."""
    find_time_columns(fields)
    source = _source(fields)
    times, zoned = _from_parts(fields) if source == "year" else _from_column(fields, source)
    used = [source]
    if _has_clock_apart(fields, source, times):
        _check_same_zone(fields, source)
        times, zoned = _with_clock(fields, times)
        used.append("time")
    elif source == "date" and "time" in fields.roles and not is_local(fields.heading("time")):
        fields.repairs.add(f"column {fields.roles['time']!r} not read (see --column)")
    times, parts = _with_parts(fields, times.dt.as_unit("us"))
    times = _on_24_hour_clock(fields, times)
    at_midnight = times == times.dt.normalize()
    if at_midnight.sum() > 0.5 * times.count():
        fields.repairs.add(NO_TIME_OF_DAY, at_midnight.sum())
    naive = times.notna() & ~np.asarray(zoned)
    if not naive.any():
        return times
    heading = " ".join(map(fields.heading, used + parts))
    return times.mask(naive, in_utc(fields, times[naive], heading, zone))


def _source(fields: Fields) -> str:
    """The role whose column holds the day."""
    roles = [role for role in ("time", "date", "year") if role in fields.roles]
    if "time" in roles and len(roles) > 1:
        sample = fields.sample(fields.roles["time"])
        sample = sample.str.replace(_NO_DAY, "", regex=True)
        whole = mostly(sample, f"{DATE}.*|-?[0-9]{{9,}}(?:\\.[0-9]*)?")
        decimal_years = "time" in fields.given and mostly(sample, r"[0-9]{4}\.[0-9]+")
        if not whole and not decimal_years:
            roles.remove("time")
    return min(roles, key=lambda r: (r not in fields.given, is_local(fields.heading(r))))


def _from_column(fields: Fields, source: str) -> Times:
    column = fields.column(source)
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True), column.dt.tz is not None
    sample = fields.sample(fields.roles[source])
    texts = spelled_out(fields.texts(source), sample)
    if mostly(texts[sample.index], NUMBER):
        return from_numbers(fields, fields.number(source))
    return from_texts(fields, texts), has_zone(texts)


def _from_parts(fields: Fields) -> Times:
    years = fields.checked("year", fields.number("year"))
    if "month" not in fields.roles or "day" not in fields.roles:
        if (years % 1 > 0).any():
            return from_numbers(fields, years)
        raise InputError(
            "it has a year but no month and day. Name them with --column month=NAME and "
            "--column day=NAME, or the whole date with --column time=NAME."
        )
    if (years < 100).any():
        raise InputError(f"{first_of(years, years < 100)} lacks its century. Write years in full.")
    month, day = _months(fields), fields.number("day")
    whole_day = fields.checked("day", np.floor(day))
    # A decimal year late in December can have been rounded up to the next one.
    rounded_up = (years % 1 == 0) & (month == 12) & (day > 27) & ((years % 1 > 0).mean() > 0.5)
    parts = [np.floor(years) - rounded_up, month, whole_day]
    year_text, month_text, day_text = (_digits(p, n) for p, n in zip(parts, (4, 2, 2), strict=True))
    days = (year_text + "-" + month_text + "-" + day_text).fillna("").rename(fields.roles["day"])
    return after(from_texts(fields, days), ((day - whole_day) * 86_400).round(3)), False


def _months(fields: Fields) -> pd.Series:
    texts = fields.texts("month")
    if texts.str.match("[A-Za-z]").any():
        for number, names in enumerate(MONTHS, start=1):
            texts = texts.str.replace(rf"(?i)^(?:{names})\.?$", str(number), regex=True)
    return fields.checked("month", fields.number("month", texts))


def _digits(numbers: pd.Series, width: int) -> pd.Series:
    return np.floor(numbers).astype("int64[pyarrow]").astype("str").str.pad(width, fillchar="0")


def _are_whole(times: pd.Series, unit: str) -> pd.Series:
    return (times == times.dt.floor(unit)) | times.isna()


def _has_clock_apart(fields: Fields, source: str, times: pd.Series) -> bool:
    """Whether the times are bare days, and the `time` column gives their time of day."""
    if source == "time" or "time" not in fields.roles or _are_whole(times, "D").mean() < 0.5:
        return False
    clocks = fields.sample(fields.roles["time"]).str.replace(MIDNIGHT, "", regex=True)
    # Beside a column of hours, it may be something else, such as a decimal year.
    return "hour" not in fields.roles or mostly(clocks, "[0-9]{1,2}:.*")


def _check_same_zone(fields: Fields, source: str) -> None:
    """A local day joined to a UTC clock would be a day out for some events."""
    day, clock = fields.roles[source], fields.roles["time"]
    if is_universal(day) and is_local(clock):
        raise InputError(
            f"{day!r} is in UTC, but {clock!r} is local. Name a date and a time of one zone with "
            "--column date=NAME and --column time=NAME."
        )
    if source in fields.given or is_universal(day) or not is_universal(clock):
        return
    has_rival = len(candidates(fields.names, "time")) > 1
    # Of two clocks, the date goes with the one that follows it.
    if is_local(day) or (has_rival and fields.beside(day) != clock):
        raise InputError(
            f"{clock!r} is in UTC, but {day!r} may be local. If it is UTC too, confirm with "
            f"--column {source}=NAME. If not, give the local --column time=NAME and --timezone."
        )
    fields.repairs.add(f"column {day!r} taken as UTC, like the time after it", has_rival)


def _with_clock(fields: Fields, days: pd.Series) -> Times:
    """Join days to the time of day in the `time` column."""
    clocks = fields.texts("time").str.replace(_NO_DAY, "", regex=True)
    clocks = clocks.mask(~_are_whole(days, "D"), "")
    sample = fields.sample(fields.roles["time"])
    blank = days.notna() & (clocks == "") & _are_whole(days, "D")
    fields.repairs.add("blank times of day read as midnight", blank.sum())
    if sample.str.fullmatch("0(?:[.,][0-9]+)?").all():
        # A spreadsheet keeps a time of day as a fraction of the day.
        return after(days, (fields.number("day", clocks) * 86_400).round(3)), False
    if mostly(sample, r"[0-9]{1,6}(?:\.[0-9]+)?"):
        clocks = _from_compact_clocks(fields, clocks)
    clocks = clocks.str.replace(f"^{SPACED_CLOCK}$", r"\1:\2:\3", regex=True)
    wrong = (clocks != "") & ~clocks.str.lower().str.fullmatch(f"{CLOCK}|{ODD_CLOCK}z?")
    fields.refuse(clocks, wrong, "is not a time of day. Write it as 15:30:00.")
    on_one_day = ("1970-01-01 " + clocks).str.strip().mask(wrong, "").rename(clocks.name)
    since_midnight = from_texts(fields, on_one_day) - pd.Timestamp("1970-01-01", tz="UTC")
    return days + since_midnight, has_zone(on_one_day)


def _from_compact_clocks(fields: Fields, clocks: pd.Series) -> pd.Series:
    """Clocks such as 1446 or 144618.1, from which a spreadsheet may have taken leading zeros."""
    if clocks.str.match("[0-9]{5}").any():
        padded, pattern, spelled = "00000" + clocks, COMPACT_CLOCK, r"\1:\2:\3"
    elif clocks.str.fullmatch("[0-9]{0,4}").all() and not fields.lenient:
        padded, pattern, spelled = "000" + clocks, "([0-9]{2})([0-9]{2})", r"\1:\2"
    else:
        return clocks
    return padded.str.replace(f"^0*{pattern}$", spelled, regex=True).mask(clocks == "", "")


def _with_parts(fields: Fields, times: pd.Series) -> tuple[pd.Series, list[str]]:
    """Add each column of hours, minutes or less that the times lack, and say which were added."""
    added: list[str] = []
    # A cell with a second of its own has said all that a column of seconds could repeat.
    stated = times
    for role, (seconds, unit) in _PARTS.items():
        if role not in fields.roles:
            continue
        lacking = _are_whole(stated, unit)
        if not lacking.all():
            lacking = _are_whole(stated, "D") & stated.notna() & ("hour" in fields.roles)
        if not lacking.any():
            continue
        _require_coarser_part(fields, role, stated)
        part = fields.checked(role, fields.number(role).where(lacking, 0))
        fields.repairs.add(f"missing {role}s read as 0", part.isna().sum())
        if role in ("minute", "second"):
            fields.repairs.add(CARRIED, ((part < 0) | (part >= 60)).sum())
        times = after(times, part * seconds)
        added.append(role)
        # So has one with a fraction, such as the hour 14.77 beside the minute 46.
        stated = stated.mask(part.fillna(0) % 1 != 0, times)
    return times, added


def _require_coarser_part(fields: Fields, role: str, stated: pd.Series) -> None:
    coarser = {"minute": "hour", "second": "minute"}.get(role)
    if coarser and coarser not in fields.roles and _are_whole(stated, "D").all():
        clocks = [fields.roles[each] for each in ("time", "date") if each in fields.roles]
        if not any(fields.sample(name).str.contains(":").any() for name in clocks):
            raise InputError(
                f"column {fields.roles[role]!r} has {role}s, but no column was recognised as the "
                f"{coarser}. Name it with --column {coarser}=NAME."
            )


def _on_24_hour_clock(fields: Fields, times: pd.Series) -> pd.Series:
    if "half of day" not in fields.roles:
        return times
    half, hours = fields.texts("half of day").str.lower().str.slice(0, 1), times.dt.hour
    shift = 1 * ((half == "p") & (hours < 12)) - 1 * ((half == "a") & (hours == 12))
    return after(times, shift * 12 * 3600)
