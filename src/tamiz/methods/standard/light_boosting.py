"""LightGBM, with settings that follow the size of the table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy import lightgbm

from tamiz.core.parameters import check_choice, check_count, check_number
from tamiz.core.traits import Cost
from tamiz.methods.fitting import seed_from
from tamiz.methods.standard.balancing import BalancingClassifier
from tamiz.methods.standard.base import EncodedEstimator, EncodedRegressor
lazy from tamiz.core.traits import Aim, Size

SMALL_ROWS = 2000
# LightGBM's objective, then the rounds, their rate, and the leaves of a tree on a small table.
LOSSES = {
    "squared": ("l2", 200, 0.05, 12),
    "absolute": ("l1", 200, 0.1, 12),
    "huber": ("huber", 400, 0.3, 20),
}


class _LightGBM(EncodedEstimator):
    cost = Cost(0.04, 0.7, per_class=True)
    _fills_missing = False  # the trees learn where to send a missing value
    _reach = 1e3
    n_estimators: int | None
    learning_rate: float | None
    random_state: Any

    @classmethod
    def seconds(cls, size: Size, parameters: Mapping[str, object]) -> float:
        # Trees gain leaves up to 10,000 rows, and each leaf has a price of its own.
        leaves = cls.cost._replace(fixed=0, linear=2.5, most_rows=10_000)
        return cls.cost.seconds(size) + leaves.seconds(size)

    def _boost(
        self,
        training: tuple[np.ndarray, np.ndarray, np.ndarray | None],
        n_rounds: int,
        rate: float,
        n_leaves: int,
        settings: dict[str, object],
    ) -> None:
        inputs, y, weight = training
        if self.learning_rate is not None:
            rate = check_number("learning_rate", self.learning_rate, above=0)
        usual = {
            "learning_rate": rate,
            "num_leaves": int(np.clip(len(y) // 150, n_leaves, 63)),
            "min_data_in_leaf": int(np.clip(len(y) // 300, np.clip(len(y) // 10, 1, 4), 20)),
            "max_bin": int(np.clip(len(y) // 32, 63, 255)),
            "min_data_in_bin": 1,
            "feature_fraction": 0.7,
            "bagging_fraction": 0.8 if len(y) >= 20 else 1.0,
            "bagging_freq": 1,
            "lambda_l2": 1.0,
            "seed": seed_from(self.random_state),
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": 1,
            "verbosity": -1,
        }
        n_rounds = check_count("n_estimators", self.n_estimators, if_none=n_rounds)
        rows = lightgbm.Dataset(inputs, y, weight=weight)
        # Otherwise the model is written out as text and read back, a quarter of a small fit's time.
        self.model_ = lightgbm.train(usual | settings, rows, n_rounds, keep_training_booster=True)

    def _outputs(self, inputs: np.ndarray) -> np.ndarray:
        return np.asarray(self.model_.predict(inputs, num_threads=1))


class LightGBMRegressor(_LightGBM, EncodedRegressor):
    """Gradient boosting by LightGBM, of squared, absolute or Huber's error.

    Parameters
    ----------
    loss : {"squared", "absolute", "huber"}, default="squared"
        Absolute error aims at the median. Huber's is squared within a tenth of the target's
        standard deviation and absolute beyond; it has more and larger trees, for finer detail.
    n_estimators : int, optional
        By default 200, or 400 for Huber's loss.
    learning_rate : float, optional
        By default 0.05, 0.1 or 0.3, in the order of the losses.
    random_state : int, default=0

    References
    ----------
    Ke et al., "LightGBM: a highly efficient gradient boosting decision tree", NIPS 30, 2017.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> LightGBMRegressor("absolute").fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    log_target = True

    def __init__(
        self,
        loss: str = "squared",
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.loss = loss
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        return [{"loss": "absolute"} if aim.absolute else {}, {"loss": "huber"}]

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        check_choice("loss", self.loss, LOSSES)
        objective, n_rounds, rate, n_leaves = LOSSES[self.loss]
        settings = {"objective": objective, "alpha": 0.1, "lambda_l2": float(self.loss != "huber")}
        self._boost((inputs, y, weight), n_rounds, rate, n_leaves, settings)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        return self._outputs(inputs)


class LightGBMClassifier(_LightGBM, BalancingClassifier):
    """Gradient boosting by LightGBM. Under 2,000 rows, thresholds are drawn at random.

    Parameters
    ----------
    balanced : bool, default=False
        Give the probabilities as if all classes were equally common.
    n_estimators : int, optional
        Rounds, each of which has a tree for each of several classes. By default 200, or fewer to
        keep to about 600 trees.
    learning_rate : float, optional
        By default 14 over the default number of rounds, and at most 0.25.
    random_state : int, default=0

    References
    ----------
    Ke et al., "LightGBM: a highly efficient gradient boosting decision tree", NIPS 30, 2017.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> LightGBMClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    def __init__(
        self,
        balanced: bool = False,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.balanced = balanced
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, y: np.ndarray, weight: np.ndarray | None) -> None:
        n_classes, small = int(y.max()) + 1, len(y) < SMALL_ROWS
        settings: dict[str, object] = {"objective": "binary", "extra_trees": small}
        if n_classes > 2:
            settings |= {"objective": "multiclass", "num_class": n_classes}
        n_rounds = int(np.clip(600 // n_classes, 30 if small else 80, 200))
        self._boost((inputs, y, weight), n_rounds, min(14 / n_rounds, 0.25), 12, settings)

    def _apply(self, inputs: np.ndarray) -> np.ndarray:
        proba = self._outputs(inputs)
        return np.column_stack([1 - proba, proba]) if proba.ndim == 1 else proba
