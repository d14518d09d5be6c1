"""Rough running times, to estimate a sweep and to skip what could not finish.

The figures depend on the table's shape alone, so the same cells are skipped on every machine.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tamiz.methods.encoding import MAX_INDICATORS
from tamiz.methods.names import METHODS

if TYPE_CHECKING:
    import numpy as np

    from tamiz.sweep.cells import Cell, Spec

_ALL_NEIGHBOURS = (0.0005, 0.1, 0.04)
_SYNTHETIC_ROUNDS = (0.002, 1.0, 0.02)
_ONE_PASS = (0.001, 0.05, 0.0)
# Seconds per fit, per million table cells, and per billion (pair of rows × column).
_BY_KIND = {
    "resampler": (0.0005, 0.05, 0.004),
    "preparation": (0.001, 0.1, 0.0),
    "imbalance-aware": (0.001, 0.35, 0.0),
    "tree": (0.0003, 0.06, 0.0),
    "standard": (0.005, 1.0, 0.0),
}
_BY_NAME = {
    **dict.fromkeys(["tl", "ncl", "oss", "spider", "spider2"], _ALL_NEIGHBOURS),
    **dict.fromkeys(["smote-enn", "smote-tl", "dendrogram", "m5rules"], (0.0005, 0.2, 0.08)),
    **dict.fromkeys(["msmote-bagging", "msmote-boost", "iivotes"], _SYNTHETIC_ROUNDS),
    **dict.fromkeys(["ros", "rus", "constant", "linear", "naive-bayes", "c45-cs"], _ONE_PASS),
    "logistic": (0.002, 0.3, 0.0),
    "knn": (0.0005, 0.05, 0.01),
    "amt": (0.008, 0.7, 0.0),
    "svm": (0.002, 0.5, 1.0),
    "mlp": (0.008, 5.0, 0.0),
    "rbf-network": (0.005, 4.0, 0.0),
    "random-forest": (0.06, 12.0, 0.0),
    "gradient-boosting": (0.05, 1.5, 0.0),
}
# These see each label as a column of its own.
_ONE_HOT = ("linear", "logistic", "linear-svm", "svm", "mlp", "rbf-network")
_SVM_SAMPLE = 20_000
_ONE_MODEL_A_CLASS = ("logistic", "linear-svm", "gradient-boosting")


def spec_seconds(spec: Spec, n_rows: int, n_levels: np.ndarray, n_classes: int) -> float:
    fixed, linear, quadratic = _BY_NAME.get(spec.name) or _BY_KIND[METHODS[spec.name].kind]
    width = int(n_levels.clip(1, MAX_INDICATORS).sum()) if spec.name in _ONE_HOT else len(n_levels)
    if spec.name == "svm":
        n_rows = min(n_rows, _SVM_SAMPLE)
    size = n_rows * width
    n_models = max(1, n_classes / 2) if spec.name in _ONE_MODEL_A_CLASS else 1
    return fixed + linear * size / 1e6 * n_models + quadratic * size * n_rows / 1e9


def cell_seconds(cell: Cell, n_rows: int, n_levels: np.ndarray, n_classes: int) -> float:
    """One fit of a cell, its preparation included."""
    specs = (*cell.steps, cell.method)
    return sum(spec_seconds(spec, n_rows, n_levels, n_classes) for spec in specs)
