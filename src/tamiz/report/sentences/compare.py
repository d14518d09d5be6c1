"""What a `compare` run found, in plain words."""

from tamiz import __version__
from tamiz.core.wording import counted
from tamiz.report.sentences import common, write_up
from tamiz.report.sentences import explanation as explain
from tamiz.runs.results.compare import READABLE_SIZE
lazy from tamiz.report.charts.tree import text
lazy from tamiz.runs.results.compare import CompareEntry, Findings, ReadableTree

_WEAK_CLASSES = 0.25
_MOST_MEMBERS = 4
_WEIGHED = " Every class weighs the same in it, so a rare one can win a leaf with few of its rows."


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


def members(entry: CompareEntry) -> str:
    """What a recommended blend or mixture is made of. An intersection's name says so itself."""
    name = entry.recommended.name
    if name not in entry.search.members or ":" in name:
        return ""
    cells = entry.search.members[name]
    more = [f"{len(cells) - _MOST_MEMBERS} more"] * (len(cells) > _MOST_MEMBERS)
    return f"It combines {explain.listing([*cells[:_MOST_MEMBERS], *more])}."


def about_tree(entry: CompareEntry) -> str:
    tree = entry.tree
    assert tree
    size = counted(tree.size, "rule" if tree.rules else "node")
    if tree.size > READABLE_SIZE:
        return (
            f"No tree was small enough to read. The smallest is {tree.name}, with {size}. The "
            f"drawing stops at the {READABLE_SIZE} that hold most rows."
        )
    grown = "the first split's training rows" if entry.search.n_splits > 1 else "the training rows"
    ours, theirs = (common.number(model.test[entry.metric]) for model in (tree, entry.baseline))
    return (
        f"Of the small trees, {tree.name} did best on validation rows. Grown on {grown}, it has "
        f"{size}. Its test {common.METRIC_NAMES[entry.metric]} is {ours} against the baseline's "
        f"{theirs}."
    ) + _WEIGHED * (tree.name == "c45-small")


def tree_text(tree: ReadableTree) -> str:
    return text(tree)


def for_summary(entry: CompareEntry) -> dict[str, str]:
    return {"methods_paragraph": write_up.as_text(entry, __version__)}


def conclusions(findings: Findings) -> list[str]:
    lines = []
    for entry in findings.datasets:
        relies = entry.primary and entry.recommended.name != entry.baseline.name
        inputs = [explain.inputs(entry)] if relies else []
        lines += common.verdict_lines(entry, [*remarks(entry), *inputs])
    return lines + common.closing_lines(findings)
