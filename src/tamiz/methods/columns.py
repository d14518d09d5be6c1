"""Columns named by a parameter, and the elbow of a curve."""

from typing import Any

import numpy as np

from tamiz.core.errors import InputError
lazy from tamiz.core.rows import Rows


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
