"""Class probabilities from any model's held-out scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tamiz.core.estimator import generator
from tamiz.core.stored import stored

_LEAST_SLOPE = 0.02  # keeps the order of the rows where the scores seem of no use
_RIDGE = 1e-6


def rare_first(y: np.ndarray, limit: int, random_state: Any) -> np.ndarray:
    """Up to `limit` random positions, taken from each class in turn so that none is missed."""
    order = generator(random_state).permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    turn = np.arange(len(y)) - np.searchsorted(y[order], y[order])
    return order[np.argsort(turn, kind="stable")[: max(limit, y.max() + 1)]]


@stored("calibration")
@dataclass(frozen=True)
class Calibration:
    """Platt's scaling for any number of classes: a softmax of slope × score + offset.

    With a `floor` the scores are probabilities, and the logarithm of their sum with it is scaled.
    `loss` is the cross-entropy on the rows that it was learnt from.
    """

    slope: float
    offsets: np.ndarray
    floor: float | None
    loss: float

    @classmethod
    def learn(
        cls, scores: np.ndarray, y: np.ndarray, shares: np.ndarray, *, logarithmic: bool = False
    ) -> Calibration:
        """From held-out scores with a column for each class.

        The rows may be any sample of each class: they are weighted to the real `shares`.
        """
        floor = None
        if logarithmic:
            floor = float(np.clip(scores[scores > 0].min(initial=1) / 2, 1e-4, 0.05))
            scores = np.log(scores.astype(float) + floor)
        counts = np.bincount(y, minlength=len(shares))[y]
        # Softened as if there were one more row of no class, or the slope could be infinite.
        own = np.arange(len(shares))[:, None] == y
        doubt = shares[shares > 0].min() / counts.min() / len(shares) / shares[y]
        wanted = (own + doubt) / (1 + doubt * len(shares))
        scores = np.ascontiguousarray(scores.T)
        scores = scores - scores.mean(axis=0)
        centre = scores.mean(axis=1)
        unit = (scores - centre[:, None]).std() + 1e-9
        fitted, loss = _newton((scores - centre[:, None]) / unit, wanted, shares[y] / counts)
        slope = float(fitted[0] / unit) if unit > 1e-6 else 0.0
        return cls(slope, fitted[1:] - slope * centre, floor, loss)

    @classmethod
    def learn_evenly(cls, scores: np.ndarray, y: np.ndarray, shares: np.ndarray) -> Calibration:
        """The same, but a rare class counts as much as a common one in finding the slope."""
        even = cls.learn(scores, y, np.full(len(shares), 1 / len(shares)))
        return replace(even, offsets=even.offsets + np.log(shares))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Shape (n_rows, n_classes), as `scores` has."""
        if self.floor is not None:
            scores = np.log(scores.astype(float) + self.floor)
        return np.exp(_log_shares((self.slope * scores + self.offsets).T)).T


def _log_shares(scores: np.ndarray) -> np.ndarray:
    scores = scores - scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


def _newton(scores: np.ndarray, wanted: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """The slope and offsets of least cross-entropy. Classes run down, and rows across.

    A study calibrates hundreds of models, for which SciPy's optimisers take five times as long.
    """

    def tried(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        parameters[0] = max(parameters[0], _LEAST_SLOPE)
        logs = _log_shares(parameters[0] * scores + parameters[1:, None])
        return parameters, np.exp(logs), -float((wanted * logs).sum(axis=0) @ weight)

    best, proba, loss = tried(np.r_[0.5, np.log(wanted @ weight)])
    for _ in range(30):
        weighted, spread = proba * weight, scores - (proba * scores).sum(axis=0)
        miss = weighted - wanted * weight
        gradient = np.r_[(miss * scores).sum(), miss.sum(axis=1)]
        curvature = np.diag(np.r_[(weighted * spread**2).sum(), weighted.sum(axis=1)] + _RIDGE)
        curvature[1:, 1:] -= weighted @ proba.T
        if best[0] > _LEAST_SLOPE or gradient[0] < 0:
            curvature[0, 1:] = curvature[1:, 0] = (weighted * spread).sum(axis=1)
        else:
            gradient[0] = 0.0
        step = np.linalg.solve(curvature, gradient)
        attempts = (tried(best - step / 2**halvings) for halvings in range(12))
        better = next((attempt for attempt in attempts if attempt[2] < loss), None)
        if better is not None:
            best, proba, loss = better
        if better is None or step @ gradient < 1e-4 * loss:
            break
    return best, loss
