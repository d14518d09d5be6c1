"""The options that only `relate` has."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from tamiz.core.options import option
from tamiz.studies.common.settings import (
    COLUMNS,
    SEARCH,
    SPLIT,
    Folds,
    Repeats,
    TableSettings,
    by_option,
    label,
    labels,
)


@dataclass(frozen=True, kw_only=True)
class RelateSettings(TableSettings):
    target: list[str] = option(
        COLUMNS, "COL", "A column to estimate; by default each in turn.", [], parse=labels
    )
    size: str | None = option(
        COLUMNS, "COL", "How big a job is, such as its floor area.", parse=label
    )
    by: str | None = by_option()
    zero_missing: bool = option(COLUMNS, "", 'Read a zero as "not recorded".', False)
    mute: Annotated[float, Interval(ge=0, le=1)] = option(
        COLUMNS, "SHARE", "Leave out the columns that are emptier than this.", 0.5
    )
    cases: Literal["few", "all"] = option(
        SEARCH, "few|all", "Vary one cleaning choice at a time, or combine them all.", "few"
    )
    metric: Literal["mae", "rmse", "rae"] | None = option(
        SEARCH, "NAME", "What to choose by: mae (the default), rmse or rae."
    )
    folds: Folds | None = option(SPLIT, "N", "Validation folds: 5, or 3 from 150 rows up.")
    repeats: Repeats | None = option(SPLIT, "N", "Random splits: 6, or fewer from 150 rows up.")
