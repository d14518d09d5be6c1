"""The settings that only this study has."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from tamiz.studies.settings import SplitSettings, Text

_FEW_ROWS = 150


class RelateSettings(SplitSettings):
    size: Text | None = None
    zero_missing: bool = False
    mute: Annotated[float, Field(ge=0, le=1)] = 0.5
    cases: Literal["few", "all"] = "few"
    metric: Literal["mae", "rmse", "rae"] | None = None
    folds: Annotated[int, Field(ge=2, le=100)] | None = None  # type: ignore[assignment]

    def for_rows(self, n_rows: int) -> RelateSettings:
        """With `repeats` and `folds` filled in. Few rows need more of both, and can afford it."""
        repeats, folds = (6, 5) if n_rows < _FEW_ROWS else (3, 3)
        filled = {"repeats": self.repeats or repeats, "folds": self.folds or folds}
        return self.model_copy(update=filled)
