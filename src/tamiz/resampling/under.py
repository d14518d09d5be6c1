"""Undersamplers: keep every positive row, and drop negative ones."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.cluster import KMeans

from tamiz.core.estimator import generator
from tamiz.core.traits import Cost
from tamiz.resampling.base import PlainSampler, RandomSampler, Sample, Sampler
from tamiz.resampling.hybrid import NeighbourVoteSampler
from tamiz.resampling.neighbours import (
    class_rows,
    in_tomek_link,
    nearest,
    neighbours,
    outvoted,
    points_of,
    squared_distance,
)
from tamiz.resampling.search import build_tree, condense, search
lazy from tamiz.core.rows import Rows

_FEW_ENOUGH = "Negative rows were already few enough, so none were removed."
# CPM gives up on a cluster after this many pairs of centres.
_ATTEMPTS = 10


def _with_positives(rows: Rows, negatives: np.ndarray) -> np.ndarray:
    """The positions of these negative rows and all the positive ones, in order."""
    keep = rows.y == 1
    keep[negatives] = True
    return np.flatnonzero(keep)


def _condensed(rows: Rows, index: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What Hart's rule keeps of the rows at `index`.

    The store only gains negative rows, which cannot make another negative row wrong, so a
    second pass would add nothing.
    """
    negatives = rng.permutation(index[rows.y[index] == 0])
    points = points_of(rows)[negatives]
    positives = build_tree(points_of(rows)[class_rows(rows, 1)])
    to_positive = search(build_tree(points), positives, 1)[1].ravel()
    return _with_positives(rows, negatives[condense(points, to_positive)])


def _unlinked(rows: Rows, index: np.ndarray, notes: list[str]) -> np.ndarray:
    """The rows at `index` without the negative ends of their Tomek links."""
    y = rows.y[index]
    linked = in_tomek_link(y, nearest(points_of(rows)[index], 1)) & (y == 0)
    if not linked.any():
        notes.append("There was no Tomek link to remove.")
    elif linked[y == 0].all():
        notes.append("Every negative row was in a Tomek link, so the links were kept.")
        return index
    return index[~linked]


class RandomUnderSampler(RandomSampler):
    """Keep as many negative rows as there are positive, drawn without replacement.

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
    >>> np.bincount(RandomUnderSampler(random_state=0).fit_resample(X, y)[1]).tolist()
    [9, 9]
    """

    balances = "under"
    cost = Cost(0.001, 0.05)

    def _sample(self, rows: Rows) -> Sample:
        negatives, wanted = class_rows(rows, 0), len(class_rows(rows, 1))
        if len(negatives) > wanted:
            negatives = generator(self.random_state).choice(negatives, wanted, replace=False)
        else:
            self.notes_.append(_FEW_ENOUGH)
        return Sample(_with_positives(rows, negatives))


class TomekLinks(PlainSampler):
    """Drop each negative row whose nearest row is positive and has it as its own nearest.

    Parameters
    ----------
    pos_label : label, default=None
        The positive class; by default the rarer.

    References
    ----------
    Tomek, "Two modifications of CNN", IEEE Transactions on Systems, Man, and Cybernetics 6, 1976.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(TomekLinks().fit_resample(X, y)[1]).tolist()
    [31, 9]
    """

    cost = Cost(0.0005, 0.1, 0.04)

    def _sample(self, rows: Rows) -> Sample:
        return Sample(_unlinked(rows, np.arange(len(rows)), self.notes_))


class CondensedNearestNeighbour(RandomSampler):
    """Keep only the negative rows that the nearest row kept so far would get wrong.

    Hart 1968, in the one-sided form of Kubat and Matwin 1997.

    Parameters
    ----------
    pos_label, random_state
        As in `RandomUnderSampler`.

    References
    ----------
    Hart, "The condensed nearest neighbor rule", IEEE Transactions on Information Theory 14, 1968.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(CondensedNearestNeighbour(random_state=0).fit_resample(X, y)[1]).tolist()
    [6, 9]
    """

    balances = "under"

    def _sample(self, rows: Rows) -> Sample:
        return Sample(_condensed(rows, np.arange(len(rows)), generator(self.random_state)))


class OneSidedSelection(RandomSampler):
    """Remove Tomek links, then condense.

    Kubat and Matwin 1997, in the order of Batista, Prati and Monard 2004.

    Parameters
    ----------
    pos_label, random_state
        As in `RandomUnderSampler`.

    References
    ----------
    Kubat and Matwin, "Addressing the curse of imbalanced training sets", ICML, 1997.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(OneSidedSelection(random_state=0).fit_resample(X, y)[1]).tolist()
    [6, 9]
    """

    balances = "under"
    cost = Cost(0.0005, 0.1, 0.04)

    def _sample(self, rows: Rows) -> Sample:
        index = _unlinked(rows, np.arange(len(rows)), self.notes_)
        return Sample(_condensed(rows, index, generator(self.random_state)))


class CNNTomek(RandomSampler):
    """Condense, then remove Tomek links.

    Parameters
    ----------
    pos_label, random_state
        As in `RandomUnderSampler`.

    References
    ----------
    Batista, Prati and Monard, "A study of the behavior of several methods for balancing machine
    learning training data", SIGKDD Explorations 6, 2004.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(CNNTomek(random_state=0).fit_resample(X, y)[1]).tolist()
    [5, 9]
    """

    balances = "under"

    def _sample(self, rows: Rows) -> Sample:
        index = _condensed(rows, np.arange(len(rows)), generator(self.random_state))
        return Sample(_unlinked(rows, index, self.notes_))


