"""Spending a budget: cells race on growing samples, and only the leaders see all the rows.

Every decision rests on estimated cost and stored predictions, never on the clock. The rows of a
race are not validated on again, so the luck that wins a race cannot win the choice as well.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tamiz.engine.fitting import above
from tamiz.engine.predictions import Predictions
from tamiz.evaluation.search import Search
from tamiz.evaluation.splits import Fold
lazy from tamiz.engine.cells import Cell
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.engine.tasks import Outcome

_LARGE_TABLE, _MANY_CELLS = 5000, 20
_USUAL_SECONDS, _USUAL_VALUES = 60.0, 2_000_000
_GROWTH_OF_BUDGET = 0.7  # under 1, since the stages do not grow with the table
_SHARE_FOR_LEADERS = 0.7
_MOST_LEADERS = 12
_KEPT_FOLDS = 2
_FIRST_SAMPLE, _GROWTH, _MOST_STAGES = 500, 4, 4
_SCORED_ROWS, _SCORED_PER_ROW = 2000, 2
_FEWEST_OF_A_CLASS = 15


def default_budget(dataset: Dataset) -> float:
    """CPU seconds. There is no limit for a small table, a few cells, or work that nearly fits."""
    # The strongest methods fit a model for each class.
    n_values = dataset.values.size * max(1, dataset.n_classes / 2)
    seconds = _USUAL_SECONDS * max(1.0, n_values / _USUAL_VALUES) ** _GROWTH_OF_BUDGET
    large = len(dataset.folds[-1].train) >= _LARGE_TABLE and len(dataset.cells_to_run) > _MANY_CELLS
    return seconds if large and _cost(dataset, dataset.cells_to_run) > 2 * seconds else np.inf


def _cost(dataset: Dataset, cells: list[Cell], sizes: Iterable[int] | None = None) -> float:
    """Of fitting these cells to samples of these sizes; by default, to every fold."""
    sizes = [len(fold.train) for fold in dataset.folds] if sizes is None else sizes
    return sum(dataset.shape.seconds(cells, size) for size in sizes)


def races_of(dataset: Dataset) -> list[Race]:
    """If the budget calls for it, a race for each split. Its folds then leave the data set."""
    if dataset.budget == np.inf or _cost(dataset, dataset.cells_to_run) <= dataset.budget:
        return []
    by_split = [[f for f in dataset.folds if f.split == s] for s in range(dataset.n_splits)]
    kept = [_for_leaders(folds) for folds in by_split]
    if any(len(folds) < 2 for folds in kept):
        return []
    dataset.folds = [fold for folds in kept for fold in folds]
    return [Race(dataset, folds[0], own) for folds, own in zip(by_split, kept, strict=True)]


def _for_leaders(folds: list[Fold]) -> list[Fold]:
    """A split's test fold, and as many of its last validation folds as leave the race some rows."""
    kept = folds[1:][-_KEPT_FOLDS - 1 :]
    while kept and not len(_spare_rows(folds[0], kept)):
        kept = kept[1:]
    return kept


def _spare_rows(fold: Fold, kept: list[Fold]) -> np.ndarray:
    return np.setdiff1d(fold.train, np.concatenate([each.held for each in kept]))


def settle(dataset: Dataset, races: list[Race]) -> None:
    """Skip the cells that no split's race has left."""
    dataset.leaders = [[cell.name for cell in race.cells] for race in races]
    left = {name for names in dataset.leaders for name in names} | {*dataset.spared}
    dataset.skipped |= {name: why for name, why in races[0].dropped.items() if name not in left}


