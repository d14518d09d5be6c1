"""Ranks, for tests that run on so many short columns that SciPy's checks would take longer."""

import numpy as np

from tamiz.core.compiled import compiled


@compiled
def mean_ranks(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """From 1, with ties at their mean. `order` is `values.argsort()`, so NaN comes last."""
    ranks, start = np.empty(len(values)), 0
    for end in range(1, len(values) + 1):
        if end == len(values) or values[order[end]] != values[order[start]]:
            for i in range(start, end):
                ranks[order[i]] = (start + end + 1) / 2
            start = end
    return ranks
