"""scikit-learn's extremely randomised trees."""

from typing import Any

from tamiz.core.traits import Cost
from tamiz.methods.fitting import seed_from
from tamiz.methods.standard.balancing import BalancingClassifier
from tamiz.methods.standard.base import EncodedRegressor
from tamiz.methods.standard.forests import TreeEnsemble
lazy from tamiz.core.traits import Aim

ROWS_PER_TREE = 20_000  # bounds a tree's time and memory


class _ExtraTrees(TreeEnsemble):
    cost = Cost(0.05, 9.0, one_hot=0.15, most_rows=ROWS_PER_TREE)
    ensemble = True
    _reach = 3.0  # thresholds are drawn evenly over a column's range
    random_state: Any

    def _settings(self, n_rows: int) -> dict[str, Any]:
        settings = self.get_params() | {"random_state": seed_from(self.random_state)}
        settings.pop("balanced", None)
        sampled = {"bootstrap": True, "max_samples": ROWS_PER_TREE}
        return settings | sampled if n_rows > ROWS_PER_TREE else settings


class ExtraTreesRegressor(_ExtraTrees, EncodedRegressor):
    """The mean of trees whose thresholds are drawn at random.

    Beyond 20,000 rows, each tree is grown on a sample of that many.

    Parameters
    ----------
    n_estimators : int, default=64
    max_features : int, float, "sqrt" or "log2", default=0.7
        The inputs tried at each split.
    min_samples_leaf : int, default=1
    random_state : int, default=0

    References
    ----------
    Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63, 2006.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> ExtraTreesRegressor().fit(X, y).predict([[20], [70]]).round().tolist()
    [40.0, 140.0]
    """

    def __init__(
        self,
        n_estimators: int = 64,
        max_features: float | str = 0.7,
        min_samples_leaf: int = 1,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        return [{}]

    def _build(self, ensemble: Any, n_rows: int) -> Any:
        return ensemble.ExtraTreesRegressor(**self._settings(n_rows))


class ExtraTreesClassifier(_ExtraTrees, BalancingClassifier):
    """The mean class shares of trees whose thresholds are drawn at random.

    Parameters
    ----------
    balanced : bool, default=False
        Give the probabilities as if all classes were equally common.
    max_features : int, float, "sqrt" or "log2", default=0.3
    min_samples_leaf : int, default=2
    n_estimators, random_state
        As in `ExtraTreesRegressor`.

    References
    ----------
    Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63, 2006.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> ExtraTreesClassifier().fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = _ExtraTrees.cost._replace(linear=3.0)

    def __init__(
        self,
        balanced: bool = False,
        n_estimators: int = 64,
        max_features: float | str = 0.3,
        min_samples_leaf: int = 2,
        random_state: Any = 0,
    ) -> None:
        self.balanced = balanced
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _build(self, ensemble: Any, n_rows: int) -> Any:
        return ensemble.ExtraTreesClassifier(**self._settings(n_rows))
