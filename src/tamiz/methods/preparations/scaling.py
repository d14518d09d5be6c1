"""Putting numeric inputs on one scale. Labels and empty cells stay as they are."""

import numpy as np

from tamiz.core.moments import bounds, moments
from tamiz.core.stored import stored
from tamiz.methods.preparations.base import Preparation
lazy from tamiz.core.rows import Rows


class _Scale(Preparation):
    origin_: np.ndarray
    unit_: np.ndarray

    def _rescale(self, rows: Rows, origin: np.ndarray, unit: np.ndarray) -> Rows:
        numeric = rows.n_levels == 0
        self.origin_ = np.where(numeric, origin, 0.0)
        self.unit_ = np.where(numeric & (unit > 0), unit, 1.0)
        return self._transformed(rows, "No input needed scaling.")

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        return (values - self.origin_) / self.unit_


@stored("min-max")
class MinMaxScale(_Scale):
    """Maps each numeric input's training range to [0, 1]. New rows may fall outside it.

    Examples
    --------
    >>> MinMaxScale().fit_transform([[10], [15], [30]]).tolist()
    [[0.0], [0.25], [1.0]]
    """

    def _prepare(self, rows: Rows) -> Rows:
        return self._rescale(rows, *bounds(rows.values))


@stored("z-score")
class StandardScale(_Scale):
    """Gives each numeric input a training mean of 0 and a standard deviation of 1.

    Examples
    --------
    >>> StandardScale().fit_transform([[10], [30]]).tolist()
    [[-1.0], [1.0]]
    """

    def _prepare(self, rows: Rows) -> Rows:
        return self._rescale(rows, *moments(rows.values))
