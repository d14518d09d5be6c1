"""Whether two columns are related, judged only on the rows where both were recorded.

Claims rest on ranks. Pearson's p-value is reported too, but one row that is extreme in both
columns can make it as small as it likes.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special, stats

from tamiz.core.ranks import mean_ranks

FALSE_DISCOVERY_RATE = 0.05
FEWEST_PAIRS = 5


@dataclass(frozen=True)
class Correlations:
    """Symmetric matrices with a row for each column of a table. What is undefined is NaN.

    Attributes
    ----------
    n : the number of rows in which both columns are known.
    pearson, pearson_p : Pearson's r and its usual two-sided p-value.
    spearman, spearman_p : the correlation of ranks, and a p-value that allows for ties.
    q : `spearman_p`, adjusted for the number of pairs.
    """

    n: np.ndarray
    pearson: np.ndarray
    pearson_p: np.ndarray
    spearman: np.ndarray
    spearman_p: np.ndarray
    q: np.ndarray


def correlate(values: np.ndarray) -> Correlations:
    """Every pair of columns of a numeric matrix, in which NaN marks an empty cell."""
    known = ~np.isnan(values)
    n = known.T.astype(np.int64) @ known
    pearson, spearman, skew = np.full((3, *n.shape), np.nan)
    for i, j in combinations(range(len(n)), 2):
        both = known[:, i] & known[:, j]
        x, y = values[both, i], values[both, j]
        if len(x) >= FEWEST_PAIRS and np.ptp(x) > 0 and np.ptp(y) > 0:
            a, b = (_unit(mean_ranks(each, each.argsort())) for each in (x, y))
            pearson[i, j] = pearson[j, i] = np.clip(_unit(x) @ _unit(y), -1, 1)
            spearman[i, j] = spearman[j, i] = np.clip(a @ b, -1, 1)
            skew[i, j] = skew[j, i] = (a * a @ a) * (b * b @ b)
    pearson_p = special.betainc(np.maximum(n - 2, 1) / 2, 0.5, 1 - pearson**2)
    spearman_p = _permutation_p(spearman, skew, np.maximum(n, FEWEST_PAIRS))
    q = np.full(n.shape, np.nan)
    upper = np.triu_indices(len(n), 1)
    q[upper] = q[upper[::-1]] = q_values(spearman_p[upper])
    return Correlations(n, pearson, pearson_p, spearman, spearman_p, q)


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Yekutieli's (2001) adjustment, which holds however the tests overlap."""
    adjusted = np.full(p_values.shape, np.nan)
    tested = ~np.isnan(p_values)
    if tested.any():
        adjusted[tested] = stats.false_discovery_control(p_values[tested], method="by")
    return adjusted


def _unit(values: np.ndarray) -> np.ndarray:
    centred = (values - values.mean()) / np.ptp(values)
    return centred / np.sqrt(centred @ centred)


def _permutation_p(r: np.ndarray, skew: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Two-sided, from the exact first three moments of r over all shuffles of one column.

    In two columns that are mostly zero, a few shared rows give a large r quite often. The third
    moment carries that, where the t approximation would call it all but impossible.
    """
    skewness = np.nan_to_num(skew * np.sign(r)) * n * np.sqrt(n - 1) / (n - 2)
    tail = stats.pearson3.sf(np.abs(r) * np.sqrt(n - 1), np.maximum(skewness, 0))
    return np.minimum(2 * tail, 1.0)
