"""Scoring fitted models on noisy copies of one fold's held-out rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tamiz.studies.noise.cells import onsets
lazy from tamiz.studies.noise.cells import CellNoise
lazy from tamiz.studies.noise.settings import Layout

_CELLS_AT_ONCE = 400_000


def losses(prediction: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    """1 for each wrong class, or each absolute error."""
    return (prediction != y).astype(float) if n_classes else np.abs(prediction - y)


def full_loss(y: np.ndarray, training_y: np.ndarray, n_classes: int) -> float:
    """The summed loss that is an error of 100: every class wrong, or predicting the mean."""
    return float(len(y) if n_classes else np.abs(y - training_y.mean()).sum())


@dataclass(eq=False)
class NoisyCopies:
    """Every model predicts the same copies. Results are losses summed over the rows.

    Attributes
    ----------
    predictors : for each model, a function from encoded rows to predictions.
    clean : array of shape (n_models, n_rows), the losses without noise.
    sample : a copy has at most this many rows, drawn afresh, whose increase stands for all.
    """

    values: np.ndarray
    y: np.ndarray
    n_classes: int
    predictors: list[Callable[[np.ndarray], np.ndarray]]
    clean: np.ndarray
    noise: CellNoise
    sample: int

    def by_level(
        self, layout: Layout, levels: list[float], n_copies: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Shape (n_models, n_copies, n_levels)."""
        batches = self._batches(n_copies, rng)
        return self._totals([self._level_increases(rows, layout, levels, rng) for rows in batches])

    def by_column(self, n_copies: int, rng: np.random.Generator) -> np.ndarray:
        """With every cell of one column struck: shape (n_models, n_copies, n_columns)."""
        batches = self._batches(n_copies, rng)
        return self._totals([self._column_increases(rows, rng) for rows in batches])

    @cached_property
    def _copy_length(self) -> int:
        return min(self.sample, len(self.y))

    def _batches(self, n_copies: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """The rows of a few copies at a time, in shape (n_copies, n_rows)."""
        n_rows, length = len(self.y), self._copy_length
        step = max(1, _CELLS_AT_ONCE // (length * self.values.shape[1]))
        for done in range(0, n_copies, step):
            copies = range(min(step, n_copies - done))
            yield np.stack([rng.permutation(n_rows)[:length] for _ in copies])

    def _totals(self, increases: list[np.ndarray]) -> np.ndarray:
        increase = np.concatenate(increases, axis=1) * (len(self.y) / self._copy_length)
        return np.maximum(self.clean.sum(axis=1)[:, None, None] + increase, 0)

    def _level_increases(
        self, rows: np.ndarray, layout: Layout, levels: list[float], rng: np.random.Generator
    ) -> np.ndarray:
        """A row is predicted again only at the levels that strike one more of its cells."""
        values = self.values[rows]
        onset = onsets(self.noise.changeable(values), layout, rng).reshape(rows.size, -1)
        first_level = np.searchsorted(levels, onset, side="right").astype(np.int32)
        changes = np.zeros((rows.size, len(levels) + 1), dtype=bool)
        np.put_along_axis(changes, first_level, True, axis=1)
        row, level = np.nonzero(changes[:, :-1])
        loss = self._losses(rows, row, lambda at: first_level[row[at]] <= level[at, None], rng)
        is_first = np.diff(row, prepend=-1) > 0
        before = np.where(is_first, self.clean[:, rows.flat[row]], np.roll(loss, 1, axis=1))
        return _sums(loss - before, rows, row, level, len(levels)).cumsum(axis=2)

    def _column_increases(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        row, column = np.nonzero(self.noise.changeable(self.values[rows.ravel()]))
        columns = np.arange(self.values.shape[1])
        loss = self._losses(rows, row, lambda at: columns == column[at, None], rng)
        return _sums(loss - self.clean[:, rows.flat[row]], rows, row, column, len(columns))

    def _losses(
        self,
        rows: np.ndarray,
        row: np.ndarray,
        struck_cells: Callable[[slice], np.ndarray],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Each model's loss on the rows at these flat positions, with some cells struck."""
        values, y = self.values[rows.ravel()], self.y[rows.ravel()]
        struck = self.noise.strike(values, rng)
        loss = np.empty((len(self.predictors), len(row)))
        step = max(1, _CELLS_AT_ONCE // values.shape[1])
        for start in range(0, len(row), step):
            at = slice(start, start + step)
            noisy = np.where(struck_cells(at), struck[row[at]], values[row[at]])
            for model, predict in enumerate(self.predictors):
                loss[model, at] = losses(predict(noisy), y[row[at]], self.n_classes)
        return loss


def _sums(
    amounts: np.ndarray, rows: np.ndarray, row: np.ndarray, place: np.ndarray, n_places: int
) -> np.ndarray:
    """Each model's amounts added up by copy and place: shape (n_models, n_copies, n_places)."""
    n_copies, length = rows.shape
    bins = row // length * n_places + place
    sums = [np.bincount(bins, amount, n_copies * n_places) for amount in amounts]
    return np.reshape(sums, (len(amounts), n_copies, n_places))
