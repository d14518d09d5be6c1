"""Finding the parts of a time that their names do not give away.

H may be an hour or a depth, and M a minute or a magnitude. But the parts of a time stand side by
side in a fixed order, so a column's place and values say what its name does not.
"""

import pandas as pd

from tamiz.seismic.catalogs.columns import (
    check_complete,
    is_local,
    is_spoken_for,
    is_universal,
    key,
)
from tamiz.seismic.catalogs.fields import RANGES, Fields, mostly
from tamiz.tables.dates import CLOCK, DATE

# Other ways to write 14:46:18.1.
SPACED_CLOCK = r"([0-9]{1,2})(?:h ?|[. ])([0-9]{1,2})(?:m ?|[. ])([0-9]{1,2}(?:[.,][0-9]+)?)s?"
MIDNIGHT = r"[T ]00:00(?::00(?:\.0+)?)?$"

_ANY_CLOCK = f"(?i:{CLOCK}|{SPACED_CLOCK})"
_PARTS = ("hour", "minute", "second", "millisecond")
# How the word for each part begins in most European languages.
_INITIALS = {
    "hour": ("h", "or", "uh", "uu", "st"),
    "minute": ("m",),
    "second": ("s",),
    "millisecond": ("ms", "mill"),
}
# With this many rows, the values of a true hour or minute reach past the middle of their range.
_MANY_ROWS = 20
_REACH = 0.5


def find_time_columns(fields: Fields) -> None:
    """Complete `fields.roles` with every column that holds a part of the time."""
    _find_date(fields)
    check_complete(fields.names, fields.roles)
    _find_clock(fields)
    roles = fields.roles
    dated = [roles[role] for role in ("date", "year", "month", "day") if role in roles]
    last_of_date = max(dated, key=fields.names.index, default=roles.get("time"))
    clock = next((roles[r] for r in ("time", "date") if _has_clocks(fields, r)), None)
    if clock is None:
        _find_hour(fields, fields.beside(last_of_date))
        if "hour" in roles:
            _place(fields, "minute", fields.beside(roles["hour"]))
            _place(fields, "minute", fields.beside(roles.get("second"), -1))
    if "minute" in roles:
        _place(fields, "second", fields.beside(roles["minute"]))
        _place(fields, "second", _named(fields, "s"))
    elif (
        clock
        and mostly(fields.sample(clock), ".*:.*|[0-9]{1,4}")
        and not fields.sample(clock).str.contains(":[0-9]+:[0.]*[1-9]").any()
    ):
        _place(fields, "second", fields.beside(clock), by_initial=True)
    _place(fields, "millisecond", fields.beside(roles.get("second", clock)), by_initial=True)
    for role in ("time", "date", *_PARTS):
        after = fields.beside(roles.get(role))
        if after and not is_spoken_for(after) and mostly(fields.sample(after), "(?i)[ap].?m.?"):
            roles["half of day"] = after


def _has_clocks(fields: Fields, role: str) -> bool:
    if role not in fields.roles:
        return False
    sample = fields.sample(fields.roles[role]).str.replace(MIDNIGHT, "", regex=True)
    compact = "[0-9]{3,4}|[0-9]{5,6}(?:[.,][0-9]+)?|" if role == "time" else ""
    return mostly(sample, f".*:.*|{SPACED_CLOCK}|{compact}[0-9T ]{{9,}}.*")


def _find_date(fields: Fields) -> None:
    """Where no name gives the day, take the only column of dates."""
    time = fields.roles.get("time")
    if fields.roles.keys() & {"date", "year"} or (time and not _is_clock(fields, time)):
        return
    dates = [name for name in fields.unclaimed() if mostly(fields.sample(name), DATE)]
    if len(dates) == 1:
        fields.roles["date"] = dates[0]
        fields.repairs.add(f"column {dates[0]!r} read as the date")


