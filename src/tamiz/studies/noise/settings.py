"""The options that only `noise` has."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from annotated_types import Ge, Interval, MinLen

from tamiz.core.errors import InputError
from tamiz.core.options import comma_separated, option
from tamiz.studies.common.settings import (
    SPLIT,
    Folds,
    Positive,
    Repeats,
    TableSettings,
    test_option,
)

Layout = Literal["rows", "columns", "matrix"]
Kind = Literal["mixed", "numeric", "nominal", "missing"]

_NOISE = "Noise"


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
    except TypeError, ValueError:
        pass
    raise InputError(f"{value} is not a share of the rows. Give a fraction between 0 and 1.")


@dataclass(frozen=True, kw_only=True)
class NoiseSettings(TableSettings):
    level: list[float] = option(
        _NOISE,
        "PERCENT,...",
        "Shares of the cells to change; by default 0 to 50 in fives.",
        [5.0 * step for step in range(11)],
        parse=_levels,
    )
    layout: Annotated[list[Layout], MinLen(1)] = option(
        _NOISE,
        "NAME,...",
        "What a level is a share of: rows, columns or matrix; by default each in turn.",
        list(get_args(Layout)),
        parse=comma_separated,
    )
    kind: Kind = option(
        _NOISE, "NAME", "Wrong values (mixed, numeric or nominal), or missing ones.", "mixed"
    )
    alpha: Positive = option(
        _NOISE, "X", "The noise's deviation is a column's training range over this.", 2.0
    )
    repeats: Annotated[int, Interval(ge=1, le=10_000)] = option(
        _NOISE, "N", "The most noisy copies at each level, shared among the splits.", 100
    )
    precision: Annotated[float, Ge(0)] = option(
        _NOISE, "POINTS", "Stop once errors are known this well; 0 never stops early.", 1.0
    )
    sample: Annotated[int, Ge(10)] = option(_NOISE, "N", "The most test rows in a copy.", 1000)
    models: Any = option(
        None,
        "",
        'More models, by name: an estimator, a `Run`, or `(run.models(), "searched")`. Each is '
        "fitted afresh on the training rows, unless it is fitted already and `test` is given.",
        {},
    )
    test: Any = test_option()
    split: float = option(SPLIT, "FRACTION", "The share to train on.", 0.5, parse=_training_share)
    splits: Repeats | None = option(
        SPLIT, "N", "Random splits: by default 4 for classes, and up to 20 for numbers."
    )
    folds: Folds = option(SPLIT, "N", "Validation folds.", 3)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_ppv is not None:
            raise InputError("--min-ppv does not apply to a noise study. Use `tamiz compare`.")
