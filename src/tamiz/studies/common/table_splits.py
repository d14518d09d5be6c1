"""The folds of a table: by its files, its time column, its groups, or at random."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import label_text, to_days
from tamiz.evaluation import splits
from tamiz.evaluation.splits import Fold
from tamiz.tables.dates import read_date
from tamiz.tables.roles import copies

if TYPE_CHECKING:
    from tamiz.studies.common.table import Table

SMALL_TABLE = 300
SMALL_TABLE_SPLITS = 3
_NOTABLE_OVERLAP = 0.05


@dataclass(frozen=True)
class SplitRules:
    """The options that say how rows are split. With no `repeats`, the table's size decides."""

    seed: int
    split: float | str | None
    folds: int
    repeats: int | None


def training_share(split: float | str | None) -> float | None:
    """The `split` option as a share of the rows or calendar; None if it is a time."""
    if split is None:
        return splits.TRAINING_SHARE
    return split if isinstance(split, float) and 0 < split < 1 else None


def time_cut(split: float | str | None, times: np.ndarray, *, dates: bool = True) -> float:
    """The time at which the test rows start."""
    first, last = float(np.nanmin(times)), float(np.nanmax(times))
    if share := training_share(split):
        return first + share * (last - first)
    text = label_text(split)
    if dates and isinstance(split, float) and split < 1000:
        raise InputError(f"--split {text}: give a date, or a fraction between 0 and 1.")
    if dates:
        cut = to_days(pd.Series([read_date(text, "--split")]))[0]
    elif isinstance(split, float):
        cut = split
    else:
        raise InputError(f"--split {text}: give a value of the time column, or a fraction.")
    if not first < cut <= last:
        raise InputError(
            f"--split {text} is outside the span of the data. Choose a time within it."
        )
    return float(cut)


@dataclass
class Splitting:
    """Folds, and the blocks within which rows are not independent."""

    folds: list[Fold]
    blocks: np.ndarray
    times: np.ndarray | None = None
    notices: list[str] = field(default_factory=list)


