"""Discriminant analysis that holds with few rows and many inputs."""

from collections.abc import Mapping

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
lazy from sklearn.covariance import ledoit_wolf_shrinkage

from tamiz.core.parameters import check_flag
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.methods.standard.balancing import BalancingClassifier
from tamiz.methods.standard.base import softmax
lazy from tamiz.core.traits import Aim, Size


@stored("discriminant")
class DiscriminantClassifier(BalancingClassifier):
    """Linear or quadratic discriminant analysis, with shrunk covariances.

    The classes' common covariance is shrunk towards a sphere by Ledoit and Wolf's rule. Unlike
    scikit-learn's, the quadratic form leans on that common covariance, and so takes a class of
    one row.

    Parameters
    ----------
    quadratic : bool, default=False
        Give each class its own covariance, to which the common one adds as much as one row for
        each input.
    balanced : bool, default=False
        Give the probabilities as if all classes were equally common.

    References
    ----------
    Friedman, "Regularized discriminant analysis", Journal of the American Statistical Association
    84, 1989.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> DiscriminantClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.003, 0.06, one_hot=1)
    _reach = 3.0
    means_: np.ndarray
    factors_: list[np.ndarray]

    def __init__(self, quadratic: bool = False, balanced: bool = False) -> None:
        self.quadratic = quadratic
        self.balanced = balanced

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        (usual,) = super().portfolio(aim)
        return [usual, {"quadratic": True, **usual}]

    @classmethod
    def seconds(cls, size: Size, parameters: Mapping[str, object]) -> float:
        n_factors = size.n_classes if parameters.get("quadratic") else 1
        work = size.n_one_hot**2 * (size.n_rows + n_factors * size.n_one_hot)
        return cls.cost.seconds(size) + 1e-10 * work

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        weight, n_inputs = np.ones(len(y)) if weight is None else weight, inputs.shape[1]
        classes = [y == code for code in range(y.max() + 1)]
        self.means_ = np.array([np.average(inputs[own], 0, weight[own]) for own in classes])
        offsets = (inputs - self.means_[y]) * np.sqrt(weight)[:, None]
        common = offsets.T @ offsets / weight.sum()
        shrinkage = max(ledoit_wolf_shrinkage(offsets, assume_centered=True), 1e-4)
        sphere = max(np.trace(common) / n_inputs, 1e-6) * np.eye(n_inputs)
        covariances = [(1 - shrinkage) * common + shrinkage * sphere]
        if check_flag("quadratic", self.quadratic):
            prior = n_inputs * covariances[0]
            covariances = [
                (offsets[own].T @ offsets[own] + prior) / (weight[own].sum() + n_inputs)
                for own in classes
            ]
        self.factors_ = [cholesky(covariance, lower=True) for covariance in covariances]

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        scores = np.tile(np.log(self.shares_[self.shares_ > 0]), (len(inputs), 1))
        if len(self.factors_) == 1:
            slopes = cho_solve((self.factors_[0], True), self.means_.T)
            return softmax(scores + inputs @ slopes - (self.means_.T * slopes).sum(axis=0) / 2)
        for column, mean, factor in zip(scores.T, self.means_, self.factors_, strict=True):
            whitened = solve_triangular(factor, (inputs - mean).T, lower=True, check_finite=False)
            column -= np.einsum("ij,ij->j", whitened, whitened) / 2 + np.log(np.diag(factor)).sum()
        return softmax(scores)
