"""The two forms in which another library's estimator sees encoded rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import get_tags

from tamiz.core.encoding import Encoder
from tamiz.core.errors import InputError
from tamiz.core.moments import moments
from tamiz.core.schema import Schema, label_text
lazy from tamiz.core.rows import Rows


@dataclass(frozen=True)
class MatrixView:
    """Numbers, then an indicator for each common label.

    With `standardise`, numbers are z-scores and a missing one is 0. Without, they keep their units,
    and a missing one is the mean unless the estimator takes NaN. `learn` sets the other fields.
    """

    standardise: bool = False
    encoder: Encoder | None = None
    numeric: np.ndarray | None = None
    fill: np.ndarray | float = np.nan

    def learn(self, rows: Rows, weight: np.ndarray | None, estimator: Any) -> MatrixView:
        numeric, takes_missing = rows.n_levels == 0, get_tags(estimator).input_tags.allow_nan
        fill = np.nan if takes_missing else moments(rows.values[:, numeric], weight)[0]
        return replace(self, encoder=Encoder.learn(rows, weight), numeric=numeric, fill=fill)

    def inputs(self, values: np.ndarray) -> np.ndarray:
        assert self.encoder is not None
        encoded = self.encoder.transform(values)
        if self.standardise:
            return encoded
        numbers, indicators = values[:, self.numeric], encoded[:, len(self.encoder.numeric) :]
        return np.hstack([np.where(np.isnan(numbers), self.fill, numbers), indicators])

    def target(self, y: np.ndarray) -> np.ndarray:
        return y

    def encode_target(self, predictions: np.ndarray) -> np.ndarray:
        return predictions


@dataclass(frozen=True)
class _Column:
    """Turns encoded cells back into what the user's column holds. `like` lists its labels."""

    like: pd.Series
    is_nominal: bool

    @classmethod
    def of(cls, original: pd.Series, labels: list[str] | None) -> _Column:
        if labels is None:
            return cls(original.iloc[:0], is_nominal=False)
        is_category = isinstance(original.dtype, pd.CategoricalDtype)
        held = original.cat.categories if is_category else original.dropna().unique()
        spelling = {label_text(value): value for value in held}
        values = [spelling.get(label, label) for label in labels]
        return cls(pd.Series(values, dtype="category" if is_category else None), is_nominal=True)

    def decode(self, cells: np.ndarray) -> pd.Series:
        if self.is_nominal:
            codes = np.nan_to_num(cells, nan=-1).astype(int)
            return self.like.reindex(codes).reset_index(drop=True)
        if pd.api.types.is_datetime64_any_dtype(self.like):
            times = pd.to_datetime(pd.Series(cells), unit="D", utc=True)
            return times.dt.tz_convert(self.like.dt.tz)
        return pd.Series(cells)


@dataclass(frozen=True)
class FrameView:
    """Frames with the user's own names, labels and types. `columns` has each one's position."""

    columns: dict[str, tuple[int, _Column]]
    target_column: _Column
    classes: list[str] | None

    @classmethod
    def of(
        cls, frame: pd.DataFrame, schema: Schema, target: str, classes: list[str] | None
    ) -> FrameView:
        """For rows that `schema` encoded from `frame`."""
        columns = {
            name: (j, _Column.of(frame[name], schema.levels[j]))
            for j, name in enumerate(schema.names)
        }
        return cls(columns, _Column.of(frame[target], classes), classes)

    def learn(self, rows: Rows, weight: np.ndarray | None, estimator: Any) -> FrameView:
        """The view of only those columns that the estimator knows, if it was ever fitted."""
        names = getattr(estimator, "feature_names_in_", self.columns)
        return replace(self, columns={name: self.columns[name] for name in names})

    def inputs(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({n: c.decode(values[:, j]) for n, (j, c) in self.columns.items()})

    def target(self, y: np.ndarray) -> pd.Series:
        return self.target_column.decode(y)

    def encode_target(self, predictions: np.ndarray) -> np.ndarray:
        """Class codes or numbers. A class that the table lacks is NaN, and so is wrong."""
        encoded = Schema(["y"], [self.classes]).encode(pd.DataFrame({"y": predictions}))[:, 0]
        if np.isnan(encoded).all() or (np.isnan(encoded).any() and not self.classes):
            raise InputError("Its predictions are not values of the target.")
        return encoded
