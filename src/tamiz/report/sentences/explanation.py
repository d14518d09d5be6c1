"""Which inputs matter and where a model fails, in plain words."""

import math
from collections.abc import Sequence

import numpy as np

from tamiz.core.wording import counted
from tamiz.engine.cells import OWN_LAST, OWN_USUAL
from tamiz.evaluation.metrics import ERRORS
from tamiz.report.sentences.common import METRIC_NAMES, number, percent, signed
lazy from tamiz.runs.results.compare import CompareEntry
lazy from tamiz.runs.results.explanation import ClassFit, ErrorsBy, Importance

_MOST_NAMED = 4
_FEWEST_ROWS_TO_NAME = 10
# For a sentence to single a group out: how many times the others' error its own must be, and how
# many standard errors above it, lest one huge miss condemn a whole group.
_UNEVEN, _BEYOND_CHANCE = 1.5, 2.5
# Normal errors put about a quarter of their total in the worst tenth of the rows.
_NOTABLE_BIAS = 0.1  # of the mean absolute error
_LONG_TAIL = 0.5


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def aligned(values: Sequence[float], greatest: float) -> str:
    """One value or a range, with the decimals that give `greatest` three significant figures."""
    decimals = max(0, 2 - math.floor(math.log10(greatest))) if greatest > 0 else 3
    return " to ".join(f"{value:z,.{decimals}f}" for value in values)


def loss_name(metric: str) -> str:
    return f"{'rise' if metric in ERRORS else 'fall'} in {METRIC_NAMES[metric]}"


def group_name(each: Importance) -> str:
    first, *others = each.inputs
    if each.pooled:
        return f"the other {len(each.inputs):,} inputs together"
    if len(others) > 3:
        return f"{first} (with {len(others)} related inputs)"
    return f"{first} (with the related {listing(others)})" if others else first


def quality(entry: CompareEntry) -> str:
    """What the score means in the target's own terms."""
    if not (found := entry.explanation):
        return ""
    if residuals := found.residuals:
        return (
            f"The searched model's R² is {number(residuals.r_squared)}, and 90% of its errors are "
            f"from {signed(residuals.low)} to {signed(residuals.high)}."
        )
    assert found.classes and entry.search.classes
    confusion = np.array(found.classes.confusion)
    if len(confusion) > 2:
        right = np.trace(confusion) / confusion.sum()
        return f"The searched model puts {right:.0%} of the test rows in the right class."
    (_, false), (missed, caught) = confusion.tolist()
    return (
        f"The searched model finds {caught:,} of the {caught + missed:,} rows of "
        f"“{entry.search.classes[1]}”, with {counted(false, 'false alarm')}."
    )


def inputs(entry: CompareEntry) -> str:
    if not (found := entry.explanation):
        return ""
    recommended = entry.recommended.name != entry.baseline.name
    reliance, nothing = found.reliance, "No input is shown to matter"
    if not recommended:
        text = f"{nothing}: the recommended baseline uses none."
        if entry.baseline.name in (OWN_LAST, OWN_USUAL):
            text = "The recommended baseline uses only the batch."
        clear = (
            [group_name(each) for each in reliance.importances if each.clear] if reliance else []
        )
        hint = f" The searched model relies on {listing(clear[:_MOST_NAMED])}."
        return text + hint * bool(clear)
    if not reliance:
        return "The inputs' importance is not known, since the model fails on shuffled rows."
    if clear := [group_name(each) for each in reliance.importances if each.clear]:
        first, *others = clear[:_MOST_NAMED]
        text = f"The model relies most on {first}" + f", then on {listing(others)}" * bool(others)
        if (more := len(clear) - _MOST_NAMED) > 0:
            return f"{text}. Another {more} matter{'s' * (more == 1)} less."
        all_matter = len(clear) == len(reliance.importances)
        return f"{text}." if all_matter else f"{text}. No other is shown to matter."
    leading = [group_name(each) for each in reliance.importances[:2] if each.value > 0]
    text = f"{nothing} on its own."
    if reliance.too_few:
        text = "There is too little independent test data to be sure which inputs matter."
    return text + f" The likeliest: {listing(leading)}." * bool(leading)


def failures(entry: CompareEntry) -> str:
    if not (found := entry.explanation):
        return ""
    said = [_worst_class(found.classes, entry.search.classes or [])] if found.classes else []
    if found.residuals and (share := found.residuals.worst_tenth) >= _LONG_TAIL:
        said.append(f"A tenth of the rows hold {share:.0%} of the error.")
        if abs(bias := found.residuals.bias) > _NOTABLE_BIAS * entry.searched.test["mae"]:
            side = "low" if bias < 0 else "high"
            said.append(f"On average it predicts {number(abs(bias))} too {side}.")
    # The worst of many batches would stand out by chance alone.
    groups = (_worst_group(by, bool(found.classes)) for by in found.errors_by if not by.batches)
    said.append(next(filter(None, groups), ""))
    return " ".join(filter(None, said)) or "No part of the test rows stands out as much worse."


def _worst_class(fit: ClassFit, labels: list[str]) -> str:
    confusion = np.array(fit.confusion)
    worst = int(np.nanargmin(fit.recall))
    if fit.recall[worst] == 1:
        return "It makes no mistake on the test rows."
    if len(labels) == 2:
        missed, wrong = 1 - fit.recall[1], 1 - fit.precision[1]
        said = [f"misses {percent(missed)} of “{labels[1]}”"] * (missed > 0)
        said += [f"is wrong in {percent(wrong)} of its alarms"] * (wrong > 0)
        return f"It {listing(said)}."
    mistaken = int(np.where(np.arange(len(labels)) == worst, -1, confusion[worst]).argmax())
    return (
        f"The hardest class is “{labels[worst]}”: {confusion[worst, worst]:,} of its "
        f"{confusion[worst].sum():,} rows are found, and {confusion[worst, mistaken]:,} are taken "
        f"for “{labels[mistaken]}”."
    )


def _worst_group(by: ErrorsBy, of_classes: bool) -> str:
    large = [group for group in by.groups if group.rows >= _FEWEST_ROWS_TO_NAME]
    if not large:
        return ""
    worst = max(large, key=lambda group: group.error)
    others = [group for group in by.groups if group is not worst]
    elsewhere = float(np.average([g.error for g in others], weights=[g.rows for g in others]))
    if worst.error <= max(_UNEVEN * elsewhere, elsewhere + _BEYOND_CHANCE * worst.standard_error):
        return ""
    if of_classes:
        figures = f"{percent(worst.error)} of rows are misplaced, against {percent(elsewhere)}"
    else:
        figures = f"the mean error is {number(worst.error)}, against {number(elsewhere)}"
    return f"Where {by.column} is {worst.label}, {figures} elsewhere."
