"""Recognising a catalog's columns by their names."""

import re
from collections.abc import Mapping
from functools import lru_cache

from tamiz.core.errors import AmbiguityError, InputError
from tamiz.tables.cells import find_column, listed, unaccented

# Each role's names, best first, as `key` leaves them.
_ALIASES = {
    "time": "origintime datetime timestamp timestring eventtime fechahora fechayhora time otime "
    "origin ot tiempo hora horaorigen timeofday decimalyear decyear epoch 地震の発生時刻 時刻",
    "date": "origindate eventdate date fecha 地震の発生日 年月日",
    "year": "year yr yyyy ano anio 年",
    "month": "month mo mon mes 月",
    "day": "day dy da dd dia 日",
    "hour": "hour hours hr hrs hh ho 時",
    "minute": "minute min mins mi mn 分",
    "second": "second sec secs ss se seg 秒",
    "centisecond": "centisecond centiseconds csec",
    "millisecond": "millisecond milliseconds msec millis",
    "microsecond": "microsecond microseconds usec",
    "timezone": "timezone utcoffset tz zonahoraria",
    "latitude": "latitude lat evla latdeg latd 緯度",
    "longitude": "longitude lon long lng evlo londeg lond 経度",
    "position": "latitudelongitude latitudlongitud latlon latlong",
    "depth": "depth prof dep focaldepth evdp 深さ",
    "magnitude": "magnitude mag preferredmagnitude magnitudevalue m mw mww ml mj mjma ms mb md",
    "magnitude_type": "magnitudetype magtype tipomag tipomagnitud tipodemagnitud mtype",
    # A bare "Mc" is as often a coda magnitude.
    "mc_current": "mccurrent completenessmagnitude magnitudeofcompleteness",
    "id": "eventid publicid evid id evento idevento",
    "type": "eventtype evtype etype tipoevento tipodeevento type tipo",
    "status": "status evaluationstatus eventstatus reviewstatus estatus estado quality",
    "updated": "updated modificationtime lastupdate",
}
_RANKS = {role: [unaccented(name) for name in names.split()] for role, names in _ALIASES.items()}
_PARTS = ("year", "month", "day", "hour", "minute", "second")
_PART_NAMES = {name for role in _PARTS for name in _RANKS[role]}
# Most European languages share these words, and differ in the ending.
_STEMS = {"minute": "minu+t", "second": "se[cgk][ou]nd", "depth": "prof[ou]nd[ie][dtu]"}
_STEMS |= {word: word[:-1] for word in ("latitude", "longitude", "magnitude")}
# Short names that mean one thing or another by where they stand.
_EQUIVOCAL = {"m", "mn", "ms"}
_UNEQUIVOCAL = {name for names in _RANKS.values() for name in names} - _EQUIVOCAL
_INITIALS = {"year": "yaj", "month": "m", "day": "djtg"}
_DATE_ORDERS = (("year", "month", "day"), ("day", "month", "year"), ("month", "day", "year"))

_UNIVERSAL = {"utc", "gmt", "ut"}
_LOCAL = {"local", "jst", "clt", "nzst", "nzdt", "pst", "pdt", "cet", "cest", "ist", "lt"}
_METRES = {"m", "metres", "meters", "metros"}
_QUALIFIERS = _UNIVERSAL | _LOCAL | _METRES | {"km", "deg", "degrees", "grados", "lugar", "in"}
_NORTH_EAST = {"n", "e", "north", "east", "norte", "este"}
_SOUTH_WEST = {"s", "w", "o", "south", "west", "sur", "oeste"}
_QUALIFIERS |= _NORTH_EAST | _SOUTH_WEST
# An offset as in "Time (UTC+8)", and a zone's initials as in "Time (AEST)" or "time_KST".
OFFSET = r"(?i:utc|gmt) ?([-+] ?[0-9]{1,2}(?::?[0-9]{2})?)"
_ZONE_INITIALS = r"[(\[](?!GMT|UT)(?:[A-Z]{2,4}T|WIB|WITA|MSK)[)\]]|[ _][A-Z]{1,2}[SD]T\b"


