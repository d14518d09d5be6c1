"""The samplers' base class: it validates, encodes and decodes, so that each is only its idea.

Samplers follow imbalanced-learn's interface without importing it, which would slow the start of
every worker process.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
lazy from sklearn.utils import Tags

from tamiz.core.errors import InputError
from tamiz.core.estimator import encode_inputs
from tamiz.core.rows import Rows
from tamiz.core.traits import Cost, Traits
from tamiz.resampling.classes import check_classes, check_parameters, positive_codes
from tamiz.resampling.decoding import rebuild_inputs, take_rows
from tamiz.resampling.neighbours import class_rows
lazy from tamiz.core.schema import Schema


@dataclass
class Sample:
    """What a sampler decided.

    Attributes
    ----------
    index : int array
        The original rows to keep, repeats allowed.
    synthetic : float array of shape (n_new, n_columns), optional
        New positive rows, which follow them.
    y : int array, optional
        The class of every original row, if some were relabelled.
    """

    index: np.ndarray
    synthetic: np.ndarray | None = None
    y: np.ndarray | None = None

    @property
    def n_synthetic(self) -> int:
        return 0 if self.synthetic is None else len(self.synthetic)

    def classes(self, rows: Rows) -> np.ndarray:
        """The class of each row of the result."""
        kept = (rows.y if self.y is None else self.y)[self.index]
        return np.concatenate([kept, np.ones(self.n_synthetic, dtype=np.int64)])

    def keeps_originals(self, rows: Rows) -> bool:
        """Whether the result starts with all the rows, unchanged."""
        same_classes = self.y is None or np.array_equal(self.y, rows.y)
        return same_classes and np.array_equal(self.index[: len(rows)], np.arange(len(rows)))


class Sampler(Traits, OneToOneFeatureMixin, BaseEstimator):
    """Resamples two classes. Subclasses write `_sample`.

    Attributes
    ----------
    notes_ : list of str
        Why the sampler fell back to something simpler or changed nothing; empty otherwise.
    pos_label_ : object
        The label that `fit_resample` took as positive.
    sample_indices_ : int array
        The input row behind each output row of `fit_resample`. Synthetic rows follow these.
    """

    any_classes = False
    cost = Cost(0.0005, 0.05, 0.004)
    _estimator_type = "sampler"  # what imbalanced-learn's `is_sampler` reads
    pos_label: Any
    schema_: Schema

    def _sample(self, rows: Rows) -> Sample:
        raise NotImplementedError

    def _decide(self, rows: Rows) -> Sample:
        check_parameters(self)
        check_classes(self, rows)
        self.notes_: list[str] = []
        if len(rows) <= getattr(self, "n_neighbors", 0):
            self.notes_.append("There were too few rows, so fewer neighbours voted.")
        sample = self._sample(rows)
        for code in np.flatnonzero(np.bincount(sample.classes(rows), minlength=2) == 0):
            name = "positive" if code else "negative"
            self.notes_.append(f"No {name} row would have been left, so the rows were not changed.")
            sample = Sample(np.arange(len(rows)))
        if not self.notes_ and _changes_nothing(sample, rows):
            self.notes_.append("No row met the method's rule, so the rows were not changed.")
        return sample

    def resample_rows(self, rows: Rows) -> Rows:
        """Resample encoded rows, whose class 1 is positive. Gives `rows` itself if unchanged."""
        sample = self._decide(rows)
        if _changes_nothing(sample, rows):
            return rows
        # Extending lets the trees reuse the order of the rows that are already sorted.
        start = len(rows) if sample.keeps_originals(rows) else 0
        values, y = rows.values[sample.index[start:]], sample.classes(rows)[start:]
        if sample.synthetic is not None:
            values = np.concatenate([values, sample.synthetic])
        return rows.extend(values, y) if start else Rows(values, rows.n_levels, y, 2)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Resample `X` of shape (n_rows, n_columns) and `y` of shape (n_rows,).

        Frames and series come back with their types and a fresh index.
        """
        if not hasattr(X, "columns") and _holds_labels(np.asarray(X)):
            frame, y = self.fit_resample(pd.DataFrame(X).infer_objects(), y)
            return frame.to_numpy(dtype=object), y
        values = encode_inputs(self, X, reset=True)
        check_consistent_length(values, y)
        codes, n_classes = self._encode_target(y)
        rows = Rows(values, self.schema_.n_levels, codes, n_classes)
        sample = self._decide(rows)
        self.sample_indices_ = sample.index
        examples = np.array([class_rows(rows, code)[0] for code in (0, 1)])
        resampled = rebuild_inputs(X, rows, sample.index, sample.synthetic)
        return resampled, take_rows(y, examples[sample.classes(rows)])

    def fit(self, X: Any, y: Any) -> Self:
        """Resample and discard the result. Use `fit_resample` instead."""
        self.fit_resample(X, y)
        return self

    def _encode_target(self, y: Any) -> tuple[np.ndarray, int]:
        positions, labels = pd.factorize(column_or_1d(y), sort=True)
        if positions.min() < 0:
            raise InputError("The target y has empty cells. Leave out the rows that have no label.")
        if len(labels) != 2:
            if labels.dtype.kind == "f":
                check_classification_targets(labels)
            return positions, len(labels)
        codes = positive_codes(labels, np.bincount(positions), self.pos_label)
        self.pos_label_ = labels[codes.argmax()]
        return codes[positions], 2

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "sampler"
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


def _holds_labels(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.dtype.kind in "OUS"


def _changes_nothing(sample: Sample, rows: Rows) -> bool:
    return len(sample.index) + sample.n_synthetic == len(rows) and sample.keeps_originals(rows)


class PlainSampler(Sampler):
    """A sampler with no randomness and nothing to set but the positive class."""

    def __init__(self, *, pos_label: Any = None) -> None:
        self.pos_label = pos_label


class RandomSampler(Sampler):
    """A sampler with nothing to set but the positive class and the seed."""

    def __init__(self, *, pos_label: Any = None, random_state: Any = None) -> None:
        self.pos_label = pos_label
        self.random_state = random_state


class NoResampling(PlainSampler):
    """Leave the rows as they are, whatever the target.

    Parameters
    ----------
    pos_label : label, default=None
        Not used.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(NoResampling().fit_resample(X, y)[1]).tolist()
    [31, 9]
    """

    any_classes = True

    def resample_rows(self, rows: Rows) -> Rows:
        self.notes_ = []
        return rows

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        check_consistent_length(X, y)
        self.notes_ = []
        return X, y
