"""What a `compare` run found, in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tamiz.report.sentences import common

if TYPE_CHECKING:
    from tamiz.runs.results.compare import CompareEntry, Findings, ReadableTree

_WEAK_CLASSES = 0.25


def _weak_classes(entry: CompareEntry) -> bool:
    return entry.variance_explained is not None and entry.variance_explained < _WEAK_CLASSES


def remarks(entry: CompareEntry) -> list[str]:
    """What the verdict alone would not tell about classes made from a numeric target."""
    if entry.variance_explained is None:
        return []
    if not _weak_classes(entry):
        ours, constant = entry.searched.test["accuracy"], entry.baseline.test["accuracy"]
        text = f"By plain accuracy a constant does as well: {constant:.0%} against {ours:.0%}."
        return [text] if constant >= ours else []
    return [
        f"These classes explain only {entry.variance_explained:.1%} of the variance of "
        f"{entry.target} ({entry.variance_scale} scale), so predicting them well says almost "
        f"nothing about {entry.target}."
    ]


def overall(entries: list[CompareEntry]) -> str:
    """One sentence for several data sets. Classes that say little of their target do not count."""
    primary = [entry for entry in entries if entry.primary]
    weak = sum(map(_weak_classes, entries))
    if len(primary) == 1:
        text = common.headline(primary[0])
        more = " Clusters may be easy to predict, but they say almost nothing about the target."
    else:
        text = common.overall([entry for entry in entries if not _weak_classes(entry)])
        more = f" That leaves out {weak} whose classes say almost nothing about the target."
    return text + more * bool(weak)


def tree_text(tree: ReadableTree) -> str:
    # Imported here, since the trees bring Numba with them.
    from tamiz.report.charts.tree import text

    return text(tree)


def conclusions(findings: Findings) -> list[str]:
    lines = [line for e in findings.datasets for line in common.verdict_lines(e, remarks(e))]
    return lines + common.closing_lines(findings)
