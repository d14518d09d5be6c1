"""Summaries of columns with holes, and columns named by a parameter."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tamiz.errors import InputError

if TYPE_CHECKING:
    from tamiz.tables.rows import Rows

ROUNDING = 1e-14  # values that differ by less than this share of their size are the same value


def bounds(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least value and range. The range is 0 if it is constant or empty."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    varies = high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
    return np.where(np.isnan(low), 0.0, low), np.where(varies, high - low, 0.0)


def moments(values: np.ndarray, weight: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its known cells; 0 and 0 if it has none."""
    low, span = bounds(values)
    known = ~np.isnan(values)
    weight = np.ones(len(values)) if weight is None else weight
    total = np.maximum(weight @ known, np.finfo(float).tiny)
    # On [0, 1], squares neither overflow nor vanish.
    unit = np.where(known, (values - low) / np.where(span > 0, span, 1.0), 0.0)
    mean = weight @ unit / total
    variance = weight @ (known * (unit - mean) ** 2) / total
    return low + span * mean, span * np.sqrt(variance)


def column_position(owner: Any, parameter: str, rows: Rows) -> int:
    """The position of the column that a parameter of `owner` gives by position or by name."""
    column = getattr(owner, parameter)
    names = owner.schema_.names if hasattr(owner, "schema_") else []
    if isinstance(column, str) and column in names:
        return names.index(column)
    if isinstance(column, int | np.integer) and 0 <= column < len(rows.n_levels):
        return int(column)
    raise InputError(
        f"{parameter}={column!r} is not among the inputs. Give an input column's name or position."
    )


def size_position(owner: Any, rows: Rows) -> int:
    """The position of `owner.size`, which must be a numeric column."""
    position = column_position(owner, "size", rows)
    if rows.n_levels[position]:
        raise InputError(f"size={owner.size!r} holds labels. Choose a numeric column as the size.")
    return position


def sizes_or(typical: float, sizes: np.ndarray) -> np.ndarray:
    """Sizes, with the typical one in place of any that is missing, zero or negative."""
    return np.where(sizes > 0, sizes, typical)


def elbow(curve: np.ndarray) -> int:
    """Where a rising or falling curve lies furthest below the line between its ends."""
    return int((np.linspace(curve[0], curve[-1], len(curve)) - curve).argmax())
