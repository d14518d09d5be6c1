"""How a frame's columns become one matrix of numbers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.stored import stored

_EPOCH = pd.Timestamp("1970-01-01", tz="UTC")


def label_text(value: object) -> str:
    """A nominal value as text, such that 3, 3.0 and "3" are the same label."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def is_nominal(column: pd.Series) -> bool:
    """Whether a column holds labels rather than numbers or dates."""
    kinds = pd.api.types
    if kinds.is_bool_dtype(column):
        return True
    return not (kinds.is_numeric_dtype(column) or kinds.is_datetime64_any_dtype(column))


def to_days(times: pd.Series) -> np.ndarray:
    """Days since 1970, taking times without a zone as UTC."""
    elapsed = pd.to_datetime(times, utc=True) - _EPOCH.as_unit("s")
    return (elapsed / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan)


def from_days(days: float) -> pd.Timestamp:
    """The inverse of `to_days`, to the millisecond."""
    return pd.Timestamp(round(days * 86_400_000), unit="ms", tz="UTC")


@stored("schema")
@dataclass(frozen=True)
class Schema:
    """Column names and, for each nominal column, its labels in order (None if numeric)."""

    names: list[str]
    levels: list[list[str] | None]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Schema:
        columns = [column for _, column in frame.items()]
        levels = [_levels(column) if is_nominal(column) else None for column in columns]
        return cls([str(name) for name in frame.columns], levels)

    @classmethod
    def numeric(cls, n_columns: int) -> Schema:
        return cls([f"x{j}" for j in range(n_columns)], [None] * n_columns)

    @property
    def n_levels(self) -> np.ndarray:
        """Number of labels in each column; 0 marks a numeric one."""
        counts = [0 if labels is None else max(len(labels), 1) for labels in self.levels]
        return np.array(counts, dtype=np.int64)

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """Columns, taken by position, as floats: labels become codes and dates days.

        A missing value, or a label that the schema lacks, is NaN.
        """
        values = np.empty(frame.shape)
        for j, (_, column) in enumerate(frame.items()):
            labels = self.levels[j]
            values[:, j] = _numbers(column) if labels is None else _codes(column, labels)
        return values


def _texts(values: Iterable[object]) -> list[str]:
    return [label_text(value) for value in values]


def _levels(column: pd.Series) -> list[str]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return list(dict.fromkeys(_texts(column.cat.categories)))
    return sorted(set(_texts(column.dropna().unique())))


def _codes(column: pd.Series, labels: list[str]) -> np.ndarray:
    found, distinct = pd.factorize(column)
    code_of = {label: float(code) for code, label in enumerate(labels)}
    # factorize marks a missing cell -1, which picks the trailing NaN.
    return np.array([*(code_of.get(text, np.nan) for text in _texts(distinct)), np.nan])[found]


def _numbers(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_datetime64_any_dtype(column):
        return to_days(column)
    parsed = column
    if not pd.api.types.is_numeric_dtype(column):
        parsed = pd.to_numeric(column.astype(object), errors="coerce")
    numbers = parsed.to_numpy(dtype=float, na_value=np.nan)
    unusable = ~np.isfinite(numbers) & column.notna().to_numpy()
    if unusable.any():
        row = int(unusable.argmax())
        raise InputError(
            f"Column {column.name!r}, data row {row + 1}: '{column.iloc[row]}' is not a finite "
            "number. Correct the cell or leave it empty."
        )
    return numbers
