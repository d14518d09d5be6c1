"""Error against level, pooled over a data set's folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tamiz.evaluation.metrics import ratio

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


def area(errors: np.ndarray, levels: Sequence[float]) -> np.ndarray:
    """The area under curves along the last axis, divided by their width: a mean error."""
    return np.trapezoid(errors, levels) / levels[-1]


@dataclass(frozen=True)
class Losses:
    """One model's summed losses under some conditions, such as the levels of one layout.

    Attributes
    ----------
    lost : for each fold, an array of shape (n_copies, n_conditions).
    full : for each fold, the loss that is an error of 100.
    """

    lost: list[np.ndarray]
    full: np.ndarray

    @classmethod
    def together(cls, layouts: Sequence[Losses]) -> Losses:
        """Several layouts of the same folds, each counting equally."""
        lost = [fold for losses in layouts for fold in losses.lost]
        return cls(lost, np.concatenate([losses.full for losses in layouts]))

    @property
    def n_copies(self) -> int:
        return sum(len(fold) for fold in self.lost)

    @property
    def error(self) -> np.ndarray:
        """Pooled over the folds, as a clean score is."""
        lost = np.sum([fold.mean(axis=0) for fold in self.lost], axis=0)
        return 100 * ratio(lost, self.full.sum())

    @property
    def margin(self) -> np.ndarray:
        """Two standard errors of `error`: how far other noise on the same rows could move it."""
        if min(len(fold) for fold in self.lost) < 2:
            return np.full(self.lost[0].shape[1], np.nan)
        variance = sum((fold - fold[0]).var(axis=0, ddof=1) / len(fold) for fold in self.lost)
        return 200 * ratio(np.sqrt(variance), self.full.sum())

    @property
    def quantiles(self) -> np.ndarray:
        """Of single copies' errors, each fold counting equally: (len(QUANTILES), n_conditions)."""
        folds = [(lost, full) for lost, full in zip(self.lost, self.full, strict=True) if full]
        if not folds:
            return np.full((len(QUANTILES), self.lost[0].shape[1]), np.nan)
        errors = np.concatenate([100 * lost / full for lost, full in folds])
        weights = np.concatenate([np.full(len(lost), 1 / len(lost)) for lost, _ in folds])
        return np.quantile(errors, QUANTILES, axis=0, weights=weights, method="inverted_cdf")
