"""How each class fares on the test rows."""

import numpy as np
lazy from sklearn import metrics

from tamiz.evaluation.blend import class_scores
from tamiz.evaluation.metrics import ratio
from tamiz.evaluation.probability import reliability
from tamiz.runs.results.explanation import ClassFit, Curve, Reliability
from tamiz.studies.common.details import thinned
lazy from tamiz.engine.analysis import Analysis

_MOST_CURVES, _CURVE_POINTS = 30, 120
_EDGES = np.array([0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 1])


def class_fit(analysis: Analysis) -> ClassFit:
    stored, tested, labels = analysis.predictions, analysis.tested, analysis.dataset.classes or []
    test, n = stored.columns("test"), len(labels)
    y, scores = stored.truth.y[test], class_scores(tested.confidence[test], n)
    confusion = np.bincount(y * n + tested.prediction[test], minlength=n * n).reshape(n, n)
    sizes = confusion.sum(axis=1)
    codes = [1] if n == 2 else sorted(np.argsort(-sizes, kind="stable")[:_MOST_CURVES].tolist())
    probability = np.empty(scores.shape)
    for split in range(analysis.dataset.n_splits):
        own = stored.split[test] == split
        probability[own] = analysis.calibration(tested.name, split).apply(scores[own])
    happened = y[:, None] == np.array(codes)
    each = [(labels[c], y == c, scores[:, c]) for c in codes if 0 < sizes[c] < len(y)]
    return ClassFit(
        confusion=confusion.tolist(),
        recall=ratio(confusion.diagonal(), sizes).tolist(),
        precision=ratio(confusion.diagonal(), confusion.sum(axis=0)).tolist(),
        roc=[_roc(*one) for one in each],
        precision_recall=[_precision_recall(*one) for one in each],
        reliability=Reliability(
            **reliability(probability[:, codes].ravel(), happened.ravel(), _EDGES)
        ),
    )


def _roc(label: str, positive: np.ndarray, score: np.ndarray) -> Curve:
    false, true, _ = metrics.roc_curve(positive, score)
    return _curve(label, false, true, metrics.auc(false, true))


def _precision_recall(label: str, positive: np.ndarray, score: np.ndarray) -> Curve:
    precision, recall, _ = metrics.precision_recall_curve(positive, score, drop_intermediate=True)
    # The last point is a convention, which no threshold reaches.
    precision[-1] = precision[-2]
    return _curve(label, recall[::-1], precision[::-1], -np.diff(recall) @ precision[:-1])


def _curve(label: str, x: np.ndarray, y: np.ndarray, area: float) -> Curve:
    shown = thinned(len(x), _CURVE_POINTS)
    return Curve(label, x[shown].round(4), y[shown].round(4), float(area))
