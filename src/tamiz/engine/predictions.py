"""Every cell's predictions for one data set, gathered from the stored tasks."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from tamiz.engine.cells import Cell
from tamiz.engine.fitting import above, no_confidence, prediction_type
from tamiz.evaluation.goal import best_threshold
from tamiz.evaluation.metrics import Truth
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.engine.tasks import Outcome

PARTS = ("validation", "test")


@dataclass
class CellLog:
    """What became of a cell over all folds. `seconds` and `sizes` are kept by part."""

    cell: Cell
    status: str = "done"
    notes: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PARTS, 0.0))
    sizes: dict[str, list[float]] = field(default_factory=lambda: {part: [] for part in PARTS})

    def add(self, outcome: Outcome, part: str) -> None:
        self.notes += [note for note in outcome.notes if note not in self.notes]
        self.seconds[part] += outcome.seconds
        if outcome.size is not None:
            self.sizes[part].append(outcome.size)
        if outcome.status == "failed":
            self.status = "failed"

    def size(self, part: str) -> float | None:
        """The mean size of the fitted models."""
        return float(np.mean(self.sizes[part])) if self.sizes[part] else None


class Predictions:
    """The held-out rows of all folds side by side, as columns, with a row for each done cell.

    Attributes
    ----------
    logs : one for every planned cell.
    cells : the cells that are done, in the order of the matrices' rows.
    prediction, confidence : arrays of shape (len(cells), n_columns)
        For several classes, `confidence` has a further axis for the class.
    row, fold, split, is_test : for each column, where it comes from.
    outcomes : for each fold, the outcomes by name, with whatever else a study measured.
    thresholds : for each tuned cell's name, the threshold from all validation rows.
    fold_thresholds : for each fold, those that its own predictions were made with.
    """

    def __init__(self, dataset: Dataset, outcomes: Iterable[dict[str, Outcome]]) -> None:
        """`outcomes` holds, fold by fold, the outcome for each cell's name."""
        self.dataset = dataset
        folds = dataset.folds
        self.row = np.concatenate([fold.held for fold in folds])
        self.fold = np.repeat(np.arange(len(folds)), [len(fold.held) for fold in folds])
        self.split = np.array([fold.split for fold in folds])[self.fold]
        self.is_test = np.array([fold.part == "test" for fold in folds])[self.fold]
        means = np.array([dataset.y[fold.train].mean() for fold in folds])[self.fold]
        self.truth = Truth(dataset.y[self.row], dataset.n_classes, means, dataset.tolerance)
        self.logs = [CellLog(cell) for cell in dataset.cells]
        for log in self.logs:
            if reason := dataset.skipped.get(log.cell.name):
                log.status, log.notes = "skipped", [reason]
        self.outcomes: list[dict[str, Outcome]] = []
        self._gather(outcomes)
        self.fold_thresholds: list[dict[str, float]] = [{} for _ in folds]
        self.thresholds = {
            cell.name: self._tune(position)
            for position, cell in enumerate(self.cells)
            if cell.tuned
        }

    def columns(self, part: str, split: int | None = None) -> np.ndarray:
        chosen = self.is_test == (part == "test")
        return np.flatnonzero(chosen if split is None else chosen & (self.split == split))

    def events(self, columns: np.ndarray) -> np.ndarray | None:
        events = self.dataset.events
        if events is None and self.dataset.n_splits > 1:
            # A row predicted in several splits is still one event.
            return self.row[columns]
        return None if events is None else events[self.row[columns]]

    def _gather(self, outcomes: Iterable[dict[str, Outcome]]) -> None:
        run = [log for log in self.logs if log.status != "skipped"]
        shape = len(run), len(self.row)
        prediction: np.ndarray = np.zeros(shape, prediction_type(self.dataset.n_classes))
        confidence = np.repeat(no_confidence(shape[1], self.dataset.n_classes)[None], shape[0], 0)
        for number, by_name in enumerate(outcomes):
            part = self.dataset.folds[number].part
            columns = slice(*np.searchsorted(self.fold, [number, number + 1]))
            for position, log in enumerate(run):
                outcome = by_name[log.cell.name]
                log.add(outcome, part)
                if outcome.status == "same":
                    outcome = by_name[Cell((), log.cell.method).name]
                    log.add(outcome, part)
                    log.seconds[part] -= outcome.seconds
                if outcome.status == "done":
                    prediction[position, columns] = outcome.prediction
                    confidence[position, columns] = outcome.confidence
            for outcome in by_name.values():
                outcome.prediction = outcome.confidence = None  # or they would be held twice
            self.outcomes.append(by_name)
        done = [position for position, log in enumerate(run) if log.status == "done"]
        self.cells = [run[position].cell for position in done]
        self.prediction, self.confidence = prediction[done], confidence[done]

    def _tune(self, position: int) -> float:
        """Set a cell's alarms. No fold's threshold has seen that fold's own labels."""
        confidence, goal = self.confidence[position], self.dataset.goal

        def threshold(columns: np.ndarray, fallback: float) -> float:
            y = self.truth.y[columns]
            if len(np.unique(y)) < 2:
                return fallback
            return best_threshold(goal, confidence[columns], y, self.events(columns))[0]

        prevalence = 0.5
        for number, fold in enumerate(self.dataset.folds):
            others = self.columns("validation", fold.split)
            prevalence = float(self.dataset.y[fold.train].mean())
            level = threshold(others[self.fold[others] != number], prevalence)
            self.fold_thresholds[number][self.cells[position].name] = level
            own = self.fold == number
            self.prediction[position, own] = above(confidence[own], level)
        return threshold(self.columns("validation"), prevalence)
