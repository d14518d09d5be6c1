"""The ways in which catalogs write a time in one cell."""

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.fields import RANGES, Fields, mostly
from tamiz.tables.cells import first_of, fold
from tamiz.tables.dates import AmbiguousDatesError, read_dates

CARRIED = "minutes and seconds outside 0 to 59 carried over"
COMPACT_CLOCK = r"([0-9]{2})([0-9]{2})([0-9]{2}(?:\.[0-9]+)?Z?)"
ODD_CLOCK = r"([0-9]{1,2}): ?(-?[0-9]{1,2})(?:: ?(-?[0-9]{0,2}(?:[.,][0-9]+)?))?"

_COMPACT_DAY = "([12][0-9]{3})(0[1-9]|1[0-2])([0-3][0-9])"
# Without seconds these are as long as a count since 1970, so they must be in recent centuries.
_COMPACT_MINUTE = "((?:19|20)[0-9]{2})(0[1-9]|1[0-2])([0-3][0-9])[T ]?([0-2][0-9])([0-5][0-9])?"
_NEEDS_CARRYING = "[T ](?:24:|[0-9]{1,2}:(?:[-6-9 ][0-9]|[0-9]{1,2}:(?:[6-9][0-9]|[- ])))"
# Counts of days, by the count on 1 January 1970 and the least that is taken for a date.
_DAY_COUNTS = {"a spreadsheet's": (25_569, 3000), "MATLAB's": (719_529, 500_000)}


def after(times: pd.Series, seconds: pd.Series) -> pd.Series:
    """Times moved on by so many seconds, or not at all where those are missing."""
    return times + pd.to_timedelta((seconds.fillna(0) * 1e6).round().astype("int64"), unit="us")


def spelled_out(texts: pd.Series, sample: pd.Series) -> pd.Series:
    """Dates with their separators put in, and without a place written after them."""
    if mostly(sample, f"{_COMPACT_DAY}(?:[T _]?{COMPACT_CLOCK})?"):
        return texts.str.replace(
            f"^{_COMPACT_DAY}[T _]?{COMPACT_CLOCK}$", r"\1-\2-\3 \4:\5:\6", regex=True
        ).str.replace(f"^{_COMPACT_DAY}$", r"\1-\2-\3", regex=True)
    if mostly(sample, _COMPACT_MINUTE):
        texts = texts.str.replace(f"^{_COMPACT_MINUTE}$", r"\1-\2-\3 \4:\5", regex=True)
        return texts.str.replace(":$", ":00", regex=True)
    if mostly(sample, ".* [0-9]+ km .*"):
        return texts.str.replace(" [0-9]+ km .*", "", regex=True)
    return texts


def from_texts(fields: Fields, texts: pd.Series) -> pd.Series:
    """Times from dates that may have a time of day, with empty cells missing."""
    present = texts[texts != ""]
    odd = present[present.str.contains(_NEEDS_CARRYING)]
    if odd.empty:
        return _read(fields, present).reindex(texts.index)
    parts = odd.str.extract(ODD_CLOCK).replace(",", ".", regex=True)
    minutes, seconds = (pd.to_numeric(parts[at], errors="coerce").fillna(0) for at in (1, 2))
    can_carry = minutes.between(*RANGES["minute"]) & seconds.between(*RANGES["second"])
    # The rest are left as they are, to be refused like any other impossible date.
    on_the_hour = odd[can_carry].str.replace(ODD_CLOCK, r"\1:00:00", n=1, regex=True)
    present = present.mask(present.index.isin(on_the_hour.index), on_the_hour)
    fields.repairs.add(CARRIED, can_carry.sum())
    carried = (60 * minutes + seconds).reindex(texts.index)
    return after(_read(fields, present).reindex(texts.index), carried)


def _read(fields: Fields, texts: pd.Series) -> pd.Series:
    try:
        return read_dates(texts, fields.options.date_order, fields.repairs)
    except InputError as error:
        if fields.lenient:
            return pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        if not (isinstance(error, AmbiguousDatesError) and fold(texts.name).startswith("fecha")):
            raise
    note = "dates under a Spanish heading read day first (see --date-order)"
    fields.repairs.add(note, len(texts))
    return read_dates(texts, "dmy", fields.repairs)


def from_numbers(fields: Fields, numbers: pd.Series) -> tuple[pd.Series, bool]:
    """Decimal years, serial days, or seconds or milliseconds since 1970; and whether in UTC."""
    largest = numbers.abs().max()
    if numbers.min() >= 1000 and largest < 3000:
        years = np.floor(numbers)
        start, end = _new_year(years), _new_year(years + 1)
        return (start + (end - start) * (numbers - years)).dt.round("ms"), True
    # A count that reaches years into the future is of something else, such as Julian days.
    next_year = pd.Timestamp.now("UTC").timestamp() / 86_400 + 366
    for whose, (in_1970, least) in _DAY_COUNTS.items():
        if numbers.min() >= least and largest <= in_1970 + next_year:
            fields.repairs.add(f"times read as {whose} serial days", numbers.count())
            milliseconds = ((numbers - in_1970) * 86_400_000).round()
            return pd.to_datetime(milliseconds, unit="ms", utc=True), False
    if not 1e8 < largest < 1e13 or 4e9 < largest < 1e11:
        raise InputError(
            f"{first_of(numbers, numbers.abs() == largest)} is not a date, a decimal year, a "
            "spreadsheet's serial day, or seconds or milliseconds since 1970. Write times as "
            "2010-04-03 15:30:00, or name another column with --column time=NAME."
        )
    microseconds = (numbers * (1e3 if largest >= 1e11 else 1e6)).round()
    return pd.to_datetime(microseconds, unit="us", utc=True), True


def _new_year(years: pd.Series) -> pd.Series:
    starts = (years.to_numpy() - 1970).astype("datetime64[Y]").astype("datetime64[us]")
    return pd.Series(starts, index=years.index).dt.tz_localize("UTC")
