"""Hybrid samplers, which both add positive rows and clean the result."""

from typing import Any

import numpy as np

from tamiz.core.traits import Cost
from tamiz.resampling.base import Sample, Sampler
from tamiz.resampling.neighbours import (
    as_points,
    class_rows,
    in_tomek_link,
    locate,
    nearest,
    neighbours,
    outvoted,
    points_of,
)
from tamiz.resampling.over import SMOTE
from tamiz.resampling.search import build_tree, search
from tamiz.resampling.synthesis import Parents, shortfall
lazy from tamiz.core.rows import Rows

_SIMILARITY_CUTS = (0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9)


class _CleanedSMOTE(SMOTE):
    """SMOTE, and then the removal of the rows of either class that `_unwanted` marks."""

    cost = Cost(0.0005, 0.2, 0.08)

    def _unwanted(self, points: np.ndarray, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _synthesise(self, parents: Parents, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        return parents.blend(shortfall(rows), rng)

    def _sample(self, rows: Rows) -> Sample:
        sample = super()._sample(rows)
        new = rows.values[:0] if sample.synthetic is None else sample.synthetic
        y = sample.classes(rows)
        keep = ~self._unwanted(np.concatenate([points_of(rows), locate(new, rows)]), y)
        if keep.all():
            self.notes_.append("Cleaning found no row to remove.")
        elif len(np.unique(y[keep])) < 2:
            self.notes_.append("Cleaning would have removed a whole class, so it was left out.")
            return sample
        return Sample(np.flatnonzero(keep[: len(rows)]), new[keep[len(rows) :]])


class SMOTEENN(_CleanedSMOTE):
    """SMOTE, then drop every row that its neighbours outvote.

    Batista, Prati and Monard 2004; Wilson 1972.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many neighbours vote.
    k_neighbors, pos_label, random_state
        As in `SMOTE`.

    References
    ----------
    Batista, Prati and Monard, "A study of the behavior of several methods for balancing machine
    learning training data", SIGKDD Explorations 6, 2004.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(SMOTEENN(random_state=0).fit_resample(X, y)[1]).tolist()
    [27, 29]
    """

    def __init__(
        self,
        *,
        k_neighbors: int = 5,
        n_neighbors: int = 3,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        super().__init__(k_neighbors=k_neighbors, pos_label=pos_label, random_state=random_state)

    def _unwanted(self, points: np.ndarray, y: np.ndarray) -> np.ndarray:
        return outvoted(y, nearest(points, self.n_neighbors))


class SMOTETomek(_CleanedSMOTE):
    """SMOTE, then drop both ends of every Tomek link.

    Parameters
    ----------
    k_neighbors, pos_label, random_state
        As in `SMOTE`.

    References
    ----------
    Batista, Prati and Monard, "A study of the behavior of several methods for balancing machine
    learning training data", SIGKDD Explorations 6, 2004.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(SMOTETomek(random_state=0).fit_resample(X, y)[1]).tolist()
    [30, 30]
    """

    def _unwanted(self, points: np.ndarray, y: np.ndarray) -> np.ndarray:
        return in_tomek_link(y, nearest(points, 1))


class SMOTERSB(SMOTE):
    """SMOTE, keeping only the new rows that no negative row resembles.

    Similarity is the mean over columns of 1 - |a - b| / range. Its cut-off rises from 0.6 to 0.9
    until some new row passes; if none does, all are kept.

    Parameters
    ----------
    k_neighbors, pos_label, random_state
        As in `SMOTE`.

    References
    ----------
    Ramentol, Caballero, Bello and Herrera, "SMOTE-RSB*", Knowledge and Information Systems 33,
    2012.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(SMOTERSB(random_state=0).fit_resample(X, y)[1]).tolist()
    [31, 11]
    """

    def _synthesise(self, parents: Parents, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        new = parents.blend(shortfall(rows), rng)
        low = np.fmin.reduce(rows.values)
        span = np.fmax.reduce(rows.values) - low
        # The search counts no difference as more than 1, so labels can stay as their codes.
        unit = np.where(parents.nominal | (span == 0), 1, span)
        queries = build_tree(as_points((new - low) / unit))
        negatives = build_tree(as_points((rows.values[class_rows(rows, 0)] - low) / unit))
        radii = (1 - np.array(_SIMILARITY_CUTS)) * len(unit) + 1e-6
        distances = search(queries, negatives, 1, gower=True, enough=radii[-1])[1][:, 0]
        for radius in radii:
            if (distances > radius).any():
                return new[distances > radius]
        self.notes_.append("Every new row resembled a negative row, so all were kept, as in SMOTE.")
        return new


class NeighbourVoteSampler(Sampler):
    """A sampler whose only setting is how many neighbours vote."""

    cost = Cost(0.0005, 0.1, 0.04)

    def __init__(self, *, n_neighbors: int = 3, pos_label: Any = None) -> None:
        self.n_neighbors = n_neighbors
        self.pos_label = pos_label


def spider_counts(y: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """How many times each row appears after SPIDER's weak amplification."""
    unsafe = outvoted(y, lists)
    safe_negatives = (~unsafe & (y == 0))[lists].sum(axis=1)
    return np.where(unsafe, y * (1 + safe_negatives), 1)


def _with_repeats(counts: np.ndarray) -> np.ndarray:
    """The rows that appear at all, and then their further copies."""
    copies = np.repeat(np.arange(len(counts)), np.maximum(counts - 1, 0))
    return np.concatenate([np.flatnonzero(counts), copies])


class SPIDER(NeighbourVoteSampler):
    """Drop outvoted negative rows, and copy outvoted positive ones.

    Stefanowski and Wilk 2008, weak amplification: one copy for each safe negative neighbour.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many neighbours vote.
    pos_label : label, default=None
        The positive class; by default the rarer.

    References
    ----------
    Stefanowski and Wilk, "Selective pre-processing of imbalanced data for improving classification
    performance", DaWaK, 2008.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(SPIDER().fit_resample(X, y)[1]).tolist()
    [29, 13]
    """

    def _sample(self, rows: Rows) -> Sample:
        return Sample(_with_repeats(spider_counts(rows.y, neighbours(rows, self.n_neighbors))))


class SPIDER2(NeighbourVoteSampler):
    """Relabel outvoted negative rows, then copy the positive rows that are still outvoted.

    Napierala, Stefanowski and Wilk 2010, strong amplification: one copy more than the negative
    neighbours' lead, counted over two more neighbours if those outvote the row as well.

    Parameters
    ----------
    n_neighbors, pos_label
        As in `SPIDER`.

    References
    ----------
    Napierała, Stefanowski and Wilk, "Learning from imbalanced data in presence of noisy and
    borderline examples", RSCTC, 2010.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(SPIDER2().fit_resample(X, y)[1]).tolist()
    [29, 15]
    """

    def _sample(self, rows: Rows) -> Sample:
        wide = neighbours(rows, self.n_neighbors + 2)
        near = wide[:, : self.n_neighbors]
        y = np.where(outvoted(rows.y, near), 1, rows.y)
        near_lead, wide_lead = ((1 - 2 * y[lists]).sum(axis=1) for lists in (near, wide))
        copies = np.where(wide_lead > 0, wide_lead, near_lead) + 1
        return Sample(_with_repeats(1 + copies * ((y == 1) & (near_lead > 0))), y=y)
