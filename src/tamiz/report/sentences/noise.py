"""What a `noise` run found, in plain words."""

import math
from collections import Counter

from tamiz.report.sentences import common
lazy from tamiz.runs.results.noise import Findings, NoiseEntry, RobustModel

_MOST_COLUMNS = 3


def points(value: float | None) -> str:
    """An error, or a change in one."""
    if value is None or math.isnan(value):
        return "–"
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:z.1f}"


def _noise(entry: NoiseEntry) -> str:
    return "missing cells" if entry.kind == "missing" else "noise"


def headline(entry: NoiseEntry) -> str:
    if entry.robust is None:
        return (
            f"No model is clearly better than {common.in_words(entry.baseline.name)} on clean "
            f"validation rows, so none can be said to survive {_noise(entry)}."
        )
    text = f"{entry.robust.name} stands up best to {_noise(entry)}"
    if entry.verdict == "beats_baseline":
        return f"{text}."
    return f"{text}, but the test rows do not confirm that any model beats the baseline."


def _choice(entry: NoiseEntry) -> str:
    useful = [model for model in entry.models if model.useful]
    first, *others = sorted(useful, key=lambda model: model.validation_area or 0)
    if not others:
        return "It is the only model tried that is useful on clean validation rows."
    return (
        f"On validation rows its mean error over the levels is {points(first.validation_area)}, "
        f"against {points(others[0].validation_area)} for {others[0].name}, which comes next."
    )


def _decline(entry: NoiseEntry, robust: RobustModel) -> str:
    test, limit = robust.test, robust.no_better_from
    clean, last, constant = (points(test[key]) for key in ("clean", "last", "constant"))
    state = "missing" if entry.kind == "missing" else "wrong"
    top = f"{entry.levels[-1]:g}% of the cells {state}"
    if entry.task == "classification":
        text = f"It misclassifies {clean}% of clean test rows, and {last}% with {top}."
        constant += "%"
    else:
        text = (
            f"Its test error is {clean} on clean rows, and {last} with {top} (the mean scores 100)."
        )
    if limit is None:
        return f"{text} It stays ahead of the baseline ({constant}) at every level."
    when = f"From {limit:g}% {_noise(entry)}" if limit else "Even on clean rows"
    return f"{text} {when}, the baseline ({constant}) errs no more than it does."


def _leaders(entry: NoiseEntry) -> str:
    first, *later = ((common.in_words(leader.name), leader.level) for leader in entry.leaders)
    if not later:
        return f"In hindsight, {first[0]} has the least test error at every level."
    changes = ", ".join(f"{name} from {level:g}%" for name, level in later)
    return f"In hindsight, {first[0]} has the least test error on clean rows, then {changes}."


def _columns(entry: NoiseEntry) -> str:
    model, ranking = entry.columns.model, entry.columns.ranking
    clear = [c for c in ranking if c.increase > max(0.05, c.error_margin)]
    if not clear:
        return f"No single column clearly raises the error of {model}."
    named = ", ".join(f"{c.column} (+{points(c.increase)})" for c in clear[:_MOST_COLUMNS])
    return f"Measure with most care, by the error that each alone adds to {model}: {named}."


def _clean(entry: NoiseEntry) -> str:
    name = entry.search.roles["searched"].removeprefix("none + ")
    return (
        f"On clean validation rows, {name} scored best. {common.evidence(entry)} "
        f"Verdict: {common.VERDICT_NAMES[entry.verdict]}."
    )


def finding(entry: NoiseEntry) -> list[str]:
    """The finding, then the sentences that support it."""
    lines = [headline(entry)]
    if entry.robust:
        lines += [_choice(entry), _decline(entry, entry.robust), _leaders(entry), _columns(entry)]
    return [*lines, _clean(entry)]


def overall(entries: list[NoiseEntry]) -> str:
    """One sentence for several data sets."""
    chosen = Counter(entry.robust.name for entry in entries if entry.robust)
    if not chosen:
        return f"In none of the {len(entries)} data sets is a model clearly better than a constant."
    (first, count), *others = chosen.most_common()
    text = f"{first} stands up best to {_noise(entries[0])} in {count} of {len(entries)} data sets"
    text += "".join(f", {name} in {count}" for name, count in others)
    rest = len(entries) - chosen.total()
    return f"{text}. In {rest}, no model is clearly better than a constant." if rest else f"{text}."


def conclusions(findings: Findings) -> list[str]:
    entries, lines = findings.datasets, []
    for entry in entries:
        first, *support = finding(entry)
        lines += [
            f"{entry.name}: {first}",
            *(f"  {line}" for line in [*support, *common.beside(entry), *entry.notices]),
        ]
    if len(entries) > 1:
        lines.append(overall(entries))
    for ranking in findings.rankings:
        ranks = ", ".join(
            f"{method.name} {method.mean_rank:.1f}" for method in ranking.area.methods
        )
        lines.append(f"Mean rank by test error over the levels ({ranking.task}): {ranks}.")
    return lines + common.closing_lines(findings)


def for_summary(entry: NoiseEntry) -> dict[str, list[str]]:
    return {"finding": finding(entry)}
