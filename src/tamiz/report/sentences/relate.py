"""What a relate run found, in plain words."""

from tamiz.core.wording import some
from tamiz.engine.cells import LAST, OWN_LAST
from tamiz.report.sentences.common import about_split, closing_lines, number
lazy from tamiz.runs.results.relate import Findings, RelateEntry, Total

_MOST_LINES = 10
_STEPS = {
    "zero-missing": "zeros read as empty",
    "mute": "mute columns dropped",
    "iqr": "outliers removed (quartiles)",
    "grubbs": "outliers removed (Grubbs)",
    "dixon": "outliers removed (Dixon)",
    "impute": "empty inputs filled",
    "impute-mean": "filled by the mean",
    "impute-kind": "filled by the kind's mean",
    "impute-regression": "filled by regression",
    "per-size": "divided by size",
    "min-max": "min-max scaling",
    "z-score": "z-scores",
    "pca": "principal components",
    "select-loadings": "inputs chosen by loadings",
    "select-anova(k=1, curved=True)": "the best input only",
    "select-anova(k=2, curved=True)": "the best 2 inputs",
    "select-anova(k=4, curved=True)": "the best 4 inputs",
}
_USUAL_STEPS = ("impute-mean", "z-score")


def step(label: str, instead_of: str | None = None) -> str:
    """A cleaning step, and what it replaces."""
    text = _STEPS.get(label) or _STEPS.get(label.partition("(")[0], label)
    return f"{text}, not {step(instead_of).removeprefix('filled ')}" if instead_of else text


def case(entry: RelateEntry) -> str:
    """The searched model's steps, less those that nearly every case has."""
    return ", ".join(step(s) for s in entry.steps if s.partition("(")[0] not in _USUAL_STEPS)


def for_summary(entry: RelateEntry) -> dict[str, str]:
    return {"case": case(entry)}


def total_sentence(total: Total) -> str:
    if len(total.parts) == 1:
        return f"{total.name} is the same as {total.parts[0]} in most rows."
    return f"{total.name} is the total of {some(total.parts, 12)}."


def _estimable(findings: Findings) -> list[RelateEntry]:
    """The pooled entries that beat the baseline, the most telling first."""
    entries = [e for e in findings.datasets if e.primary and e.verdict == "beats_baseline"]
    return sorted(entries, key=lambda e: e.place)


def opening(findings: Findings) -> str:
    pooled = [entry for entry in findings.datasets if entry.primary]
    good = len(_estimable(findings))
    if pooled and all(entry.verdict == "too_few" for entry in pooled):
        return "There are too few independent rows to tell if any quantity can be estimated."
    better = "better than by always giving the usual value"
    if any(entry.baseline.name in (LAST, OWN_LAST) for entry in pooled):
        better += " or the last known one"
    if len(pooled) == 1:
        return f"{pooled[0].name} {'can' if good else 'cannot'} be estimated clearly {better}."
    if not good:
        return f"None of the {len(pooled)} quantities can be estimated clearly {better}."
    return f"{good} of {len(pooled)} quantities can be estimated from the other columns {better}."


def beside(findings: Findings) -> list[str]:
    """What the verdicts are about, and how the questions that they do not ask came out."""
    pooled = [entry for entry in findings.datasets if entry.primary]
    lines = about_split(pooled[0]) if pooled else []
    if known := [(e.name, e.known_batches) for e in pooled if e.known_batches]:
        good = some([name for name, side in known if side.verdict == "beats_baseline"]) or "none"
        lines.append(
            f"For new rows of a known {pooled[0].batches}, these can be estimated: {good}. "
            f"Give {known[0][1].options} to ask that question in full."
        )
    return lines


def conclusions(findings: Findings) -> list[str]:
    good = _estimable(findings)
    lines = [opening(findings)]
    for entry in good[:_MOST_LINES]:
        source = f", linked to {some(entry.predictors)}" if entry.predictors else ""
        lines.append(
            f"  {entry.name}: typical error {number(entry.searched.test['mae'])} against "
            f"{number(entry.baseline.test['mae'])}"
            f"{', with its own parts known' if entry.from_own_parts else source}."
        )
    if len(good) > _MOST_LINES:
        lines.append(f"  And {len(good) - _MOST_LINES} more, in the report.")
    for verdict, text in (("no_better", "No better"), ("too_few", "Too few rows to tell")):
        names = [e.name for e in findings.datasets if e.primary and e.verdict == verdict]
        lines += [f"{text}: {some(names)}."] if names and good else []
    for kind in dict.fromkeys(e.kind for e in findings.datasets if e.kind):
        verdicts = [e.verdict for e in findings.datasets if e.kind == kind]
        beaten = verdicts.count("beats_baseline")
        lines.append(f"Within {kind}: {beaten} of {len(verdicts)} can be estimated.")
    lines += beside(findings)
    lines += [total_sentence(total) for total in findings.totals[:_MOST_LINES]]
    lines += [f"Left out as {why}: {some(names)}." for why, names in findings.left_out.items()]
    return [*lines, *findings.notices, *closing_lines(findings, most=3)]
