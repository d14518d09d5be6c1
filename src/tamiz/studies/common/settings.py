"""The options that several studies share. Importing them loads no numerical library."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar

from annotated_types import Ge, Gt, Interval

from tamiz.core.errors import InputError
from tamiz.core.options import Options, comma_separated, listed, option
from tamiz.engine.events import Listener, Signal
from tamiz.methods.names import look_up, make
from tamiz.seismic.options import is_file
from tamiz.tables.options import ReadingOptions, TableOptions
lazy from tamiz.core.schema import label_text
lazy from tamiz.evaluation.metrics import metrics_for

COLUMNS, SEARCH, SPLIT, RUNNING = "Columns", "What to try", "Test rows", "Running"
_STEP_KINDS = ("resampler", "preparation")

Positive = Annotated[float, Gt(0)]
Share = Annotated[float, Interval(gt=0, le=1)]
Folds = Annotated[int, Interval(ge=2, le=100)]
Repeats = Annotated[int, Interval(ge=1, le=100)]
Grid = dict[str, dict[str, list[bool | int | float | str | list[Any]]]]


def label(value: object) -> str:
    return label_text(value)


def labels(value: object) -> list[str]:
    return [label(item) for item in listed(value)]


def number_or_text(value: Any) -> float | str:
    if isinstance(value, date):
        return value.isoformat()
    try:
        return float(value)
    except TypeError, ValueError:
        return str(value)


def _methods(value: object) -> list[str]:
    names = comma_separated(value)
    for name in names:
        if look_up(name).kind in _STEP_KINDS:
            raise InputError(f"{name} is a preparation. Give it to --prepare.")
    return names


def _chains(value: object) -> list[str]:
    chains = comma_separated(value)
    for name in "+".join(chains).split("+") if chains else ():
        if look_up(name).kind not in _STEP_KINDS:
            raise InputError(f"{name} is a method. Give it to --method.")
    return chains


def _grid(grid: Any) -> Grid:
    if not (isinstance(grid, dict) and all(isinstance(axes, dict) for axes in grid.values())):
        raise InputError(
            'Give values by method and parameter, as in {"c45": {"min_leaf": [2, 9]}}.'
        )
    checked: Grid = {}
    for name, axes in grid.items():
        method = look_up(name)
        checked[method.name] = {parameter: listed(values) for parameter, values in axes.items()}
        for parameter, values in checked[method.name].items():
            if not values or None in values:
                raise InputError(f"{name}.{parameter} needs one or more values, none of them None.")
        try:
            make(
                name, "classification" if method.classifier else "regression", **dict.fromkeys(axes)
            )
        except InputError:
            if not method.regressor:
                raise
            make(name, "regression", **dict.fromkeys(axes))
    return checked


def _metric(metric: str) -> str:
    if metric not in (known := (*metrics_for(2), *metrics_for(0))):
        raise InputError(f"Unknown metric {metric!r}. Choose from {', '.join(known)}.")
    return metric


@dataclass(frozen=True, kw_only=True)
class Execution(Options):
    """Where and how a study runs. None of this changes its results.

    With `out_under` and no `out`, the run gets a folder there that is named after the study.
    """

    out: Path | None = option(
        RUNNING,
        "DIR",
        "The run folder; the same study there is resumed. By default the command names one "
        "after the study, and Python uses a temporary one.",
    )
    jobs: int | None = option(RUNNING, "N", "Worker processes; by default one for each core.")
    cluster: str | None = option(RUNNING, "ADDRESS", "A Dask scheduler to run on.")
    quiet: bool = option(RUNNING, "", "Show no progress.", False)
    progress: Listener | None = option(
        None, "", "Called with each event of `tamiz.engine.events`, such as an `Advance`."
    )
    cancel: Signal | None = option(
        None,
        "",
        "Such as a `threading.Event`. Once it is set, the study raises `tamiz.Cancelled` as its "
        "next task ends.",
    )
    out_under: Path | None = field(default=None)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}.")


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """What decides any study's results. `reader` declares the keys of `reading`."""

    reader: ClassVar[type[ReadingOptions]]

    seed: Annotated[int, Ge(0)] = option(RUNNING, "N", "The seed of all randomness.", 0)
    reading: dict[str, Any] = option(
        None, "", 'How to read the files, as in `{"decimal": ","}`.', {}
    )

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.reading) - set(known := self.reader.declared())):
            raise InputError(
                f"There is no option {unknown[0]!r} for reading. There are: {', '.join(known)}."
            )

    @property
    def files(self) -> list[str]:
        """The polygon files among any zones. If one changes, it is another study."""
        return [text for text in getattr(self, "zone", []) if is_file(text)]


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    """For the studies that sweep cells."""

    prepare: list[str] = option(
        SEARCH, "NAME,...", "Resamplers or preparations; chain them with +.", [], parse=_chains
    )
    method: list[str] = option(
        SEARCH, "NAME,...", "Methods to try; `tamiz methods` lists them.", [], parse=_methods
    )
    metric: str | None = option(
        SEARCH, "NAME", "What to choose by; balanced_accuracy or mae by default.", parse=_metric
    )
    min_ppv: Share | None = option(SEARCH, "P", "The least share of alarms that must come true.")
    grid: Grid = option(
        None, "", 'Parameter values to try, as in `{"c45": {"min_leaf": [2, 9]}}`.', {}, parse=_grid
    )
    split: float | str | None = option(
        SPLIT,
        "DATE|FRACTION",
        "Where the test period starts, or the share to train on; two thirds by default.",
        parse=number_or_text,
    )
    time_limit: Annotated[float, Interval(gt=0, le=1e6)] = option(
        RUNNING, "SECONDS", "The CPU time allowed to one fit of a cell.", 300.0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.grid:
            key = "prepare" if look_up(name).kind in _STEP_KINDS else "method"
            named = "+".join(getattr(self, key))
            if named and name not in named.split("+"):
                raise InputError(f"{name} has a grid but would not run. Add it to `{key}`.")


@dataclass(frozen=True, kw_only=True)
class TableSettings(SearchSettings):
    """For the studies of a table."""

    reader = TableOptions

    target: list[str] = option(
        COLUMNS, "COL", "A column to predict; by default the last.", [], parse=labels
    )
    input: list[str] = option(COLUMNS, "COL", "Predict only from these columns.", [], parse=labels)
    ignore: list[str] = option(COLUMNS, "COL", "Leave a column out.", [], parse=labels)
    nominal: list[str] = option(COLUMNS, "COL", "Read a column as labels.", [], parse=labels)
    group: str | None = option(
        SPLIT, "COL", "Keep rows with the same value on one side; by default found.", parse=label
    )
    time: str | None = option(
        SPLIT, "COL", "Test on the latest rows by this column; by default found.", parse=label
    )
    independent: bool = option(SPLIT, "", "Do not look for batches, or for a time.", False)

    def column(self, role: str) -> str | None:
        """The column that is the "group", "time", "by" or "size", in a study that has one."""
        return getattr(self, role, None)


def by_option() -> Any:
    return option(COLUMNS, "COL", "Repeat for each value, and for all pooled.", parse=label)


def test_option() -> Any:
    return option(SPLIT, "FILE", "Test on the rows of this table, and train on all the others.")
