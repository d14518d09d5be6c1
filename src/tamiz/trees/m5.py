"""M5 model trees, and the rules drawn from them."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from tamiz.core.parameters import check_flag, check_number
from tamiz.core.rows import Rows
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.trees.base import ModelTree
from tamiz.trees.growth import Limits, grow, row_weights
from tamiz.trees.linear import Equations
from tamiz.trees.m5_models import add_models
from tamiz.trees.m5_split import FifthRoot
from tamiz.trees.nodes import COLUMN, N_CHILDREN, THRESHOLD, WEIGHT, Tree
from tamiz.trees.outline import Outcome, Part, Wording, of_tree

# A node whose standard deviation is under this fraction of the root's is not split.
_MIN_DEVIATION = 0.05


class _M5(ModelTree):
    _linear = True

    def __init__(self, min_split: float = 4, prune: bool = True, smooth: bool = True) -> None:
        self.min_split = min_split
        self.prune = prune
        self.smooth = smooth

    def _code(self, rows: Rows, weight: np.ndarray) -> Rows:
        """Learn the coding and apply it. Complete numeric rows keep their shared sort order."""
        self._learn_columns(rows, weight, fill_missing=True)
        coded = self.coding_.apply(rows.values)
        return (
            rows if coded is rows.values else Rows(coded, np.zeros_like(rows.n_levels), rows.y, 0)
        )

    def _build(self, coded: Rows, weight: np.ndarray) -> tuple[Tree, Equations]:
        limits = Limits(
            check_number("min_split", self.min_split, above=0), min_variance=_MIN_DEVIATION**2
        )
        prune, smooth = check_flag("prune", self.prune), check_flag("smooth", self.smooth)
        tree = grow(coded, weight, FifthRoot(), limits)
        nominal = self.n_levels_ > 0
        return add_models(
            tree,
            coded.values,
            coded.y,
            weight,
            nominal,
            linear=self._linear,
            prune=prune,
            smooth=smooth,
        )


@stored("m5p")
class M5PRegressor(_M5):
    """The M5' model tree: a binary tree with a linear equation in each leaf.

    Missing values are filled with the training mean or commonest label. The labels of a nominal
    column are ordered by their mean target, and tests and equations use sets of adjacent labels.

    Parameters
    ----------
    min_split : float, default=4
        A node that weighs less than this is not split.
    prune : bool, default=True
    smooth : bool, default=True
        Whether each leaf's equation is blended with those of the nodes above it.

    References
    ----------
    Quinlan, "Learning with continuous classes", 1992.
    Wang and Witten, "Induction of model trees for predicting continuous classes", 1997.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> M5PRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    log_target = True
    tree_: Tree
    equations_: Equations

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        weight = row_weights(rows, weight)
        self.tree_, self.equations_ = self._build(self._code(rows, weight), weight)
        self.size_ = len(self.tree_.links)
        return self

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        coded = self.coding_.apply(values)
        leaves = self.tree_.mix(coded, np.arange(self.size_, dtype=np.float64).reshape(-1, 1))
        return self.equations_.evaluate(coded, leaves[:, 0].astype(np.int64))

    def _outline(self, wording: Wording) -> Part:
        return of_tree(
            self.tree_,
            wording,
            lambda node: Outcome(self.equations_.pieces(node, self.coding_, wording)),
            condition=partial(self.coding_.condition, wording),
        )


@stored("m5p-regression")
class M5RegressionTree(M5PRegressor):
    """An M5' tree with a constant in each leaf.

    Parameters
    ----------
    min_split, prune, smooth
        As in `M5PRegressor`.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> M5RegressionTree().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [50.0, 130.0]
    """

    _linear = False