class Race:
    """One split's race.

    Attributes
    ----------
    cells : those still in it.
    dropped : by name, the stage at which each other one left, and its score there.
    sizes : the samples still to be fitted to.
    """

    def __init__(self, dataset: Dataset, fold: Fold, kept: list[Fold]) -> None:
        self.dataset, self.dropped = dataset, dict[str, str]()
        rng = np.random.default_rng([dataset.seed, fold.split])
        pool = _spare_rows(fold, kept)
        self._pool, self._held = (self._shuffled(rows, rng) for rows in (pool, fold.held))
        sizes = np.minimum(_FIRST_SAMPLE * _GROWTH ** np.arange(_MOST_STAGES), len(pool))
        self.sizes: list[int] = np.unique(sizes).tolist()
        self._stage, self._before = 0, dict[str, float]()
        # A leader is fitted to every fold that is left, then to be explained, and to all the rows.
        self._final = [*(len(each.train) for each in (*dataset.folds, kept[-1])), len(dataset.y)]
        self._for_leaders = _SHARE_FOR_LEADERS * dataset.budget / dataset.n_splits
        self._for_a_stage = (1 - _SHARE_FOR_LEADERS) * dataset.budget / dataset.n_splits
        self._for_a_stage /= len(self.sizes)
        costs = {cell.name: _cost(dataset, [cell], self._final) for cell in dataset.cells_to_run}
        limit = max(_SHARE_FOR_LEADERS * dataset.budget, min(costs.values()))
        self.cells = [cell for cell in dataset.cells_to_run if costs[cell.name] <= limit]
        too_slow = "too slow for the budget; raise --budget to run it"
        self.dropped |= {name: too_slow for name, cost in costs.items() if cost > limit}

    @property
    def seconds_left(self) -> float:
        """For the stages after the next, and the leaders."""
        return self._for_a_stage * max(len(self.sizes) - 1, 0) + self._for_leaders

    def next_stage(self) -> Dataset:
        """The next sample, as a data set of one fold."""
        n_scored = max(_SCORED_ROWS, _SCORED_PER_ROW * self.sizes[0])
        train, held = np.sort(self._pool[: self.sizes[0]]), np.sort(self._held[:n_scored])
        rows, places = np.r_[train, held], np.arange(len(train) + len(held))
        return replace(
            self.dataset,
            values=self.dataset.values[rows],
            y=self.dataset.y[rows],
            folds=[Fold(0, "validation", places[: len(train)], places[len(train) :])],
            cells=self.cells,
            skipped={},
            events=None,
        )

    def drop_losers(self, stage: Dataset, outcomes: Iterator[dict[str, Outcome]]) -> None:
        size, self._stage = self.sizes.pop(0), self._stage + 1
        stored = Predictions(stage, outcomes)
        if not stored.cells:
            return  # the fault lies with the sample, or the whole run will report it
        for name, threshold in stored.thresholds.items():
            i = [cell.name for cell in stored.cells].index(name)
            stored.prediction[i] = above(stored.confidence[i], threshold)
        pair, metric = (stored.prediction, stored.confidence), stage.goal.metric
        merits = Search(stage.goal, stored.truth, *pair, votes=False).merits()
        scores = stored.truth.score(metric, *pair)[0]
        left = self._affordable(self._by_promise(stored.cells, merits))
        where = f"dropped at stage {self._stage} of the race, on {size:,} rows"
        reasons = {log.cell.name: f"{where}: {' '.join(log.notes)}" for log in stored.logs}
        for cell, score in zip(stored.cells, scores, strict=True):
            reasons[cell.name] = f"{where} ({metric} {score:.4g})"
        self.dropped |= {name: why for name, why in reasons.items() if name not in left}
        self.cells = [cell for cell in self.cells if cell.name in left]
        few = len(self.cells) <= _MOST_LEADERS
        if few and _cost(self.dataset, self.cells, self._final) <= self._for_leaders:
            self.sizes = []  # a later stage would drop nothing

    def _by_promise(self, cells: list[Cell], merits: np.ndarray) -> list[Cell]:
        """Best first, with credit for still improving.

        Small samples favour simple methods, so at first each method's best comes before any
        method's second. The favoured come before all, since their blend usually wins.
        """
        now = {cell.name: float(merit) for cell, merit in zip(cells, merits, strict=True)}
        gains = {name: max(now[name] - self._before.get(name, np.inf), 0) / 2 for name in now}
        self._before = now
        ranked = sorted(cells, key=lambda cell: -now[cell.name] - gains[cell.name])
        seen, turn = Counter[str](), {}
        for place, cell in enumerate(ranked):
            early = self._stage == 1 and self.sizes
            turn[cell.name] = seen[cell.method.name] * (len(cells) if early else 2) + place
            seen[cell.method.name] += 1
        return sorted(ranked, key=lambda c: (c.name not in self.dataset.favoured, turn[c.name]))

    def _affordable(self, ranked: list[Cell]) -> set[str]:
        """The first, and each other that the next stage, or the leaders' share, can pay for."""
        sizes, budget = (
            (self.sizes[:1], self._for_a_stage) if self.sizes else (self._final, self._for_leaders)
        )
        most = max(len(ranked) // _GROWTH, 2 * _MOST_LEADERS) if self.sizes else _MOST_LEADERS
        chosen = ranked[:1]
        for cell in ranked[1:most]:
            if _cost(self.dataset, [*chosen, cell], sizes) <= budget:
                chosen.append(cell)
        return {cell.name for cell in chosen}

    def _shuffled(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """In a random order, but for a few of each class, which every sample then starts with."""
        rows = rng.permutation(rows)
        if not self.dataset.n_classes:
            return rows
        y, late = self.dataset.y[rows], np.ones(len(rows), bool)
        for code in np.unique(y):
            late[
                np.flatnonzero(y == code)[
                    : min(_FEWEST_OF_A_CLASS, _FIRST_SAMPLE // self.dataset.n_classes)
                ]
            ] = False
        return rows[np.argsort(late, kind="stable")]
