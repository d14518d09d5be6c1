"""Class probabilities from scores, and at equal class shares."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from tamiz.core.estimator import generator
from tamiz.core.parameters import check_flag
from tamiz.core.stored import stored
from tamiz.methods.standard.base import EncodedClassifier, softmax

if TYPE_CHECKING:
    from tamiz.core.traits import Aim


class BalancingClassifier(EncodedClassifier):
    """A classifier that, if `balanced`, gives the probabilities for equally common classes.

    The most probable class is then the best guess for balanced accuracy.
    """

    tuned = True
    balanced: bool

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        return [{"balanced": True} if aim.balanced else {}]

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        proba = super().proba_rows(values)
        if not check_flag("balanced", self.balanced):
            return proba
        proba /= np.where(self.shares_ > 0, self.shares_, np.inf)
        return proba / proba.sum(axis=1, keepdims=True)


@stored("score-calibration")
@dataclass(frozen=True)
class Calibration:
    """Platt's scaling for any number of classes: a softmax of slope × score + offset."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def learn(
        cls, scores: np.ndarray, y: np.ndarray, shares: np.ndarray
    ) -> tuple[Calibration, float]:
        """From held-out scores with a column a class; also gives the cross-entropy reached.

        The rows may be any sample of each class: `shares` are the classes' real ones.
        """
        counts = np.bincount(y, minlength=len(shares))
        weight = 1 / counts[y, None] / len(shares)
        # Softened as if each class had one more row of no class, or the slope could be infinite.
        wanted = (np.eye(len(shares))[y] * counts[y, None] + 1 / len(shares)) / (
            counts[y, None] + 1
        )
        unit = scores.std() or 1.0

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(scores / unit * parameters[0] + parameters[1:], axis=1)
            slopes = weight * (np.exp(logs) - wanted)
            gradient = np.r_[(slopes * scores).sum() / unit, slopes.sum(axis=0)]
            return -(weight * wanted * logs).sum(), gradient

        # A floor under the slope keeps the order of the rows where the scores seem of no use.
        bounds = [(0.05, None)] + [(None, None)] * len(shares)
        start = np.r_[1.0, np.zeros(len(shares))]
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
        return cls(float(best.x[0] / unit), best.x[1:] + np.log(shares)), float(best.fun)

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self.slope * scores + self.offsets)


def rare_first(y: np.ndarray, limit: int, random_state: object) -> np.ndarray:
    """Up to `limit` random positions, taken from each class in turn so that none is missed."""
    order = generator(random_state).permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    turn = np.arange(len(y)) - np.searchsorted(y[order], y[order])
    return order[np.argsort(turn, kind="stable")[: max(limit, y.max() + 1)]]
