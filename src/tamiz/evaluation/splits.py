"""Setting test rows aside, and making validation folds inside the rest."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tamiz.core.errors import InputError

TRAINING_SHARE = 2 / 3
FEWEST_ROWS = 12
_WINDOW_STARTS = (0.4, 0.6, 0.8)
_TIME_BLOCKS = 40


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to fit on and rows to predict. Each split has validation folds, then one test fold.

    `window` holds the first and last time of a fold that was cut by the calendar.
    """

    split: int
    part: str
    train: np.ndarray
    held: np.ndarray
    window: tuple[float, float] | None = None


@dataclass(frozen=True)
class Split:
    """How the test rows were set aside: "random", by a "group" or "time" column, or by "file"."""

    kind: str
    column: str | None = None


def first_test(folds: list[Fold]) -> Fold:
    """The first split's test fold. What is settled once per data set uses its training rows."""
    return next(fold for fold in folds if fold.part == "test")


def shuffled_order(
    rows: np.ndarray, strata: np.ndarray | None, groups: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """A random rank for each of `rows`, shared within a group and consecutive within a class.

    Dealing ranks out in turn then keeps groups whole and classes in proportion. A group counts as
    the class of its first row.
    """
    _, leaders, group = np.unique(
        rows if groups is None else groups[rows], return_index=True, return_inverse=True
    )
    order = rng.permutation(len(leaders))
    if strata is not None:
        # Classes are numbered by first appearance, so that their spelling does not matter.
        _, first, stratum = np.unique(strata[rows[leaders]], return_index=True, return_inverse=True)
        order = order[np.argsort(first[stratum][order], kind="stable")]
    return np.argsort(order)[group]


def random_tests(
    n_rows: int,
    n_splits: int,
    rng: np.random.Generator,
    *,
    share: float = TRAINING_SHARE,
    strata: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> list[np.ndarray]:
    """Masks of test rows. Successive splits test different rows until all have had a turn."""
    masks: list[np.ndarray] = []
    held = 1 - share
    while len(masks) < n_splits:
        rank = shuffled_order(np.arange(n_rows), strata, groups, rng)
        phase = (rank * held + 1e-9) % 1
        masks += [(phase // held) == turn for turn in range(int(1 / held + 1e-9))]
    return masks[:n_splits]


def random_folds(
    split: int,
    train: np.ndarray,
    n_folds: int,
    rng: np.random.Generator,
    strata: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> list[Fold]:
    """Cross-validation inside `train`. A fold that would train on one class is left out."""
    turn = shuffled_order(train, strata, groups, rng) % n_folds
    folds = [Fold(split, "validation", train[turn != k], train[turn == k]) for k in np.unique(turn)]
    return [fold for fold in folds if can_learn(fold.train, strata)]


def time_folds(
    times: np.ndarray, cut: float, classes: np.ndarray | None, horizon: float = 0.0
) -> list[Fold]:
    """Three expanding validation windows before `cut`, then the test fold from `cut` on.

    Windows are merged until each holds two classes. A row's label covers the `horizon` after its
    time, and a row whose label would cross a cut is left out of what comes before that cut.
    """
    known = np.flatnonzero(times + horizon < cut)
    if not len(known):
        raise InputError("No rows come before the test cut. Choose a later --split.")

    def fold(part: str, start: float, end: float, rows: np.ndarray) -> Fold:
        held = rows[(times[rows] >= start) & (times[rows] < end)]
        return Fold(0, part, known[times[known] + horizon < start], held, (start, end))

    first = float(times.min())
    edges = [first + share * (cut - first) for share in _WINDOW_STARTS] + [cut]
    starts: list[float] = []
    start = edges[0]
    for end in edges[1:]:
        if not can_learn(fold("validation", start, end, known).train, classes):
            start = end
        elif can_learn(fold("validation", start, end, known).held, classes, least=1):
            starts.append(start)
            start = end
    folds = [fold("validation", a, b, known) for a, b in pairwise([*starts, cut])]
    return [*folds, fold("test", cut, np.inf, np.arange(len(times)))]


def time_blocks(times: np.ndarray, is_test: np.ndarray, shortest: float = 0.0) -> np.ndarray:
    """A block number for each row: equal stretches of calendar on each side of the cut."""
    blocks = np.zeros(len(times), dtype=np.int64)
    for side, rows in enumerate((~is_test, is_test)):
        if rows.any():
            elapsed = times[rows] - times[rows].min()
            length = max(elapsed.max() / _TIME_BLOCKS, shortest) or 1.0
            blocks[rows] = side * _TIME_BLOCKS + np.minimum(elapsed // length, _TIME_BLOCKS - 1)
    return blocks


def can_learn(rows: np.ndarray, classes: np.ndarray | None, least: int = 4) -> bool:
    return len(rows) >= least and (classes is None or len(np.unique(classes[rows])) > 1)
