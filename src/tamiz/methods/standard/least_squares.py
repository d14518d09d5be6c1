"""Least squares and ridge regression from one decomposition.

scikit-learn's give the same coefficients, but on a small table spend nine tenths of their time on
checks, and `relate` makes tens of thousands of such fits.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

PENALTIES = np.logspace(-3, 4, 15)
_RANK_TOLERANCE = 1e-6


class Line(NamedTuple):
    """Coefficients, and the mean squared leave-one-out error if that chose the penalty."""

    coef_: np.ndarray
    intercept_: float
    error: float


def ridge(
    inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None, penalty: float | None = None
) -> Line:
    """Without a `penalty`, the one of `PENALTIES` that best predicts each row from the others."""
    weight = np.ones(len(y)) if weight is None else weight
    shares, root = weight / weight.sum(), np.sqrt(weight)
    centre, level = shares @ inputs, shares @ y
    centred, target = root[:, None] * (inputs - centre), root * (y - level)
    if penalty == 0:
        coef = np.linalg.lstsq(centred, target, rcond=_RANK_TOLERANCE)[0]
        return Line(coef, float(level - centre @ coef), np.nan)
    left, sizes, right = np.linalg.svd(centred, full_matrices=False)
    along, error = target @ left, np.nan
    if penalty is None:
        kept = sizes**2 / (sizes**2 + PENALTIES[:, None])
        residuals = target - (kept * along) @ left.T
        errors = ((residuals / (1 - shares - kept @ left.T**2)) ** 2).mean(axis=1)
        penalty, error = PENALTIES[errors.argmin()], errors.min()
    coef = (along * sizes / (sizes**2 + penalty)) @ right
    return Line(coef, float(level - centre @ coef), float(error))
