"""What a relate run found, in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tamiz.report.sentences import number

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tamiz.engine.cells import Spec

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


def some(names: Sequence[str], most: int = 6) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def case_words(steps: Sequence[Spec]) -> str:
    """A case, less the steps that nearly every case has."""
    unusual = [step for step in steps if step.name not in _USUAL_STEPS]
    return ", ".join(_STEPS.get(s.label) or _STEPS.get(s.name, s.label) for s in unusual)


def worded(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rows about a `step`, each with `words` for it and for what it replaces."""

    def words(row: dict[str, Any]) -> str:
        text = _STEPS.get(row["step"], row["step"])
        other = _STEPS.get(row.get("instead_of", ""), "").removeprefix("filled ")
        return f"{text}, not {other}" if other else text

    return [row | {"words": words(row)} for row in rows]


def total_sentence(total: dict[str, Any]) -> str:
    if len(total["parts"]) == 1:
        return f"{total['name']} is the same as {total['parts'][0]} in most rows."
    return f"{total['name']} is the total of {some(total['parts'], 12)}."


def _estimable(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """The pooled entries that beat the baseline, the most telling first."""
    entries = [e for e in summary["datasets"] if e["primary"] and e["verdict"] == "beats_baseline"]
    return sorted(entries, key=lambda e: e["place"])


def _error(entry: dict[str, Any], role: str = "searched") -> float:
    return entry[role]["test"]["mae"]


def opening(summary: dict[str, Any]) -> str:
    pooled = [entry for entry in summary["datasets"] if entry["primary"]]
    good = len(_estimable(summary))
    if pooled and all(entry["verdict"] == "too_few" for entry in pooled):
        return "There are too few independent rows to tell if any quantity can be estimated."
    better = "better than by always giving the usual value"
    if len(pooled) == 1:
        return f"{pooled[0]['name']} {'can' if good else 'cannot'} be estimated clearly {better}."
    if not good:
        return f"None of the {len(pooled)} quantities can be estimated clearly {better}."
    return f"{good} of {len(pooled)} quantities can be estimated from the other columns {better}."


def terminal_lines(summary: dict[str, Any]) -> list[str]:
    good = _estimable(summary)
    lines = [opening(summary)]
    for entry in good[:_MOST_LINES]:
        source = f", linked to {some(entry['predictors'])}" if entry["predictors"] else ""
        lines.append(
            f"  {entry['name']}: typical error {number(_error(entry))} against "
            f"{number(_error(entry, 'baseline'))}"
            f"{', with its own parts known' if entry['from_own_parts'] else source}."
        )
    if len(good) > _MOST_LINES:
        lines.append(f"  And {len(good) - _MOST_LINES} more, in the report.")
    for verdict, text in (("no_better", "No better"), ("too_few", "Too few rows to tell")):
        names = [e["name"] for e in summary["datasets"] if e["primary"] and e["verdict"] == verdict]
        lines += [f"{text}: {some(names)}."] if names and good else []
    for kind in dict.fromkeys(e["kind"] for e in summary["datasets"] if e["kind"]):
        verdicts = [e["verdict"] for e in summary["datasets"] if e["kind"] == kind]
        beaten = verdicts.count("beats_baseline")
        lines.append(f"Within {kind}: {beaten} of {len(verdicts)} can be estimated.")
    lines += [total_sentence(total) for total in summary["totals"][:_MOST_LINES]]
    lines += [f"Left out as {why}: {some(names)}." for why, names in summary["left_out"].items()]
    unusable = summary["unusable"]
    lines += [f"{item['name']}: Not studied. {item['reason']}" for item in unusable[:3]]
    if unusable[3:]:
        lines.append(f"The report lists {len(unusable) - 3} more that were not studied.")
    counts = ", ".join(f"{count:,} {status}" for status, count in summary["cells"].items())
    return [*lines, *summary["notices"], f"Cells: {counts}."]
