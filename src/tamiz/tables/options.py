"""What a user can say to settle how a file is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tamiz.core.errors import InputError

DATE_ORDERS = ("dmy", "mdy", "ymd")
SHARE_OF_LIMIT = {"half": 0.5, "limit": 1.0, "zero": 0.0, "missing": float("nan")}


@dataclass(frozen=True)
class Options:
    """The reading options, which `tamiz.read_table` describes."""

    sheet: str | int | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    below_limit: str | None = None
    missing: Sequence[str] = ()
    keep_case: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        for option, value, choices in [
            ("--decimal", self.decimal, (".", ",")),
            ("--date-order", self.date_order, DATE_ORDERS),
            ("--below-limit", self.below_limit, tuple(SHARE_OF_LIMIT)),
        ]:
            if value is not None and value not in choices:
                listed = " or ".join(map(repr, choices))
                raise InputError(f"{option} cannot be {value!r}. Use {listed}.")


def as_list(names: str | Sequence[object] | None) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else [str(name) for name in names or ()]
