"""A summary of each column of a table."""

from collections.abc import Callable
from typing import Any, NotRequired, TypedDict

import numpy as np
import pandas as pd

from tamiz.core.schema import from_days, is_nominal, label_text, to_days

_BINS = 12
_STATISTICS: dict[str, Callable[[np.ndarray], Any]] = {
    "min": np.min,
    "max": np.max,
    "mean": np.mean,
    "median": np.median,
}
_MOST_LABELS = 20


class Histogram(TypedDict):
    counts: list[int]
    edges: NotRequired[list[float | str]]
    labels: NotRequired[list[str]]


class ColumnProfile(TypedDict):
    name: str
    kind: str
    min: float | str | None
    max: float | str | None
    mean: float | str | None
    median: float | str | None
    distinct: int
    missing: int
    histogram: Histogram


def profile(frame: pd.DataFrame) -> list[ColumnProfile]:
    """A JSON-ready entry for each column.

    An entry has `name`, `kind` (numeric, nominal, date or text), `min`, `max`, `mean`, `median`,
    `distinct`, `missing` and `histogram`. A histogram has `counts` and either `edges` or the
    commonest `labels`. Dates are ISO 8601 text, and what does not apply is None.
    """
    return [_entry(str(name), column) for name, column in frame.items()]


def _entry(name: str, column: pd.Series) -> Any:
    present = column.dropna()
    distinct = int(present.nunique())
    if is_nominal(column):
        mostly_unique = distinct > max(_MOST_LABELS, len(present) / 2)
        kind, summary = "text" if mostly_unique else "nominal", _of_labels(present)
    elif pd.api.types.is_datetime64_any_dtype(column):
        kind, summary = "date", _of_values(to_days(present), _iso)
    else:
        kind, summary = "numeric", _of_values(present.to_numpy(dtype=float), float)
    counts = {"distinct": distinct, "missing": len(column) - len(present)}
    return {"name": name, "kind": kind, **dict.fromkeys(_STATISTICS), **counts, **summary}


def _iso(days: float) -> str:
    return from_days(days).isoformat().replace("+00:00", "Z")


def _of_labels(present: pd.Series) -> Any:
    counts = present.value_counts().head(_BINS)
    counts = counts[counts > 0]
    return {"histogram": {"labels": list(map(label_text, counts.index)), "counts": counts.tolist()}}


def _of_values(values: np.ndarray, write: Callable[[float], object]) -> Any:
    # Infinities have no place on an axis, and the squares of larger values overflow.
    values = values[np.abs(values) < 1e154]
    if not len(values):
        return {"histogram": {"edges": [], "counts": []}}
    low, high = values.min(), values.max()
    edges = np.unique(np.linspace(low, high, _BINS + 1)) if low < high else np.array([low, high])
    counts, _ = np.histogram(values, edges)
    return {
        **{name: write(statistic(values)) for name, statistic in _STATISTICS.items()},
        "histogram": {"edges": list(map(write, edges)), "counts": counts.tolist()},
    }
