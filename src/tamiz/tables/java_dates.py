"""Dates in the patterns of Java's SimpleDateFormat, which ARFF uses."""

import re
from datetime import datetime, timedelta

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.tables.dates import LAST_SHORT_YEAR, MONTHS

_PART = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.")
_NUMERIC = "yYMLdDHkKhmsSu"
_WORD = r"[^\W\d]+\.?"
_ZONE = r"[A-Z]*(?:[-+]\d\d?(?::?\d\d)?)?"
_MONTHS = {name: n for n, names in enumerate(MONTHS, start=1) for name in names.split("|")}
# Hours east of Greenwich. Names that several zones share, such as IST and BST, are left out.
_ZONES = {"": 0, "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2}
_ZONES |= {"EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CLT": -4, "CLST": -3, "ART": -3, "BRT": -3}


def read_java_dates(texts: pd.Index, pattern: str) -> pd.DatetimeIndex:
    """The time in each text, in UTC if it has a zone, or NaT where it does not fit the pattern."""
    regex, letters = _compiled(pattern)
    times = []
    for text in texts:
        match = regex.fullmatch(text.strip()) if isinstance(text, str) else None
        try:
            times.append(_time(dict(zip(letters, match.groups(), strict=True))) if match else None)
        except KeyError, ValueError, OverflowError:
            times.append(None)
    return pd.DatetimeIndex(times, dtype="datetime64[us]")


def _compiled(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    """A regular expression with a group for each field, and the fields' letters."""
    parts = [part[0] for part in _PART.finditer(pattern)]
    pieces, letters = [], []
    for part, following in zip(parts, [*parts[1:], " "], strict=False):
        letter = part[0]
        if letter == "'" or not (letter.isascii() and letter.isalpha()):
            literal = part[1:-1].replace("''", "'") or "'" if letter == "'" else part
            pieces.append(re.escape(literal).replace(r"\ ", " +"))
            continue
        if _is_numeric(part):
            # The count of letters matters only between two numbers that touch.
            field = rf"\d{{{len(part)}}}" if _is_numeric(following) else r"\d+"
            field = r"\d\d?" if field == r"\d{1}" else field
        elif letter in "MLEaGzZX":
            field = _ZONE if letter in "zZX" else _WORD
        else:
            raise InputError(f"{part!r} in a date pattern cannot be read. Use yyyy-MM-dd.")
        pieces.append(f"({field})")
        letters.append({"Y": "y", "L": "M", "Z": "z", "X": "z"}.get(letter, letter))
    if len(set(letters)) < len(letters):
        raise InputError(f"the date pattern {pattern!r} repeats a field. Months are MM, not mm.")
    return re.compile("".join(pieces), re.IGNORECASE), letters


def _is_numeric(part: str) -> bool:
    return part[0] in _NUMERIC and not (part[0] in "ML" and len(part) > 2)


def _time(fields: dict[str, str]) -> datetime:
    number = {letter: int(text) for letter, text in fields.items() if text.isdecimal()}
    year = number.get("y", 1970)
    if len(fields.get("y", "")) == 2:
        year += 2000 if year <= LAST_SHORT_YEAR else 1900
    month = number["M"] if "M" in number else _MONTHS[fields.get("M", "jan").lower().rstrip(".")]
    hour = number.get("H", 0) + number.get("k", 0) % 24
    if {"h", "K"} & fields.keys():
        hour = number.get("h", 0) % 12 + number.get("K", 0)
        hour += {"am": 0, "pm": 12}[fields.get("a", "am").lower()]
    time = datetime(year, month, number.get("d", 1), hour, number.get("m", 0), number.get("s", 0))
    # Java counts milliseconds, but whoever writes more than three digits means a fraction.
    fraction = fields.get("S", "0")
    seconds = int(fraction) / 10 ** max(len(fraction), 3) - _offset(fields.get("z", ""))
    return time + timedelta(days=number.get("D", 1) - 1, seconds=seconds)


def _offset(zone: str) -> int:
    """Seconds east of Greenwich."""
    name, sign, hours, minutes = re.findall(r"([A-Z]*)([-+]?)(\d{0,2}):?(\d*)", zone.upper())[0]
    size = 3600 * int(hours or 0) + 60 * int(minutes or 0)
    return 3600 * _ZONES[name] + (-size if sign == "-" else size)
