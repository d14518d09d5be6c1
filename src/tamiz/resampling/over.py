"""Oversamplers: keep every row, and add positive rows until the classes are balanced."""

from typing import Any

import numpy as np

from tamiz.core.estimator import generator
from tamiz.core.traits import Cost
from tamiz.resampling.base import RandomSampler, Sample, Sampler
from tamiz.resampling.neighbours import class_rows, column_scales, neighbours_of_positives
from tamiz.resampling.synthesis import NOT_FEWER, Parents, parents_of, shortfall
lazy from tamiz.core.rows import Rows


class RandomOverSampler(RandomSampler):
    """Repeat positive rows drawn with replacement.

    Parameters
    ----------
    pos_label : label, default=None
        The positive class; by default the rarer.
    random_state : int, RandomState or None, default=None

    References
    ----------
    Batista, Prati and Monard, "A study of the behavior of several methods for balancing machine
    learning training data", SIGKDD Explorations 6, 2004.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(RandomOverSampler(random_state=0).fit_resample(X, y)[1]).tolist()
    [31, 31]
    """

    balances = "over"
    cost = Cost(0.001, 0.05)

    def _sample(self, rows: Rows) -> Sample:
        if not shortfall(rows):
            self.notes_.append(NOT_FEWER)
        copies = generator(self.random_state).choice(class_rows(rows, 1), shortfall(rows))
        return Sample(np.concatenate([np.arange(len(rows)), copies]))