def split_table(
    table: Table,
    values: np.ndarray,
    classes: np.ndarray | None,
    rules: SplitRules,
    cut: float | None,
) -> Splitting:
    """`classes` are codes to keep in proportion; `cut` is the start of the test period."""
    rows, groups = np.arange(len(values)), table.groups()
    result = Splitting([], rows, None if table.time is None else table.times())
    if table.given is not None:
        parts = [rows[table.given == part] for part in range(table.given.max() // 2 * 2 + 2)]
        pairs = list(zip(parts[::2], parts[1::2], strict=True))
        result.notices += _overlaps(table, values, groups, *pairs[0])
    elif result.times is not None:
        pairs = [_by_time(table, result.times >= cut, groups, result.notices)]
    else:
        strata = classes if groups is None else None
        if groups is None and (groups := copies(values)) is not None:
            result.notices.append(
                f"{len(rows) - groups.max() - 1:,} rows repeat another's inputs exactly. Each was "
                "kept on the same side of every split as its twin."
            )
        pairs = [(rows[~mask], rows[mask]) for mask in _random_tests(rows, strata, groups, rules)]
    if result.times is not None:
        result.blocks = splits.time_blocks(result.times, np.isin(rows, pairs[0][1]))
    elif groups is not None:
        result.blocks = groups
    elif table.given is not None and len(pairs) > 1:
        result.blocks = _row_identities(table)
    for number, (train, test) in enumerate(pairs):
        if not len(test) or not len(train):
            raise InputError(
                f"The split leaves no {'test' if len(train) else 'training'} rows. "
                "Change --split, --group or --test."
            )
        rng = np.random.default_rng([rules.seed, number])
        result.folds += _validation(number, train, classes, groups, rules.folds, rng, result)
        result.folds.append(Fold(number, "test", train, test))
    result.notices = list(dict.fromkeys(result.notices))
    return result


def _overlaps(
    table: Table, values: np.ndarray, groups: np.ndarray | None, train: np.ndarray, test: np.ndarray
) -> list[str]:
    """Notices of what the user's own training and test files have in common."""
    if groups is not None and np.isin(groups[test], groups[train]).any():
        return [f"Some values of {table.group} are in the training and test files alike."]
    same = copies(values[np.r_[train, test]])
    share = 0 if same is None else np.isin(same[len(train) :], same[: len(train)]).mean()
    if share < _NOTABLE_OVERLAP:
        return []
    return [f"{share:.0%} of the test rows are also training rows, so the test scores flatter."]


def _by_time(
    table: Table, late: np.ndarray, groups: np.ndarray | None, notices: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """A group that reaches into the test period may not be trained on."""
    early = ~late if groups is None else ~np.isin(groups, groups[late])
    if left_out := np.count_nonzero(~early & ~late):
        if early.sum() < left_out:
            raise InputError(
                f"Most groups of {table.group} span the test cut in {table.time}, so they cannot "
                "be kept on one side of it. Use either --time or --group."
            )
        notices.append(f"{left_out:,} earlier rows of groups that are tested on were left out.")
    return np.flatnonzero(early), np.flatnonzero(late)


def _random_tests(
    rows: np.ndarray, strata: np.ndarray | None, groups: np.ndarray | None, rules: SplitRules
) -> list[np.ndarray]:
    if not (share := training_share(rules.split)):
        raise InputError(f"--split {rules.split}: give a fraction between 0 and 1, or add --time.")
    masks = splits.random_tests(
        len(rows),
        rules.repeats or (SMALL_TABLE_SPLITS if len(rows) < SMALL_TABLE else 1),
        np.random.default_rng(rules.seed),
        share=share,
        strata=strata,
        groups=groups,
    )
    # With very few groups, a turn can come up empty.
    return [mask for mask in masks if mask.any()]


def _validation(
    split: int,
    train: np.ndarray,
    classes: np.ndarray | None,
    groups: np.ndarray | None,
    n_folds: int,
    rng: np.random.Generator,
    result: Splitting,
) -> list[Fold]:
    if classes is not None and len(np.unique(classes[train])) < 2:
        raise InputError("The training rows hold one class only. Change --split or add rows.")
    times = result.times
    if times is not None and groups is not None:
        # A group stays in one window, so it is as late as its last row.
        times = pd.Series(times).groupby(groups).transform("max").to_numpy()
    if times is not None and np.ptp(times[train]) > 0:
        end = np.nextafter(times[train].max(), np.inf)
        windows = splits.time_folds(times[train], end, None if classes is None else classes[train])
        folds = [
            replace(f, split=split, train=train[f.train], held=train[f.held]) for f in windows[:-1]
        ]
    else:
        single = times is not None or (groups is not None and np.ptp(groups[train]) == 0)
        if single:
            result.notices.append(
                "The training rows are all of one time or group, so validation folds were drawn at "
                "random within it. They cannot show that a model carries over to another, so the "
                "baseline is recommended."
            )
        folds = splits.random_folds(split, train, n_folds, rng, classes, None if single else groups)
    if not folds:
        raise InputError(
            "The training rows cannot be divided into validation folds: too few rows, or too few "
            "of the rare class. Add rows or choose a later --split."
        )
    return folds


def _row_identities(table: Table) -> np.ndarray:
    """Fold files repeat the same rows. Each is known by its contents, and which such row it is."""
    assert table.given is not None
    contents = pd.util.hash_pandas_object(table.frame, index=False).to_numpy()
    rows = pd.DataFrame({"contents": contents, "pool": np.where(table.given % 2, -1, table.given)})
    rows["nth"] = rows.groupby(["pool", "contents"]).cumcount()
    return rows.groupby(["contents", "nth"]).ngroup().to_numpy()
