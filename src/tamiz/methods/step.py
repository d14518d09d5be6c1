"""What a preparation is: a step between the table and the method."""

from sklearn.base import BaseEstimator
lazy import numpy as np

from tamiz.core.traits import Cost, Traits
lazy from tamiz.core.rows import Rows
lazy from tamiz.core.schema import Schema


class Step(Traits, BaseEstimator):
    """Learns from training rows only. New rows are transformed, never dropped.

    Attributes
    ----------
    notes_ : list of str
        Present when the step fell back or did nothing, saying why.
    changes_ : dict of str to int
        Present when the step removed or filled something: counts such as "rows removed".
    """

    cost = Cost(0.0002, 0.1)
    notes_: list[str]
    changes_: dict[str, int]

    def prepare_rows(self, rows: Rows) -> Rows:
        """Learn the step and return the training rows after it: `rows` itself if unchanged."""
        raise NotImplementedError

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        """New rows' inputs, as the method will see them."""
        return values

    def restore(self, predictions: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Predictions back in the target's units; `values` are the inputs before this step."""
        return predictions

    def transform_schema(self, schema: Schema) -> Schema:
        """The names of the columns after this step."""
        return schema
