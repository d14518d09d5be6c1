"""Which columns are predicted, which predict, and which would mislead."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import is_nominal
from tamiz.tables.headings import Heading, heading_kind
from tamiz.tables.likeness import counts_up, is_whole, label_codes
from tamiz.tables.reading import find_column

_FEWEST_ROWS_TO_JUDGE = 10
_ROWS_TO_CHECK = 4000
_NEARLY_A_COPY = 0.02


@dataclass(frozen=True)
class Roles:
    """The columns that the user gave a part to."""

    targets: list[str]
    inputs: list[str]
    ignored: list[str]
    group: str | None = None
    time: str | None = None
    by: str | None = None
    size: str | None = None

    @property
    def used(self) -> list[str]:
        singles = filter(None, (self.group, self.time, self.by, self.size))
        return [*self.targets, *self.inputs, *singles]

    def spelled_as(self, columns: Collection[str]) -> Roles:
        """Under the table's own names. Parts that exclude each other are refused."""

        def found(names: Iterable[str]) -> list[str]:
            return list(dict.fromkeys(find_column(columns, name) for name in names))

        singles = (self.group, self.time, self.by, self.size)
        roles = Roles(
            found(self.targets),
            found(self.inputs),
            found(self.ignored),
            *(name and find_column(columns, name) for name in singles),
        )
        if clash := [c for c in roles.inputs if c in (*roles.targets, *roles.ignored)]:
            raise InputError(
                f"Column {clash[0]!r} is given as an --input and also as a target or with --ignore."
            )
        return roles


def is_identifier(column: pd.Series, targets: Sequence[pd.Series] = ()) -> bool:
    """Whether a column names or numbers its rows, or is free text, and so cannot generalise."""
    known = column.dropna()
    if len(known) < _FEWEST_ROWS_TO_JUDGE or pd.api.types.is_datetime64_any_dtype(column):
        return False
    distinct = known.nunique()
    if is_nominal(column):
        return distinct == len(known) or distinct > max(20, len(known) / 2)
    kind = heading_kind(str(column.name))
    if kind is Heading.ID:
        return is_whole(known) and distinct > 0.9 * len(known)
    # Years run on by one too, but a row counter starts at 0 or 1.
    if not (counts_up(known) and known.min() in (0, 1)):
        return False
    # So can an age in days. Rows that were sorted by the target and then numbered are no such case.
    return kind in (Heading.COUNT, Heading.BATCH) or any(sorts(column, each) for each in targets)


def sorts(column: pd.Series, target: pd.Series) -> bool:
    """Whether the target never turns back along this column, and yet is no smooth curve of it."""
    ordered = target.iloc[np.argsort(column.to_numpy(float), kind="stable")].dropna()
    turns = np.diff(label_codes(ordered))
    if not ((turns >= 0).all() or (turns <= 0).all()):
        return False
    if not pd.api.types.is_numeric_dtype(ordered):
        return True
    # Between sorted measurements, one step is typically three times the next, or a third of it.
    steps = np.abs(np.diff(ordered.to_numpy(float)))
    both = steps[1:] + steps[:-1]
    return not both.any() or bool(np.mean(np.abs(np.diff(steps))[both > 0] / both[both > 0]) > 0.35)


def choose_inputs(
    frame: pd.DataFrame, asked: Collection[str], targets: Sequence[str], set_aside: Collection[str]
) -> tuple[list[str], list[str]]:
    """The input columns, and a notice of any left out. Those `asked` for are taken as they are."""
    if asked:
        return [name for name in frame.columns if name in asked], []
    free = [name for name in frame.columns if name not in (*targets, *set_aside)]
    identifiers = [name for name in free if is_identifier(frame[name], [frame[t] for t in targets])]
    empty = [name for name in free if frame[name].isna().all()]
    notices = []
    if identifiers:
        notices.append(
            f"Left out as identifiers or free text: {', '.join(identifiers)}. "
            "List the inputs with --input to use them."
        )
    if empty:
        notices.append(f"Left out as empty: {', '.join(empty)}.")
    inputs = [name for name in free if name not in identifiers and name not in empty]
    if not inputs:
        raise InputError(" ".join(["No column is left to predict from.", *notices]))
    return inputs, notices


def copies(values: np.ndarray) -> np.ndarray | None:
    """A number for each row, shared by rows with equal inputs; None if chance explains those.

    Rows of a few coarse columns often coincide. Rows of precise measurements do not.
    """
    frame = pd.DataFrame(values)
    same = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
    sizes, n_rows = np.bincount(same), len(values)
    if len(sizes) == n_rows:
        return None
    agree = [(frame[j].value_counts(normalize=True, dropna=False) ** 2).sum() for j in frame]
    by_chance = np.prod(agree) * n_rows * (n_rows - 1) / 2
    pairs = (sizes * (sizes - 1) / 2).sum()
    return same if by_chance < min(pairs / 10, n_rows / 20) else None


def giveaways(values: np.ndarray, y: np.ndarray, n_classes: int) -> list[int]:
    """Columns that alone predict the target almost perfectly.

    Each row is predicted by its neighbour in that column's order, with ties shuffled.
    """
    rows = np.random.default_rng(0).permutation(len(y))[:_ROWS_TO_CHECK]
    if len(rows) < 2 * _FEWEST_ROWS_TO_JUDGE or len(np.unique(y[rows])) < 2:
        return []
    found = []
    for j in range(values.shape[1]):
        ordered = y[rows][np.argsort(values[rows, j], kind="stable")]
        if n_classes:
            shares = np.bincount(ordered) / len(rows)
            # Even a perfect column changes class once between each two classes.
            changes = np.count_nonzero(np.diff(ordered)) - (np.count_nonzero(shares) - 1)
            unexplained = float(changes / (len(rows) * (1 - shares @ shares)))
        else:
            rank = pd.Series(ordered).rank().to_numpy()
            unexplained = float(np.mean(np.diff(rank) ** 2) / (2 * rank.var()))
        if unexplained < _NEARLY_A_COPY:
            found.append(j)
    return found
