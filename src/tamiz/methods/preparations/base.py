"""What preparations share: use on a data frame, and the guard on removing rows."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted
lazy from sklearn.utils import Tags, TransformerTags

from tamiz.core.errors import InputError
from tamiz.core.estimator import encode_inputs
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.methods.fitting import add_note, forget_notes
from tamiz.methods.step import Step

LEAST_ROWS = 5  # no step removes rows from a table to leave fewer than this


class Preparation(Step):
    """Subclasses write `_prepare`. The methods without `_rows` serve Python users."""

    schema_: Schema
    _needs_target = False
    _transforms_inputs = True

    def _prepare(self, rows: Rows) -> Rows:
        raise NotImplementedError

    def prepare_rows(self, rows: Rows) -> Rows:
        forget_notes(self)
        return self._prepare(rows)

    def _count(self, change: str, count: Any) -> None:
        if count:
            self.changes_ = getattr(self, "changes_", {}) | {change: int(count)}

    def _transformed(self, rows: Rows, idle_note: str, change: str = "") -> Rows:
        """The training rows through `transform_rows`; `change` counts cells emptied or filled."""
        values = self.transform_rows(rows.values)
        if np.array_equal(values, rows.values, equal_nan=True):
            if idle_note:
                add_note(self, idle_note)
            return rows
        if change:
            self._count(change, (np.isnan(values) != np.isnan(rows.values)).sum())
        return Rows(values, rows.n_levels, rows.y, rows.n_classes)

    def _without(self, rows: Rows, unwanted: np.ndarray) -> Rows:
        """The rows that are not `unwanted`, as far as that leaves enough to learn from."""
        if rows.n_classes:
            left = np.bincount(rows.y[~unwanted], minlength=rows.n_classes)
            spared = unwanted & (left[rows.y] < 2)
            if spared.any():
                add_note(self, "Rows of a very small class were kept, so that it does not vanish.")
            unwanted = unwanted & ~spared
        if not unwanted.any():
            return rows
        kept = np.flatnonzero(~unwanted)
        if len(kept) < max(LEAST_ROWS, len(rows) / 2) or np.ptp(rows.y[kept]) == 0 < np.ptp(rows.y):
            add_note(self, "No row was removed, since too little would be left to learn from.")
            return rows
        self._count("rows removed", unwanted.sum())
        return rows.take(kept)

    def prepare(self, X: Any, y: Any = None) -> tuple[Any, pd.Series | None]:
        """Learn the step, and return the training inputs and target after it.

        A target of text, booleans or categories is classes; a target of numbers is a quantity.
        """
        values = encode_inputs(self, X, reset=True)
        if y is None:
            if self._needs_target:
                raise InputError(
                    f"{type(self).__name__} requires y to be passed, but the target y is None."
                )
            return self._decode(self._prepare_values(values, np.zeros(len(values)), 0).values), None
        target = pd.Series(y if isinstance(y, pd.Series) else np.asarray(y).ravel()).infer_objects()
        check_consistent_length(values, target)
        if target.isna().any():
            raise InputError("The target y contains NaN. Leave out the rows that have no target.")
        schema = Schema.of(target.to_frame())
        codes, n_classes = schema.encode(target.to_frame())[:, 0], int(schema.n_levels[0])
        rows = self._prepare_values(values, codes, n_classes)
        if n_classes:
            present, first = np.unique(codes, return_index=True)
            after = target.iloc[first[np.searchsorted(present, rows.y)]].reset_index(drop=True)
        else:
            after = pd.Series(rows.y, name=target.name)
        return self._decode(rows.values), after

    def _prepare_values(self, values: np.ndarray, y: np.ndarray, n_classes: int) -> Rows:
        y = y.astype(np.int64 if n_classes else float)
        return self.prepare_rows(Rows(values, self.schema_.n_levels, y, n_classes))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the step from training rows."""
        self.prepare(X, y)
        return self

    def transform(self, X: Any) -> Any:
        """The inputs after the step: a frame if it was fitted on named or nominal columns."""
        check_is_fitted(self)
        values = self.transform_rows(encode_inputs(self, X, reset=False))
        return self._decode(values, X.index if isinstance(X, pd.DataFrame) else None)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit`, then `transform`. Rows and target are left alone, as a pipeline requires."""
        if not self._transforms_inputs:
            raise InputError(
                f"{type(self).__name__} changes only the rows or the target, which a pipeline "
                "cannot do. Call prepare(X, y)."
            )
        return self.fit(X, y).transform(X)

    def restore_target(self, predictions: Any, X: Any) -> np.ndarray:
        """Predictions for the rows `X` (as they were before the step) in the target's units."""
        check_is_fitted(self)
        return self.restore(np.asarray(predictions), encode_inputs(self, X, reset=False))

    def _decode(self, values: np.ndarray, index: pd.Index | None = None) -> Any:
        if not hasattr(self, "feature_names_in_") and not self.schema_.n_levels.any():
            return values
        schema = self.transform_schema(self.schema_)
        frame = pd.DataFrame(values, index, schema.names, copy=True)
        for j, labels in enumerate(schema.levels):
            if labels is not None:
                codes = np.nan_to_num(values[:, j], nan=-1).astype(np.int64)
                frame.isetitem(j, pd.Categorical.from_codes(codes, labels))
        return frame

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = self._needs_target
        tags.transformer_tags = TransformerTags()
        return tags


class ColumnChoice(Preparation):
    """A step that keeps some of the columns.

    Attributes
    ----------
    kept_ : array of int
        Their positions, in the table's order.
    """

    kept_: np.ndarray

    def _keep(self, rows: Rows, kept: np.ndarray, idle_note: str) -> Rows:
        self.kept_ = np.sort(kept)
        if len(kept) == len(rows.n_levels):
            add_note(self, idle_note)
            return rows
        self._count("columns removed", len(rows.n_levels) - len(kept))
        values = self.transform_rows(rows.values)
        return Rows(values, rows.n_levels[self.kept_], rows.y, rows.n_classes)

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        return values.take(self.kept_, axis=1)

    def transform_schema(self, schema: Schema) -> Schema:
        return Schema([schema.names[j] for j in self.kept_], [schema.levels[j] for j in self.kept_])