class NotACatalogError(AmbiguityError):
    """A table that lacks a time, an epicentre or a magnitude."""


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z]{2})", " ", name.replace("º", " "))
    return re.findall(r"[^\W_]+", unaccented(spaced))


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A name without its units, time zone, punctuation and remarks in brackets."""
    every = words(re.sub(f"[(\\[\uff08].*|{OFFSET}", "", name))
    plain = [word for word in every if word not in _QUALIFIERS]
    if plain[1:] and plain[0] in ("magnitude", "magnitud", "mag") and plain[1] in ("mw", "ml"):
        return plain[0]
    if len(plain) == 2 and plain[0] in ("origin", "event", "ot") and plain[1] in _PART_NAMES:
        return plain[1]
    joined = "".join(plain or every)
    stemmed = (role for role, stem in _STEMS.items() if re.fullmatch(f"{stem}[a-z]{{0,3}}", joined))
    return next(stemmed, joined)


def is_spoken_for(name: str) -> bool:
    """Whether a name says by itself what the column holds."""
    return key(name) in _UNEQUIVOCAL


def is_local(name: str) -> bool:
    if is_universal(name):
        return False
    # Japan's agencies publish local times, and seldom say so.
    marked = re.search(f"[年月日時]|{_ZONE_INITIALS}|{OFFSET}", name)
    return bool(marked or _LOCAL.intersection(words(name)))


def is_universal(name: str) -> bool:
    return not _UNIVERSAL.isdisjoint(words(re.sub(OFFSET, "", name)))


def is_in_metres(heading: str) -> bool:
    return not _METRES.isdisjoint(words(heading))


def counts_south_or_west(heading: str) -> bool:
    """As "Longitude (°W)" does, and "Longitude (E/W)" does not."""
    remark = words(heading)[1:]
    return bool(_SOUTH_WEST.intersection(remark[-1:])) and _NORTH_EAST.isdisjoint(remark)


def candidates(names: list[str], role: str) -> list[str]:
    """The columns that could fill a role, best first. UTC comes before local time."""
    ranks = _RANKS[role]
    found = [name for name in names if key(name) in ranks]
    return sorted(found, key=lambda n: (is_local(n), not is_universal(n), ranks.index(key(n))))


def _find_roles(names: list[str], given: Mapping[str, str]) -> dict[str, str]:
    """The column for each role that has one, with the user's choices first."""
    for role in given:
        if role not in _RANKS:
            raise InputError(f"--column has no role {role!r}. Use {listed(list(_RANKS), 30)}.")
    chosen = {role: find_column(names, name) for role, name in given.items()}
    placed = _date_parts(names, chosen) | chosen
    taken = {*placed.values(), *(n for parts in angle_parts(names).values() for n in parts)}
    free = [name for name in names if name not in taken]
    roles = {role: found[0] for role in _RANKS if (found := candidates(free, role))}
    if "year" in chosen:
        roles.pop("date", None)
    return roles | placed


def _date_parts(names: list[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Three columns in a row that spell a date, such as Y, M, D or Jahr, Monat, Tag."""
    named = {role: found[0] for role in _INITIALS if (found := candidates(names, role))}
    named |= chosen
    if named.keys() >= _INITIALS.keys() or candidates(names, "date"):
        return {}

    def suits(role: str, name: str) -> bool:
        if role in named:
            return name == named[role]
        return not is_spoken_for(name) and key(name).startswith(tuple(_INITIALS[role]))

    # Three initials alone are weak evidence, so they do not compete with a column of times.
    unnamed = named.keys().isdisjoint(_INITIALS)
    if unnamed and ("date" in chosen or "time" in chosen or candidates(names, "time")):
        return {}
    for run in zip(names, names[1:], names[2:], strict=False):
        for order in _DATE_ORDERS:
            if all(map(suits, order, run, strict=True)):
                return dict(zip(order, run, strict=True))
    return {}


def angle_parts(names: list[str]) -> dict[str, list[str]]:
    """For each coordinate, the columns of arc minutes and seconds that follow it."""
    found: dict[str, list[str]] = {}
    for role in ("latitude", "longitude"):
        for name in candidates(names, role)[:1]:
            prefix = f"(?:{role[:3]}[a-z]*?)"
            units = (f"{prefix}?min[a-z]*|{prefix}m", f"{prefix}?se[cg][a-z]*|{prefix}s")
            following = names[names.index(name) + 1 :]
            for unit, after in zip(units, following, strict=False):
                if not re.fullmatch(f"(?:{unit})[0-9]?", "".join(words(after))):
                    break
                found.setdefault(role, []).append(after)
    return found


def _lacking(roles: Mapping[str, str]) -> list[str]:
    """What a catalog needs and these roles do not give."""
    have = set(roles)
    if have & {"date", "year"}:
        have.add("time")
    if "position" in have:
        have |= {"latitude", "longitude"}
    return [role for role in ("time", "latitude", "longitude", "magnitude") if role not in have]


def require_roles(names: list[str], given: Mapping[str, str]) -> dict[str, str]:
    """The roles by name. The time may be lacking, since its cells can still show it."""
    roles = _find_roles(names, given)
    if set(_lacking(roles)) - {"time"}:
        check_complete(names, roles)
    return roles


def check_complete(names: list[str], roles: Mapping[str, str]) -> None:
    if absent := _lacking(roles):
        raise NotACatalogError(
            f"no column was recognised as {' or '.join(absent)}. The columns are {listed(names)}. "
            f"Name the right one with --column {absent[0]}=NAME.",
            "columns",
            f"Which column holds each earthquake's {absent[0]}?",
            [f"{absent[0]}={name}" for name in names if name not in roles.values()],
        )
