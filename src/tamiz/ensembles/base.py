"""What the imbalance-aware classifiers share, and what the ensembles add to it."""

from typing import Any, NamedTuple, Self

import numpy as np
lazy from sklearn.utils import Tags

from tamiz.core.estimator import TableClassifier
from tamiz.core.traits import Cost
from tamiz.ensembles.members import new_member
from tamiz.resampling.classes import check_classes, check_parameters, positive_codes
from tamiz.resampling.neighbours import class_rows
lazy from tamiz.core.rows import Rows


class ImbalancedClassifier(TableClassifier):
    """Fixes the positive class and checks the input. Subclasses write `_fit` and `proba_rows`.

    Attributes
    ----------
    notes_ : list of str
        Why the fit fell back to something simpler or stopped early; empty otherwise.
    """

    cost = Cost(0.001, 0.35, splits_rows=True)
    any_classes = False
    pos_label: Any

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        """Fit on rows of at least two classes, whose weights are all above zero."""
        raise NotImplementedError

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        check_parameters(self)
        if weight is None:
            weight = np.ones(len(rows))
        elif not weight.all():
            rows, weight = rows.take(np.flatnonzero(weight)), weight[weight > 0]
        check_classes(self, rows, any_classes=self.any_classes)
        self.notes_ = []
        self._fit(rows, weight)
        return self

    def _note(self, *sentences: str) -> None:
        self.notes_.extend(sentence for sentence in sentences if sentence not in self.notes_)

    def _note_if_positives_lead(self, rows: Rows) -> None:
        if rows.n_classes == 2 and 2 * len(class_rows(rows, 1)) > len(rows):
            self._note("Positive rows outnumbered negative ones, which were favoured instead.")

    def _class_costs(self, rows: Rows, weight: np.ndarray) -> np.ndarray:
        """The cost of missing a row of each class: the heaviest class's weight over its own."""
        self._note_if_positives_lead(rows)
        totals = np.bincount(rows.y, weight, rows.n_classes)
        return totals.max() / np.where(totals > 0, totals, np.inf)

    def _code_classes(self, y: Any, counts: np.ndarray) -> tuple[np.ndarray, int]:
        if len(counts) == 2:
            return positive_codes(self.classes_, counts, self.pos_label), 2
        return super()._code_classes(y, counts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.any_classes
        return tags


class Bag(NamedTuple):
    """One member's training set: the original rows and any new ones, each with its weight."""

    rows: Rows
    weight: np.ndarray

    def with_rows(self, values: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Bag:
        if not len(values):
            return self
        return Bag(self.rows.extend(values, y), np.concatenate([self.weight, weight]))

    def with_positives(self, values: np.ndarray, weight_of_each: float) -> Bag:
        ones = np.ones(len(values), dtype=np.int64)
        return self.with_rows(values, ones, ones * weight_of_each)


def draw(rows: Rows, code: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """How often each row comes up in `count` draws, with replacement, from one class."""
    positions = class_rows(rows, code)
    return np.bincount(positions[rng.integers(len(positions), size=count)], minlength=len(rows))


def undersample(rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """Counts for every positive row once, and as many negative ones drawn with replacement."""
    return rows.y + draw(rows, 0, len(class_rows(rows, 1)), rng)


class Ensemble(ImbalancedClassifier):
    """Members that vote.

    Attributes
    ----------
    estimators_ : list of TableClassifier
    seen_ : bool array of shape (n_classes,)
        Which class codes had training rows.
    size_ : int
        The members' total number of nodes, if they are trees.
    """

    estimators_: list[TableClassifier]
    seen_: np.ndarray

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.pos_label = pos_label
        self.random_state = random_state

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        self.estimators_ = []
        self.seen_ = np.array([(rows.y == code).any() for code in range(rows.n_classes)])
        self.__dict__.pop("size_", None)  # an earlier fit may have had trees
        super().fit_rows(rows, weight)
        if all(hasattr(member, "size_") for member in self.estimators_):
            self.size_ = sum(vars(member)["size_"] for member in self.estimators_)
        return self

    def _fit_member(self, bag: Bag, rng: np.random.Generator) -> TableClassifier:
        return new_member(self.estimator, rng).fit_rows(*bag)
