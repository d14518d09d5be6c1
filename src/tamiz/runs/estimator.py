"""One model of a run, as a scikit-learn estimator for the user's own code."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted
lazy from numpy.typing import ArrayLike
lazy from sklearn.utils import Tags

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema, is_nominal, label_text
from tamiz.engine.baselines import constant_for
from tamiz.evaluation.intervals import floor_of
from tamiz.methods.fitting import one_thread
from tamiz.runs.predictor import typed_labels
from tamiz.tables.cells import find_column, matching_columns
from tamiz.tables.dates import compact_dates
from tamiz.tables.encoding import encode_like
from tamiz.tables.new_rows import read_like
from tamiz.tables.options import TableOptions
from tamiz.tables.records import DATES, LABELS
lazy from tamiz.runs.models import SavedModels

# Parameters that tie a step to one of the run's own columns.
_COLUMN_PARAMETERS = {"time", "size", "kind"}


class _RunEstimator(BaseEstimator):
    """`models` and `model` are the recipe. `models_` holds what was fitted by it."""

    models_: SavedModels

    def __init__(self, models: SavedModels, model: str = "recommended") -> None:
        self.models = models
        self.model = model

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Fit the same methods on other rows. The run's choices are kept, and not made again.

        Parameters
        ----------
        X : frame or array of shape (n_rows, n_columns)
            If it has all the run's inputs, those are used. Otherwise all its columns are.
        y : array of shape (n_rows,)
        """
        check_consistent_length(X, y)
        frame = _as_frame(X, self.models.schema.names)
        schema = self._schema_for(frame)
        values, target = self._encode(frame, schema), self._encode_target(column_or_1d(y))
        run = self.models
        constant = constant_for(target, len(run.classes or ()), run.metric, run.tolerance)
        rows = replace(run, schema=schema, values=values, y=target, fitted={}, tested=None)
        models = replace(rows, constant=constant, last_value=float(target[-1]))
        for cell in models.members(models.resolve(self.model)):
            models.fit(cell)
        return self._adopt(models)

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        return check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")

    def _adopt(self, models: SavedModels) -> Self:
        self.models_, self.n_features_in_ = models, len(models.schema.names)
        self.feature_names_in_ = np.array(models.schema.names, dtype=object)
        return self

    def _schema_for(self, frame: pd.DataFrame) -> Schema:
        """The run's inputs with any new labels after their own, or else the frame's columns."""
        own, cells = self.models.schema, self.models.members(self.models.resolve(self.model))
        tied = any(_COLUMN_PARAMETERS & s.parameters.keys() for c in cells for s in c.all_steps)
        if not (tied or all(matching_columns(list(frame), name) for name in own.names)):
            return Schema.of(frame)
        columns = _columns(frame, own.names)
        unknown = np.isnan(self._encode(frame, own)) & columns.notna().to_numpy()
        levels = [
            labels and [*labels, *sorted({*map(label_text, columns.iloc[unknown[:, j], j])})]
            for j, labels in enumerate(own.levels)
        ]
        return Schema(own.names, levels)

    def _encode(self, frame: pd.DataFrame, schema: Schema) -> np.ndarray:
        frame = _columns(frame, schema.names)
        numeric = [name for name, n in zip(schema.names, schema.n_levels, strict=True) if not n]
        as_text = [
            record
            for record in self.models.columns
            if record.kind != LABELS and record.name in numeric
            if is_nominal(column := frame[record.name])
            or (record.kind == DATES and compact_dates(column) is not None)
        ]
        if as_text:  # such as dates that pandas has left as they were written
            read = read_like(frame, as_text, TableOptions()).set_axis(frame.index)
            frame = frame.assign(**{record.name: read[record.name] for record in as_text})
        return encode_like(schema, frame)

    def _outputs(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        schema = self.models_.schema
        with one_thread():
            return self.models_.outputs(
                self.model, self._encode(_as_frame(X, schema.names), schema)
            )

    def __sklearn_clone__(self) -> Self:
        # The default would copy the run's rows and fitted models, which `fit` never changes.
        return type(self)(self.models, self.model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.models.resolve(self.model)!r})"


class RunRegressor(RegressorMixin, _RunEstimator):
    """A run's model of a number. `Run.estimator` makes it."""

    def predict(self, X: Any) -> np.ndarray:
        """The predicted value of each row: never negative, if the target never was."""
        prediction = self._outputs(X)[0]
        return prediction.clip(floor_of(self.models_.y))


class RunClassifier(ClassifierMixin, _RunEstimator):
    """A run's model of classes. `Run.estimator` makes it.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The run's labels, sorted.
    """

    def predict(self, X: Any) -> np.ndarray:
        """The label that best serves the study's metric, which need not be the most probable."""
        codes = self._outputs(X)[0]
        return self.labels_[codes]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, of shape (n_rows, n_classes) in the order of `classes_`."""
        confidence = self._outputs(X)[1]
        if self.models_.resolve(self.model) not in self.models_.calibrations:
            raise InputError("This run is from before Tamiz gave probabilities. Run it again.")
        return self.models_.calibrated(self.model, confidence)[:, np.argsort(self.labels_)]

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        classes = self.models.classes or []
        labels = _labels(classes)
        codes = encode_like(Schema(["y"], [classes]), pd.DataFrame({"y": y}))[:, 0]
        if not np.isnan(codes).any():
            spelled = dict(zip(codes.astype(int).tolist(), y, strict=True))
            if len(spelled) == len(labels):
                labels = np.array([spelled[code] for code in range(len(labels))], dtype=y.dtype)
        elif y.dtype.kind in "iu" and np.isin(y, np.arange(len(labels))).all():
            # scikit-learn's stacking and `cross_val_predict` number the sorted labels.
            order = np.argsort(labels)
            codes, labels = order[y], np.argsort(order)
        else:
            raise InputError(
                f"y has the label {label_text(y[np.isnan(codes).argmax()])!r}, but the run's "
                f"classes are {', '.join(classes)}."
            )
        self._name_classes(labels)
        return codes.astype(np.int64)

    def _name_classes(self, labels: np.ndarray) -> Self:
        self.labels_, self.classes_ = labels, np.sort(labels)
        return self


def as_estimator(models: SavedModels, model: str) -> RunClassifier | RunRegressor:
    """The model with this name or role, fitted as the run saved it."""
    name = models.resolve(model)
    if models.classes:
        return RunClassifier(models, name)._adopt(models)._name_classes(_labels(models.classes))
    return RunRegressor(models, name)._adopt(models)


def _labels(classes: list[str]) -> np.ndarray:
    labels = typed_labels(classes)
    return np.array(labels, dtype=object if isinstance(labels[0], str) else None)


def _as_frame(X: Any, names: list[str]) -> pd.DataFrame:
    """An array of the right width has the columns `names`."""
    if hasattr(X, "columns"):
        frame = X if isinstance(X, pd.DataFrame) else X.to_pandas()
        return frame.rename(columns=str).reset_index(drop=True)
    array = check_array(X, dtype=None, ensure_all_finite=False)
    columns = names if array.shape[1] == len(names) else Schema.numeric(array.shape[1]).names
    return pd.DataFrame(array, columns=columns).infer_objects()


def _columns(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    found = [name if name in frame else find_column(frame.columns, name) for name in names]
    return frame[found].set_axis(names, axis=1)
