"""Options that are declared once, and serve the Python call, the command and study.toml."""

import copy
import dataclasses
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple, Self, cast, get_args, get_origin, get_type_hints

lazy from pydantic import ConfigDict, TypeAdapter, ValidationError

from tamiz.core.errors import InputError


class Option(NamedTuple):
    """One option, as `option` declares it. `name` and `hint` come from its field."""

    panel: str | None
    metavar: str
    help: str
    default: Any
    parse: Callable[[Any], Any] | None
    spelling: str | None
    name: str = ""
    hint: Any = None

    @property
    def flag(self) -> str:
        return self.spelling or "--" + self.name.replace("_", "-")

    @property
    def repeatable(self) -> bool:
        hint = get_args(self.hint)[0] if get_origin(self.hint) is Annotated else self.hint
        return get_origin(hint) in (list, dict, Sequence)

    def checked(self, value: object) -> object:
        """The value in its declared type. The command gives text, and Python anything."""
        try:
            return _validator(self.hint)(self.parse(value) if self.parse else value)
        except InputError as error:
            raise InputError(f"{self.flag}: {error}") from None
        except ValidationError as error:
            problem = error.errors()[0]
            rule = problem["msg"].partition(", unable to")[0]
            raise InputError(f"{self.flag}: {rule}, not {problem['input']!r}.") from None


def option(
    panel: str | None,
    metavar: str,
    help: str,
    default: Any = None,
    *,
    parse: Callable[[Any], Any] | None = None,
    flag: str | None = None,
) -> Any:
    """Declare a field of an `Options` class.

    Parameters
    ----------
    panel : str or None
        Its heading in `--help`. With None, the command does not have this option.
    metavar, help : str
        What its value is called, and a sentence for `--help` and the docstring.
    parse : callable, optional
        Tidies or refuses a value before its type is checked.
    flag : str, optional
        Its spelling in the command, if that is not its name.
    """
    declared = {"option": Option(panel, metavar, help, default, parse, flag)}
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=lambda: copy.copy(default), metadata=declared)
    return dataclasses.field(default=default, metadata=declared)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. Subclasses are frozen dataclasses whose fields come from `option`.

    A `bool` is a switch, and a list can be repeated. Bounds are written with `annotated_types`.
    """

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return _declared(cast("Hashable", cls))

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> Self:
        """From users' values by name, where None stands for the default."""
        declared = cls.declared()
        if unknown := [name for name in given if name not in declared]:
            known = ", ".join(declared)
            raise InputError(f"There is no setting {unknown[0]!r}. There are: {known}.")
        return cls(**{k: declared[k].checked(v) for k, v in given.items() if v is not None})

    def given(self) -> dict[str, Any]:
        """The values that differ from their defaults, by name."""
        values = {name: getattr(self, name) for name in self.declared()}
        return {k: v for k, v in values.items() if v != self.declared()[k].default}


def listed(value: Any) -> list[Any]:
    """None, one value or several, as a list."""
    if value is None:
        return []
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


def comma_separated(value: Any) -> list[str]:
    """Distinct names in lower case, from "a,b" or from a list of such texts."""
    parts = (part.strip() for item in listed(value) for part in str(item).split(","))
    return list(dict.fromkeys(part.lower() for part in parts if part))


@cache
def _declared(group: Any) -> dict[str, Option]:
    hints = get_type_hints(group, include_extras=True)
    return {
        field.name: field.metadata["option"]._replace(name=field.name, hint=hints[field.name])
        for field in dataclasses.fields(group)
        if field.metadata
    }


@cache
def _validator(hint: Any) -> Callable[[object], object]:
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return TypeAdapter(hint, config=config).validate_python
