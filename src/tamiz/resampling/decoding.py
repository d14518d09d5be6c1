"""Resampled rows back in the form that the user gave."""

from typing import Any

import numpy as np
import pandas as pd

lazy from tamiz.core.rows import Rows


def take_rows(data: Any, index: np.ndarray) -> Any:
    """The rows at these positions of a frame, series or array."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.iloc[index].reset_index(drop=True)
    if _is_polars(data):
        return data[index]
    return np.asarray(data).take(index, axis=0)


def rebuild_inputs(X: Any, rows: Rows, index: np.ndarray, synthetic: np.ndarray | None) -> Any:
    """The rows of `X` at `index`, untouched, and then the synthetic ones in the same types."""
    if synthetic is None or not len(synthetic):
        return take_rows(X, index)
    if _is_polars(X):
        return type(X)(rebuild_inputs(X.to_pandas(), rows, index, synthetic)).cast(X.schema)
    kept = take_rows(X, index)
    if not isinstance(X, pd.DataFrame):
        return np.concatenate([kept, synthetic.astype(kept.dtype, copy=False)])
    columns = [
        _labels(column, rows.values[:, j], synthetic[:, j])
        if rows.n_levels[j]
        else _numbers(column, synthetic[:, j])
        for j, (_, column) in enumerate(X.items())
    ]
    new = pd.concat(columns, axis=1).set_axis(X.columns, axis=1)
    return pd.concat([kept, new], ignore_index=True)


def _is_polars(data: Any) -> bool:
    return type(data).__module__.startswith("polars")


def _labels(column: pd.Series, codes: np.ndarray, new: np.ndarray) -> pd.Series:
    """Each new cell is copied from an original cell with its code, which keeps its type."""
    distinct, examples = np.unique(codes, return_index=True)
    return take_rows(column, examples[np.searchsorted(distinct, new)])


def _numbers(column: pd.Series, new: np.ndarray) -> pd.Series:
    if not pd.api.types.is_datetime64_any_dtype(column):
        return pd.Series(new).astype(column.dtype)
    times = pd.Series(pd.to_datetime(np.round(new * 86_400_000), unit="ms", utc=True))
    return times.dt.tz_convert(column.dt.tz).astype(column.dtype)
