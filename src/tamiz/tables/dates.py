"""Dates and times in their usual spellings, English and Spanish."""

import re

import pandas as pd

from tamiz.core.errors import AmbiguityError, InputError
from tamiz.tables.cells import Repairs, first_of
from tamiz.tables.options import DATE_ORDERS

MONTHS = (
    "jan|january|ene|enero",
    "feb|february|febrero",
    "mar|march|marzo",
    "apr|april|abr|abril",
    "may|mayo",
    "jun|june|junio",
    "jul|july|julio",
    "aug|august|ago|agosto",
    "sep|sept|september|set|septiembre|setiembre",
    "oct|october|octubre",
    "nov|november|noviembre",
    "dec|december|dic|diciembre",
)
WEEKDAYS = (
    "mon|monday|lun|lunes",
    "tue|tues|tuesday|mar|martes",
    "wed|wednesday|mie|miercoles",
    "thu|thur|thurs|thursday|jue|jueves",
    "fri|friday|vie|viernes",
    "sat|saturday|sab|sabado",
    "sun|sunday|dom|domingo",
)

_N = "[0-9]{1,2}"
_YEAR = "[0-9]{4}"
_ANY_YEAR = f"(?:{_YEAR}|[0-9]{{2}})"
_NAME = f"(?:{'|'.join(MONTHS)})"
_GAP = "(?:[-/., ]+(?:del? )?)"
_ORDINAL = "(?:st|nd|rd|th)?"
_ZONE = f"(?: ?(?:z|utc|gmt))?(?: ?[-+]{_N}(?::?[0-9]{{2}})?)?"
CLOCK = rf"{_N}:{_N}(?::{_N}(?:[.,][0-9]+)?)?(?: ?[ap]\.? ?m\.?)?{_ZONE}"
_DAY = (
    f"{_YEAR}[-/.]{_N}[-/.]{_N}|{_N}[-/.]{_N}[-/.]{_ANY_YEAR}|{_YEAR}{_GAP}{_NAME}{_GAP}{_N}"
    f"|{_N}{_ORDINAL}{_GAP}?{_NAME}{_GAP}?{_ANY_YEAR}|{_NAME}{_GAP}{_N}{_ORDINAL}{_GAP}{_ANY_YEAR}"
)
_AT = "(?:t| - |,? +|,)"
DATE = f"(?i:(?:{_DAY})(?:{_AT}{CLOCK})?)"

_ISO = (
    "[0-9]{4}-[0-9]{2}-[0-9]{2}"
    r"(?:[T ](?:[01][0-9]|2[0-3]):[0-9]{2}(?::[0-5][0-9](?:\.[0-9]{1,6})?)?(?:Z|[-+][0-9:]{4,5})?)?"
)
LAST_SHORT_YEAR = 40
COMPACT = "yyyymmdd"  # the unit on record for dates that were written as one number


def has_zone(texts: pd.Series) -> pd.Series:
    """Which dates say how they stand to UTC."""
    return texts.str.contains("(?i):.*(?:z|utc|gmt|[-+][0-9:]+)$")


def read_dates(texts: pd.Series, order: str | None, repairs: Repairs) -> pd.Series:
    """UTC times for cells that should all be dates. One without a zone is taken as UTC."""
    is_iso = texts.str.fullmatch(_ISO)
    times = _from_iso(texts.where(is_iso))
    if not is_iso.all():
        times[~is_iso] = _from_any_spelling(texts[~is_iso], order, repairs)
    if times.isna().any():
        raise InputError(
            f"{first_of(texts, times.isna())} is not a date"
            f"{f' in the order {order}' if order else ''}. "
            "Correct it, in a form such as 2010-04-03 15:30:00."
        )
    return times


def order_of(texts: pd.Series, given: str | None) -> str | None:
    """The order in which `read_dates` takes days like 03/04/2010; None if there are none."""
    day = f"^({_N}[-/.]{_N}[-/.]{_ANY_YEAR}).*"
    days = _replace(texts[texts.str.match(day)], day, r"\1")
    return None if days.empty else given or _best_order(days)


def read_date(text: str, option: str) -> pd.Timestamp:
    """One time given to an option, in UTC. A year or a month alone means its start."""
    whole = re.sub(f"^({_YEAR})([0-9]{{2}})([0-9]{{2}})$", r"\1-\2-\3", text.strip())
    if re.fullmatch(f"{_YEAR}(-{_N})?", whole):
        whole += "-01" * (2 - whole.count("-"))
    try:
        return read_dates(pd.Series([whole], dtype="str"), None, Repairs()).iloc[0]
    except InputError:
        raise InputError(
            f"{option} cannot be {text!r}. Write it as 2010-04-03 or 2010-04-03T15:30:00."
        ) from None


def compact_dates(numbers: pd.Series) -> pd.Series | None:
    """Numbers such as 20240131 as dates, if every one of them is a real day."""
    if numbers.dtype.kind not in "iuf" or not 1800_00_00 < numbers.astype(float).min() < 2200_00_00:
        return None
    known = numbers.dropna()
    if known.max() > 2200_00_00 or (known % 1).any():
        return None
    days = pd.to_datetime(known.astype("int64").astype(str), format="%Y%m%d", errors="coerce")
    return None if days.isna().any() else days.dt.as_unit("us").reindex(numbers.index)


