"""One member of an ensemble, whatever kind of classifier it is."""

from typing import Any

import numpy as np

from tamiz.core.foreign import as_member
from tamiz.trees import C45Classifier
lazy from tamiz.core.estimator import TableClassifier


def new_member(estimator: Any, rng: np.random.Generator) -> TableClassifier:
    """An unfitted copy of `estimator`, by default C4.5, with its seeds drawn from `rng`."""
    return C45Classifier() if estimator is None else as_member(estimator, 2, rng)


def support(member: TableClassifier, values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A member's confidence in each class: for C4.5, the Laplace estimate over those `seen`."""
    if not isinstance(member, C45Classifier):
        return member.proba_rows(values)
    weights = member.leaf_weights_rows(values)
    if np.isnan(values).any():
        # A row that reaches several leaves should take their shares, not favour the heaviest.
        weights = member.proba_rows(values) * weights.sum(axis=1, keepdims=True)
    weights += seen
    return weights / (weights @ np.ones(weights.shape[1]))[:, None]
