"""The Python front end: groups of options as keywords, and errors in Python's own words."""

from __future__ import annotations

import functools
import inspect
import re
import textwrap
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from tamiz.core.errors import InputError
from tamiz.core.options import Option, Options

if TYPE_CHECKING:
    from collections.abc import Callable


# A whole command in backticks is left as it is, and so is a flag in the user's own quoted text.
_FLAG = re.compile(r"`tamiz [^`]*`|(?<![\w'\"/-])--([a-z]+(?:-[a-z]+)*)(?![\w-])")
_KEYWORDS = {"column": "columns"}


def option_groups(function: Callable[..., object]) -> dict[str, type[Options]]:
    """The parameters that are annotated with an `Options` class."""
    function = inspect.unwrap(function)
    named, hints = function.__globals__, function.__annotations__
    hints = {k: named.get(v) if isinstance(v, str) else v for k, v in hints.items()}
    return {k: v for k, v in hints.items() if inspect.isclass(v) and issubclass(v, Options)}


def spread_options[Result](
    function: Callable[..., Result], parameter: Callable[[Option], inspect.Parameter | None]
) -> Callable[..., Result]:
    """Put a parameter for each option in the place of each group, which gets them checked."""
    groups, own = option_groups(function), inspect.signature(function)
    kept = [each for each in own.parameters.values() if each.name not in groups]
    options = {name: each for group in groups.values() for name, each in group.declared().items()}
    signature = own.replace(parameters=[*kept, *filter(None, map(parameter, options.values()))])

    @functools.wraps(function)
    def spread(*arguments: Any, **keywords: Any) -> Result:
        if groups and (unknown := [name for name in keywords if name not in signature.parameters]):
            known = ", ".join(options)
            raise InputError(f"There is no setting {unknown[0]!r}. There are: {known}.")
        checked = {
            name: group.checked({key: keywords.get(key) for key in group.declared()})
            for name, group in groups.items()
        }
        others = {name: value for name, value in keywords.items() if name not in options}
        return function(*arguments, **others, **checked)

    spread.__signature__ = signature  # type: ignore[attr-defined]
    spread.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return spread


def python_call[Result](function: Callable[..., Result]) -> Callable[..., Result]:
    """Make a function public.

    Each parameter that is an `Options` class becomes that class's keywords, which are also
    described where the docstring has `{options}`. Errors name keywords, and not flags.

    This reads the function's annotations. Its module keeps them as text, with `from __future__
    import annotations`, so that `tamiz --help` sets off no lazy import.
    """
    spread = spread_options(function, _keyword)

    @functools.wraps(spread)
    def call(*arguments: Any, **keywords: Any) -> Result:
        try:
            return spread(*arguments, **keywords)
        except InputError as error:
            error.reword(_FLAG.sub(_as_keyword, str(error)))
            raise

    groups = option_groups(function).values()
    described = "\n".join(_described(each) for g in groups for each in g.declared().values())
    call.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{options}", described)
    return call


def _as_keyword(flag: re.Match[str]) -> str:
    return f"`{_KEYWORDS.get(flag[1], flag[1].replace('-', '_'))}`" if flag[1] else flag[0]


def _keyword(each: Option) -> inspect.Parameter:
    default = None if isinstance(each.default, list | dict) else each.default
    return inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=default)


def _described(each: Option) -> str:
    default = "optional" if each.default in (None, [], {}, ()) else f"default {each.default!r}"
    text = textwrap.indent(textwrap.fill(_FLAG.sub(_as_keyword, each.help), 92), "    ")
    return f"{each.name} : {_type_in_words(each.hint)}, {default}\n{text}"


def _type_in_words(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _type_in_words(parts[0])
    if origin is Literal:
        return "{" + ", ".join(map(repr, parts)) + "}"
    if origin is list:
        return f"{_type_in_words(parts[0])} or a list"
    if type(None) in parts:
        return " or ".join(_type_in_words(part) for part in parts if part is not type(None))
    return "object" if hint is Any else (origin or hint).__name__
