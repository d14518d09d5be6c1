"""scikit-learn's random forest and histogram gradient boosting, as modern yardsticks."""

from typing import Any

import numpy as np
lazy from sklearn import ensemble

from tamiz.core.stored import stored
from tamiz.core.traits import CLASSES, NUMBERS, TWO_CLASSES, Cost
from tamiz.methods.fitting import one_thread, seed_from
from tamiz.methods.standard.base import EncodedClassifier, EncodedEstimator, EncodedRegressor


class TreeEnsemble(EncodedEstimator):
    """A model from `sklearn.ensemble`. Subclasses write `_build`."""

    _fills_missing = False  # the trees learn where to send a missing value
    _reach = 1e3  # beside a huge value, the others would all round to one z-score

    def _build(self, ensemble: Any, n_rows: int) -> Any:
        raise NotImplementedError

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        self.model_ = self._build(ensemble, len(y)).fit(inputs, y, weight)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        predict = getattr(self.model_, "predict_proba", self.model_.predict)
        with one_thread():
            return predict(inputs.clip(-1e30, 1e30))  # the forest works in single precision


class _Forest(TreeEnsemble):
    cost = Cost(0.06, 12.0)
    ensemble = True

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: float | str | None = None,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _settings(self, usual_features: float | str) -> dict[str, Any]:
        return self.get_params() | {
            "max_features": usual_features if self.max_features is None else self.max_features,
            "random_state": seed_from(self.random_state),
        }


@stored("random-forest-classifier")
class RandomForestClassifier(_Forest, EncodedClassifier):
    """Random forest.

    Parameters
    ----------
    n_estimators : int, default=100
    max_features : int, float, "sqrt" or "log2", optional
        Inputs tried at each split: by default their square root, or half for a numeric target.
    max_depth : int, optional
    min_samples_leaf : int, default=1
    random_state : int, default=0

    References
    ----------
    Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> RandomForestClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = CLASSES
    tuned = True

    def _build(self, ensemble: Any, n_rows: int) -> Any:
        return ensemble.RandomForestClassifier(**self._settings("sqrt"))


@stored("random-forest-regressor")
class RandomForestRegressor(_Forest, EncodedRegressor):
    """Random forest for a numeric target.

    Parameters
    ----------
    n_estimators, max_features, max_depth, min_samples_leaf, random_state
        As in `RandomForestClassifier`.

    References
    ----------
    Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> RandomForestRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    plans = (NUMBERS,)
    cost = Cost(0.06, 22.0)

    def _build(self, ensemble: Any, n_rows: int) -> Any:
        return ensemble.RandomForestRegressor(**self._settings(0.5))


class _Boosting(TreeEnsemble):
    cost = Cost(0.05, 1.5, per_class=True)

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = None,
        min_samples_leaf: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        super()._learn(self.encoder_.folded(inputs), y, weight)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return super()._apply(self.encoder_.folded(inputs))

    def _settings(self, n_rows: int) -> dict[str, Any]:
        leaf, n_numeric = self.min_samples_leaf, len(self.encoder_.numeric)
        nominal = n_numeric + np.arange(len(np.unique(self.encoder_.nominal)))
        return {
            "categorical_features": nominal.tolist() or None,
            "max_iter": self.n_estimators,
            "learning_rate": self.learning_rate,
            "max_depth": self.max_depth,
            "min_samples_leaf": int(np.clip(n_rows // 10, 1, 20)) if leaf is None else leaf,
            "max_leaf_nodes": int(np.clip(n_rows // 40, 4, 31)),
            "l2_regularization": 1.0,  # without it, rare classes get runaway leaf values
            "early_stopping": False,
            "random_state": seed_from(self.random_state),
        }


@stored("gradient-boosting-classifier")
class GradientBoostingClassifier(_Boosting, EncodedClassifier):
    """Gradient boosting on binned inputs, with smaller trees on small tables.

    Parameters
    ----------
    n_estimators : int, default=100
    learning_rate : float, default=0.1
    max_depth : int, optional
    min_samples_leaf : int, optional
        By default a tenth of the rows, up to 20.
    random_state : int, default=0

    References
    ----------
    Friedman, "Greedy function approximation", Annals of Statistics 29, 2001.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> GradientBoostingClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    plans = (TWO_CLASSES,)  # elsewhere LightGBM does as well in a third of the time
    tuned = True

    def _build(self, ensemble: Any, n_rows: int) -> Any:
        return ensemble.HistGradientBoostingClassifier(**self._settings(n_rows))


@stored("gradient-boosting-regressor")
class GradientBoostingRegressor(_Boosting, EncodedRegressor):
    """Gradient boosting of squared error.

    Parameters
    ----------
    n_estimators, learning_rate, max_depth, min_samples_leaf, random_state
        As in `GradientBoostingClassifier`.

    References
    ----------
    Friedman, "Greedy function approximation", Annals of Statistics 29, 2001.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> GradientBoostingRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    def _build(self, ensemble: Any, n_rows: int) -> Any:
        return ensemble.HistGradientBoostingRegressor(**self._settings(n_rows))
