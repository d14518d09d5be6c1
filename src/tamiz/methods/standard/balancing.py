"""Class probabilities at equal class shares."""

import numpy as np

from tamiz.core.parameters import check_flag
from tamiz.methods.standard.base import EncodedClassifier
lazy from tamiz.core.traits import Aim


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
