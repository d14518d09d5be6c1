"""What the tree estimators share: prediction, printing and drawing."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from tamiz.core.estimator import TableClassifier, TableEstimator, TableRegressor, most_probable
from tamiz.core.schema import Schema, label_text
from tamiz.core.traits import NUMBERS, Cost
from tamiz.trees import drawing, outline
from tamiz.trees.importance import column_values, sensitivities, split_gains
from tamiz.trees.linear import Coding
from tamiz.trees.nodes import SUMS, WEIGHT, Tree
lazy from tamiz.core.rows import Rows


class Readable(TableEstimator):
    """A model that can be printed and drawn. Subclasses write `_outline`."""

    cost = Cost(0.0003, 0.06)
    n_levels_: np.ndarray

    def _outline(self, wording: outline.Wording) -> outline.Part:
        raise NotImplementedError

    def _column_effects(self) -> np.ndarray:
        raise NotImplementedError

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of what the model learnt: they sum to 1, or are all 0.

        A plain tree credits a column with the fall in entropy or squared error at its tests. A
        model tree credits it with the mean squared change in prediction when its value is drawn
        again. Both describe the model, and so count whatever noise it has fitted.
        """
        check_is_fitted(self)
        effects = self._column_effects()
        return effects / (effects.sum() or 1.0)

    def to_text(
        self, schema: Schema | None = None, target: str = "y", classes: Sequence | None = None
    ) -> str:
        """The whole model as indented lines.

        Parameters
        ----------
        schema : Schema, default=None
            Column names and labels; by default those seen in `fit`.
        target : str, default="y"
            What to call the target.
        classes : sequence, default=None
            The class labels in code order; by default those seen in `fit`.
        """
        return outline.as_text(self.to_outline(schema, target, classes))

    def to_svg(
        self, schema: Schema | None = None, target: str = "y", classes: Sequence | None = None
    ) -> str:
        """A self-contained drawing of the 60 or so heaviest nodes. Parameters as for `to_text`."""
        return drawing.as_svg(self.to_outline(schema, target, classes))

    def to_outline(
        self, schema: Schema | None = None, target: str = "y", classes: Sequence | None = None
    ) -> outline.Part:
        """The root of the worded nodes behind text and drawing. Parameters as for `to_text`."""
        return self._outline(self._wording(schema, target, classes))

    def _wording(
        self, schema: Schema | None, target: str, classes: Sequence | None
    ) -> outline.Wording:
        check_is_fitted(self)
        if schema is None:
            schema = getattr(self, "schema_", None) or self._unnamed_schema()
        labels = {} if classes is None else dict(enumerate(classes))
        if classes is None and hasattr(self, "classes_"):
            labels = dict(zip(self.class_codes_.tolist(), self.classes_, strict=True))
        return outline.Wording(schema, str(target), {k: label_text(v) for k, v in labels.items()})

    def _unnamed_schema(self) -> Schema:
        levels = [[str(code) for code in range(count)] or None for count in self.n_levels_]
        return Schema(Schema.numeric(len(levels)).names, levels)


class ModelTree(Readable, TableRegressor):
    """A tree with equations, which work on columns coded as numbers."""

    plans = (NUMBERS,)
    coding_: Coding
    column_values_: np.ndarray

    def _learn_columns(self, rows: Rows, weight: np.ndarray, *, fill_missing: bool) -> None:
        self.n_levels_, self.column_values_ = rows.n_levels, column_values(rows.values, weight)
        self.coding_ = Coding.learn(rows, weight, fill_missing=fill_missing)

    def _column_effects(self) -> np.ndarray:
        return sensitivities(self.predict_rows, self.column_values_)


class PlainTree(Readable):
    """A tree with a branch for each label, whose leaves predict a constant."""

    # Whether a value equal to a threshold takes the upper branch.
    _strict = False
    tree_: Tree

    def _keep(self, tree: Tree, rows: Rows) -> Self:
        self.tree_, self.n_levels_, self.size_ = tree, rows.n_levels, tree.size(rows.n_levels)
        return self

    def _column_effects(self) -> np.ndarray:
        return split_gains(self.tree_, len(self.n_levels_), classes=is_classifier(self))

    def _outcome(self, node: int, wording: outline.Wording) -> outline.Outcome:
        raise NotImplementedError

    def _outline(self, wording: outline.Wording) -> outline.Part:
        return outline.of_tree(
            self.tree_, wording, lambda node: self._outcome(node, wording), strict=self._strict
        )


class TreeClassifier(PlainTree, TableClassifier):
    """A tree whose leaves hold class weights."""

    def _node_proba(self) -> np.ndarray:
        return self.tree_.numbers[:, SUMS:] / self.tree_.numbers[:, WEIGHT, None]

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        return self.tree_.mix(values, self._node_proba())

    def _outcome(self, node: int, wording: outline.Wording) -> outline.Outcome:
        proba = self.tree_.numbers[node, SUMS:] / self.tree_.numbers[node, WEIGHT]
        code = int(most_probable(proba[None])[0])
        text = f"{wording.target} = {wording.classes.get(code, code)}"
        return outline.Outcome([text], f"{proba[code]:.0%} right", code)


class TreeRegressor(PlainTree, TableRegressor):
    """A tree whose leaves hold means."""

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        means = self.tree_.numbers[:, SUMS] / self.tree_.numbers[:, WEIGHT]
        return self.tree_.mix(values, means.reshape(-1, 1))[:, 0]

    def _outcome(self, node: int, wording: outline.Wording) -> outline.Outcome:
        mean = self.tree_.numbers[node, SUMS] / self.tree_.numbers[node, WEIGHT]
        return outline.Outcome([f"{wording.target} = {outline.number(mean)}"])
