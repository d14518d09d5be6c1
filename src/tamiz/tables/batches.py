"""Finding, unasked, the column that labels batches of rows: patients, plots, sites, authors.

The values decide wherever they can. Ten sites and ten treatments can hold the same numbers,
though, and then the heading decides.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tamiz.core.schema import is_nominal
from tamiz.tables.headings import Heading, heading_kind
from tamiz.tables.likeness import (
    PLENTY,
    counts_up,
    is_smooth,
    is_whole,
    label_codes,
    label_means,
    likeness,
)
lazy from tamiz.tables.likeness import Likeness, Scores

_FEWEST_NAMED = {Heading.BATCH: 5, Heading.YEAR: 5, Heading.ID: 10, Heading.TIME: 10}
_FEWEST_UNNAMED, _MANY_UNNAMED = 6, 16
_FEWEST_NUMBERED = 12  # with fewer, the bend in a dose's effect is as rough as labels are
_FEWEST_UNITS = 10
_LARGEST_UNNAMED_BATCH = 60


class Batches(NamedTuple):
    """A column that marks batches. The fields are in the order in which rivals are compared.

    Attributes
    ----------
    named : whether its heading says so.
    are_units : whether they are labelled, or are laid out as a study's units are.
    share : how much of the targets' variance lies between them.
    is_label : whether it only names the batches. If not, it is a measurement of them.
    """

    named: bool
    are_units: bool
    share: float
    column: str
    is_label: bool


def find_batches(table: Scores, columns: list[str]) -> Batches | None:
    """The widest batches whose rows are alike, among those that one of `columns` marks."""
    found = sorted(filter(None, (_as_batches(table, name) for name in columns)), reverse=True)
    best = found[0] if found else None
    for other in found[1:]:
        if best and other[:2] >= best[:2] and _holds_whole(table, other.column, best.column):
            best = other
    return best


def find_series(table: Scores, columns: list[str], time: list[str]) -> str | None:
    """The column that tells a panel's series apart, however few they are."""
    if batches := find_batches(table, columns):
        return batches.column
    frame = table.frame
    n_times = len(frame[time].drop_duplicates())
    for name in sorted(columns, key=lambda name: frame[name].nunique()):
        few = frame[name].nunique() * n_times <= 2 * len(frame) and n_times <= 0.6 * len(frame)
        if few and frame.duplicated([name, *time]).mean() < 0.05:
            return name
    return None


def _as_batches(table: Scores, name: str) -> Batches | None:
    column = table.frame[name]
    is_number, is_date = not is_nominal(column), pd.api.types.is_datetime64_any_dtype(column)
    kind = Heading.TIME if is_date else heading_kind(name)
    if kind is None and not is_number and heading_kind(name.removesuffix("s")) is Heading.BATCH:
        kind = Heading.BATCH  # as text, "authors" names them; as a number it would count them
    sizes = column.value_counts().to_numpy()
    sizes = sizes[sizes > 0]
    if kind is Heading.SETTING or not 5 <= len(sizes) <= 0.9 * sizes.sum() >= 0.45 * len(column):
        return None
    if is_number and not (is_date or is_whole(column)):
        kind = None
    # A label that holds most of the rows makes many labels as good as few.
    n_even = sizes.sum() ** 2 / (sizes @ sizes)
    if n_even < (2.5 if kind in (Heading.BATCH, Heading.ID, Heading.YEAR) else _FEWEST_UNNAMED):
        return None
    known = column.notna().to_numpy()
    codes, even = label_codes(column[known]), sizes.std() < 0.6 * sizes.mean()
    # A number may be an amount, such as a household's size, whose effect is smooth.
    named = kind in (Heading.BATCH, Heading.ID)
    ordered = is_number and not (kind in (Heading.ID, Heading.YEAR) or (named and even))
    plain, left = (likeness(v[known], codes, ordered=ordered) for v in table.outcomes)
    depends = _clear(plain, 0.02, 0.01) or _clear(left, 0.02, 0.01)

    def n_marked(share: float = 0.5) -> int:
        """How many measurements tell the batches apart. A treatment is assigned regardless."""
        inputs = likeness(table.measurements(but=name)[known], codes, ordered=ordered)
        return int(((inputs.share > share) & (inputs.p_value < 1e-4)).sum())

    is_label = kind in _FEWEST_NAMED or not is_number or _numbers_them(table.frame, name)
    laid_out = False
    if kind is not None and kind in _FEWEST_NAMED:
        found = len(sizes) >= _FEWEST_NAMED[kind] and (depends or (named and n_marked() > 0))
        found |= named and not ordered and len(sizes) >= (_FEWEST_NUMBERED if even else PLENTY)
    elif (
        is_label
        and depends
        and len(sizes) >= _FEWEST_UNITS
        and (_followed(table.frame, name) or _replicates(table, name))
    ):
        found = laid_out = True
    elif not is_number and n_even < _FEWEST_UNITS:
        # So few are more often kinds, such as jobs, and as batches they would allow no verdict.
        found = depends and n_marked(0.5 if _clear(plain, 0.25, 0.01) else 0.9) >= 2
    elif not is_number:
        many = n_even >= _MANY_UNNAMED and sizes.mean() <= _LARGEST_UNNAMED_BATCH
        found = depends and (many or n_marked() > 0)
    elif is_label and depends and len(sizes) >= _FEWEST_NUMBERED and _in_runs(column):
        found = True
    elif is_whole(column) and even and sizes.mean() >= 2 and len(sizes) >= _FEWEST_NUMBERED:
        found = _clear(plain, 0.1, 1e-3) or _clear(left, 0.1, 1e-3)
        found = found or (
            n_marked() > 0 and _clear(likeness(table.outcomes[1][known], codes), 0.1, 0.01)
        )
    else:
        found = n_even >= _MANY_UNNAMED and sizes.mean() >= 3
        found = found and _clear(plain, 0.3, 1e-6) and _clear(left, 0.3, 1e-6) and n_marked() > 0
    if not found:
        return None
    # Where each resembles the next, as dates, doses and sizes do, the number is a measurement too.
    # But units are often numbered from 1 in order of their results.
    if is_number and not (named or (laid_out and _counts_from_one(column))):
        is_label = is_label and not is_smooth(np.hstack(table.outcomes)[known], codes)
    share = float(np.median(np.maximum(plain.share, left.share)))
    return Batches(named, is_label or laid_out, share, name, is_label)