class NeighbourhoodCleaningRule(NeighbourVoteSampler):
    """Drop the negative rows that are outvoted, or that help to outvote a positive row.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many neighbours vote.
    pos_label : label, default=None
        The positive class; by default the rarer.

    References
    ----------
    Laurikkala, "Improving identification of difficult small classes by balancing class
    distribution", AIME, 2001.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(NeighbourhoodCleaningRule().fit_resample(X, y)[1]).tolist()
    [26, 9]
    """

    def _sample(self, rows: Rows) -> Sample:
        lists = neighbours(rows, self.n_neighbors)
        unwanted = outvoted(rows.y, lists)
        unwanted[lists[unwanted & (rows.y == 1)]] = True
        return Sample(_with_positives(rows, np.flatnonzero(~unwanted)))


class ClassPurityMaximization(RandomSampler):
    """Split the rows into ever purer clusters, and drop those that are wholly negative.

    Each split takes one row of each class as centres. A dropped cluster leaves its centre behind,
    since otherwise hardly a negative row would remain.

    Parameters
    ----------
    pos_label, random_state
        As in `RandomUnderSampler`.

    References
    ----------
    Yoon and Kwek, "An unsupervised learning approach to resolving the data imbalanced issue in
    supervised learning problems in functional genomics", HIS, 2005.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(ClassPurityMaximization(random_state=0).fit_resample(X, y)[1]).tolist()
    [5, 9]
    """

    balances = "under"

    def _sample(self, rows: Rows) -> Sample:
        rng, points = generator(self.random_state), points_of(rows)
        kept = []
        # All clusters are split at once; `active` holds the rows of those still mixed.
        active, cluster = np.arange(len(rows)), np.zeros(len(rows), dtype=np.int64)
        failures = np.zeros(1, dtype=np.int64)
        while len(active):
            y = rows.y[active]
            centres = _one_of_each(active, 2 * cluster + y, rng).reshape(-1, 2)
            here = points[active]
            far = [squared_distance(here, points[centres[cluster, code]]) for code in (0, 1)]
            side = far[1] < far[0]
            flat = np.bincount(4 * cluster + 2 * side + y, minlength=4 * len(centres))
            counts = flat.reshape(-1, 2, 2)  # cluster, side, class
            purer = counts[:, 0, 0] * counts[:, 1, 1] != counts[:, 0, 1] * counts[:, 1, 0]
            kept.append(centres[purer & (counts[:, 0, 1] == 0), 0])
            failures = np.where(purer, 0, failures + 1)
            kept.append(active[failures[cluster] == _ATTEMPTS])
            goes_on = counts.all(axis=2) & purer[:, None]
            goes_on[:, 0] |= ~purer & (failures < _ATTEMPTS)
            child = 2 * cluster + (side & purer[cluster])
            staying = goes_on.ravel()[child]
            active, cluster = active[staying], (np.cumsum(goes_on) - 1)[child[staying]]
            failures = np.repeat(failures, 2)[goes_on.ravel()]
        return Sample(_with_positives(rows, np.concatenate(kept)))


def _one_of_each(items: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random item from each of the groups 0, 1, 2 and so on."""
    chosen = np.zeros(groups.max() + 1, dtype=np.int64)
    order = rng.permutation(len(items))
    np.maximum.at(chosen, groups[order], np.arange(len(items)))
    return items[order[chosen]]


class ClusterBasedUnderSampler(Sampler):
    """Cluster all rows, and keep more negative rows from the clusters that they dominate.

    A cluster's share follows its ratio of negative to positive rows, counting at least one positive
    row.

    Parameters
    ----------
    ratio : float, default=0.5
        Negative rows kept for each positive row.
    n_clusters : int, default=5
    pos_label : label, default=None
        The positive class; by default the rarer.
    random_state : int, RandomState or None, default=None

    References
    ----------
    Yen and Lee, "Cluster-based under-sampling approaches for imbalanced data distributions", Expert
    Systems with Applications 36, 2009.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = [[x**1.5] for x in range(40)], [0] * 28 + [1, 0, 0, 1, 0] + [1] * 7
    >>> np.bincount(ClusterBasedUnderSampler(random_state=0).fit_resample(X, y)[1]).tolist()
    [5, 9]
    """

    balances = "under"

    def __init__(
        self,
        *,
        ratio: float = 0.5,
        n_clusters: int = 5,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.ratio = ratio
        self.n_clusters = n_clusters
        self.pos_label = pos_label
        self.random_state = random_state

    def _sample(self, rows: Rows) -> Sample:
        rng, positives = generator(self.random_state), class_rows(rows, 1)
        negatives = rng.permutation(class_rows(rows, 0))
        wanted = int(np.ceil(self.ratio * len(positives)))
        if wanted >= len(negatives):
            self.notes_.append(_FEW_ENOUGH)
            return Sample(np.arange(len(rows)))
        clusters = self._cluster(rows, rng)
        # Webster's method: shares sum exactly, and a cluster that runs out passes its turn on.
        turn = np.empty(len(negatives))
        for cluster in np.unique(clusters[negatives]):
            inside = clusters[negatives] == cluster
            dominance = inside.sum() / max((clusters[positives] == cluster).sum(), 1)
            turn[inside] = (np.arange(inside.sum()) + 0.5) / dominance
        return Sample(_with_positives(rows, negatives[np.argsort(turn, kind="stable")[:wanted]]))

    def _cluster(self, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        seed = int(rng.integers(2**31))
        means = KMeans(min(self.n_clusters, len(rows)), n_init=1, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            clusters = means.fit_predict(np.nan_to_num(points_of(rows)))
        if len(np.unique(clusters)) < self.n_clusters:
            self.notes_.append("There were too few distinct rows, so fewer clusters were used.")
        return clusters
