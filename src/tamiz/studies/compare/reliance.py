"""Which inputs the tested model relies on, and how its predictions move with them."""

import numpy as np

from tamiz.evaluation.effects import effect_points, moved_to
from tamiz.evaluation.importance import Shuffles, importance_metric, losses, shuffled_outputs
from tamiz.evaluation.metrics import Truth
from tamiz.evaluation.splits import first_test
from tamiz.evaluation.verdict import Evidence, verdicts
from tamiz.methods.calibration import rare_first
from tamiz.runs.results.explanation import Effect, Importance, Reliance
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.studies.compare.tested import TestedModel

_MOST_EFFECTS = 4
_EFFECT_ROWS = 48


def reliance(analysis: Analysis, models: list[TestedModel]) -> Reliance:
    dataset, stored = analysis.dataset, analysis.predictions
    rng = np.random.default_rng(dataset.seed)
    train = first_test(dataset.folds).train
    shuffles = Shuffles.of(
        dataset.values[train], dataset.schema.n_levels, Truth(dataset.y[train], dataset.n_classes)
    )
    columns, weight = _sample(analysis, models, shuffles.most_rows)
    repeats, parts = shuffles.repeats(len(columns)), []
    for model in models:
        if len(own := stored.row[np.intersect1d(columns, model.columns)]):
            # Training rows lend the values, so that test rows are the only source of luck. In time
            # their values are out of date, and would make any drifting input seem to matter.
            pool = model.models.values
            if dataset.times is not None:
                pool = dataset.values[stored.row[model.columns]]
            draws = np.resize(rng.permutation(len(pool)), (repeats * len(own),))
            donors = [pool[rng.permutation(draw)] for draw in np.split(draws, repeats)]
            parts.append(shuffled_outputs(model, dataset.values[own], donors, shuffles.all))
    prediction, confidence = (np.concatenate(part, axis=1) for part in zip(*parts, strict=True))
    truth, blocks = stored.truth.at(columns), dataset.blocks[stored.row[columns]]
    in_time = dataset.times is not None and dataset.n_splits == 1
    evidence = Evidence.of(truth.y, truth.n_classes, blocks, in_time=in_time)
    metric = importance_metric(dataset.goal.metric, dataset.n_classes)
    lost = losses(
        truth,
        metric,
        (prediction, confidence),
        repeats=repeats,
        weight=weight,
        blocks=blocks,
        evidence=evidence,
        seed=dataset.seed,
    )
    found = [
        Importance(
            inputs=[dataset.schema.names[j] for j in group],
            value=loss.value,
            interval=interval,
            clear=verdict == "beats_baseline",
            pooled=group is shuffles.rest,
        )
        for group, loss, (verdict, interval) in zip(shuffles.all, lost, verdicts(lost), strict=True)
    ]
    order = np.argsort([-each.value for each in found], kind="stable")
    leading = [i for i in order if found[i].value > 0 and not found[i].pooled]
    leading = [i for i in leading if found[i].clear] or leading[:2]
    effects = [_effect(analysis, models, shuffles.all[i], rng) for i in leading[:_MOST_EFFECTS]]
    return Reliance(
        metric,
        len(columns),
        evidence.too_few,
        [found[i] for i in order],
        [effect for effect in effects if effect],
    )


def by_input(names: list[str], found: Reliance | None) -> dict[str, float]:
    """Related inputs each get their joint value, and a pooled remainder an equal share of its."""
    if found is None:
        return dict.fromkeys(names, 0.0)
    return {
        name: each.value / (len(each.inputs) if each.pooled else 1)
        for each in sorted(found.importances, key=lambda each: each.pooled)
        for name in each.inputs
    }


def _sample(
    analysis: Analysis, models: list[TestedModel], most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Some test columns, in order, with a rare class kept whole; and how many each stands for."""
    columns = np.concatenate([model.columns for model in models])
    classes = analysis.predictions.truth.y[columns]
    if not analysis.dataset.classes:
        classes = np.zeros(len(columns), np.int64)
    kept = np.sort(rare_first(classes, most, analysis.dataset.seed))
    weight = np.bincount(classes)[classes[kept]] / np.bincount(classes[kept])[classes[kept]]
    return columns[kept], weight


def _effect(
    analysis: Analysis, models: list[TestedModel], group: list[int], rng: np.random.Generator
) -> Effect | None:
    dataset, lead = analysis.dataset, group[0]
    training, labels = models[0].models.values, dataset.schema.levels[lead]
    nominal = labels is not None
    points = effect_points(training[:, lead], nominal=nominal)
    if len(points) < 2:
        return None
    means = []
    for model in models:
        rows = rng.permutation(analysis.predictions.row[model.columns])
        rows = rows[: _EFFECT_ROWS // len(models)]
        moved = moved_to(points, dataset.values[rows], group, training, rng, nominal=nominal)
        expected = model.expected(moved)
        means.append(expected.reshape(len(points), len(rows), -1).mean(axis=1))
    name = dataset.schema.names[lead]
    shown = labels and [labels[int(code)] for code in points]
    return Effect(name, points, np.mean(means, axis=0), shown, dataset.holds_dates(name))
