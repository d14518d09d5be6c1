"""Several boosters, each on its own undersample (Liu, Wu and Zhou 2009)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tamiz.core.estimator import generator
from tamiz.core.stored import stored
from tamiz.ensembles.base import undersample
from tamiz.ensembles.boosting import Booster
from tamiz.resampling.neighbours import class_rows
lazy from tamiz.core.rows import Rows
lazy from tamiz.core.traits import Size


@stored("easy-ensemble")
class EasyEnsemble(Booster):
    """One vote of several AdaBoost runs, each on the positive rows and as many negative ones.

    Parameters
    ----------
    n_estimators : int, default=10
        The most rounds in each run.
    n_bags : int, default=4
        The number of runs.
    estimator, pos_label, random_state
        As in `AdaBoostM1`.

    References
    ----------
    Liu, Wu and Zhou, "Exploratory undersampling for class-imbalance learning", IEEE Transactions on
    Systems, Man, and Cybernetics B 39, 2009.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> EasyEnsemble(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        n_bags: int = 4,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_bags = n_bags
        super().__init__(estimator, n_estimators, pos_label=pos_label, random_state=random_state)

    @classmethod
    def seconds(cls, size: Size, parameters: Mapping[str, Any]) -> float:
        return parameters.get("n_bags", 4) * cls.cost.seconds(size.balanced("under"))

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        self._note_if_positives_lead(rows)
        rng, self.estimator_weights_ = generator(self.random_state), []
        for _ in range(self.n_bags):
            self._add_run(rows, weight, rng)

    def _add_run(self, rows: Rows, weight: np.ndarray, rng: np.random.Generator) -> slice:
        """Boost on an undersample, and say where its members are."""
        counts, start = undersample(rows, rng), len(self.estimators_)
        index = np.flatnonzero(counts)
        members, says = self._boost(rows.take(index), (counts * weight)[index], rng)
        self.estimators_ += members
        self.estimator_weights_ += says
        return slice(start, None)


@stored("balance-cascade")
class BalanceCascade(EasyEnsemble):
    """`EasyEnsemble` in which each run sees only the negative rows that earlier runs got wrong.

    Each run's threshold lets through the same share of the negative rows, such that the last run is
    left with as many as there are positive rows.

    Parameters
    ----------
    sum_thresholds : bool, default=False
        Whether the final vote needs only the sum of the runs' thresholds, as in the paper, rather
        than a majority. Each threshold is set to let many negative rows through, so their sum
        often calls most of the negative training rows positive.
    estimator, n_estimators, n_bags, pos_label, random_state
        As in `EasyEnsemble`.

    Attributes
    ----------
    threshold_ : float
        The share of the vote above which a row is positive.

    References
    ----------
    Liu, Wu and Zhou, "Exploratory undersampling for class-imbalance learning", IEEE Transactions on
    Systems, Man, and Cybernetics B 39, 2009.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> BalanceCascade(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    threshold_: float

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        n_bags: int = 4,
        sum_thresholds: bool = False,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            estimator, n_estimators, n_bags=n_bags, pos_label=pos_label, random_state=random_state
        )
        self.sum_thresholds = sum_thresholds

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        self.threshold_ = 0.5
        ratio = len(class_rows(rows, 1)) / len(class_rows(rows, 0))
        if ratio >= 1 or self.n_bags == 1:
            self._note("No negative rows could be set aside, so EasyEnsemble was used.")
            super()._fit(rows, weight)
            return
        rng, self.estimator_weights_ = generator(self.random_state), []
        passing, thresholds = ratio ** (1 / (self.n_bags - 1)), 0.0
        for _ in range(self.n_bags):
            run = self._add_run(rows, weight, rng)
            negatives = rng.permutation(class_rows(rows, 0))
            scores = self._positive_votes(run, rows.values[negatives])
            hardest = np.argsort(-scores, kind="stable")[: int(np.ceil(passing * len(negatives)))]
            thresholds += scores[hardest[-1]]
            left = np.concatenate([class_rows(rows, 1), negatives[hardest]])
            rows, weight = rows.take(left), weight[left]
        if self.sum_thresholds:
            self.threshold_ = float(thresholds / sum(self.estimator_weights_))

    def _positive_votes(self, run: slice, values: np.ndarray) -> np.ndarray:
        votes = [member.predict_rows(values) for member in self.estimators_[run]]
        return np.array(self.estimator_weights_[run]) @ np.array(votes)

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        lead = super().proba_rows(values)[:, 1] - self.threshold_
        positive = 0.5 + lead / (2 * max(self.threshold_, 1 - self.threshold_))
        return np.column_stack([1 - positive, positive]).clip(0, 1)