def _find_clock(fields: Fields) -> None:
    """Tell a column of clocks from one of hours by its cells, whatever its name."""
    roles = fields.roles
    if "time" in roles and roles.keys() & {"date", "year"}:
        if "hour" not in roles and mostly(fields.sample(roles["time"]), "[0-9]{1,2}"):
            roles["hour"] = roles.pop("time")
        return
    if "time" in roles:
        days = f"{DATE}|[0-9]{{8}}"
        if _has_clocks(fields, "time") or not mostly(fields.sample(roles["time"]), days):
            return
    elif _has_clocks(fields, "date"):
        return
    taken = {name for role, name in roles.items() if role != "hour"}
    clocks = [name for name in fields.names if name not in taken and _is_clock(fields, name)]
    if clocks:
        if "time" in roles:
            roles["date"] = roles["time"]
        roles["time"] = min(clocks, key=lambda name: (is_local(name), not is_universal(name)))
        if roles.get("hour") in clocks:
            del roles["hour"]
        else:
            fields.repairs.add(f"column {roles['time']!r} read as the time of day")


def _is_clock(fields: Fields, name: str) -> bool:
    # Compact clocks, such as 1446 under HrMn or GMT, are told from other numbers by their name.
    compact = key(name).startswith(("hhmm", "hrm", "hm")) or name == fields.roles.get("hour")
    compact = compact or is_universal(name)
    digits = r"|[0-9]{3,6}(?:\.[0-9]+)?" if compact else ""
    return mostly(fields.sample(name), _ANY_CLOCK + digits)


def _find_hour(fields: Fields, after_date: str | None) -> None:
    if "minute" in fields.roles:
        for name in (fields.beside(fields.roles["minute"], -1), after_date, _named(fields, "h")):
            _place(fields, "hour", name)
        return
    is_run = _suits(fields, "minute", fields.beside(after_date), by_initial=False)
    _place(fields, "hour", after_date, by_initial=not is_run)
    if "depth" in fields.roles:
        _place(fields, "hour", _named(fields, "h"))
    # Away from the date, H and M are as likely a depth and a magnitude, so all three are needed.
    for name in fields.names:
        run = [fields.beside(name, step) for step in range(3)]
        if all(
            each == fields.roles.get(role, "") or _suits(fields, role, each, by_initial=True)
            for role, each in zip(_PARTS, run, strict=False)
        ):
            _place(fields, "hour", name)


def _named(fields: Fields, letter: str) -> str | None:
    return next((name for name in fields.names if key(name) == letter), None)


def _place(fields: Fields, role: str, name: str | None, by_initial: bool = False) -> None:
    if name is None or role in fields.roles or not _suits(fields, role, name, by_initial):
        return
    if name == fields.roles["magnitude"]:
        fields.roles["magnitude"] = fields.spare("magnitude")[0]
    fields.roles[role] = name
    fields.repairs.add(f"column {name!r} read as the {role}, by its place and values")


def _suits(fields: Fields, role: str, name: str | None, by_initial: bool) -> bool:
    """Whether a column could hold a part. With `by_initial`, its name must also suggest it."""
    if name is None or is_spoken_for(name) or name in fields.given.values():
        return False
    could_be_spared = name == fields.roles["magnitude"] and fields.spare("magnitude")
    if name in fields.roles.values() and not could_be_spared:
        return False
    suggested = key(name).startswith(_INITIALS[role])
    if by_initial and not suggested:
        return False
    values = pd.to_numeric(fields.sample(name).str.replace(",", "."), errors="coerce")
    low, high = RANGES[role]
    fits = values.between(low, high)
    if role != "second" and not (role == "hour" and suggested and "depth" in fields.roles):
        fits &= values % 1 == 0
    if role == "millisecond" and not values.max() > RANGES["magnitude"][1]:
        return False
    is_initial = suggested and len(key(name)) <= 2
    if len(values) >= _MANY_ROWS and not is_initial and not values.max() > _REACH * high:
        return False
    # A few odd cells must not hide a part. They are reported when it is read.
    return bool(fits.mean() >= 0.5 if suggested else fits.all() and len(fits))
