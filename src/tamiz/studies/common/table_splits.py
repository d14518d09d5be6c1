"""The folds of a table: by its files, its time column, its groups, or at random."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import label_text, to_days
from tamiz.evaluation import splits
from tamiz.evaluation.splits import Fold, Split
from tamiz.tables.dates import read_date
from tamiz.tables.roles import copies
lazy from tamiz.studies.common.table import Table

FEW_ROWS, SMALL_TABLE = 150, 300
SMALL_TABLE_SPLITS = 3
_FEW_GROUPS, _MODEST_TABLE = 45, 2000
_NOTABLE_OVERLAP = 0.05


@dataclass(frozen=True)
class SplitRules:
    """The options that say how rows are split. With no `repeats`, the table's size decides.

    `cut` is the start of the test period, which a table's subsets and targets share.
    """

    seed: int
    split: float | str | None
    folds: int
    repeats: int | None
    cut: float = np.inf

    def for_table(self, table: Table) -> SplitRules:
        if table.time is None or table.given is not None:
            return self
        dates = pd.api.types.is_datetime64_any_dtype(table.frame[table.time])
        return replace(self, cut=time_cut(self.split, table.times(), dates=dates))


def usual_folds(n_rows: int) -> int:
    """Three folds take three fifths of the time of five, but would starve a small table."""
    return 5 if n_rows < FEW_ROWS else 3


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
    """Folds, and the blocks within which rows are not independent.

    In time the blocks are its `periods`, unless batches last through them. Then they are the
    batches, and the rows that are held out are both later and of other batches.
    """

    split: Split
    folds: list[Fold]
    blocks: np.ndarray
    times: np.ndarray | None = None
    periods: np.ndarray | None = None
    notices: list[str] = field(default_factory=list)


def split_table(
    table: Table, values: np.ndarray, classes: np.ndarray | None, rules: SplitRules
) -> Splitting:
    """`classes` are codes to keep in proportion."""
    rows, groups = np.arange(len(values)), table.groups()
    times = None if table.time is None else table.times()
    kind = "time" if table.time else "group" if table.group else "random"
    result = Splitting(Split(kind, table.time or table.group), [], rows, times)
    lasting = times is not None and groups is not None and _last(groups, times)
    if table.given is not None:
        parts = [rows[table.given == part] for part in range(table.given.max() // 2 * 2 + 2)]
        pairs = list(zip(parts[::2], parts[1::2], strict=True))
        result.split = Split("file")
        result.notices += _overlaps(table, values, groups, *pairs[0])
    elif times is not None and groups is not None and lasting:
        if groups.max() < SMALL_TABLE_SPLITS:
            raise InputError(
                f"The groups of {table.group} last through {table.time}, and are too few to test "
                "on later rows of other groups. Use either --time or --group."
            )
        late, thirds = times >= rules.cut, replace(rules, split=None, repeats=SMALL_TABLE_SPLITS)
        tests = _random_tests(rows, None, groups, thirds)
        pairs = [(rows[~mask & ~late], rows[mask & late]) for mask in tests if late[mask].any()]
    elif times is not None:
        pairs = [_by_time(times >= rules.cut, groups, result.notices)]
    else:
        strata = classes if groups is None else None
        if groups is None and (groups := copies(values)) is not None:
            result.notices.append(
                f"Rows that repeat another's inputs exactly ({len(rows) - groups.max() - 1:,}) "
                "were kept on the same side of every split as their twins."
            )
        pairs = [(rows[~mask], rows[mask]) for mask in _random_tests(rows, strata, groups, rules)]
    if times is not None:
        if groups is not None and not lasting:
            # A brief batch stays in one window and one period, so it is as late as its last row.
            times = pd.Series(times).groupby(groups).transform("max").to_numpy()
        tested = np.isin(rows, np.concatenate([test for _, test in pairs]))
        result.blocks = result.periods = splits.time_blocks(times, tested)
    if groups is not None and (times is None or lasting):
        result.blocks = groups
    elif times is None and table.given is not None and len(pairs) > 1:
        result.blocks = _row_identities(table)
    for number, (train, test) in enumerate(pairs):
        if not len(test) or not len(train):
            raise InputError(
                f"The split leaves no {'test' if len(train) else 'training'} rows. "
                "Change --split, --group or --test."
            )
        rng = np.random.default_rng([rules.seed, number])
        folds = _validation(number, train, classes, groups, times, rules.folds, rng, result.notices)
        result.folds += [*folds, Fold(number, "test", train, test)]
    result.notices = list(dict.fromkeys(result.notices))
    return result


def _last(groups: np.ndarray, times: np.ndarray) -> bool:
    """Whether most rows are of batches that last through much of the time."""
    by_group = pd.Series(times).groupby(groups)
    return bool(
        (by_group.transform("max") - by_group.transform("min")).median() > np.ptp(times) / 5
    )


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
    late: np.ndarray, groups: np.ndarray | None, notices: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """A group that reaches into the test period may not be trained on."""
    early = ~late if groups is None else ~np.isin(groups, groups[late])
    if left_out := np.count_nonzero(~early & ~late):
        notices.append(f"{left_out:,} earlier rows of groups that are tested on were left out.")
    return np.flatnonzero(early), np.flatnonzero(late)


def _random_tests(
    rows: np.ndarray, strata: np.ndarray | None, groups: np.ndarray | None, rules: SplitRules
) -> list[np.ndarray]:
    if not (share := training_share(rules.split)):
        raise InputError(f"--split {rules.split}: give a fraction between 0 and 1, or add --time.")
    n_units = len(rows) if groups is None else groups.max() + 1
    # With few rows or groups, each gets a turn in the test.
    few = n_units < (
        SMALL_TABLE if len(rows) < _MODEST_TABLE and n_units < 0.8 * len(rows) else _FEW_GROUPS
    )
    masks = splits.random_tests(
        len(rows),
        rules.repeats or (SMALL_TABLE_SPLITS if few or len(rows) < SMALL_TABLE else 1),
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
    times: np.ndarray | None,
    n_folds: int,
    rng: np.random.Generator,
    notices: list[str],
) -> list[Fold]:
    if classes is not None and len(np.unique(classes[train])) < 2:
        raise InputError("The training rows hold one class only. Change --split or add rows.")
    if times is not None and np.ptp(times[train]) > 0:
        end = np.nextafter(times[train].max(), np.inf)
        windows = splits.time_folds(times[train], end, None if classes is None else classes[train])
        folds = [
            replace(f, split=split, train=train[f.train], held=train[f.held]) for f in windows[:-1]
        ]
        if groups is not None:
            turn = splits.shuffled_order(np.arange(len(groups)), None, groups, rng)
            turn[train] = np.unique(turn[train], return_inverse=True)[1] % SMALL_TABLE_SPLITS
            apart = (_apart(fold, groups, turn == k) for k, fold in enumerate(folds))
            folds = [f for f in apart if len(f.held) and splits.can_learn(f.train, classes)]
    else:
        single = times is not None or (groups is not None and np.ptp(groups[train]) == 0)
        if single:
            notices.append(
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


def _apart(fold: Fold, groups: np.ndarray, chosen: np.ndarray) -> Fold:
    """If groups are on both sides of a window's cut, hold out the `chosen` and train on others."""
    if not np.isin(groups[fold.held], groups[fold.train]).any():
        return fold
    return replace(fold, train=fold.train[~chosen[fold.train]], held=fold.held[chosen[fold.held]])


def _row_identities(table: Table) -> np.ndarray:
    """Fold files repeat the same rows. Each is known by its contents, and which such row it is."""
    assert table.given is not None
    contents = pd.util.hash_pandas_object(table.frame, index=False).to_numpy()
    rows = pd.DataFrame({"contents": contents, "pool": np.where(table.given % 2, -1, table.given)})
    rows["nth"] = rows.groupby(["pool", "contents"]).cumcount()
    return rows.groupby(["contents", "nth"]).ngroup().to_numpy()
