"""Declared options as the command's flags, and the arguments that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, get_args

import typer

from tamiz.core.calls import spread_options
from tamiz.core.options import Option

_LAST_PANELS = ("What to try", "Test rows", "Running", "Reading files")

Catalogs = Annotated[
    list[str],
    typer.Argument(metavar="CATALOG...", help="Catalog files, example:japan or example:chile."),
]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each option of each parameter that is an `Options` class."""
    spread = spread_options(command, _flag)
    signature = inspect.signature(spread)
    ordered = sorted(signature.parameters.values(), key=_place_in_help)
    spread.__signature__ = signature.replace(parameters=ordered)  # type: ignore[attr-defined]
    return spread


def _place_in_help(parameter: inspect.Parameter) -> int:
    """What is particular to a command comes before what all of them have."""
    flag = get_args(parameter.annotation)[1:]
    panel = getattr(flag[0], "rich_help_panel", None) if flag else None
    return _LAST_PANELS.index(panel) + 1 if panel in _LAST_PANELS else 0


def _flag(option: Option) -> inspect.Parameter | None:
    """Values are taken as text, so that they are checked exactly as Python's are."""
    if option.panel is None:
        return None
    text = option.help
    if option.repeatable and not option.metavar.endswith("..."):
        text += " Repeatable."
    shown = option.default is not None and option.hint is not bool and not option.repeatable
    flag = typer.Option(
        option.flag,
        metavar=option.metavar or None,
        help=text,
        rich_help_panel=option.panel,
        show_default=str(option.default).removesuffix(".0") if shown else False,
    )
    kind = bool if option.hint is bool else list[str] if option.repeatable else str
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, flag],
    )
