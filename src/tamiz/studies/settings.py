"""Every setting of every study. The command, the Python call and study.toml share these names."""

from __future__ import annotations

from datetime import date
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from tamiz.core.errors import InputError
from tamiz.core.schema import label_text
from tamiz.evaluation.goal import Goal
from tamiz.evaluation.metrics import metrics_for
from tamiz.methods.names import look_up, make
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.features.indicators import CHARACTERISTIC_BAND
from tamiz.tables.reading import read_table

_STEP_KINDS = ("resampler", "preparation")
_METRICS = (*metrics_for(2), *metrics_for(0))


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


def comma_separated(value: Any) -> list[str]:
    parts = (part.strip() for item in listed(value) for part in str(item).split(","))
    return list(dict.fromkeys(part.lower() for part in parts if part))


def _check_methods(names: list[str]) -> list[str]:
    for name in names:
        if look_up(name).kind in _STEP_KINDS:
            raise InputError(f"{name} is a preparation. Give it to --prepare.")
    return names


def _check_chains(chains: list[str]) -> list[str]:
    for name in "+".join(chains).split("+") if chains else ():
        if look_up(name).kind not in _STEP_KINDS:
            raise InputError(f"{name} is a method. Give it to --method.")
    return chains


def _check_grid(grid: dict[str, dict[str, list[Any]]]) -> dict[str, dict[str, list[Any]]]:
    for name, axes in grid.items():
        method = look_up(name)
        for parameter, values in axes.items():
            if not values or None in values:
                raise InputError(f"{name}.{parameter} needs one or more values, none of them None.")
        try:
            make(name, **dict.fromkeys(axes))
        except InputError:
            if not method.regressor:
                raise
            make(name, "regression", **dict.fromkeys(axes))
    return {look_up(name).name: axes for name, axes in grid.items()}


def _check_metric(metric: str) -> str:
    if metric not in _METRICS:
        raise InputError(f"Unknown metric {metric!r}. Choose from {', '.join(_METRICS)}.")
    return metric


def _number_or_text(value: Any) -> float | str:
    if isinstance(value, date):
        return value.isoformat()
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value)


def _zones(value: Any) -> list[str]:
    """A zone is a name, "LAT,LON,RADIUS_KM", or those three numbers."""
    zones = listed(value)
    if zones and all(isinstance(part, int | float) for part in zones):
        zones = [zones]
    return [",".join(map(str, listed(zone))) for zone in zones]


def _band(value: Any) -> list[Any]:
    band = listed(value)
    if len(band) != 2 or not all(isinstance(x, int | float) for x in band) or band[0] >= band[1]:
        raise InputError(f"Give two numbers, the lower first, not {value!r}.")
    return band


Text = Annotated[str, BeforeValidator(label_text)]
Columns = Annotated[list[Text], BeforeValidator(listed)]
Positive = Annotated[float, Field(gt=0)]
Framing = Literal["none", "quantiles", "kmeans", "complete", "ward", "spectral", "dbscan"]
_Values = Annotated[list[bool | int | float | str | list[Any] | None], BeforeValidator(listed)]


class Settings(BaseModel):
    """What all studies share. docs/studies.md explains each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: Annotated[int, Field(ge=0)] = 0
    prepare: Annotated[
        list[str], BeforeValidator(comma_separated), AfterValidator(_check_chains)
    ] = []
    method: Annotated[
        list[str], BeforeValidator(comma_separated), AfterValidator(_check_methods)
    ] = []
    metric: Annotated[str, AfterValidator(_check_metric)] | None = None
    split: Annotated[float | str, BeforeValidator(_number_or_text)] | None = None
    min_ppv: Annotated[float, Field(gt=0, le=1)] | None = None
    time_limit: Annotated[float, Field(gt=0, le=1e6)] = 300.0
    grid: Annotated[dict[str, dict[str, _Values]], AfterValidator(_check_grid)] = {}
    reading: dict[str, Any] = {}

    @field_validator("reading")
    @classmethod
    def _known_to_reader(cls, reading: dict[str, Any]) -> dict[str, Any]:
        parameters = signature(
            read_table if issubclass(cls, TableSettings) else read_catalog
        ).parameters
        known = sorted(set(parameters) - {"path", "paths", "nominal", "ignore", "needed"})
        if unknown := sorted(set(reading) - set(known)):
            raise InputError(f"There is no option {unknown[0]!r}. There are: {', '.join(known)}.")
        return reading

    @field_validator("grid")
    @classmethod
    def _will_run(cls, grid: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        for name in grid:
            option = "prepare" if look_up(name).kind in _STEP_KINDS else "method"
            named = "+".join(info.data.get(option, []))
            if named and name not in named.split("+"):
                raise InputError(f"{name} has a grid but would not run. Add it to `{option}`.")
        return grid

    @classmethod
    def checked(cls, options: dict[str, Any]) -> Self:
        """Settings from keyword arguments, where None stands for the default."""
        try:
            return cls(**{key: value for key, value in options.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise InputError(f"There is no setting {name!r}. There are: {known}.") from None
            cause = problem.get("ctx", {}).get("error")
            text = cause or f"{problem['msg']}, not {problem['input']!r}."
            raise InputError(f"--{name.replace('_', '-')}: {text}") from None

    @property
    def training_share(self) -> float | None:
        """`split`, if it is a fraction rather than a time."""
        return self.split if isinstance(self.split, float) and 0 < self.split < 1 else None

    def goal(self, n_classes: int) -> Goal:
        """The metric and conditions for a target with this many classes (0 for numbers)."""
        metric = self.metric or ("balanced_accuracy" if n_classes else "mae")
        if metric not in metrics_for(n_classes):
            raise InputError(
                f"--metric {metric} does not apply to this target. "
                f"Choose from {', '.join(metrics_for(n_classes))}."
            )
        return Goal(metric, self.min_ppv if n_classes == 2 else None)


class TableSettings(Settings):
    target: Columns = []
    input: Columns = []
    ignore: Columns = []
    nominal: Columns = []
    group: Text | None = None

    @property
    def columns(self) -> list[str]:
        """Every column that a setting gives a part to."""
        single = (getattr(self, role, None) for role in ("group", "by", "time", "size"))
        return [*self.target, *self.input, *filter(None, single)]


class SplitSettings(TableSettings):
    """For the studies that choose a model on validation folds of a table."""

    by: Text | None = None
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    repeats: Annotated[int, Field(ge=1, le=100)] | None = None


class CompareSettings(SplitSettings):
    positive: Text | None = None
    time: Text | None = None
    test: Path | None = None
    tolerance: Annotated[float, Field(ge=0)] | None = None
    framing: Annotated[list[Framing], BeforeValidator(comma_separated)] = []


class QuakeSettings(Settings):
    zone: Annotated[list[str], BeforeValidator(_zones)] = []
    magnitude: Annotated[list[float], BeforeValidator(listed)] = []
    mc: float | None = None
    horizon: Positive = 5.0
    indicators: Literal["all", "original"] = "all"
    characteristic_band: Annotated[tuple[float, float], BeforeValidator(_band)] = (
        CHARACTERISTIC_BAND
    )
