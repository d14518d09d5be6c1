"""Recognising a catalog's columns by their names."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise

from tamiz.core.errors import InputError
from tamiz.tables.cells import find_column, listed, unaccented

# Each role's names, best first, as `_key` leaves them.
_ALIASES = {
    "time": "origintime datetime timestamp timestring eventtime fechahora fechayhora time otime "
    "origin ot tiempo hora horaorigen timeofday decimalyear decyear epoch hour",
    "date": "origindate eventdate date fecha",
    "year": "year yr yyyy ano anio",
    "month": "month mo mon mes",
    "day": "day dy da dd dia",
    "hour": "hour hr hh ho hora",
    "minute": "minute min mi mn minuto",
    "second": "second seconds sec ss se segundo seg",
    "latitude": "latitude latitud lat evla",
    "longitude": "longitude longitud lon long lng evlo",
    "position": "latitudelongitude latitudlongitud latlon latlong",
    "depth": "depth profundidad prof dep focaldepth evdp",
    "magnitude": "magnitude magnitud mag preferredmagnitude magnitudevalue m mw mww ml mj mjma ms "
    "mb md",
    "id": "eventid publicid evid id evento idevento",
    "type": "eventtype etype tipoevento tipodeevento type tipo",
    "updated": "updated modificationtime",
}
_RANKS = {role: names.split() for role, names in _ALIASES.items()}
_UNIVERSAL = {"utc", "gmt", "ut"}
_LOCAL = {"local", "jst", "clt", "nzst", "nzdt", "pst", "pdt", "cet", "cest", "ist", "lt"}
_METRES = {"m", "metres", "meters", "metros"}
_QUALIFIERS = _UNIVERSAL | _LOCAL | _METRES | {"km", "deg", "degrees", "grados", "lugar", "in"}
_QUALIFIERS |= {"n", "e", "s", "w"}

ZMAP_COLUMNS = [
    "longitude",
    "latitude",
    "year",
    "month",
    "day",
    "magnitude",
    "depth",
    "hour",
    "minute",
    "second",
]


class NotACatalogError(InputError):
    """A table that lacks a time, an epicentre or a magnitude."""


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z]{2})", " ", name.replace("º", " "))
    return re.findall("[a-z0-9]+", unaccented(spaced))


def _key(name: str) -> str:
    """A name without its units, time zone, punctuation and remarks in brackets."""
    words = _words(re.sub("[(\\[\uff08].*", "", name))
    plain = [word for word in words if word not in _QUALIFIERS]
    if plain[1:] and plain[0] in ("magnitude", "magnitud", "mag") and plain[1] in ("mw", "ml"):
        return plain[0]
    return "".join(plain or words)


def is_local(name: str) -> bool:
    return not _LOCAL.isdisjoint(_words(name))


def is_universal(name: str) -> bool:
    return not _UNIVERSAL.isdisjoint(_words(name))


def is_in_metres(heading: str) -> bool:
    return not _METRES.isdisjoint(_words(heading))


def counts_south_or_west(heading: str) -> bool:
    return _words(heading)[1:][-1:] in (["s"], ["w"])


def candidates(names: list[str], role: str) -> list[str]:
    """The columns that could fill a role, best first. UTC comes before local time."""
    ranks = _RANKS[role]
    found = [name for name in names if _key(name) in ranks]
    return sorted(found, key=lambda n: (is_local(n), not is_universal(n), ranks.index(_key(n))))


def _find_roles(names: list[str], given: Mapping[str, str]) -> dict[str, str]:
    """The column for each role that has one, with the user's choices first."""
    for role in given:
        if role not in _RANKS:
            raise InputError(f"--column has no role {role!r}. Use {listed(list(_RANKS), 20)}.")
    chosen = {role: find_column(names, name) for role, name in given.items()}
    free = [name for name in names if name not in chosen.values()]
    roles = {role: found[0] for role in _RANKS if (found := candidates(free, role))}
    if "year" in chosen:
        roles.pop("date", None)
    if "month" not in roles | chosen or "minute" not in roles | chosen:
        roles |= _double_m(free)
    return roles | chosen


def _double_m(names: list[str]) -> dict[str, str]:
    """MM is the month after the year, and the minute after the hour."""
    roles = {}
    for before, name in pairwise(names):
        if _key(name) in ("mm", "mm2"):
            for role, follows in [("month", "year"), ("minute", "hour")]:
                if _key(before) in _RANKS[follows]:
                    roles[role] = name
    return roles


def _lacking(roles: Mapping[str, str]) -> list[str]:
    """What a catalog needs and these roles do not give."""
    have = set(roles)
    if have & {"date", "year"}:
        have.add("time")
    if "position" in have:
        have |= {"latitude", "longitude"}
    return [role for role in ("time", "latitude", "longitude", "magnitude") if role not in have]


def require_roles(names: list[str], given: Mapping[str, str]) -> dict[str, str]:
    roles = _find_roles(names, given)
    if absent := _lacking(roles):
        raise NotACatalogError(
            f"no column was recognised as {' or '.join(absent)}. The columns are {listed(names)}. "
            f"Name the right one with --column {absent[0]}=NAME."
        )
    return roles
