"""The settings of the noise study. docs/noise.md explains each."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from tamiz.core.errors import InputError
from tamiz.studies.settings import Positive, SplitSettings, TableSettings, comma_separated

Layout = Literal["rows", "columns", "matrix"]
Kind = Literal["mixed", "numeric", "nominal", "missing"]

_LEVELS = [5.0 * step for step in range(11)]
_CLASS_SPLITS, _NUMBER_SPLITS = 4, 20


def _levels(value: Any) -> list[float]:
    """Ascending, and always from 0, against which the others are measured."""
    levels = {0.0}
    for text in comma_separated(value):
        try:
            level = float(text.removesuffix("%"))
        except ValueError:
            level = float("nan")
        if not 0 <= level <= 100:
            raise InputError(f"{text} is not a level. Give percentages of cells, from 0 to 100.")
        levels.add(level)
    if len(levels) == 1:
        raise InputError("There is no level above 0. Give percentages such as 10,20,30.")
    return sorted(levels)


def _training_share(value: Any) -> float:
    try:
        if 0 < float(value) < 1:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{value} is not a share of the rows. Give a fraction between 0 and 1.")


class NoiseSettings(TableSettings):
    """`models` holds a fingerprint of each model given from Python, so that runs are told apart."""

    test: Path | None = None
    split: Annotated[float, BeforeValidator(_training_share)] = 0.5
    splits: Annotated[int, Field(ge=1, le=100)] | None = None
    folds: Annotated[int, Field(ge=2, le=100)] = 3
    kind: Kind = "mixed"
    layout: Annotated[list[Layout], BeforeValidator(comma_separated), Field(min_length=1)] = Field(
        list(get_args(Layout))
    )
    level: Annotated[list[float], BeforeValidator(_levels)] = Field(_LEVELS)
    alpha: Positive = 2.0
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 100
    precision: Annotated[float, Field(ge=0)] = 1.0
    sample: Annotated[int, Field(ge=10)] = 5000
    models: dict[str, str] = Field({})

    def for_splitting(self, *, classes: bool) -> SplitSettings:
        """The same settings as the shared engine takes them, where `repeats` counts splits."""
        shared = self.model_dump(include=set(SplitSettings.model_fields))
        splits = self.splits or (_CLASS_SPLITS if classes else _NUMBER_SPLITS)
        return SplitSettings.checked(shared | {"repeats": splits})
