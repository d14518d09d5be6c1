"""Principal components, as new inputs or as a way to weigh the old ones."""

from dataclasses import dataclass

import numpy as np

from tamiz.core.moments import moments
from tamiz.core.parameters import check_choice, check_number
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.core.stored import stored
from tamiz.methods.columns import elbow
from tamiz.methods.fitting import add_note
from tamiz.methods.preparations.base import ColumnChoice, Preparation
from tamiz.methods.preparations.selection import number_to_keep


@stored("loadings")
@dataclass(frozen=True)
class Loadings:
    """The principal components of a table.

    Attributes
    ----------
    shares : array of shape (n_components,)
        Each component's share of the variance, largest first. Empty if no column varies.
    axes : array of shape (n_kept, n_columns)
        The loadings of the components that are kept.
    weights : array of shape (n_columns,)
        Each column's absolute loadings on those, weighted by their shares. They sum to 1.
    mean, unit : arrays of shape (n_columns,)
        What is subtracted from each column, and what it is then divided by.
    """

    shares: np.ndarray
    axes: np.ndarray
    weights: np.ndarray
    mean: np.ndarray
    unit: np.ndarray

    @property
    def n_kept(self) -> int:
        return len(self.axes)

    def project(self, values: np.ndarray) -> np.ndarray:
        return np.nan_to_num((values - self.mean) / self.unit) @ self.axes.T


def principal_weights(
    values: np.ndarray, variance: float | str = 0.9, *, standardise: bool = True
) -> Loadings:
    """PCA of a numeric matrix, with each empty cell (NaN) taken at its column's mean.

    Parameters are those of `PrincipalComponents`.
    """
    if isinstance(variance, str):
        check_choice("variance", variance, ("elbow",))
    else:
        check_number("variance", variance, 0, 1)
    mean, deviation = moments(values)
    varies = deviation > 0
    unit = np.where(varies & standardise, deviation, 1.0)
    if not varies.any():
        return Loadings(np.empty(0), np.empty((0, len(mean))), np.zeros(len(mean)), mean, unit)
    scores = np.nan_to_num((values - mean) / unit)[:, varies]
    _, sizes, components = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    # Each axis points the way of its largest loading.
    components *= np.sign(np.take_along_axis(components, abs(components).argmax(1)[:, None], 1))
    shares = sizes**2 / (sizes @ sizes)
    shares = shares[shares > 1e-12]
    if isinstance(variance, str):
        n_kept = max(elbow(shares), 1)
    else:
        n_kept = min(int(np.searchsorted(shares.cumsum(), variance - 1e-12)) + 1, len(shares))
    axes = np.zeros((n_kept, len(mean)))
    axes[:, varies] = components[:n_kept]
    weights = shares[:n_kept] @ np.abs(axes)
    return Loadings(shares, axes, weights / weights.sum(), mean, unit)


def _loadings(rows: Rows, variance: float | str, standardise: bool) -> Loadings:
    """Of the numeric columns."""
    return rows.shared(
        ("loadings", repr(variance), repr(standardise)),
        lambda: principal_weights(
            rows.values[:, rows.n_levels == 0], variance, standardise=standardise
        ),
    )


@stored("pca")
class PrincipalComponents(Preparation):
    """Replaces the numeric inputs by their leading principal components.

    Nominal inputs follow the components unchanged.

    Parameters
    ----------
    variance : float or "elbow", default=0.9
        Keep the fewest components that hold this share of the variance, or those before the bend
        of the scree plot.
    standardise : bool, default=True
        Give every column the same variance first. Turn it off to keep an earlier scaling.

    Attributes
    ----------
    loadings_ : Loadings

    References
    ----------
    Hotelling, "Analysis of a complex of statistical variables into principal components", Journal
    of Educational Psychology 24, 1933.

    Examples
    --------
    >>> PrincipalComponents().fit_transform([[x, 2 * x, -x] for x in range(9)]).shape
    (9, 1)
    """

    numeric_: np.ndarray
    nominal_: np.ndarray
    loadings_: Loadings

    def __init__(self, variance: float | str = 0.9, standardise: bool = True) -> None:
        self.variance = variance
        self.standardise = standardise

    def _prepare(self, rows: Rows) -> Rows:
        self.numeric_ = np.flatnonzero(rows.n_levels == 0)
        self.nominal_ = np.flatnonzero(rows.n_levels)
        self.loadings_ = _loadings(rows, self.variance, self.standardise)
        if not self.loadings_.n_kept:
            add_note(self, "No numeric input varies, so there are no components.")
            return rows
        self._count("columns removed", len(self.numeric_) - self.loadings_.n_kept)
        n_levels = np.pad(rows.n_levels[self.nominal_], (self.loadings_.n_kept, 0))
        return Rows(self.transform_rows(rows.values), n_levels, rows.y, rows.n_classes)

    def transform_rows(self, values: np.ndarray) -> np.ndarray:
        if not self.loadings_.n_kept:
            return values
        components = self.loadings_.project(values[:, self.numeric_])
        return np.ascontiguousarray(np.hstack([components, values[:, self.nominal_]]))

    def transform_schema(self, schema: Schema) -> Schema:
        if not self.loadings_.n_kept:
            return schema
        names = [f"PC{i + 1}" for i in range(self.loadings_.n_kept)]
        return Schema(
            [*names, *(schema.names[j] for j in self.nominal_)],
            [*(None for _ in names), *(schema.levels[j] for j in self.nominal_)],
        )


@stored("select-loadings")
class SelectByLoadings(ColumnChoice):
    """Keeps the numeric inputs that weigh most in the leading components, and all nominal ones.

    Parameters
    ----------
    k : int, optional
        How many numeric inputs to keep; by default half, rounded up.
    variance, standardise
        As in `PrincipalComponents`.

    Attributes
    ----------
    scores_ : array of shape (n_columns,)
        The weights; 0 for a nominal column.

    Examples
    --------
    >>> SelectByLoadings(k=2).fit_transform([[x, x % 2, x % 3] for x in range(9)]).shape
    (9, 2)
    """

    scores_: np.ndarray

    def __init__(
        self, k: int | None = None, variance: float | str = 0.9, standardise: bool = True
    ) -> None:
        self.k = k
        self.variance = variance
        self.standardise = standardise

    def _prepare(self, rows: Rows) -> Rows:
        numeric = np.flatnonzero(rows.n_levels == 0)
        weights = _loadings(rows, self.variance, self.standardise).weights
        self.scores_ = np.zeros(len(rows.n_levels))
        self.scores_[numeric] = weights
        # Rounded, so that equal weights fall in the table's order on every machine.
        order = np.argsort(-weights.round(12), kind="stable")
        best = numeric[order[: number_to_keep(self.k, len(numeric))]]
        kept = np.r_[best, np.flatnonzero(rows.n_levels)]
        return self._keep(rows, kept, "There are no more than k numeric inputs, so all were kept.")
