"""Which cells of a table are struck by noise, and what becomes of them."""

from dataclasses import dataclass

import numpy as np

from tamiz.core.moments import bounds
lazy from tamiz.studies.noise.settings import Kind, Layout


@dataclass(frozen=True)
class CellNoise:
    """What noise does to a cell of each column, learnt from training rows only.

    Attributes
    ----------
    columns : bool array, the columns that noise can change.
    deviation : of the normal noise in each numeric column; 0 in the others.
    labels : for each nominal column's position, the codes that training rows hold.
    blanks : whether a cell goes missing rather than take a wrong value.
    """

    columns: np.ndarray
    deviation: np.ndarray
    labels: dict[int, np.ndarray]
    blanks: bool

    @classmethod
    def learn(
        cls, training: np.ndarray, n_levels: np.ndarray, kind: Kind, alpha: float
    ) -> CellNoise:
        span, nominal = bounds(training)[1], n_levels > 0
        columns = columns_of_kind(n_levels, kind) & ((span > 0) | (kind == "missing"))
        labels = {
            int(j): np.unique(training[~np.isnan(training[:, j]), j])
            for j in np.flatnonzero(columns & nominal)
        }
        deviation = np.where(columns & ~nominal, span / alpha, 0.0)
        return cls(columns, deviation, labels, blanks=kind == "missing")

    def changeable(self, values: np.ndarray) -> np.ndarray:
        """The cells that can be struck. A missing cell stays missing."""
        return self.columns & ~np.isnan(values)

    def strike(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A copy of `values` in which every changeable cell has changed."""
        if self.blanks:
            return np.full_like(values, np.nan)
        struck = values.copy()
        if self.deviation.any():
            struck += self.deviation * rng.standard_normal(values.shape)
        for j, labels in self.labels.items():
            struck[..., j] = _another_label(values[..., j], labels, rng)
        return struck


def columns_of_kind(n_levels: np.ndarray, kind: Kind) -> np.ndarray:
    """The columns that this kind of noise is for."""
    return np.where(n_levels > 0, kind != "numeric", kind != "nominal")


def _another_label(cells: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    place = np.searchsorted(labels, cells) % len(labels)
    # A label that training rows lack may become any of theirs, so its step can be 0.
    step = rng.integers((labels[place] == cells).astype(int), len(labels))
    return np.where(np.isnan(cells), np.nan, labels[(place + step) % len(labels)])


def onsets(changeable: np.ndarray, layout: Layout, rng: np.random.Generator) -> np.ndarray:
    """For each cell, the level in percent above which it is struck; infinite if it never is.

    `changeable` has shape (n_copies, n_rows, n_columns). The cells of each row, column or copy
    take their turns in a random order, from a random offset. So the number struck is the level's
    share of them rounded up or down, right on average even when it is less than one cell, and each
    level strikes the cells of the lower ones too.
    """
    if layout == "rows":
        return _onsets_in_lines(changeable, rng)
    if layout == "columns":
        return _onsets_in_lines(changeable.swapaxes(1, 2), rng).swapaxes(1, 2)
    return _onsets_in_lines(changeable.reshape(len(changeable), -1), rng).reshape(changeable.shape)


def _onsets_in_lines(changeable: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lines run along the last axis."""
    # Adding 1 puts the cells that cannot change after all the others.
    order = np.argsort(rng.random(changeable.shape) + ~changeable)
    length = changeable.sum(axis=-1, keepdims=True)
    turns = np.arange(changeable.shape[-1]) + rng.random(length.shape)
    onset = np.empty(changeable.shape)
    np.put_along_axis(onset, order, turns * (100 / np.maximum(length, 1)), axis=-1)
    return np.where(changeable, onset, np.inf)
