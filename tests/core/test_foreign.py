import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from tamiz import InputError
from tamiz.core.foreign import ForeignClassifier
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.core.views import FrameView, MatrixView

TABLE = pd.DataFrame(
    {"depth": [10, np.nan, 30, 40], "soil": ["sand", "clay", "clay", None], "y": [7, 9, 9, 7]}
)
SCHEMA = Schema.of(TABLE[["depth", "soil"]])
ROWS = Rows(SCHEMA.encode(TABLE[["depth", "soil"]]), SCHEMA.n_levels, np.array([0, 1, 1, 0]), 2)


class Echo(ClassifierMixin, BaseEstimator):
    """Keeps what it was shown, and predicts the training labels."""

    def fit(self, X, y):
        self.X_, self.y_ = X, np.asarray(y)
        return self

    def predict(self, X):
        return self.y_


def test_a_matrix_keeps_its_units_and_weights_become_repeats():
    model = ForeignClassifier(Echo(), MatrixView()).fit_rows(ROWS, np.array([1.0, 2, 1, 0]))
    assert model.model_.X_.tolist() == [[10, 1], [20, 0], [20, 0], [30, 0]]


def test_a_frame_is_like_the_users():
    view = FrameView.of(TABLE, SCHEMA, "y", ["7", "9"])
    model = ForeignClassifier(Echo(), view).fit_rows(ROWS)
    pd.testing.assert_frame_equal(model.model_.X_, TABLE[["depth", "soil"]])
    assert model.model_.y_.tolist() == [7, 9, 9, 7]
    assert model.proba_rows(ROWS.values)[:, 1].tolist() == [0, 1, 1, 0]


def test_a_model_used_as_given_must_predict_the_target():
    view = FrameView.of(TABLE, SCHEMA, "y", ["7", "9"])
    model = ForeignClassifier(Echo().fit(None, list("abab")), view, refit=False).fit_rows(ROWS)
    with pytest.raises(InputError, match="not values of the target"):
        model.predict_rows(ROWS.values)
