"""What a `quake` run found, in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tamiz.report.sentences import common
from tamiz.report.sentences.common import number, signed

if TYPE_CHECKING:
    from tamiz.runs.results.quake import Findings, QuakeEntry


def probabilities(entry: QuakeEntry) -> str:
    model = entry.probability
    gain = f"{number(model.test['information_gain'])} bits a row over the base rate"
    if model.name == "etas":
        return f"Probabilities come from ETAS, which gains {gain} after events."
    judgement = "a clear gain" if model.verdict == "beats_baseline" else "not a clear gain"
    return (
        f"Probabilities come from ETAS with a learned correction, which gains {gain} after events. "
        f"That is {signed(model.test['gain_over_etas'])} over ETAS alone: {judgement}."
    )


def conclusions(findings: Findings) -> list[str]:
    entries = findings.datasets
    lines = [line for e in entries for line in common.verdict_lines(e, [probabilities(e)])]
    return lines + common.closing_lines(findings)
