"""Adding one group of options to several commands."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, get_args

Command = Callable[..., None]


def with_group(
    name: str, options: dict[str, Any], parse: Callable[[dict[str, Any]], dict[str, Any]] = dict
) -> Callable[[Command], Command]:
    """Add `options` to a command, whose parameter `name` gets those given, as a dict."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def extended(**arguments: Any) -> None:
            values = {key: arguments.pop(key) for key in options}
            given = {key: v for key, v in values.items() if v is not None and v is not False}
            command(**arguments, **{name: parse(given)})

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [parameter for parameter in own if parameter.name != name]
        parameters += [_parameter(key, alias) for key, alias in options.items()]
        extended.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        extended.__annotations__ = {each.name: each.annotation for each in parameters}
        return extended

    return decorate


def _parameter(name: str, alias: Any) -> inspect.Parameter:
    default = False if get_args(alias)[0] is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=alias
    )
