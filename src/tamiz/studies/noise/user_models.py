"""Models brought from Python: any estimator, or the model of a saved run."""

import pickle
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from tamiz.core.errors import InputError
from tamiz.core.foreign import ForeignClassifier, ForeignRegressor
from tamiz.core.views import FrameView
from tamiz.runs.estimator import as_estimator
from tamiz.runs.run import Run
lazy from tamiz.core.rows import Rows
lazy from tamiz.engine.dataset import Dataset


def named_estimators(models: Any) -> dict[str, Any]:
    """The `models` option as estimators by name."""
    if models is None:
        return {}
    if not isinstance(models, Mapping):
        raise InputError('Give `models` as a dict with a name for each, such as {"mine": model}.')
    return {str(name): _as_estimator(name, model) for name, model in models.items()}


def _as_estimator(name: str, model: Any) -> Any:
    if isinstance(model, Run):
        return model.estimator()
    if isinstance(model, tuple) and len(model) == 2 and hasattr(model[0], "resolve"):
        return as_estimator(*model)
    if not hasattr(model, "predict"):
        raise InputError(
            f"The model {name!r} has no `predict`. From Python, give an estimator, a run, or "
            '(run.models(), "searched"). A study.toml cannot hold models.'
        )
    return model


def fingerprint(estimator: Any) -> str:
    """Equal for equal models. One that cannot be hashed is never taken for another."""
    try:
        return joblib.hash(estimator)
    except pickle.PicklingError, TypeError, AttributeError:
        return uuid.uuid4().hex


def _is_fitted(estimator: Any) -> bool:
    if not isinstance(estimator, BaseEstimator):
        return True
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


@dataclass(frozen=True)
class UserModel:
    """An outside model. It sees frames like the user's, and is scored but never chosen.

    With `refit`, a clone is fitted on each split's training rows.
    """

    name: str
    estimator: Any
    refit: bool
    view: FrameView

    @classmethod
    def of(
        cls, name: str, estimator: Any, dataset: Dataset, frame: pd.DataFrame, *, own_test: bool
    ) -> UserModel:
        """A fitted model may have seen any row but those of the user's `own_test` table."""
        refit = not (isinstance(estimator, FrozenEstimator) or (own_test and _is_fitted(estimator)))
        if refit and not hasattr(estimator, "get_params"):
            raise InputError(
                f"The model {name!r} cannot be fitted again, and may have seen these rows. "
                "Give rows that it has not seen as `test`."
            )
        schema = dataset.schema
        for column in getattr(estimator, "feature_names_in_", schema.names):
            if column not in schema.names:
                raise InputError(
                    f"The model {name!r} needs the column {column!r}, which is not an input. "
                    "List the inputs with `input`."
                )
        return cls(
            name, estimator, refit, FrameView.of(frame, schema, dataset.target, dataset.classes)
        )

    @property
    def notice(self) -> str:
        if self.refit:
            return (
                f"{self.name} was fitted afresh on each split's training rows. To score a fitted "
                "model as it is, give rows that it has not seen as `test`."
            )
        return f"{self.name} was scored as given. That is fair only if it never saw the test rows."

    def predictor(self, training: Rows) -> Callable[[np.ndarray], np.ndarray]:
        """A function from encoded rows to class codes or numbers."""
        foreign = ForeignClassifier if training.n_classes else ForeignRegressor
        return foreign(self.estimator, self.view, self.refit).fit_rows(training).predict_rows
