"""The luck in a gain over a period of time, which resampling its blocks does not show.

A series that wanders stays on one side of a forecast for block after block. A model whose level
happens to be nearer than the baseline's then wins in every block, and has shown nothing.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tamiz.evaluation.verdict import Difference, Evidence, gain_of
lazy from tamiz.evaluation.metrics import Truth

_CLEARLY = 3.0
_SHIFTS, _WEIGHTS = np.polynomial.hermite_e.hermegauss(5)


@dataclass(frozen=True)
class Timeline:
    """For each held-out row, in time order: its stretch of time, its window and its batch.

    A window is the rows that one cut holds out. `batches` is None if the rows have none.
    """

    periods: np.ndarray
    windows: np.ndarray
    batches: np.ndarray | None


def drift_error(
    truth: Truth,
    metric: str,
    predictions: np.ndarray,
    confidences: np.ndarray,
    timeline: Timeline,
    seed: int,
) -> float:
    """What to add, in quadrature, to the standard error of the first model's gain on the second.

    Nothing is added for a wandering level if the model's predictions follow the target from one
    row to the next, since no level can do that.
    """
    n_periods = len(np.unique(timeline.periods))
    gain = gain_of(truth, metric, predictions, confidences)
    plain = Difference.by_blocks(gain, timeline.periods, Evidence(n_periods, 0), seed).error
    # With batches, those are the blocks, and the periods are a second source of error.
    widening = special.stdtrit(max(n_periods - 1, 1), 0.975) / special.ndtri(0.975)
    variance = 0.0 if timeline.batches is None else (widening * plain) ** 2
    observed, predicted = (_as_columns(values, truth) for values in (truth.y, predictions[0]))
    if not _follows(observed, predicted, timeline):
        # Bartlett's rule for the covariance of two series that both persist.
        errors = observed if truth.n_classes else observed - predicted
        both = _persistence(errors, timeline) * _persistence(predicted, timeline)
        variance += plain**2 * 2 * both / (1 - both)
        if not truth.n_classes:
            variance += _level_variance(truth, metric, predictions, confidences, timeline)
    return float(np.sqrt(np.nan_to_num(variance)))


def _as_columns(values: np.ndarray, truth: Truth) -> np.ndarray:
    return 1.0 * (
        values[:, None] == np.arange(truth.n_classes) if truth.n_classes else values[:, None]
    )


def _follows(observed: np.ndarray, predicted: np.ndarray, timeline: Timeline) -> bool:
    """Whether changes in the prediction clearly go with changes in the target."""
    batches = np.zeros(len(observed)) if timeline.batches is None else timeline.batches
    order = np.lexsort([batches, timeline.windows])
    same = (np.diff(batches[order]) == 0) & (np.diff(timeline.windows[order]) == 0)
    ours, theirs = (np.diff(values[order], axis=0)[same] for values in (predicted, observed))
    if not same.any():
        return False
    agreement = ((ours - ours.mean(axis=0)) * theirs).sum(axis=1)
    by_period = np.bincount(timeline.periods[order][1:][same], agreement)
    return bool(by_period.sum() > _CLEARLY * np.linalg.norm(by_period) > 0)


def _persistence(values: np.ndarray, timeline: Timeline) -> float:
    """The correlation of one period's mean with the next's, corrected for its bias."""
    _, period, sizes = np.unique(timeline.periods, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(period, column) / sizes for column in values.T])
    means -= means.mean(axis=0)
    together = (means[1:] * means[:-1]).sum() / max((means**2).sum(), 1e-300)
    return float(np.clip(together + (1 + 4 * together) / len(means), 0, 0.97))


def _level_variance(
    truth: Truth, metric: str, predictions: np.ndarray, confidences: np.ndarray, timeline: Timeline
) -> float:
    """How the gain varies if each window's level moves by as much as the errors wander."""
    errors, everything, variance = truth.y - predictions[0], np.ones((1, len(truth.y))), 0.0
    windows = [timeline.windows == window for window in np.unique(timeline.windows)]
    for rows in windows:
        thirds = [part.mean() for part in np.array_split(errors[rows], 3) if len(part)]
        wander = np.sqrt(2 * np.mean(np.square(thirds)))
        moved = (replace(truth, y=truth.y + shift * wander * rows) for shift in _SHIFTS)
        gains = [gain_of(each, metric, predictions, confidences)(everything)[0] for each in moved]
        variance += float(np.cov(gains, aweights=_WEIGHTS, ddof=0))
    return variance
