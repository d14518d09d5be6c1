"""Base classes that validate and encode, so that each estimator is only its idea.

`fit` and `predict` are for users. A sweep encodes once and calls `fit_rows`, `predict_rows` and
`proba_rows`, which do the real work for both.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
lazy from numpy.typing import ArrayLike
lazy from sklearn.utils import Tags

from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.core.traits import Traits


def generator(random_state: Any) -> np.random.Generator:
    """A NumPy generator from anything that scikit-learn accepts as `random_state`."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    return np.random.default_rng(random_state)


def most_probable(proba: np.ndarray) -> np.ndarray:
    """The class code of each row; the first wins a tie, whatever the rounding."""
    if proba.shape[1] == 2:  # NumPy is slow to reduce along so short an axis.
        return (proba[:, 0] < proba[:, 1] - 1e-9).astype(np.intp)
    return (proba >= proba.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)


def encode_inputs(estimator: Any, X: Any, *, reset: bool) -> np.ndarray:
    """`X` as a float matrix. With `reset`, learn `estimator.schema_` from it first."""
    if type(X).__module__.startswith("polars"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame) and X.size:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        if reset:
            estimator.schema_ = Schema.of(X.infer_objects())
        return estimator.schema_.encode(X)
    if not reset and estimator.schema_.n_levels.any():
        return encode_inputs(
            estimator, pd.DataFrame(X, columns=estimator.schema_.names), reset=False
        )
    if _needs_no_checks(estimator, X, reset=reset):
        values, estimator.n_features_in_ = np.ascontiguousarray(X), X.shape[1]
    else:
        values = validate_data(
            estimator, X, reset=reset, dtype=np.float64, order="C", ensure_all_finite="allow-nan"
        )
    if reset:
        estimator.schema_ = Schema.numeric(values.shape[1])
    # Numba would compile every kernel a second time for a read-only array.
    return values if values.flags.writeable else values.copy()


def _needs_no_checks(estimator: Any, X: Any, *, reset: bool) -> bool:
    """Whether `X` is plainly valid. scikit-learn's checks take as long as growing a small tree."""
    return (
        type(X) is np.ndarray
        and X.dtype == np.float64
        and X.ndim == 2
        and X.size > 0
        and not hasattr(estimator, "feature_names_in_")
        and (reset or X.shape[1] == estimator.n_features_in_)
        and not np.isinf(X).any()
    )


def _require_target(estimator: Any, y: Any) -> np.ndarray:
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubf":
        return y
    return column_or_1d(y, warn=True)


def _looks_measured(y: Any, labels: np.ndarray) -> bool:
    """Whether numbers are neither a few repeated codes nor well-filled classes 1, 2, 3 and on."""
    if labels.dtype.kind not in "iuf" or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return False
    numbers, counts = np.unique(labels, return_counts=True)
    few = len(numbers) <= np.clip(len(labels) // 2, 3, 10)
    in_sequence = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all() and counts.min() >= 5
    return bool((numbers != numbers.round()).any()) or not (few or in_sequence)


def _checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weight = check_array(sample_weight, ensure_2d=False, dtype=np.float64, order="C", copy=True)
    if weight.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weight.shape}, expected ({n_rows},).")
    if (weight < 0).any() or not weight.any():
        raise ValueError("Sample weights must not be negative, nor all zero.")
    return weight


class TableEstimator(Traits, BaseEstimator):
    """An estimator that takes nominal columns (from a frame) and missing values.

    Attributes
    ----------
    schema_ : Schema
        Column names and labels seen in `fit`.
    notes_ : list of str
        Present when the fit fell back to something simpler, saying why.
    size_ : int
        Present when the model has a natural size, such as its number of nodes.
    """

    schema_: Schema
    notes_: list[str]
    size_: int

    def fit_rows(self, rows: Rows, weight: np.ndarray | None = None) -> Self:
        """Fit on encoded rows. A weight of 2 counts a row twice and 0 leaves it out."""
        raise NotImplementedError

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        """Class codes or numeric predictions for encoded rows."""
        raise NotImplementedError

    def _encode_target(self, y: Any) -> tuple[np.ndarray, int]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Fit on `X` of shape (n_rows, n_columns) and `y` of shape (n_rows,)."""
        values = encode_inputs(self, X, reset=True)
        target, n_classes = self._encode_target(y)
        if len(target) != len(values):
            raise InputError(
                f"X and y have inconsistent numbers of samples: {len(values)} and {len(target)}."
            )
        rows = Rows(values, self.schema_.n_levels, target, n_classes)
        return self.fit_rows(rows, _checked_weights(sample_weight, len(rows)))

    def _encode_new(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return encode_inputs(self, X, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class TableClassifier(ClassifierMixin, TableEstimator):
    """Subclasses write `fit_rows` and `proba_rows`.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The labels seen in `fit`, sorted.
    class_codes_ : array of shape (n_classes,)
        The code that stands for each of `classes_` in `Rows.y`.
    """

    # Set by `tamiz.make` if the name serves numbers too and no task was given.
    _task_was_assumed = False

    def __sklearn_clone__(self) -> Self:
        copy = super().__sklearn_clone__()
        if self._task_was_assumed:
            copy._task_was_assumed = True
        return copy

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        """Shape (n_rows, n_classes), in code order. The largest is the predicted class."""
        raise NotImplementedError

    def predict_rows(self, values: np.ndarray) -> np.ndarray:
        return most_probable(self.proba_rows(values))

    def _code_classes(self, y: Any, counts: np.ndarray) -> tuple[np.ndarray, int]:
        """Codes for `classes_`, and how many there are: a categorical's own, else sorted."""
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            return y.dtype.categories.get_indexer(self.classes_), len(y.dtype.categories)
        return np.arange(len(counts)), len(counts)

    def _encode_target(self, y: Any) -> tuple[np.ndarray, int]:
        labels = _require_target(self, y)
        if pd.isna(labels).any():
            raise InputError("The target y contains NaN. Leave out the rows that have no label.")
        if self._task_was_assumed and _looks_measured(y, labels):
            raise InputError(
                "Unknown label type: the target looks like a measurement, but this is a "
                "classifier. Give tamiz.make task='regression', or task='classification' if the "
                "numbers stand for classes."
            )
        if labels.dtype.kind not in "iub":
            # Repeated, lest so many distinct labels be taken for a numeric target.
            check_classification_targets(np.tile(pd.unique(labels), 2))
        positions, distinct = pd.factorize(labels, sort=True)
        self.classes_ = np.asarray(distinct, dtype=labels.dtype)
        self.class_codes_, n_classes = self._code_classes(y, np.bincount(positions))
        return self.class_codes_[positions].astype(np.int64), n_classes

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (n_rows, n_classes), in the order of `classes_`."""
        proba = self.proba_rows(self._encode_new(X))[:, self.class_codes_]
        return proba / proba.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable label of each row."""
        proba = self.predict_proba(X)
        by_code = np.argsort(self.class_codes_)
        return self.classes_[by_code[most_probable(proba[:, by_code])]]


class TableRegressor(RegressorMixin, TableEstimator):
    """Subclasses write `fit_rows` and `predict_rows`."""

    def _encode_target(self, y: Any) -> tuple[np.ndarray, int]:
        target = _require_target(self, y)
        if target.dtype == np.float64 and np.isfinite(target).all():
            return target.copy(), 0
        return check_array(target, ensure_2d=False, dtype=np.float64, copy=True, input_name="y"), 0

    def predict(self, X: Any) -> np.ndarray:
        """The predicted value of each row."""
        return self.predict_rows(self._encode_new(X))
