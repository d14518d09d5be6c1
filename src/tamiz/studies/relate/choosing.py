"""Choosing among cleaning cases with the next mistyped cell in mind."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tamiz.studies.analysis import Analysis
from tamiz.studies.relate.cases import OUTLIER_STEPS, RATIO

if TYPE_CHECKING:
    from tamiz.evaluation.goal import Goal
    from tamiz.evaluation.search import Search

MARGIN = 0.15


class GuardedAnalysis(Analysis):
    """A case that keeps outliers has to win in validation by `MARGIN`.

    A few dozen validation rows often hold no slip in the columns that matter. Such a case then
    wins by a hair now and then, and multiplies the next slip into a huge error.
    """

    def search(self, split: int | None = None, goal: Goal | None = None) -> Search:
        search, cells = super().search(split, goal), self.predictions.cells
        guarded = np.array([any(s.name in OUTLIER_STEPS for s in cell.steps) for cell in cells])
        if guarded.any():
            exposed = ~guarded & [cell.method.name not in (RATIO, "constant") for cell in cells]
            errors = search.predictions - search.truth.y
            search.predictions = search.predictions + MARGIN * exposed[:, None] * errors
        return search
