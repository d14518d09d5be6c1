"""Rough running times, to estimate a sweep and to skip what could not finish.

The figures depend on the table's shape alone, so the same cells are skipped on every machine.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tamiz.methods.names import METHODS

if TYPE_CHECKING:
    from tamiz.sweep.cells import Cell, Spec

# Seconds per fit, per million table cells, and per billion (pair of rows × column).
_BY_KIND = {
    "resampler": (0.001, 0.1, 0.1),
    "preparation": (0.003, 0.3, 0.0),
    "imbalance-aware": (0.002, 0.6, 0.0),
    "tree": (0.001, 0.2, 0.0),
    "standard": (0.01, 1.0, 0.0),
}
_BY_NAME = {
    "ros": (0.001, 0.02, 0.0),
    "rus": (0.001, 0.02, 0.0),
    "knn": (0.002, 0.1, 0.1),
    "svm": (0.005, 0.5, 3.0),
    "mlp": (0.05, 10.0, 0.0),
    "random-forest": (0.1, 10.0, 0.0),
    "gradient-boosting": (0.1, 2.0, 0.0),
    "iivotes": (0.005, 0.6, 0.2),
    "msmote-bagging": (0.005, 1.0, 0.1),
    "msmote-boost": (0.005, 1.0, 0.1),
    "stacking": (0.05, 5.0, 0.0),
}


def spec_seconds(spec: Spec, n_rows: int, n_columns: int, n_classes: int) -> float:
    fixed, linear, quadratic = _BY_NAME.get(spec.name) or _BY_KIND[METHODS[spec.name].kind]
    size = n_rows * n_columns
    return fixed + linear * size / 1e6 * max(1, n_classes / 4) + quadratic * size * n_rows / 1e9


def cell_seconds(cell: Cell, n_rows: int, n_columns: int, n_classes: int) -> float:
    """One fit of a cell, its preparation included."""
    specs = (*cell.steps, cell.method)
    return sum(spec_seconds(spec, n_rows, n_columns, n_classes) for spec in specs)
