"""Making positive rows between existing ones, for the samplers and the ensembles alike."""

from dataclasses import dataclass, replace

import numpy as np

from tamiz.resampling.neighbours import class_rows, positive_neighbours
lazy from tamiz.core.rows import Rows

NOT_FEWER = "Positive rows were not the fewer, so none were added."
ONLY_COPIES = "There was only one distinct positive row, so the new rows are copies of it."


def shortfall(rows: Rows) -> int:
    """How many more positive rows would balance the classes."""
    return max(len(rows) - 2 * len(class_rows(rows, 1)), 0)


def whole_columns(rows: Rows) -> np.ndarray:
    """Whether each column holds only whole numbers, as nominal ones do."""

    def compute() -> np.ndarray:
        # The first rows rule out most columns, at no cost.
        whole = ~(rows.values[:32] % 1 > 0).any(axis=0)
        candidates = rows.values[:, whole]
        whole[whole] = ~(np.floor(candidates) < candidates).any(axis=0)
        return whole

    return rows.shared("whole columns", compute)


def round_whole(values: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Round the `whole` columns in place."""
    values[:, whole] = np.rint(values[:, whole])
    return values


def all_alike(values: np.ndarray) -> bool:
    """Whether every row is the same."""
    return not (np.fmax.reduce(values) > np.fmin.reduce(values)).any()


def in_turn(candidates: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` of the candidates, going round them in a random order."""
    return rng.permutation(candidates)[np.arange(count) % len(candidates)]


@dataclass(frozen=True)
class Parents:
    """The positive rows, and the partners that each may be blended with.

    Attributes
    ----------
    values : array of shape (n_positive, n_columns)
    partners : int array of shape (n_positive, k)
        The nearest positive rows, nearest first. A lone row is its own partner.
    allowed : bool array of shape (n_positive, k)
        Which partners may be used. A row with none is never a seed.
    labels : array of shape (n_positive, n_nominal)
        The commonest label among each row and its partners, in each nominal column.
    nominal, whole : bool arrays of shape (n_columns,)
    notes : tuple of str
    """

    values: np.ndarray
    partners: np.ndarray
    allowed: np.ndarray
    labels: np.ndarray
    nominal: np.ndarray
    whole: np.ndarray
    notes: tuple[str, ...]

    def restricted(self, allowed: np.ndarray, note_if_none: str) -> Parents:
        """These parents with fewer pairs, or with a note if that would leave none."""
        if not allowed.any():
            return replace(self, notes=(*self.notes, note_if_none))
        return replace(self, allowed=np.broadcast_to(allowed, self.partners.shape))

    def seeds(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The rows that `count` new ones start from, each used about equally often."""
        return in_turn(np.flatnonzero(self.allowed.any(axis=1)), count, rng)

    def partners_of(self, seeds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random allowed partner for each seed."""
        counts = self.allowed.sum(axis=1)
        choice = (rng.random(len(seeds)) * counts[seeds]).astype(np.int64)
        return self.partners[self.allowed][(np.cumsum(counts) - counts)[seeds] + choice]

    def between(self, seeds: np.ndarray, partners: np.ndarray, gap: np.ndarray) -> np.ndarray:
        """Rows a share `gap` of the way from each seed to its partner."""
        start, new = self.values.take(seeds, axis=0), self.values.take(partners, axis=0)
        new -= start
        new *= gap
        new += start
        return self.finish(new, seeds, partners)

    def finish(self, new: np.ndarray, seeds: np.ndarray, partners: np.ndarray) -> np.ndarray:
        """Give new rows real labels, whole numbers, and the known cell where a parent lacks one."""
        if np.isnan(self.values).any():
            known = np.fmax(self.values[seeds], self.values[partners])
            new = np.where(np.isnan(new), known, new)
        new[:, self.nominal] = self.labels[seeds]
        return round_whole(new, self.whole)

    def blend(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """`count` SMOTE rows with a fresh gap in each column, as hybrids and ensembles use."""
        seeds = self.seeds(count, rng)
        gap = rng.random((count, self.values.shape[1]))
        return self.between(seeds, self.partners_of(seeds, rng), gap)


def parents_of(rows: Rows, k: int) -> Parents:
    """Every positive row with its `k` nearest positive rows."""
    return rows.shared(("parents", k), lambda: _find_parents(rows, k))


def _find_parents(rows: Rows, k: int) -> Parents:
    values, partners = rows.values[class_rows(rows, 1)], positive_neighbours(rows, k)
    notes: tuple[str, ...] = ()
    if all_alike(values):
        notes = (ONLY_COPIES,)
    elif partners.shape[1] < k:
        notes = ("There were too few positive rows, so fewer neighbours were used.",)
    if len(values) == 1:
        partners = np.zeros((1, 1), dtype=np.int64)
    nominal = rows.n_levels > 0
    family = np.column_stack([np.arange(len(values)), partners])
    labels = _commonest(values[:, nominal][family])
    allowed = np.ones(partners.shape, dtype=bool)
    return Parents(values, partners, allowed, labels, nominal, whole_columns(rows), notes)


def _commonest(labels: np.ndarray) -> np.ndarray:
    """The mode along axis 1, ignoring missing cells; the earliest wins a tie."""
    votes = sum(labels == labels[:, [i]] for i in range(labels.shape[1]))
    return np.take_along_axis(labels, np.argmax(votes, axis=1)[:, None], axis=1)[:, 0]