class SMOTE(Sampler):
    """Add rows on the lines from positive rows to their positive neighbours.

    A nominal cell takes the commonest label among the seed and its neighbours, and columns of whole
    numbers stay whole.

    Parameters
    ----------
    k_neighbors : int, default=5
        How many positive neighbours a partner is drawn from.
    pos_label : label, default=None
        The positive class; by default the rarer.
    random_state : int, RandomState or None, default=None

    References
    ----------
    Chawla, Bowyer, Hall and Kegelmeyer, "SMOTE: synthetic minority over-sampling technique", JAIR
    16, 2002.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(SMOTE(random_state=0).fit_resample(X, y)[1]).tolist()
    [31, 31]
    """

    balances = "over"

    def __init__(
        self, *, k_neighbors: int = 5, pos_label: Any = None, random_state: Any = None
    ) -> None:
        self.k_neighbors = k_neighbors
        self.pos_label = pos_label
        self.random_state = random_state

    def _sample(self, rows: Rows) -> Sample:
        if not shortfall(rows):
            self.notes_.append(NOT_FEWER)
            return Sample(np.arange(len(rows)))
        parents = self._restrict(parents_of(rows, self.k_neighbors), rows)
        self.notes_.extend(parents.notes)
        synthetic = self._synthesise(parents, rows, generator(self.random_state))
        return Sample(np.arange(len(rows)), synthetic)

    def _restrict(self, parents: Parents, rows: Rows) -> Parents:
        return parents

    def _seeds(self, parents: Parents, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        return parents.seeds(shortfall(rows), rng)

    def _synthesise(self, parents: Parents, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        seeds = self._seeds(parents, rows, rng)
        return parents.between(seeds, parents.partners_of(seeds, rng), rng.random((len(seeds), 1)))


class ADASYN(SMOTE):
    """SMOTE with more rows from the seeds that have more negative neighbours.

    Parameters
    ----------
    k_neighbors, pos_label, random_state
        As in `SMOTE`.

    References
    ----------
    He, Bai, Garcia and Li, "ADASYN: adaptive synthetic sampling approach for imbalanced learning",
    IJCNN, 2008.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(ADASYN(random_state=0).fit_resample(X, y)[1]).tolist()
    [31, 31]
    """

    def _seeds(self, parents: Parents, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        hardness = (rows.y[neighbours_of_positives(rows, self.k_neighbors)] == 0).sum(axis=1)
        if not hardness.any():
            self.notes_.append("No positive row had a negative neighbour, so SMOTE was used.")
            return super()._seeds(parents, rows, rng)
        # The largest remainders get the rows that rounding down leaves over.
        quotas, remainders = np.divmod(hardness * shortfall(rows), hardness.sum())
        ranking = np.argsort(rng.random(len(quotas)) - remainders)
        quotas[ranking[: shortfall(rows) - quotas.sum()]] += 1
        return np.repeat(np.arange(len(quotas)), quotas)


class BorderlineSMOTE(SMOTE):
    """SMOTE from the positive rows with at least half, but not all, negative neighbours.

    Han, Wang and Mao 2005, variant 1.

    Parameters
    ----------
    m_neighbors : int, default=3
        How many neighbours of either class decide whether a row is on the border.
    k_neighbors, pos_label, random_state
        As in `SMOTE`.

    References
    ----------
    Han, Wang and Mao, "Borderline-SMOTE", ICIC, 2005.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(BorderlineSMOTE(random_state=0).fit_resample(X, y)[1]).tolist()
    [31, 31]
    """

    def __init__(
        self,
        *,
        k_neighbors: int = 5,
        m_neighbors: int = 3,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(k_neighbors=k_neighbors, pos_label=pos_label, random_state=random_state)
        self.m_neighbors = m_neighbors

    def _restrict(self, parents: Parents, rows: Rows) -> Parents:
        negative = rows.y[neighbours_of_positives(rows, self.m_neighbors)] == 0
        share = negative.mean(axis=1, keepdims=True)
        return parents.restricted(
            (share >= 0.5) & (share < 1), "No positive row was on the border, so SMOTE was used."
        )


class SafeLevelSMOTE(SMOTE):
    """SMOTE that puts each new row nearer to the parent with more positive neighbours.

    Parameters
    ----------
    k_neighbors, pos_label, random_state
        As in `SMOTE`.

    References
    ----------
    Bunkhumpornpat, Sinapiromsaran and Lursinsap, "Safe-Level-SMOTE", PAKDD, 2009.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(SafeLevelSMOTE(random_state=0).fit_resample(X, y)[1]).tolist()
    [31, 31]
    """

    def _safe_levels(self, rows: Rows) -> np.ndarray:
        return rows.y[neighbours_of_positives(rows, self.k_neighbors)].sum(axis=1)

    def _restrict(self, parents: Parents, rows: Rows) -> Parents:
        levels = self._safe_levels(rows)
        return parents.restricted(
            levels[:, None] + levels[parents.partners] > 0,
            "No positive row had a positive neighbour, so SMOTE was used.",
        )

    def _synthesise(self, parents: Parents, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        seeds = self._seeds(parents, rows, rng)
        partners = parents.partners_of(seeds, rng)
        levels = self._safe_levels(rows)
        own, other = levels[seeds], levels[partners]
        width = np.where(own == other, 1, np.minimum(own, other) / np.maximum(own, other).clip(1))
        step = width * rng.random(len(seeds))
        return parents.between(seeds, partners, np.where(own >= other, step, 1 - step)[:, None])


class ADOMS(SMOTE):
    """Add rows along the first principal axis of each positive row and its neighbours.

    The step is a random share of the distance to one neighbour, on that neighbour's side, and stays
    within each column's range.

    Parameters
    ----------
    k_neighbors, pos_label, random_state
        As in `SMOTE`.

    References
    ----------
    Tang and Chen, "The generation mechanism of synthetic minority class examples", ITAB, 2008.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(ADOMS(random_state=0).fit_resample(X, y)[1]).tolist()
    [31, 31]
    """

    def _synthesise(self, parents: Parents, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        seeds = self._seeds(parents, rows, rng)
        partners = parents.partners_of(seeds, rng)
        unit = column_scales(rows)[1]
        scaled = np.where(parents.nominal, 0, parents.values / unit)
        axes = _principal_axes(scaled, parents.partners)[seeds]
        offsets = np.nan_to_num(scaled[partners] - scaled[seeds], copy=False)
        side = np.where(np.einsum("ij,ij->i", offsets, axes) < 0, -1, 1)
        steps = side * np.linalg.norm(offsets, axis=1) * rng.random(len(seeds))
        new = parents.values[seeds] + steps[:, None] * axes * unit
        new = new.clip(np.fmin.reduce(rows.values), np.fmax.reduce(rows.values))
        return parents.finish(new, seeds, partners)


def _principal_axes(points: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """A unit vector for each point and its partners, or zeros where they coincide."""
    family = np.column_stack([np.arange(len(points)), partners])
    offsets = np.nan_to_num(points[family] - points[:, None], copy=False)
    offsets -= offsets.mean(axis=1, keepdims=True)
    # The small matrix of inner products has the same leading axis, however wide the table.
    loadings = np.linalg.eigh(offsets @ offsets.transpose(0, 2, 1)).eigenvectors[:, :, -1]
    axes = np.einsum("ik,ikj->ij", loadings, offsets)
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    return axes / np.where(lengths > 0, lengths, 1)