@stored("m5-rule")
class Rule(NamedTuple):
    """If every one of these columns is above its threshold or not, as stated, use the equation."""

    columns: np.ndarray
    thresholds: np.ndarray
    above: np.ndarray
    equation: Equations
    weight: float

    def covered(self, coded: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Those of `rows` that meet the conditions."""
        for column, threshold, above in zip(self.columns, self.thresholds, self.above, strict=True):
            rows = rows[(coded[rows, column] > threshold) == above]
        return rows


@stored("m5rules")
class M5RulesRegressor(_M5):
    """An ordered list of rules, each with a linear equation. The first that matches predicts.

    Each rule is the largest leaf of an M5' tree built on the rows that earlier rules left over.
    `size_` counts the rules.

    Parameters
    ----------
    min_split, prune, smooth
        As in `M5PRegressor`.

    References
    ----------
    Holmes, Hall and Frank, "Generating rule sets from model trees", 1999.

    Examples
    --------
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> M5RulesRegressor().fit(X, y).predict([[20], [70]]).round(-1).tolist()
    [40.0, 140.0]
    """

    cost = Cost(0.0005, 0.2, 0.08)
    rules_: list[Rule]

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        weight = row_weights(rows, weight)
        coded = self._code(rows, weight)
        self.rules_ = []
        while weight.any():
            self.rules_.append(_largest_leaf(*self._build(coded, weight)))
            weight[self.rules_[-1].covered(coded.values, np.flatnonzero(weight))] = 0
        self.size_ = len(self.rules_)
        return self

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        coded = self.coding_.apply(values)
        predictions, open_rows = np.empty(len(coded)), np.ones(len(coded), dtype=bool)
        for rule in self.rules_:
            rows = rule.covered(coded, np.flatnonzero(open_rows))
            predictions[rows] = rule.equation.evaluate(coded[rows], np.zeros_like(rows))
            open_rows[rows] = False
        return predictions

    def _outline(self, wording: Wording) -> Part:
        wording.tell_apart(
            np.concatenate([rule.columns for rule in self.rules_]),
            np.concatenate([rule.thresholds for rule in self.rules_]),
        )
        parts: list[Part] = []
        for position, rule in enumerate(self.rules_, start=1):
            tests = [self.coding_.condition(wording, *test) for test in _tightest(rule)]
            condition = f"if {' and '.join(tests)}" if tests else "otherwise" if parts else "always"
            outcome = Outcome(rule.equation.pieces(0, self.coding_, wording))
            parts.append(Part(f"{position}. {condition}", rule.weight, outcome))
        return Part(
            "first rule that fits",
            sum(part.weight for part in parts),
            children=parts.copy,
            ordered=True,
        )


def _largest_leaf(tree: Tree, equations: Equations) -> Rule:
    """The rule of the heaviest leaf, the leftmost of a tie."""
    links, numbers = tree
    weights = np.where(links[:, N_CHILDREN] > 0, 0, numbers[:, WEIGHT])
    # Nodes lie level by level, so the k-th inner node's children are 2k + 1 and 2k + 2.
    inner_nodes = np.flatnonzero(links[:, N_CHILDREN])
    paths = []
    for leaf in np.flatnonzero(weights >= weights.max() * (1 - 1e-12)):
        node, sides, tests = leaf, [], []
        while node:
            sides.append(node % 2 == 0)
            node = inner_nodes[(node - 1) // 2]
            tests.append(node)
        paths.append((sides[::-1], tests[::-1], leaf))
    sides, tests, leaf = min(paths)
    return Rule(
        links[tests, COLUMN],
        numbers[tests, THRESHOLD],
        np.array(sides, dtype=bool),
        equations.only(int(leaf)),
        float(weights[leaf]),
    )


def _tightest(rule: Rule) -> list[tuple[int, float, bool]]:
    """A rule's conditions without those that a later one, on the same side of a column, implies."""
    sides = zip(rule.columns.tolist(), rule.above.tolist(), strict=True)
    last = dict(zip(sides, rule.thresholds.tolist(), strict=True))
    return [(column, threshold, above) for (column, above), threshold in last.items()]
