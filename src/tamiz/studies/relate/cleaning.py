"""What each cleaning step does to the table, and which of them changed the errors."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from tamiz.methods.names import make
from tamiz.runs.partial_inputs import OUTLIER_STEPS
from tamiz.runs.results.relate import StepCount, StepEffect
from tamiz.studies.relate.cases import IMPUTATIONS
from tamiz.studies.relate.sheet import encoded
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.studies.relate.sheet import Sheet

NOTICEABLE = 0.05
# The step that each of these replaces. Any other step is compared with going without it.
_INSTEAD_OF = {
    "impute-kind": "impute-mean",
    "impute-regression": "impute-mean",
    "min-max": "z-score",
}


def step_counts(sheet: Sheet, steps: set[str]) -> list[StepCount]:
    """For each step that empties or fills cells, how many in each column of the whole table."""
    frame = sheet.table.frame
    counts = [("zero-missing", sheet.zeroed)] if sheet.zeroed else []
    if sheet.quantities:
        values = encoded(frame[sheet.quantities])
        for name in filter(steps.__contains__, OUTLIER_STEPS):
            emptied = np.isnan(make(name).fit_transform(values)) & ~np.isnan(values)
            counts.append((name, dict(zip(sheet.quantities, emptied.sum(axis=0), strict=True))))
    holes = frame[sheet.table.inputs].isna().sum().to_dict()
    counts += [("impute", holes)] if steps.intersection(IMPUTATIONS) else []
    return [
        StepCount(name, sum(cells.values()), (+Counter(cells)).most_common())
        for name, cells in counts
    ]


def choice_effects(analyses: Sequence[Analysis]) -> list[StepEffect]:
    """Each step's change in validation error, between cases that differ in nothing else."""
    changes: dict[tuple[str, str | None], list[float]] = defaultdict(list)
    for analysis in analyses:
        for choice, change in _changes(analysis).items():
            changes[choice].append(change)
    effects = [
        StepEffect(
            step,
            other,
            median=float(np.median(values)),
            helped=sum(value < -NOTICEABLE for value in values),
            hurt=sum(value > NOTICEABLE for value in values),
            targets=len(values),
        )
        for (step, other), values in changes.items()
    ]
    return sorted(effects, key=lambda effect: effect.median)


def _changes(analysis: Analysis) -> dict[tuple[str, str | None], float]:
    """The best error with each step against the best without, over matched cells."""
    scores, metric = analysis.scores["validation"], analysis.dataset.goal.metric
    errors: dict[str, dict[frozenset[str], float]] = defaultdict(dict)
    for cell in analysis.predictions.cells:
        steps = (s.name if "k" not in s.parameters else s.label for s in cell.steps)
        errors[cell.method.label][frozenset(steps)] = scores[cell.name][metric]
    matched = defaultdict(list)
    for by_case in errors.values():
        for case, other in permutations(by_case, 2):
            if len(added := case - other) == 1:
                (step,) = added
                if list(other - case) == ([_INSTEAD_OF[step]] if step in _INSTEAD_OF else []):
                    matched[step, _INSTEAD_OF.get(step)].append((by_case[case], by_case[other]))
    best = {choice: np.min(pairs, axis=0) for choice, pairs in matched.items()}
    # Against the larger error, so that a near-perfect fit does not give a huge ratio.
    return {c: float((new - old) / max(new, old, 1e-300)) for c, (new, old) in best.items()}
