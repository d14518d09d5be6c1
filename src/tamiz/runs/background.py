"""What a relate run keeps of its past jobs, to try its models on them again."""

from dataclasses import dataclass, replace

import numpy as np

from tamiz.core.stored import stored
from tamiz.evaluation.drift import Timeline
from tamiz.evaluation.splits import Fold, random_folds, time_folds

_N_FOLDS = 5


@stored("relate-background")
@dataclass
class Background:
    """What a saved target keeps besides its models.

    Attributes
    ----------
    related : the inputs that are related to it on their own, strongest first.
    zeroed : the columns in which a zero means "not recorded".
    blocks : for each saved row, its group.
    times, periods : its time and its stretch of time, if the rows were split by time.
    """

    related: list[str]
    size: str | None
    zeroed: list[str]
    blocks: np.ndarray
    metric: str
    times: np.ndarray | None = None
    periods: np.ndarray | None = None

    def at(self, rows: np.ndarray) -> Background:
        if self.times is None or self.periods is None:
            return replace(self, blocks=self.blocks[rows])
        return replace(
            self, blocks=self.blocks[rows], times=self.times[rows], periods=self.periods[rows]
        )

    def folds(self, rows: np.ndarray, seed: int) -> list[Fold]:
        """Folds of these rows that hold out what the study did: batches, later times, or both."""
        if self.times is None:
            return random_folds(0, rows, _N_FOLDS, np.random.default_rng(seed), None, self.blocks)
        windows = time_folds(self.times[rows], np.nextafter(self.times[rows].max(), np.inf), None)
        folds = []
        for turn, fold in enumerate(windows[:-1]):
            train, held = rows[fold.train], rows[fold.held]
            if self._batches_last:
                chosen = self.blocks % (len(windows) - 1) == turn
                train, held = train[~chosen[train]], held[chosen[held]]
            folds += [replace(fold, train=train, held=held)] if len(train) and len(held) else []
        return folds

    def timeline(self, rows: np.ndarray, folds: list[Fold]) -> Timeline | None:
        if self.periods is None:
            return None
        windows = np.searchsorted([fold.held.min() for fold in folds], rows, side="right")
        batches = self.blocks[rows] if self._batches_last else None
        return Timeline(self.periods[rows], windows, batches)

    @property
    def _batches_last(self) -> bool:
        return self.periods is not None and not np.array_equal(self.blocks, self.periods)
