"""The figures behind a data set's charts of a numeric target."""

import numpy as np
import pandas as pd

from tamiz.engine.baselines import best_within
from tamiz.evaluation.metrics import ratio
from tamiz.runs.results.compare import RegressionFit
from tamiz.runs.results.explanation import Course, Residuals
from tamiz.studies.common.details import thinned
lazy from tamiz.engine.analysis import Analysis


def regression_details(analysis: Analysis) -> RegressionFit:
    """Predicted against observed and the tolerance curve, on the test rows."""
    stored, dataset = analysis.predictions, analysis.dataset
    columns = stored.columns("test")
    observed, predicted = stored.truth.y[columns], analysis.tested.prediction[columns]
    baseline = analysis.contender(analysis.baseline).prediction[columns]
    widest = max(np.quantile(np.abs(observed - baseline), 0.9), 2 * (dataset.tolerance or 0))
    tolerances = np.linspace(0, widest or 1, 41)
    training = [dataset.y[fold.train] for fold in dataset.folds if fold.part == "test"]

    def share_within(tolerance: float, prediction: np.ndarray) -> float:
        return float(np.mean(np.abs(observed - prediction) <= tolerance * (1 + 1e-9)))

    def constant_within(tolerance: float) -> float:
        constants = np.array([best_within(y, tolerance) for y in training])
        return share_within(tolerance, constants[stored.split[columns]])

    shown = thinned(len(columns))
    return RegressionFit(
        observed=observed[shown],
        predicted=predicted[shown],
        tolerances=tolerances,
        searched_within=np.array([share_within(t, predicted) for t in tolerances]),
        constant_within=np.array([constant_within(t) for t in tolerances]),
        constant_at_tolerance=dataset.tolerance and constant_within(dataset.tolerance),
    )


def course(analysis: Analysis) -> Course | None:
    stored, dataset = analysis.predictions, analysis.dataset
    if dataset.classes or dataset.times is None or not dataset.split.column:
        return None
    columns = stored.columns("test")
    models = (analysis.tested, analysis.contender(analysis.baseline))
    tested = pd.DataFrame({i: model.prediction[columns] for i, model in enumerate(models)})
    observed = pd.Series(dataset.y).groupby(dataset.times).mean()
    observed = observed.iloc[thinned(len(observed))]
    means = tested.groupby(dataset.times[stored.row[columns]]).mean().reindex(observed.index)
    predicted, baseline = means.to_numpy().T
    dates = dataset.holds_dates(dataset.split.column)
    return Course(observed.index.to_numpy(), observed.to_numpy(), predicted, baseline, dates)


def residuals(analysis: Analysis) -> Residuals:
    columns = analysis.predictions.columns("test")
    observed = analysis.predictions.truth.y[columns]
    residual = analysis.tested.prediction[columns] - observed
    unexplained = ratio(np.mean(residual**2), observed.var())
    low, high = np.quantile(residual, [0.05, 0.95]).tolist()
    sizes = np.sort(np.abs(residual))[::-1]
    worst_tenth = ratio(sizes[: round(len(sizes) / 10)].sum(), sizes.sum())
    return Residuals(float(1 - unexplained), float(residual.mean()), low, high, float(worst_tenth))
