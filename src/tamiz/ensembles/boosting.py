"""The boosting loop, and the variants that change what each round trains on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tamiz.core.estimator import generator
from tamiz.core.moments import moments
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.ensembles.base import Bag, Ensemble, undersample
from tamiz.ensembles.members import support
from tamiz.ensembles.sources import msmote_source, smote_source
from tamiz.resampling.neighbours import class_rows
from tamiz.resampling.synthesis import NOT_FEWER, whole_columns
lazy from tamiz.core.estimator import TableClassifier
lazy from tamiz.core.rows import Rows

# Losses this near to 0 or to a half count as exactly that.
_ROUNDING = 1e-12
# Weights never reach 0, which would lose a row, and in the end a class, for good.
_LIGHTEST = 1e-100


@dataclass
class Round:
    """What a round starts from.

    Attributes
    ----------
    weight : array of shape (n_rows,)
        The rows' boosting weights, scaled to sum to what the sample weights did.
    n_wrong : int
        How many rows the previous member got wrong.
    """

    rows: Rows
    weight: np.ndarray
    n_wrong: int
    rng: np.random.Generator


class Booster(Ensemble):
    """Fit members in turn, each on weights that stress the rows that the last got wrong.

    Attributes
    ----------
    estimator_weights_ : list of float
        Each member's say in the vote, ln((1 - loss) / loss).
    """

    cost = Cost(0.002, 0.6, splits_rows=True)

    # Whether members give graded support and are judged by pseudo-loss, as in AdaBoost.M2.
    _graded = False
    # Whether a round draws its own rows, so that the one after a useless member may do better.
    _resamples = False
    estimator_weights_: list[float]

    def _bag(self, state: Round) -> Bag:
        return Bag(state.rows, state.weight)

    def _row_costs(self, rows: Rows, weight: np.ndarray) -> np.ndarray | float:
        return 1.0

    def _votes(self, member: TableClassifier, values: np.ndarray) -> np.ndarray:
        if self._graded:
            return support(member, values, self.seen_)
        return np.eye(len(self.seen_)).take(member.predict_rows(values), axis=0)

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        rng = generator(self.random_state)
        self.estimators_, self.estimator_weights_ = self._boost(rows, weight, rng)

    def _boost(
        self, rows: Rows, weight: np.ndarray, rng: np.random.Generator
    ) -> tuple[list[TableClassifier], list[float]]:
        """Members and their say in the vote."""
        members: list[TableClassifier] = []
        says: list[float] = []
        costs, total = self._row_costs(rows, weight), weight.sum()
        own_class = np.arange(len(rows)) * rows.n_classes + rows.y
        state = Round(rows, weight, 0, rng)
        for _ in range(self.n_estimators):
            member = self._fit_member(self._bag(state), rng)
            right = self._votes(member, rows.values).take(own_class)
            at_stake = costs * state.weight
            loss = float(at_stake @ (1 - right) / at_stake.sum())
            if loss < _ROUNDING:
                self._note("A member made no error, so boosting stopped early.")
                # Its say would be infinite: enough to outvote the others does the same.
                return [*members, member], [*says, sum(says) + float(np.log(2 * len(rows)))]
            if loss > 0.5 - _ROUNDING:
                if self._resamples:
                    self._note("A member erred on half the weight or more, so it was left out.")
                    continue
                self._note("A member erred on half the weight or more, so boosting stopped early.")
                break
            members.append(member)
            says.append(float(np.log((1 - loss) / loss)))
            weight = np.maximum(at_stake * np.exp(-says[-1] * right), _LIGHTEST * total)
            state = Round(rows, weight * (total / weight.sum()), int((right < 0.5).sum()), rng)
        return (members, says) if members else ([member], [1.0])

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(values), len(self.seen_)))
        for member, say in zip(self.estimators_, self.estimator_weights_, strict=True):
            votes += say * self._votes(member, values)
        return votes / sum(self.estimator_weights_)


@stored("adaboost-m1")
class AdaBoostM1(Booster):
    """AdaBoost.M1, for any number of classes.

    Parameters
    ----------
    estimator : classifier, default=None
        Any scikit-learn or Tamiz classifier; by default C4.5.
    n_estimators : int, default=10
        The most rounds. Boosting stops at a member with no error, or an error of a half.
    pos_label : label, default=None
        The positive one of two classes; by default the rarer.
    random_state : int, RandomState or None, default=None

    References
    ----------
    Freund and Schapire, "A decision-theoretic generalization of on-line learning and an application
    to boosting", Journal of Computer and System Sciences 55, 1997.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> AdaBoostM1(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    any_classes = True


@stored("adaboost")
class AdaBoost(Booster):
    """AdaBoost for two classes, where it is `AdaBoostM1`.

    Its usual form halves every member's say, which changes no vote.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `AdaBoostM1`.

    References
    ----------
    Freund and Schapire, "A decision-theoretic generalization of on-line learning and an application
    to boosting", Journal of Computer and System Sciences 55, 1997.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> AdaBoost(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    same_as = "adaboost-m1"


@stored("adaboost-m2")
class AdaBoostM2(Booster):
    """AdaBoost.M2, in which members vote, and are judged, by their confidence.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `AdaBoostM1`.

    References
    ----------
    Freund and Schapire, "A decision-theoretic generalization of on-line learning and an application
    to boosting", Journal of Computer and System Sciences 55, 1997.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> AdaBoostM2(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    _graded = True


