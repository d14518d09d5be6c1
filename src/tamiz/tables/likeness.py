"""How much alike rows are that share a label, or that are near each other in some order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from tamiz.core.schema import is_nominal

# So many batches, or times, leave enough in the test rows for a verdict. Fewer are used only when
# the target is seen to depend on them.
PLENTY = 30
_MOST_ROWS = 200_000
_MOST_CLASSES = 4
_MOST_COLUMNS = 40


class Likeness(NamedTuple):
    """For each column, the share of its variance that lies between labels, and its p-value."""

    share: np.ndarray
    p_value: np.ndarray


class Scores:
    """A table's targets and numeric columns, in the form in which they are compared.

    Attributes
    ----------
    outcomes : the targets' scores as they are, and less the straight effects of the numbers.
    """

    def __init__(self, frame: pd.DataFrame, targets: Sequence[str]) -> None:
        # Exact copies are kept together anyway, and would make any column look like a label.
        self.frame = frame.head(_MOST_ROWS).drop_duplicates().reset_index(drop=True)
        self.targets = [self.frame[name] for name in targets]
        numbers = self.frame.drop(columns=list(targets)).select_dtypes("number")
        self._names = [name for name in numbers if numbers[name].nunique() > 2][:_MOST_COLUMNS]
        self._numbers, plain = scores(self.frame, self._names), scores(self.frame, targets)
        self.outcomes = plain, unexplained(plain, self._numbers)

    def measurements(self, but: str) -> np.ndarray:
        return self._numbers[:, [name != but for name in self._names]]


def is_whole(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not (column.dropna().astype(float) % 1).any()


def counts_up(column: pd.Series) -> bool:
    """Whether it holds each whole number in a range once."""
    return is_whole(column) and bool((np.diff(np.sort(column.dropna().astype(float))) == 1).all())


def label_codes(column: pd.Series) -> np.ndarray:
    """A number from 0 for each value, in their order. A row with none has a number of its own."""
    codes = pd.factorize(column, sort=not is_nominal(column))[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def scores(frame: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """Columns as centred ranks, and labels as indicators of the commonest. A hole is NaN."""
    columns = [np.empty((len(frame), 0))]
    for name in names[:_MOST_COLUMNS]:
        column = frame[name]
        if is_nominal(column):
            common = column.value_counts().index[: min(column.nunique() - 1, _MOST_CLASSES)]
            columns += [np.where(column.isna(), np.nan, column.isin([label])) for label in common]
        else:
            columns.append(column.rank(pct=True).to_numpy(float, na_value=np.nan))
    table = pd.DataFrame(np.column_stack(columns))
    return (table - table.mean()).to_numpy(float)


def unexplained(values: np.ndarray, by: np.ndarray) -> np.ndarray:
    """What is left of each column after a linear fit to the columns of `by`."""
    design = np.column_stack([np.ones(len(by)), np.nan_to_num(by[:, : len(by) // 5])])
    left = values.copy()
    for column in left.T:
        known = ~np.isnan(column)
        column[known] -= design[known] @ np.linalg.lstsq(design[known], column[known])[0]
    return left


def label_means(values: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each label's mean of each column (NaN if it has no value), and how many values it has."""
    grouped = pd.DataFrame(values).groupby(codes)
    return grouped.mean().to_numpy(), grouped.count().to_numpy()


def likeness(values: np.ndarray, codes: np.ndarray, *, ordered: bool = False) -> Likeness:
    """A one-way analysis of variance of each column, by `codes` from 0 up.

    With `ordered`, a label counts only for how far it departs from the labels on either side.
    A dose then explains nothing, however strong its effect, while a patient's number still does.
    """
    means, counts = label_means(values, codes)
    n_rows, n_labels = counts.sum(axis=0), (counts > 0).sum(axis=0)
    with np.errstate(all="ignore"):
        within = np.nansum((values - means[codes]) ** 2, axis=0) / (n_rows - n_labels)
        centre = np.nansum(values, axis=0) / n_rows
        between = np.nansum(counts * (means - centre) ** 2, axis=0) / (n_labels - 1)
        freedom = n_labels - 1.0
        if ordered:
            bends = means[1:-1] - (means[:-2] + means[2:]) / 2
            spreads = 1 / counts[1:-1] + (1 / counts[:-2] + 1 / counts[2:]) / 4
            rough = np.nansum(bends**2 / spreads, axis=0) / np.isfinite(bends).sum(axis=0)
            # Labels in an arbitrary order are about as rough as they are different.
            between, freedom = np.where(rough > between / 4, rough, 0), freedom / 2
        share = (between - within) / (between + (n_rows / n_labels - 1) * within)
        p_value = special.fdtrc(freedom, n_rows - n_labels, between / (within + 1e-12))
    return Likeness(np.nan_to_num(share), np.nan_to_num(p_value, nan=1.0))


def is_smooth(values: np.ndarray, codes: np.ndarray) -> bool:
    """Whether the mean of some column changes gradually from one label to the next."""
    differ = likeness(values, codes).p_value < 0.01
    # With few labels no persistence is clear, but the lack of bends is.
    unbent = likeness(values, codes, ordered=True).p_value == 1
    return bool((persistence(values, codes) >= 2.5).any() or (differ & unbent).any())


def persistence(values: np.ndarray, codes: np.ndarray, *, curve: bool = False) -> np.ndarray:
    """For each column, how many standard errors its mean at one time predicts that at the next.

    `codes` number the times in order. With `curve`, a smooth curve is taken out first.
    """
    means = label_means(values, codes)[0]
    if curve:
        places = np.linspace(-1, 1, len(means))
        means = unexplained(means, np.polynomial.legendre.legvander(places, 8)[:, 1:])
    means = np.nan_to_num((pd.DataFrame(means) - pd.DataFrame(means).mean()).to_numpy())
    together = (means[1:] * means[:-1]).sum(axis=0) / ((means**2).sum(axis=0) + 1e-9)
    return together * np.sqrt(len(means))
