"""Rough running times, to estimate a sweep and to skip what could not finish.

The figures depend on the table's shape alone, so the same cells are skipped on every machine.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.core.encoding import MAX_INDICATORS
from tamiz.core.traits import Size
from tamiz.methods.names import METHODS

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tamiz.engine.cells import Spec


@dataclass(frozen=True)
class Shape:
    """What a table's running times depend on, besides the number of training rows."""

    n_columns: int
    n_one_hot: int
    n_classes: int
    missing_share: float

    @classmethod
    def of(cls, values: np.ndarray, n_levels: np.ndarray, n_classes: int) -> Shape:
        n_one_hot = int(n_levels.clip(1, MAX_INDICATORS).sum())
        return cls(len(n_levels), n_one_hot, n_classes, float(np.isnan(values).mean()))

    def seconds(self, specs: Iterable[Spec], n_rows: int) -> float:
        size = Size(n_rows, self.n_columns, self.n_one_hot, self.n_classes, self.missing_share)
        return sum(
            METHODS[spec.name].traits(self.n_classes).seconds(size, spec.parameters)
            for spec in specs
        )
