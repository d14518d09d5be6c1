"""What a user can say to settle how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass

from tamiz.core.errors import InputError
from tamiz.core.options import Options, listed, option

DATE_ORDERS = ("dmy", "mdy", "ymd")
SHARE_OF_LIMIT = {"half": 0.5, "limit": 1.0, "zero": 0.0, "missing": float("nan")}


_PANEL = "Reading files"


def as_list(names: object) -> list[str]:
    """One name or several, as a list."""
    return [str(name) for name in listed(names)]


def _roles(given: object) -> object:
    """A dict, or the command's texts such as "magnitude=size"."""
    if isinstance(given, Mapping):
        return given
    pairs = [text.partition("=") for text in as_list(given)]
    if not all(name for _, _, name in pairs):
        raise InputError("Write ROLE=NAME, as in magnitude=size.")
    return {role.strip().lower(): name for role, _, name in pairs}


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(Options):
    """For any file. `tamiz.read_table` says more of each."""

    sheet: str | int | None = option(_PANEL, "NAME", "A workbook's sheet, or its number from 1.")
    header_row: int | None = option(_PANEL, "N", "The row with the column names, or 0 for none.")
    decimal: str | None = option(_PANEL, ".|,", "The decimal mark, for numbers like 1.100.")
    date_order: str | None = option(_PANEL, "dmy|mdy|ymd", "The order in dates like 03/04/2010.")
    missing: list[str] = option(
        _PANEL, "MARK", "Another mark for a missing value.", [], parse=as_list
    )
    encoding: str | None = option(_PANEL, "NAME", "A text file's encoding, such as cp1250.")


@dataclass(frozen=True, kw_only=True)
class CatalogOptions(ReadingOptions):
    columns: dict[str, str] = option(
        _PANEL,
        "ROLE=NAME",
        "The column that has a role, such as magnitude.",
        {},
        parse=_roles,
        flag="--column",
    )
    timezone: str | None = option(_PANEL, "ZONE", "The zone of local times: Asia/Tokyo or +09:00.")


@dataclass(frozen=True, kw_only=True)
class TableOptions(ReadingOptions):
    below_limit: str | None = option(
        _PANEL, "half|limit|zero|missing", "What to use for cells like <0.05."
    )
    keep_case: bool = option(
        _PANEL, "", "Treat labels that differ only in case as different.", False
    )

    def __post_init__(self) -> None:
        for flag, value, choices in [
            ("--decimal", self.decimal, (".", ",")),
            ("--date-order", self.date_order, DATE_ORDERS),
            ("--below-limit", self.below_limit, tuple(SHARE_OF_LIMIT)),
        ]:
            if value is not None and value not in choices:
                listed = " or ".join(map(repr, choices))
                raise InputError(f"{flag} cannot be {value!r}. Use {listed}.")


@dataclass(frozen=True, kw_only=True)
class AnyFileOptions(TableOptions, CatalogOptions):
    """For a file that may be a table or a catalog."""
