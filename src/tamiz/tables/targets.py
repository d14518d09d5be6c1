"""Targets as people code them: classes under numbers, stray labels, and which is positive."""

import numpy as np
lazy import pandas as pd
lazy from scipy.stats import spearmanr

from tamiz.core.errors import InputError
from tamiz.core.schema import is_nominal
from tamiz.tables.headings import Heading, heading_kind
from tamiz.tables.likeness import is_whole, label_codes, label_means, scores

MOST_CLASSES = 200
_FEW_CODES, _MOST_CODES = 10, 30
_POSITIVE_WORDS = ("positive", "yes", "true", "1")
_CLEARLY_RARER = 0.4


def holds_classes(column: pd.Series) -> bool:
    """Labels, or two whole numbers such as 0 and 1."""
    return is_nominal(column) or (is_whole(column) and column.nunique() == 2)


def readings(frame: pd.DataFrame, target: str, inputs: list[str]) -> list[bool]:
    """Whether to study the target as classes, for each way to read it, the likelier first.

    A few whole numbers may be species, or grades whose order matters. They are taken first as
    amounts only if there are five or more, and either the inputs line them up in their own order
    or they thin out from one peak, as counts do.
    """
    frame = frame[frame[target].notna()]
    column = frame[target]
    sizes = column.value_counts().sort_index()
    if holds_classes(column) or not is_whole(column) or len(sizes) < 2:
        return [holds_classes(column)]
    if sizes.mean() < 5 or len(sizes) > (MOST_CLASSES if heading_kind(target) else _MOST_CODES):
        return [False]
    if holds_classes(column[column.isin(sizes.index[sizes > 1])]) and (sizes == 1).sum() <= 2:
        return [True]
    in_order = _in_order(frame, target, inputs)
    if heading_kind(target) in (Heading.CLASS, Heading.ID):
        return [True, False] if in_order else [True]
    if len(sizes) > _FEW_CODES:
        numbered = np.ptp(sizes.index) == len(sizes) - 1 and sizes.min() > 0.3 * sizes.mean()
        return [True, False] if numbered and not in_order else [False]
    amounts = len(sizes) >= 5 and (in_order or _thins_out(sizes.to_numpy()))
    return [False, True] if amounts else [True, False]


def _thins_out(sizes: np.ndarray) -> bool:
    """Whether counts fall away on each side of the largest, within chance, to a thin tail."""
    steps = np.diff(np.sqrt(sizes)) * np.where(np.arange(len(sizes) - 1) < sizes.argmax(), -1, 1)
    return bool(steps.max() < 1 and min(sizes[0], sizes[-1]) < sizes.max() / 5)


def _in_order(frame: pd.DataFrame, target: str, inputs: list[str]) -> bool:
    """Whether the classes' centres follow their numbers, along the line that best parts them."""
    centres, counts = label_means(np.nan_to_num(scores(frame, inputs)), label_codes(frame[target]))
    if not centres.any() or (enough := counts[:, 0] >= 5).sum() < 3:
        return False
    line = np.linalg.svd(centres * np.sqrt(counts), full_matrices=False)[2][0]
    return bool(abs(spearmanr(centres[enough] @ line, np.flatnonzero(enough))[0]) > 0.85)


def stray_labels(column: pd.Series) -> list[object]:
    """Labels that one row alone has. It could be learnt or tested, but never both."""
    sizes = column.value_counts()
    strays = sizes.index[sizes == 1]
    return list(strays) if (sizes > 1).sum() >= 2 and len(strays) <= len(column) / 10 else []


def positive_last(
    y: np.ndarray, classes: list[str], asked: str | None
) -> tuple[np.ndarray, list[str]]:
    """Make the positive class code 1. It never depends on the split.

    It is the one asked for or, of two, the clearly rarer, or else a "yes", or else the later.
    """
    folded = [label.casefold() for label in classes]
    if asked is not None:
        if asked.casefold() not in folded:
            raise InputError(f"--positive {asked} is not a label. There are: {', '.join(classes)}.")
        positive = classes.index(asked) if asked in classes else folded.index(asked.casefold())
    elif len(classes) == 2:
        rare = np.bincount(y, minlength=2) < _CLEARLY_RARER * len(y)
        positive = max(
            (0, 1), key=lambda i: (rare[i], folded[i] in _POSITIVE_WORDS, -(y == i).sum(), i)
        )
    else:
        return y, classes
    negative = classes[1 - positive] if len(classes) == 2 else f"not {classes[positive]}"
    return (y == positive).astype(np.int64), [negative, classes[positive]]
