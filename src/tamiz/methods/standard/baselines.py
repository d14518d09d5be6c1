"""The simplest predictions, which any other method has to beat."""

from typing import Self

import numpy as np
lazy from sklearn.utils import Tags

from tamiz.core.estimator import TableClassifier, TableEstimator, TableRegressor
from tamiz.core.parameters import check_choice
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.methods.columns import size_position, sizes_or
from tamiz.methods.fitting import add_note, forget_notes
from tamiz.methods.standard.base import class_shares, without_weightless
lazy from tamiz.core.rows import Rows


class _Baseline(TableEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        return tags


@stored("constant-classifier")
class ConstantClassifier(_Baseline, TableClassifier):
    """Predicts the commonest class, with the training shares as probabilities (Weka's ZeroR).

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> ConstantClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'sound']
    """

    cost = Cost(0.001, 0.05)
    shares_: np.ndarray

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        self.shares_ = class_shares(rows, weight)
        return self

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        return np.tile(self.shares_, (len(values), 1))


@stored("constant-regressor")
class ConstantRegressor(_Baseline, TableRegressor):
    """Predicts one number for every row.

    Parameters
    ----------
    strategy : {"mean", "median"}, default="mean"
        The mean is the best constant for squared error, the median for absolute error.

    Examples
    --------
    >>> ConstantRegressor("median").fit([[1], [2], [3]], [4, 6, 50]).predict([[9]]).tolist()
    [6.0]
    """

    cost = Cost(0.001, 0.05)
    constant_: float

    def __init__(self, strategy: str = "mean") -> None:
        self.strategy = strategy

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        check_choice("strategy", self.strategy, ("mean", "median"))
        if self.strategy == "mean":
            self.constant_ = float(np.average(rows.y, weights=weight))
        else:
            lower, upper = (
                sign * np.quantile(sign * rows.y, 0.5, weights=weight, method="inverted_cdf")
                for sign in (1, -1)
            )
            self.constant_ = float(lower + upper) / 2
        return self

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return np.full(len(values), self.constant_)


@stored("size-ratio")
class SizeRatioRegressor(_Baseline, TableRegressor):
    """Predicts so much per unit of size: total target over total size, times a row's size.

    A size that is missing, zero or negative counts as not recorded. Such a row does not shape the
    ratio, and is predicted as a row of the mean size.

    Parameters
    ----------
    size : int or str, default=0
        The position or name of the size column.

    Attributes
    ----------
    ratio_ : float

    Examples
    --------
    >>> SizeRatioRegressor(size=0).fit([[10], [30]], [25, 55]).predict([[100]]).tolist()
    [200.0]
    """

    column_: int
    mean_size_: float
    ratio_: float

    def __init__(self, size: int | str = 0) -> None:
        self.size = size

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        forget_notes(self)
        rows, weight = without_weightless(rows, weight)
        self.column_ = size_position(self, rows)
        sizes = rows.values[:, self.column_]
        weight = np.ones(len(rows)) if weight is None else weight
        if (sizes > 0).any():
            weight = weight * (sizes > 0)
            self.mean_size_ = float(np.average(sizes_or(0.0, sizes), weights=weight))
        else:
            add_note(self, "No training row has a size above zero, so the mean is predicted.")
            self.mean_size_ = 0.0
        self.ratio_ = float(np.average(rows.y, weights=weight)) / (self.mean_size_ or 1.0)
        return self

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        if not self.mean_size_:
            return np.full(len(values), self.ratio_)
        return self.ratio_ * sizes_or(self.mean_size_, values[:, self.column_])
