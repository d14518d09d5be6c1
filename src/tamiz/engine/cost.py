"""Rough running times, to estimate a sweep and to skip what could not finish.

The figures depend on the table alone, so the same cells are skipped on every machine.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tamiz.core.encoding import MAX_INDICATORS
from tamiz.core.traits import Size
from tamiz.methods.names import METHODS
lazy from tamiz.engine.cells import Cell


@dataclass(frozen=True)
class Shape:
    """What a table's running times depend on, besides the number of training rows."""

    n_columns: int
    n_one_hot: int
    n_classes: int
    missing_share: float
    rare_share: float

    @classmethod
    def of(cls, values: np.ndarray, n_levels: np.ndarray, n_classes: int, y: np.ndarray) -> Shape:
        """`y` is the training rows' target."""
        n_one_hot = int(n_levels.clip(1, MAX_INDICATORS).sum())
        rare = np.bincount(y, minlength=2).min() / len(y) if n_classes == 2 else 0.5
        return cls(len(n_levels), n_one_hot, n_classes, float(np.isnan(values).mean()), float(rare))

    def seconds(self, cells: Iterable[Cell], n_rows: int) -> float:
        """To fit these cells once. Those with the same steps share them."""
        total, after = 0.0, dict[str, Size]()
        for cell in cells:
            if (label := cell.preparation_label) not in after:
                size = Size(n_rows, **vars(self))
                for step in cell.all_steps:
                    traits = METHODS[step.name].traits(self.n_classes)
                    total += traits.seconds(size, step.parameters)
                    size = size.balanced(traits.balances) if traits.balances else size
                after[label] = size
            traits = METHODS[cell.method.name].traits(self.n_classes)
            total += traits.seconds(after[label], cell.method.parameters)
        return total