def _from_iso(texts: pd.Series) -> pd.Series:
    times = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce", cache=False)
    return times.dt.as_unit("us")


def _replace(texts: pd.Series, pattern: str, replacement: str) -> pd.Series:
    return texts.str.replace(pattern, replacement, regex=True)


def _from_any_spelling(texts: pd.Series, order: str | None, repairs: Repairs) -> pd.Series:
    lower = texts.where(texts.str.fullmatch(DATE), "").str.lower()
    days = _replace(lower, f"{_AT}{CLOCK}$", "")
    clocks = _replace(lower, f"^(?:{_DAY})(?:{_AT}|$)", "")
    days = _year_first(days.rename(texts.name), order, repairs)
    clocks, overflow = _within_range(clocks.mask(clocks == "", "0:00"), repairs)
    return _from_iso(days + " " + clocks) + overflow


def _year_first(days: pd.Series, order: str | None, repairs: Repairs) -> pd.Series:
    """Days as year-month-day."""
    named = days.str.contains("[a-z]")
    if named.any():
        days = days.mask(named, _number_months(days[named]))
    open_order = days.str.match(f"{_N}[-/.]") & ~named
    if open_order.any():
        order = order or _best_order(days[open_order])
        days = days.mask(open_order, _reorder(days[open_order], order))
    short = days.str.match(f"{_N}-")
    repairs.add(f"two-digit years read as 19{LAST_SHORT_YEAR + 1} onwards", short.sum())
    return _replace(_with_century(days), "[/.]", "-")


def _number_months(days: pd.Series) -> pd.Series:
    days = _replace(days, f"^({_YEAR}){_GAP}({_NAME}){_GAP}({_N})$", r"\1-\2-\3")
    days = _replace(days, f"^({_N}){_ORDINAL}{_GAP}?({_NAME}){_GAP}?([0-9]{{4}})$", r"\3-\2-\1")
    days = _replace(days, f"^({_N}){_ORDINAL}{_GAP}?({_NAME}){_GAP}?([0-9]{{2}})$", r"\3-\2-\1")
    days = _replace(days, f"^({_NAME}){_GAP}({_N}){_ORDINAL}{_GAP}([0-9]+)$", r"\3-\1-\2")
    for number, names in enumerate(MONTHS, start=1):
        days = _replace(days, f"-(?:{names})-", f"-{number}-")
    return days


def _with_century(days: pd.Series) -> pd.Series:
    short = days.str.match("[0-9]{2}-")
    recent = days.str.slice(0, 2) <= str(LAST_SHORT_YEAR)
    return days.mask(short & recent, "20" + days).mask(short & ~recent, "19" + days)


def _reorder(days: pd.Series, order: str) -> pd.Series:
    groups = "-".join(rf"\{order.index(part) + 1}" for part in "ymd")
    return _replace(days, "^([0-9]+).([0-9]+).([0-9]+)$", groups)


def _best_order(days: pd.Series) -> str:
    """The one order that makes the most real dates."""
    distinct = days.drop_duplicates()
    readings = {each: _from_iso(_with_century(_reorder(distinct, each))) for each in DATE_ORDERS}
    most = max(times.count() for times in readings.values())
    best, *rivals = (each for each, times in readings.items() if times.count() == most)
    for rival in rivals if most == len(distinct) else []:
        differs = readings[best] != readings[rival]
        if differs.any():
            raise AmbiguousDatesError(
                f"{first_of(distinct, differs)} could be {readings[best][differs].iloc[0].date()} "
                f"or {readings[rival][differs].iloc[0].date()}. "
                f"Say which with --date-order {best} or --date-order {rival}.",
                "date_order",
                f"In which order are day, month and year in {distinct[differs].iloc[0]}?",
                [best, *rivals],
            )
    return best


class AmbiguousDatesError(AmbiguityError):
    """Dates that are all real in more than one order of day, month and year."""


def _within_range(clocks: pd.Series, repairs: Repairs) -> tuple[pd.Series, pd.Series]:
    """Clocks that ISO 8601 allows, and the time to add to each for p.m., 24:00 or second 60."""
    morning, evening = (clocks.str.contains(rf"{half}\.? ?m") for half in "ap")
    twelve = clocks.str.startswith("12:")
    early = clocks.str.match("(?:0?[0-9]|1[01]):")
    midnight = clocks.str.match("24:00(?::00|$)")
    sixtieth = clocks.str.match(f"{_N}:{_N}:60")
    repairs.add("60th seconds carried into the next minute", sixtieth.sum())
    for pattern, replacement in [
        (r" ?[ap]\.? ?m\.?| ?(?:z|utc|gmt)| ", ""),
        (",", "."),
        ("^24:00(:00|$)", r"23:00\1"),
        (f"^({_N}:{_N}):60", r"\1:59"),
        (r"(\.[0-9]{6})[0-9]+", r"\1"),
        (r"\b([0-9]):", r"0\1:"),
        (r":([0-9])\b", r":0\1"),
    ]:
        clocks = _replace(clocks, pattern, replacement)
    hours = 12 * (evening & early) - 12 * (morning & twelve) + midnight
    return clocks, pd.to_timedelta(3600 * hours + sixtieth, unit="s")