def _counts_from_one(column: pd.Series) -> bool:
    return counts_up(column.drop_duplicates()) and bool(column.min() == 1)


def _numbers_them(frame: pd.DataFrame, name: str) -> bool:
    """Whether numbers run on with hardly a gap, are long enough to be codes, or head the rows."""
    column = frame[name]
    if not is_whole(column):
        return False
    dense = column.nunique() > 0.9 * (column.max() - column.min())
    heads = name == frame.columns[0] and _in_runs(column)
    return bool(dense or column.min() >= 1000 or heads)


def _in_runs(column: pd.Series) -> bool:
    """Whether the rows of each label stand together."""
    return bool(np.count_nonzero(np.diff(label_codes(column.dropna()))) < 1.1 * column.nunique())


def _followed(frame: pd.DataFrame, name: str) -> bool:
    """Whether each label has one series through some time. A treatment would have replicates."""
    for other, column in frame.drop(columns=name).items():
        is_time = heading_kind(other) in (Heading.TIME, Heading.YEAR)
        if is_time or pd.api.types.is_datetime64_any_dtype(column):
            n_pairs = len(frame[[name, other]].drop_duplicates())
            n_labels, n_times = frame[name].nunique(), column.nunique()
            # Any column makes distinct pairs with a fine date, but scattered ones.
            scattered = n_pairs < n_labels * n_times / 4 and not _in_runs(frame[name])
            if n_pairs >= max(len(frame) / 2, 3 * n_labels, 2 * n_times) and not scattered:
                return True
    return False


def _replicates(table: Scores, name: str) -> bool:
    """Whether several labels share each combination of the columns that are fixed within them.

    Plants do, within their treatments. A treatment's own code would have one to itself.
    """
    others = table.frame.drop(columns=[name, *(target.name for target in table.targets)])
    each = others.groupby(table.frame[name], observed=True)
    fixed = each.first().loc[:, (each.nunique() <= 1).all()]
    return 1 < len(fixed.drop_duplicates()) <= len(fixed) / 2 and not fixed.empty


def _clear(found: Likeness, share: float, alpha: float) -> bool:
    return bool(((found.share > share) & (found.p_value * len(found.share) < alpha)).any())


def _holds_whole(table: Scores, wider: str, batches: str) -> bool:
    """Whether each batch lies within one label of `wider`, and those differ beyond that."""
    inner, outer = label_codes(table.frame[batches]), label_codes(table.frame[wider])
    homes = pd.Series(outer).groupby(inner)
    if (homes.nunique() > 1).mean() > 0.05 or not 10 <= outer.max() + 1 <= inner.max():
        return False
    found = likeness(label_means(table.outcomes[0], inner)[0], pd.factorize(homes.first())[0])
    return bool(np.median(found.p_value) < 0.01)
