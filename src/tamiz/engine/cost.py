"""Rough running times, to estimate a sweep and to skip what could not finish.

The figures depend on the table's shape alone, so the same cells are skipped on every machine.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.methods.encoding import MAX_INDICATORS
from tamiz.methods.names import METHODS

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tamiz.engine.cells import Spec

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
        return sum(self._seconds(spec, n_rows) for spec in specs)

    def _seconds(self, spec: Spec, n_rows: int) -> float:
        name, kind = spec.name, METHODS[spec.name].kind
        fixed, linear, quadratic = _BY_NAME.get(name) or _BY_KIND[kind]
        if name == "svm":
            n_rows = min(n_rows, _SVM_SAMPLE)
        elif name == "amt":
            # Every column is tried in a line under every column's split, at every node so far.
            iterations = spec.parameters.get("n_iterations", 10)
            linear = 6e-4 * self.n_columns * (iterations if isinstance(iterations, int) else 0) ** 2
        elif name in _ONE_MODEL_A_CLASS:
            linear *= max(1, self.n_classes / 2)
        elif kind == "imbalance-aware":
            # A row with a hole goes down both branches, at each of a tree's levels.
            linear *= (1 + min(self.missing_share, 0.15)) ** (1.5 * math.log2(n_rows))
        size = n_rows * (self.n_one_hot if name in _ONE_HOT else self.n_columns)
        return fixed + linear * size / 1e6 + quadratic * size * n_rows / 1e9
