"""Whether a quantity follows each input along a line or a curve, or differs by its labels.

The tests are on ranks, so a mistyped cell cannot make or hide a relation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, chdtrc

from tamiz.core.compiled import compiled
from tamiz.core.ranks import mean_ranks

LEAST_LABEL_ROWS = 3  # rarer labels are pooled, or an identifier would seem to explain everything
_DEGREE = 4
_HEAVY_TIES = 0.25


@dataclass(frozen=True)
class Dependence:
    """Arrays with an element for each input, judged on the rows where it is known.

    Attributes
    ----------
    p_values : the better of the tests for a line and a curve, doubled for having two tries.
    shares : the share of the variance of the target's ranks that the curve or labels explain.
    slopes : the correlation of ranks; 0 for labels.
    bends : whether a curve is clearly better than a line.
    """

    p_values: np.ndarray
    shares: np.ndarray
    slopes: np.ndarray
    bends: np.ndarray


def dependence(values: np.ndarray, n_levels: np.ndarray, y: np.ndarray) -> Dependence:
    """F tests of the ranks of `y` against a polynomial in the ranks of each column of `values`."""
    columns = np.array(values.T, float, order="C")
    known = ~np.isnan(columns)
    n = known.sum(axis=1)
    order = mean_ranks(y.astype(float), y.argsort())
    scores = known * (order - (known @ order / np.maximum(n, 1))[:, None])
    scores /= np.maximum(np.linalg.norm(scores, axis=1), 1e-9)[:, None]
    terms, freedom = _polynomial_terms(columns, columns.argsort(), scores)
    shares, slopes = (terms**2).sum(axis=1), np.where(n_levels > 0, 0.0, terms[:, 0])
    for j in np.flatnonzero(n_levels):
        shares[j], freedom[j] = _between_labels(values[known[j], j], scores[j, known[j]])
    tied = bool(np.bincount(order.astype(np.int64)).max() > _HEAVY_TIES * len(y))
    line = _chance(slopes**2, np.minimum(freedom, 1), n, tied)
    curve = _chance(shares, freedom, n, tied)
    p_values = np.where(n_levels > 0, curve, np.minimum(2 * np.minimum(line, curve), 1))
    return Dependence(p_values, shares, slopes, (curve < line) & (slopes**2 < 0.8 * shares))


@compiled
def _polynomial_terms(
    columns: np.ndarray, orders: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's correlations with orthogonal polynomials, and how many of those it has."""
    terms, freedom = np.zeros((len(columns), _DEGREE)), np.zeros(len(columns), np.int64)
    for j in range(len(columns)):
        known = ~np.isnan(columns[j])
        n_known = max(known.sum(), 1)
        position = mean_ranks(columns[j], orders[j]) / n_known * 2 - 1
        before, polynomial = np.zeros(len(known)), known / np.sqrt(n_known)
        for degree in range(_DEGREE):
            following = position * polynomial
            for earlier in (polynomial, before):
                following -= (following * earlier).sum() * earlier
            length = np.sqrt((following * following).sum())
            if length <= 1e-7:  # Only rounding is left, as when a column has few values.
                break
            before, polynomial = polynomial, following / length
            terms[j, degree], freedom[j] = (polynomial * scores[j]).sum(), degree + 1
    return terms, freedom


def _between_labels(cells: np.ndarray, scores: np.ndarray) -> tuple[float, int]:
    codes = cells.astype(np.int64)
    group = np.where(np.bincount(codes)[codes] < LEAST_LABEL_ROWS, 0, codes + 1)
    sizes = np.bincount(group)
    share = (np.bincount(group, scores) ** 2 / np.maximum(sizes, 1)).sum()
    return share, int(np.count_nonzero(sizes)) - 1


def _chance(shares: np.ndarray, freedom: np.ndarray, n: np.ndarray, tied: bool) -> np.ndarray:
    """The chance of explaining these shares. The F test is too bold where the target has ties."""
    left = n - freedom - 1
    if tied:
        chance = chdtrc(freedom, (n - 1) * shares)
    else:
        chance = betainc(left / 2, freedom / 2, (1 - shares).clip(0, 1))
    return np.where((freedom > 0) & (left > 0), chance, 1.0)