@stored("adac2")
class AdaC2(Booster):
    """AdaBoost in which every round multiplies each row's weight by its class's cost.

    Costs are inverse to the classes' sizes.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `AdaBoostM1`.

    References
    ----------
    Sun, Kamel, Wong and Wang, "Cost-sensitive boosting for classification of imbalanced data",
    Pattern Recognition 40, 2007.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> AdaC2(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    def _row_costs(self, rows: Rows, weight: np.ndarray) -> np.ndarray:
        costs = self._class_costs(rows, weight)
        if costs[0] == costs[1]:
            self._note("The classes were balanced, so their costs were equal, as in AdaBoost.")
        return costs[rows.y]


@stored("rus-boost")
class RUSBoost(Booster):
    """AdaBoost.M2 with each round trained on the positive rows and as many negative ones.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `AdaBoostM1`.

    References
    ----------
    Seiffert, Khoshgoftaar, Van Hulse and Napolitano, "RUSBoost", IEEE Transactions on Systems, Man,
    and Cybernetics A 40, 2010.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> RUSBoost(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    _graded = _resamples = True

    def _bag(self, state: Round) -> Bag:
        self._note_if_positives_lead(state.rows)
        counts = undersample(state.rows, state.rng)
        weight = counts * state.weight
        return Bag(state.rows, weight * (counts.sum() * state.weight.mean() / weight.sum()))


@stored("smote-boost")
class SMOTEBoost(Booster):
    """AdaBoost.M2 with fresh SMOTE rows in each round.

    Parameters
    ----------
    percent : float, default=None
        New rows in each round, as a percentage of the positive rows. By default, enough to
        balance the classes.
    estimator, n_estimators, pos_label, random_state
        As in `AdaBoostM1`.

    References
    ----------
    Chawla, Lazarevic, Hall and Bowyer, "SMOTEBoost", PKDD, 2003.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> SMOTEBoost(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.002, 1.2, splits_rows=True)
    _graded = _resamples = True
    _source = staticmethod(smote_source)

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        percent: float | None = None,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, n_estimators, pos_label=pos_label, random_state=random_state)
        self.percent = percent

    def _bag(self, state: Round) -> Bag:
        kept, parents = self._source(state.rows)
        bag, n_positive = Bag(state.rows, state.weight * kept), len(parents.values)
        count = int(kept.sum()) - 2 * n_positive
        if self.percent is not None:
            count = int(np.ceil(n_positive * self.percent / 100))
        if count <= 0:
            self._note(NOT_FEWER)
            return bag
        self._note(*parents.notes)
        return bag.with_positives(parents.blend(count, state.rng), state.weight.mean())


@stored("msmote-boost")
class MSMOTEBoost(SMOTEBoost):
    """`SMOTEBoost` with MSMOTE, which avoids noisy rows.

    Parameters
    ----------
    estimator, n_estimators, percent, pos_label, random_state
        As in `SMOTEBoost`.

    References
    ----------
    Hu, Liang, Ma and He, "MSMOTE: improving classification performance when training data is
    imbalanced", WCSE, 2009.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> MSMOTEBoost(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.002, 1.0, 0.02, splits_rows=True)
    _source = staticmethod(msmote_source)


@stored("databoost-im")
class DataBoostIM(Booster):
    """AdaBoost.M1 with synthetic rows of both classes, which carry the hardest rows' weight.

    The paper makes a class-sized block for every hard row, about N²/P rows in all. A class's blocks
    all come from one distribution, so here one block carries their total weight, and a round has at
    most twice the rows.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `AdaBoostM1`.

    References
    ----------
    Guo and Viktor, "Learning from imbalanced data sets with boosting and data generation", SIGKDD
    Explorations 6, 2004.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> DataBoostIM(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.002, 1.6, splits_rows=True)

    def _bag(self, state: Round) -> Bag:
        rows = state.rows
        bag = Bag(rows, state.weight)
        if not state.n_wrong:
            return bag
        self._note_if_positives_lead(rows)
        for code, seeds in enumerate(_hard_seeds(state)):
            if len(seeds):
                block = _look_alikes(rows, code, state.rng)
                share = np.full(len(block), state.weight[seeds].sum() / len(block))
                bag = bag.with_rows(block, np.full(len(block), code), share)
        totals = np.bincount(bag.rows.y, bag.weight)
        return Bag(bag.rows, bag.weight * (state.weight.sum() / 2 / totals)[bag.rows.y])


def _hard_seeds(state: Round) -> tuple[np.ndarray, np.ndarray]:
    """The negative and the positive seeds, from among the heaviest rows."""
    hard = np.argsort(-state.weight, kind="stable")[: state.n_wrong]
    ratio = len(class_rows(state.rows, 0)) / len(class_rows(state.rows, 1))
    negative = hard[state.rows.y[hard] == 0][: max(int(ratio), 1)]
    return negative, hard[state.rows.y[hard] == 1][: int(ratio * len(negative))]


def _look_alikes(rows: Rows, code: int, rng: np.random.Generator) -> np.ndarray:
    """As many rows as a class has, each column drawn on its own from the class's values."""
    values, whole = rows.values[class_rows(rows, code)], whole_columns(rows)
    mean, spread = rows.shared(("class moments", code), lambda: moments(values))
    block = mean + spread * rng.standard_normal(values.shape)
    block[np.isnan(values)] = np.nan
    block[:, whole] = rng.permuted(values[:, whole], axis=0)
    return block
