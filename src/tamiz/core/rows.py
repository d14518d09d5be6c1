"""Encoded training rows, and the work that every method fitted on them shares."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

lazy from tamiz.core.order import sort_columns


@dataclass(eq=False)
class Rows:
    """Validated training rows. Never changed in place, so derived work can be kept.

    Attributes
    ----------
    values : float64 array of shape (n_rows, n_columns), C order
        Nominal cells hold their label's code; missing cells are NaN.
    n_levels : int64 array of shape (n_columns,)
        Number of labels in each column; 0 marks a numeric one.
    y : array of shape (n_rows,)
        int64 class codes or float64 targets. Of two classes, 1 is the positive one, however
        many rows it has.
    n_classes : int
        0 for a numeric target.
    """

    values: np.ndarray
    n_levels: np.ndarray
    y: np.ndarray
    n_classes: int
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.y)

    def check(self) -> None:
        """Refuse rows from a file that are not as described above: kernels take that on trust."""
        nominal = self.n_levels > 0
        codes = np.nan_to_num(self.values[:, nominal])
        if not (
            self.values.dtype == np.float64
            and self.y.dtype == (np.int64 if self.n_classes else np.float64)
            and self.values.shape == (*self.y.shape, len(self.n_levels))
            and not np.isinf(self.values).any()
            and ((codes >= 0) & (codes < self.n_levels[nominal]) & (codes % 1 == 0)).all()
            and np.isfinite(self.y).all()
            and (not self.n_classes or np.isin(self.y, np.arange(self.n_classes)).all())
        ):
            raise ValueError("the training rows do not fit their columns")

    def shared[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result of `compute()`, worked out once for these rows."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    @property
    def order(self) -> np.ndarray:
        """Every column in ascending order, as `tamiz.core.order` describes."""
        return self.shared(
            "order", lambda: sort_columns(np.require(self.values, float, ["C", "W"]))
        )

    def take(self, index: np.ndarray) -> Rows:
        """The rows at these positions, repeats allowed."""
        return Rows(self.values[index], self.n_levels, self.y[index], self.n_classes)

    def extend(self, values: np.ndarray, y: np.ndarray) -> Rows:
        """These rows followed by new ones."""
        return Rows(
            np.concatenate([self.values, values]),
            self.n_levels,
            np.concatenate([self.y, y]),
            self.n_classes,
        )
