"""The options that only `compare` has."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge

from tamiz.core.errors import InputError
from tamiz.core.options import comma_separated, option
from tamiz.studies.common.settings import (
    COLUMNS,
    SEARCH,
    SPLIT,
    Folds,
    Positive,
    Repeats,
    TableSettings,
    by_option,
    label,
    number_or_text,
    test_option,
)

Framing = Literal["none", "quantiles", "kmeans", "complete", "ward", "spectral", "dbscan"]


def _minutes(value: object) -> float | str:
    minutes = number_or_text(value)
    if isinstance(minutes, str) and minutes.lower() != "none":
        raise InputError(f"Give a number of minutes, or none, not {value!r}.")
    return minutes.lower() if isinstance(minutes, str) else minutes


@dataclass(frozen=True, kw_only=True)
class CompareSettings(TableSettings):
    positive: str | None = option(
        COLUMNS, "LABEL", "The class to detect; by default the rarer of two.", parse=label
    )
    by: str | None = by_option()
    test: Any = test_option()
    folds: Folds | None = option(SPLIT, "N", "Validation folds: 5, or 3 in a slow default search.")
    repeats: Repeats | None = option(
        SPLIT, "N", "How many random splits to make; by default 3 under 300 rows, else 1."
    )
    tolerance: Annotated[float, Ge(0)] | None = option(
        SEARCH, "X", "Also score the share of predictions that are this close."
    )
    budget: Positive | Literal["none"] | None = option(
        SEARCH,
        "MINUTES|none",
        "Estimated CPU minutes for each data set, within which cells race on samples. By default "
        "only large tables race; none runs every cell.",
        parse=_minutes,
    )
    framing: list[Framing] = option(
        SEARCH,
        "NAME,...",
        "Also predict classes made from a numeric target: quantiles, kmeans, complete, ward, "
        "spectral, dbscan, or none.",
        [],
        parse=comma_separated,
    )
