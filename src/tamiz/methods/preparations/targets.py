"""Steps that change the target: its logarithm, its extremes, and its amount per unit of size."""

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.parameters import check_number
from tamiz.core.rows import Rows
from tamiz.core.stored import stored
from tamiz.methods.columns import size_position, sizes_or
from tamiz.methods.fitting import add_note
from tamiz.methods.preparations.base import Preparation


def _require_quantity(rows: Rows, name: str) -> None:
    if rows.n_classes:
        raise InputError(f"The target holds classes, and '{name}' needs numbers. Leave it out.")


@stored("log")
class LogTarget(Preparation):
    """Models log(1 + y), and returns predictions in the target's own units.

    Predictions are never negative. Since a far extrapolation would explode, their logarithm stops
    at one training range above the largest training value.

    Examples
    --------
    >>> LogTarget().prepare([[1], [2]], [0, 99])[1].round(2).tolist()
    [0.0, 4.61]
    """

    _needs_target = True
    _transforms_inputs = False
    ceiling_: float

    def _prepare(self, rows: Rows) -> Rows:
        _require_quantity(rows, "log")
        if rows.y.min() < 0:
            raise InputError(
                f"The target goes down to {rows.y.min():g}, and 'log' needs values of zero or "
                "more. Leave out 'log', or correct the negative values."
            )
        logarithm = np.log1p(rows.y)
        self.ceiling_ = float(min(logarithm.max() + np.ptp(logarithm), 700.0))
        return Rows(rows.values, rows.n_levels, logarithm, 0)

    def restore(self, predictions: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.expm1(predictions.clip(0.0, self.ceiling_))


@stored("trim")
class TrimTarget(Preparation):
    """Removes the training rows whose target is furthest from the median.

    Parameters
    ----------
    share : float, default=0.01
        The share of rows to remove, to the nearest row. Rows tied at the cut all stay.

    Examples
    --------
    >>> import numpy as np
    >>> TrimTarget(share=0.1).fit(np.ones((10, 1)), [*range(9), 500]).changes_
    {'rows removed': 1}
    """

    _needs_target = True
    _transforms_inputs = False

    def __init__(self, share: float = 0.01) -> None:
        self.share = share

    def _prepare(self, rows: Rows) -> Rows:
        _require_quantity(rows, "trim")
        check_number("share", self.share, 0, 0.5)
        distance = np.abs(rows.y - np.median(rows.y))
        extreme = distance > np.sort(distance)[-1 - round(self.share * len(rows))]
        if not extreme.any():
            add_note(self, "No row was trimmed: the share is under one row, or the extremes tie.")
        return self._without(rows, extreme)


@stored("per-size")
class PerSize(Preparation):
    """Divides the numeric inputs, and a numeric target, by a size column that stays an input.

    A size that is missing, zero or negative counts as not recorded. Such a training row is left out
    (unless most are like it), and such a new row is taken to be of the median size.

    Parameters
    ----------
    size : int or str, default=0
        The position or name of the size column.

    Examples
    --------
    >>> inputs, target = PerSize(size=0).prepare([[10, 30], [20, 80]], [50, 200])
    >>> inputs.tolist(), target.tolist()
    ([[10.0, 3.0], [20.0, 4.0]], [5.0, 10.0])
    """

    column_: int
    median_size_: float | None
    divides_target_: bool
    divided_: np.ndarray

    def __init__(self, size: int | str = 0) -> None:
        self.size = size

    def _prepare(self, rows: Rows) -> Rows:
        self.column_ = size_position(self, rows)
        sizes = rows.values[:, self.column_]
        known = sizes > 0
        self.median_size_ = float(np.median(sizes[known])) if known.any() else None
        self.divides_target_ = not rows.n_classes
        self.divided_ = np.setdiff1d(np.flatnonzero(rows.n_levels == 0), self.column_)
        if self.median_size_ is None:
            add_note(self, "No training row has a size above zero, so nothing was divided.")
            return rows
        if not known.all():
            add_note(self, "Some training rows have no size above zero.")
        rows = self._without(rows, ~known)
        y = rows.y / self._sizes(rows.values) if self.divides_target_ else rows.y
        return Rows(self.transform_rows(rows.values), rows.n_levels, y, rows.n_classes)

    def _sizes(self, values: np.ndarray) -> np.ndarray:
        if self.median_size_ is None:
            return np.ones(len(values))
        return sizes_or(self.median_size_, values[:, self.column_])

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        if self.median_size_ is None:
            return values
        divided = values.copy()
        divided[:, self.divided_] /= self._sizes(values)[:, None]
        divided[:, self.column_] = sizes_or(np.nan, values[:, self.column_])
        return divided

    def restore(self, predictions: np.ndarray, values: np.ndarray) -> np.ndarray:
        return predictions * self._sizes(values) if self.divides_target_ else predictions
