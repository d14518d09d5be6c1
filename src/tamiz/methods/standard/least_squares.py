"""Least squares and ridge regression from one decomposition.

scikit-learn's give the same coefficients, but on a small table spend nine tenths of their time on
checks, and `relate` makes tens of thousands of such fits.
"""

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
    squares, axes = _principal_axes(centred)
    scores, error = axes @ centred.T, np.nan
    along = scores @ target
    if penalty is None:
        shrunk = 1 / (squares + PENALTIES[:, None])
        residuals = target - (shrunk * along) @ scores
        errors = ((residuals / (1 - shares - shrunk @ scores**2)) ** 2).mean(axis=1)
        penalty, error = PENALTIES[errors.argmin()], errors.min()
    coef = (along / (squares + penalty)) @ axes
    return Line(coef, float(level - centre @ coef), float(error))


def _principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum of squares along each axis, and the axes as rows."""
    if len(centred) < centred.shape[1]:
        _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
        return sizes**2, axes
    # Several times quicker, and what it loses to rounding is far below the least penalty.
    squares, axes = np.linalg.eigh(centred.T @ centred)
    return squares.clip(0), axes.T
