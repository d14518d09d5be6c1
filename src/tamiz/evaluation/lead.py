"""How far one model leads another on the same rows, in standard errors."""

import numpy as np

lazy from tamiz.evaluation.metrics import Truth

ADDITIVE = ("accuracy", "balanced_accuracy", "mae", "rae", "rmse")
"""The metrics that rise and fall with a sum over the rows."""


def lead_in_errors(
    truth: Truth, metric: str, ours: np.ndarray, theirs: np.ndarray, weight: np.ndarray
) -> float:
    """For two models' predictions, with each row counted `weight` times."""
    y = truth.y
    if truth.n_classes:
        gains = (ours == y) - (theirs == y).astype(float)
        if metric == "balanced_accuracy":
            gains /= np.maximum(np.bincount(y, weight), 1)[y]
    else:
        power = 2 if metric == "rmse" else 1
        gains = np.abs(theirs - y) ** power - np.abs(ours - y) ** power
    total = weight @ gains
    return float(total / np.sqrt(weight @ (gains - total / weight.sum()) ** 2 + 1e-300))
