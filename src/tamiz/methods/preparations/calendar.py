"""A time column as inputs: its cycles, its trend, and the level that the target has reached."""

from typing import NamedTuple

import numpy as np

from tamiz.core.clock import days_at, time_from
from tamiz.core.encoding import Encoder
from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.methods.preparations.base import Preparation
from tamiz.methods.preparations.level import SlowPart, slow_part


class _Cycle(NamedTuple):
    """Its length in days, the least span that shows it, and the longest step that resolves it."""

    days: float
    least_span: float
    longest_step: float
    inputs: tuple[str, ...]


_CYCLES = {
    "year": _Cycle(365.2425, 270, 100, ("day of year", "season (sine)", "season (cosine)")),
    "week": _Cycle(7, 28, 1.5, ("weekday",)),
    "day": _Cycle(1, 4, 0.4, ("hour", "time of day (sine)", "time of day (cosine)")),
}
_WEEKDAYS = ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"]


@stored("calendar")
class Calendar(Preparation):
    """Turns a time into trend and season, and starts a forecast from the latest level.

    A study that splits by time does this first in every cell. Dates gain an input for each cycle
    that the training rows cover: the year, the week and the day. A numeric target's trend and
    wandering level are taken out before the model is fitted, and carried forward in its
    predictions. A missing time counts as the latest.

    Parameters
    ----------
    time : int, default=0
        The position of the time column.
    dates : bool, default=False
        Whether it holds dates, as days since 1970.
    parts : dict, optional
        If the time is a year or a month, its position and those of any columns that divide it, such
        as ``{"year": 0, "month": 1}``. The others are "quarter", "week", "day" and "hour".
    months : list of int, optional
        The month of each label, if the month's column holds names.

    Examples
    --------
    >>> years = [[year] for year in range(2000, 2020)]
    >>> step = Calendar().fit(years, [2.0 * i + i % 2 / 10 for i in range(20)])
    >>> step.restore_target([0.0, 0.0], [[2019], [2024]]).round().tolist()
    [0.0, 10.0]
    """

    cost = Cost(0.01, 1.0)
    cycles_: list[str]
    span_: list[float]
    slow_: SlowPart | None

    def __init__(
        self,
        time: int = 0,
        dates: bool = False,
        parts: dict[str, int] | None = None,
        months: list[int] | None = None,
    ) -> None:
        self.time = time
        self.dates = dates
        self.parts = parts
        self.months = months

    def times_of(self, values: np.ndarray) -> np.ndarray:
        """Each row's time, in the unit of the time column."""
        return time_from(values, self.parts, self.months) if self.parts else values[:, self.time]

    def _prepare(self, rows: Rows) -> Rows:
        if not (isinstance(self.time, int) and 0 <= self.time < len(rows.n_levels)):
            raise InputError(f"'calendar' needs the time column's position, not {self.time!r}.")
        known = np.unique(self.times_of(rows.values))
        known = known[~np.isnan(known)]
        self.span_ = known[[0, -1]].tolist() if len(known) else [0.0, 0.0]
        steps = np.diff(self._days(known))
        span, step = steps.sum(), np.median(steps) if len(steps) else np.inf
        dated = self.dates or "year" in (self.parts or ())
        self.cycles_ = [
            name
            for name, cycle in _CYCLES.items()
            if dated and span >= cycle.least_span and step <= cycle.longest_step
        ]
        times, y, self.slow_ = self._days(self._times(rows.values)), rows.y, None
        if not rows.n_classes:
            others = np.where(np.arange(len(rows.n_levels)) == self.time, 0.0, rows.values)
            inputs = Encoder.learn(Rows(others, rows.n_levels, y, 0), None).transform(others)
            self.slow_ = slow_part(times, y, inputs, [_CYCLES[name].days for name in self.cycles_])
        if self.slow_:
            y = self.slow_.removed(y, times)
        added = [7 * (name == "weekday") for name in self._added]
        n_levels = np.array([*rows.n_levels, *added], dtype=np.int64)
        return Rows(self.transform_rows(rows.values), n_levels, y, rows.n_classes)

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        times, added = self._times(values), []
        for name in self.cycles_:
            into = self._days(times) % _CYCLES[name].days
            angle = 2 * np.pi * into / _CYCLES[name].days
            place = {"year": np.floor(into) + 1, "week": np.floor(into), "day": 24 * into}[name]
            added += [place, np.sin(angle), np.cos(angle)][: len(_CYCLES[name].inputs)]
        values = np.column_stack([values, *added])
        # The trend is carried forward by `restore`, and most models go astray beyond their range.
        values[:, self.time] = times.clip(self.span_[0], self.span_[1])
        return values

    def transform_schema(self, schema: Schema) -> Schema:
        names = [f"{schema.names[self.time]}: {name}" for name in self._added]
        levels = [_WEEKDAYS if name == "weekday" else None for name in self._added]
        return Schema([*schema.names, *names], [*schema.levels, *levels])

    def restore(self, predictions: np.ndarray, values: np.ndarray) -> np.ndarray:
        if not self.slow_:
            return predictions
        return self.slow_.restored(predictions, self._days(self._times(values)))

    @property
    def _added(self) -> list[str]:
        return [name for cycle in self.cycles_ for name in _CYCLES[cycle].inputs]

    def _times(self, values: np.ndarray) -> np.ndarray:
        return np.nan_to_num(self.times_of(values), nan=self.span_[1])

    def _days(self, times: np.ndarray) -> np.ndarray:
        return days_at(times, next(iter(self.parts))) if self.parts else times
