"""Where the searched model fails: its test errors in each part of a column."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from tamiz.core.schema import from_days, label_text
from tamiz.runs.results.explanation import ErrorsBy, GroupError
from tamiz.studies.common.details import thinned
lazy from tamiz.engine.analysis import Analysis

_MOST_COLUMNS, _MOST_CANDIDATES = 2, 120
_MOST_LABELS, _MOST_VALUES, _MOST_BATCHES = 12, 5, 6
_ROWS_FOR_CHOOSING = 5000


class _Parts(NamedTuple):
    """A column cut into parts: at `edges` if it has many numbers, and else by each of `values`.

    Rows that fit none come last.
    """

    labels: list[str]
    edges: np.ndarray | None = None
    values: np.ndarray | None = None

    def of(self, column: np.ndarray) -> np.ndarray:
        if self.edges is not None:
            part = np.searchsorted(self.edges, column)
            return np.where(np.isnan(column), len(self.labels) - 1, part)
        matches = column[:, None] == self.values
        return np.where(matches.any(axis=1), matches.argmax(axis=1), len(self.labels) - 1)


def errors_by(analysis: Analysis, leading: list[str]) -> list[ErrorsBy]:
    """By two of the `leading` inputs, and by batch if there are batches.

    Validation rows choose the inputs, so the test figures are not inflated by the choice.
    """
    dataset, stored = analysis.dataset, analysis.predictions
    predicted, observed = analysis.tested.prediction, stored.truth.y
    miss = 1.0 * (predicted != observed) if dataset.classes else np.abs(predicted - observed)
    validation, test = stored.columns("validation"), stored.columns("test")
    validation = validation[thinned(len(validation), _ROWS_FOR_CHOOSING)]
    candidates = []
    for name in leading[:_MOST_CANDIDATES]:
        j = dataset.schema.names.index(name)
        column, dates = dataset.values[stored.row[validation], j], dataset.holds_dates(name)
        parts = _parts(column, dataset.schema.levels[j], dates=dates)
        unevenness = _unevenness(parts.of(column), miss[validation])
        column = dataset.values[stored.row[test], j]
        if len(np.unique(parts.of(column))) < 2:  # such as the time, when the test comes later
            parts = _parts(column, dataset.schema.levels[j], dates=dates)
        candidates.append((unevenness, name, parts, column))
    found = [
        ErrorsBy(name, list(_groups(analysis, parts, column, miss[test])))
        for _, name, parts, column in sorted(candidates, key=lambda c: -c[0])[:_MOST_COLUMNS]
    ]
    if dataset.batches and dataset.batch_labels is not None:
        batch, labels = pd.factorize(dataset.batch_labels.iloc[stored.row[test]])
        means = np.bincount(batch, miss[test]) / np.bincount(batch)
        worst = np.argsort(-means, kind="stable")[:_MOST_BATCHES]
        parts = _Parts([*(label_text(labels[i]) for i in worst), "all others"], values=worst)
        groups = list(_groups(analysis, parts, batch, miss[test]))
        found.append(ErrorsBy(dataset.batches, groups, batches=True))
    return [each for each in found if len(each.groups) > 1]


def _groups(
    analysis: Analysis, parts: _Parts, column: np.ndarray, miss: np.ndarray
) -> Iterator[GroupError]:
    test, n_classes = analysis.predictions.columns("test"), analysis.dataset.n_classes
    predicted, observed = analysis.tested.prediction[test], analysis.predictions.truth.y[test]
    part = parts.of(column)
    for number in np.unique(part):
        own = part == number
        positive = own & (observed == 1)
        yield GroupError(
            label=parts.labels[number],
            rows=int(own.sum()),
            error=float(miss[own].mean()),
            standard_error=float(miss[own].std() / np.sqrt(own.sum())),
            bias=None if n_classes else float((predicted - observed)[own].mean()),
            positives=int(positive.sum()) if n_classes == 2 else None,
            missed=int(miss[positive].sum()) if n_classes == 2 else None,
        )


def _parts(column: np.ndarray, labels: list[str] | None, *, dates: bool) -> _Parts:
    known = column[~np.isnan(column)]
    distinct, counts = np.unique(known, return_counts=True)
    if labels is not None:
        common = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_LABELS]])
        return _Parts([*(labels[int(code)] for code in common), "other or missing"], values=common)
    if len(distinct) <= _MOST_VALUES:
        return _Parts([*_texts(distinct, dates=dates), "other or missing"], values=distinct)
    edges = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="nearest"))
    texts = _texts(edges, dates=dates)
    between = [f"{low} to {high}" for low, high in pairwise(texts)]
    last = f"{'after' if dates else 'over'} {texts[-1]}"
    return _Parts([f"up to {texts[0]}", *between, last, "missing"], edges=edges)


def _texts(values: np.ndarray, *, dates: bool) -> list[str]:
    """As short as they can be and still differ."""
    if dates:
        styles = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S")
        forms = [[from_days(value).strftime(style) for value in values] for style in styles]
    else:
        forms = [[f"{float(f'{v:.{digits}g}'):.12g}" for v in values] for digits in (4, 7, 12)]
    return next((texts for texts in forms if len(set(texts)) == len(texts)), forms[-1])


def _unevenness(part: np.ndarray, miss: np.ndarray) -> float:
    """The share of the errors' variance that the parts explain, beyond chance."""
    counts = np.bincount(part)
    between = (np.bincount(part, miss - miss.mean()) ** 2 / np.maximum(counts, 1)).sum()
    return float(between / (miss.var() or 1.0) - np.count_nonzero(counts) + 1) / len(miss)
