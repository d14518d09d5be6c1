"""The options that settle how a file is read, for every command that reads one."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from tamiz.cli.groups import Command, with_group


def _option(flag: str, metavar: str | None, text: str) -> Any:
    return typer.Option(
        flag, metavar=metavar, help=text, rich_help_panel="Reading files", show_default=False
    )


Sheet = Annotated[
    str | None, _option("--sheet", "NAME", "A workbook's sheet, by name or by number from 1.")
]
HeaderRow = Annotated[
    int | None, _option("--header-row", "N", "The row with the column names, or 0 for none.")
]
Decimal = Annotated[
    str | None, _option("--decimal", ".|,", "The decimal mark, for numbers like 1.100.")
]
DateOrder = Annotated[
    str | None, _option("--date-order", "dmy|mdy|ymd", "The order in dates like 03/04/2010.")
]
Missing = Annotated[
    list[str] | None, _option("--missing", "MARK", "Another mark for a missing value. Repeatable.")
]
BelowLimit = Annotated[
    str | None,
    _option("--below-limit", "half|limit|zero|missing", "What to use for cells like <0.05."),
]
KeepCase = Annotated[
    bool, _option("--keep-case", None, "Treat labels that differ only in case as different.")
]
Encoding = Annotated[
    str | None, _option("--encoding", "NAME", "A text file's encoding, such as cp1250.")
]
Columns = Annotated[
    list[str] | None,
    _option("--column", "ROLE=NAME", "A catalog's column, as in magnitude=size. Repeatable."),
]
Timezone = Annotated[
    str | None,
    _option("--timezone", "ZONE", "The zone of a catalog's local times: Asia/Tokyo or +09:00."),
]

_COMMON = {
    "sheet": Sheet,
    "header_row": HeaderRow,
    "decimal": Decimal,
    "date_order": DateOrder,
    "missing": Missing,
}
# Keyed by the keyword arguments of `read_table` and of `read_catalog`.
TABLE_OPTIONS = _COMMON | {"below_limit": BelowLimit, "keep_case": KeepCase, "encoding": Encoding}
CATALOG_OPTIONS = _COMMON | {"columns": Columns, "timezone": Timezone}


def with_reading(options: dict[str, Any]) -> Callable[[Command], Command]:
    """Add these options to a command, whose `reading` parameter gets those given, as a dict."""
    return with_group("reading", options, _parsed)


def _parsed(reading: dict[str, Any]) -> dict[str, Any]:
    if "columns" in reading:
        reading["columns"] = dict(map(_role_and_name, reading["columns"]))
    return reading


def _role_and_name(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if not name:
        raise typer.BadParameter("write ROLE=NAME, as in magnitude=size", param_hint="--column")
    return role.strip().lower(), name
