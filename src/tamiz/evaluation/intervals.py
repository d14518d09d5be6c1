"""Intervals for new predictions, from the errors made on held-out rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tamiz.core.stored import stored

if TYPE_CHECKING:
    from collections.abc import Sequence

TAILS = (0.05, 0.95)
_PROPORTIONS = (0.0, 0.5, 0.8, 0.95)


@stored("intervals")
@dataclass(frozen=True)
class Intervals:
    """A 90% interval is the prediction plus `below` and `above` times a scale.

    The scale is 1 for a prediction of the usual `size`, and `proportion` of it follows the size.
    """

    below: float
    above: float
    size: float = 1.0
    proportion: float = 0.0

    @classmethod
    def fit(
        cls,
        observed: np.ndarray,
        predicted: np.ndarray,
        proportions: Sequence[float] = _PROPORTIONS,
    ) -> Intervals:
        errors, sizes = observed - predicted, np.abs(predicted)
        size = float(sizes.mean()) or 1.0
        scales = 1 + np.array(proportions)[:, None] * (sizes / size - 1)
        # The proportion that a Laplace law finds likeliest, with the worst errors left out.
        spread = np.sort(np.abs(errors) / scales)[:, : int(0.95 * len(errors))].mean(axis=1)
        best = (spread * np.exp(np.log(scales).mean(axis=1))).argmin()
        below, above = np.quantile(errors / scales[best], TAILS, method="weibull").tolist()
        return cls(min(below, 0), max(above, 0), size, proportions[best])

    def around(self, predictions: np.ndarray) -> np.ndarray:
        """Lower and upper bounds, in shape (2, n_rows)."""
        scale = 1 + self.proportion * (np.abs(predictions) / self.size - 1)
        return predictions + np.outer([self.below, self.above], scale)
