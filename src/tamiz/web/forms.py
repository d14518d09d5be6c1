"""Declared options as a form's fields, so that a new option appears here by itself."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from types import NoneType
from typing import Annotated, Literal, get_args, get_origin

from tamiz.core.options import listed
from tamiz.methods.names import METHODS
from tamiz.report.sentences.common import METRIC_NAMES
from tamiz.seismic.zones import NAMED_ZONES
from tamiz.studies.common.settings import RUNNING, SEARCH, SPLIT
lazy from tamiz.core.options import Option

# What a newcomer has to decide. The other options are folded away under their headings.
_FIRST = ("target", "size", "zone", "at", "magnitude", "horizon")
_LABELS = {
    "target": "Column to predict",
    "input": "Use only these columns",
    "ignore": "Leave out",
    "nominal": "Read as labels",
    "positive": "Class to detect",
    "by": "Study each value of",
    "size": "Size column",
    "time": "Time column",
    "group": "Group column",
    "test": "Test file",
    "method": "Methods",
    "prepare": "Preparations",
    "min_ppv": "Least PPV",
    "mc": "Completeness (Mc)",
    "at": "Moment (UTC)",
    "horizon": "Window in days",
    "budget": "Budget in minutes",
    "time_limit": "Time limit in seconds",
    "min_depth": "Least depth in km",
    "max_depth": "Greatest depth in km",
    "refit_every": "Days between fits",
    "level": "Noise levels (%)",
    "jobs": "Processes",
    "decimal": "Decimal mark",
    "missing": "Missing-value mark",
    "columns": "Column for a role",
    "timezone": "Time zone",
    "below_limit": "Cells below a limit",
}
_CHOICES_IN_WORDS = {
    "decimal": {".": "A point, as in 1.5", ",": "A comma, as in 1,5"},
    "date_order": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "below_limit": {
        "half": "Half the limit",
        "limit": "The limit",
        "zero": "Zero",
        "missing": "A missing value",
    },
    "encoding": {
        "utf-8": "Unicode (UTF-8)",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "shift_jis": "Japanese",
        "gb18030": "Chinese",
        "mac_roman": "Old Macintosh",
    },
    "metric": METRIC_NAMES,
}
_STEPS = ("resampler", "preparation")


@dataclass(frozen=True)
class Field:
    """One option's control.

    Attributes
    ----------
    control : "switch", "select", "checklist", or "text", for which `choices` are suggestions.
    choices : the words for each value.
    repeats : whether the control may be added again, for one more value.
    """

    option: Option
    label: str
    control: str
    values: list[str]
    choices: dict[str, str] = field(default_factory=dict)
    default: str = ""
    repeats: bool = False

    @property
    def blank(self) -> str:
        """What choosing nothing is called."""
        if self.default:
            return f"{self.choices.get(self.default, self.default)} (default)"
        return "Not set" if self.option.metavar in ("COL", "FILE") else "Default"

    @property
    def remarks(self) -> dict[str, str]:
        """A line about each choice, where there is one."""
        return method_summaries() if self.option.name in ("method", "prepare") else {}


@dataclass(frozen=True)
class Form:
    """The fields that are always in view, and the others by heading."""

    first: list[Field]
    panels: dict[str, list[Field]]

    @classmethod
    def of(
        cls,
        options: Iterable[Option],
        given: Mapping[str, object],
        columns: Sequence[str] = (),
        files: Sequence[str] = (),
    ) -> Form:
        """`columns` and `files` are what the options that name one may choose from."""
        fields = {o.name: _field(o, texts(given.get(o.name)), columns, files) for o in options}
        first = [fields.pop(name) for name in _FIRST if name in fields]
        panels: dict[str, list[Field]] = {}
        for each in fields.values():
            panels.setdefault(each.option.panel or "", []).append(each)
        last = {name: panels.pop(name) for name in (SEARCH, SPLIT, RUNNING) if name in panels}
        return cls(first, panels | last)

    @property
    def fields(self) -> list[Field]:
        return [*self.first, *(each for panel in self.panels.values() for each in panel)]


@cache
def method_summaries() -> dict[str, str]:
    return {name: METHODS[name].describe()["summary"] for name in sorted(METHODS)}


def texts(value: object) -> list[str]:
    """An option's value as it would be typed, once for each time that its flag is given."""
    if isinstance(value, dict):
        return [f"{key}={item}" for key, item in value.items()]
    items = [item for item in listed(value) if item is not False]
    return [f"{item:.15g}" if isinstance(item, float) else str(item) for item in items]


def choice_in_words(option: str, value: str) -> str:
    return _CHOICES_IN_WORDS.get(option, {}).get(value, value.partition("=")[2] or value)


def names_file(option: Option) -> bool:
    return option.metavar == "FILE"


def _field(
    option: Option, values: list[str], columns: Sequence[str], files: Sequence[str]
) -> Field:
    label = _LABELS.get(option.name, option.name.replace("_", " ").capitalize())
    if option.hint is bool:
        return Field(option, label, "switch", values)
    default = ", ".join(texts(option.default))
    if option.name == "zone":
        zones = {zone.name: "" for zone in NAMED_ZONES}
        return Field(option, label, "text", values, zones, default, option.repeatable)
    if option.metavar == "COL":
        choices = {name: name for name in columns}
    elif names_file(option):
        return Field(option, label, "select", values, {name: name for name in [*values, *files]})
    else:
        choices = {name: choice_in_words(option.name, name) for name in _allowed(option)}
    if not choices:
        repeats = option.repeatable and not option.metavar.endswith("...")
        return Field(
            option, label, "text", values if repeats else _as_one(values), {}, default, repeats
        )
    choices |= {value: value for value in values if value not in choices}
    if option.repeatable and option.name not in _FIRST:
        return Field(option, label, "checklist", values, choices, default)
    return Field(option, label, "select", values, choices, default, option.repeatable)


def _as_one(values: list[str]) -> list[str]:
    return [",".join(values)] if values else []


def _allowed(option: Option) -> list[str]:
    """The values that an option may take, where they can be listed."""
    if literals := _literals(option.hint):
        return literals
    if option.name in ("method", "prepare"):
        steps = option.name == "prepare"
        return sorted(name for name, each in METHODS.items() if (each.kind in _STEPS) == steps)
    if option.name == "metric":
        return list(METRIC_NAMES)
    return option.metavar.split("|") if re.fullmatch(r"[^A-Z]+\|[^A-Z]+", option.metavar) else []


def _literals(hint: object) -> list[str]:
    """The values of a type that is made of literals alone, such as `list[Literal["a", "b"]]`."""
    if get_origin(hint) is Literal:
        return [str(value) for value in get_args(hint)]
    if get_origin(hint) is Annotated:
        return _literals(get_args(hint)[0])
    each = [_literals(part) for part in get_args(hint) if part is not NoneType]
    return [value for values in each for value in values] if all(each) else []
