"""A fitted model in words: the one description behind both its text and its drawing."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tamiz.trees.nodes import BRANCH, COLUMN, N_CHILDREN, NEARLY_ZERO, THRESHOLD, WEIGHT
lazy from tamiz.core.schema import Schema
lazy from tamiz.trees.nodes import Tree

_DIGITS = 6
_MAX_LABELS = 50


class Outcome(NamedTuple):
    """A prediction, as pieces of text that are best not broken across lines."""

    pieces: list[str]
    remark: str = ""
    class_code: int | None = None


@dataclass
class Part:
    """A node. Its children are worded on demand, as a drawing shows few of a large tree's."""

    condition: str
    weight: float
    outcome: Outcome | None = None
    children: Callable[[], list[Part]] = list
    ordered: bool = False  # Whether the children are rules, to be read from the first on.

    def walk(self) -> Iterator[tuple[Part, int]]:
        """Each node from this one down, before its children, with its depth."""
        waiting = [(self, 0)]
        while waiting:
            part, depth = waiting.pop()
            yield part, depth
            waiting += [(child, depth + 1) for child in part.children()[::-1]]

    @property
    def note(self) -> str:
        if not self.weight:
            return "no rows"
        count = (
            f"{self.weight:,.1f}".removesuffix(".0") if self.weight >= 1 else f"{self.weight:.2g}"
        )
        rows = f"{count} row" if count == "1" else f"{count} rows"
        return f"{rows}, {self.outcome.remark}" if self.outcome and self.outcome.remark else rows


def number(value: float, digits: int = _DIGITS) -> str:
    """`value` to so many significant digits, or more to keep a large one's first decimal."""
    if 1 <= abs(value) < 1e13:
        digits = max(digits, int(math.log10(abs(value))) + 2)
    return f"{value if abs(value) > NEARLY_ZERO else 0:.{digits}g}"


@dataclass
class Wording:
    """The user's names for the columns, the target and the class codes."""

    schema: Schema
    target: str
    classes: dict[int, str]
    _digits: dict[int, int] = field(default_factory=dict)

    def tell_apart(self, columns: np.ndarray, thresholds: np.ndarray) -> None:
        """From now on, print enough digits for these thresholds of a column to differ."""
        for column in np.unique(columns):
            distinct = {float(f"{value:.13g}") for value in thresholds[columns == column]}
            digits = _DIGITS
            while digits < 13 and len({number(value, digits) for value in distinct}) < len(
                distinct
            ):
                digits += 1
            self._digits[int(column)] = digits

    def comparison(self, column: int, sign: str, threshold: float) -> str:
        digits = self._digits.get(column, _DIGITS)
        return f"{self.schema.names[column]} {sign} {number(threshold, digits)}"

    def membership(self, column: int, codes: Sequence[int] | np.ndarray) -> str:
        """The test that a nominal column has one of these labels, in its shortest form."""
        name, labels = self.schema.names[column], self.schema.levels[column] or []
        negated = 2 * len(codes) > len(labels) > len(codes) > 1
        if negated:
            codes = np.delete(np.arange(len(labels)), codes)
        if len(codes) == 1:
            return f"{name} {'≠' if negated else '='} {labels[codes[0]]}"
        listed = ", ".join(labels[code] for code in codes[:_MAX_LABELS])
        if len(codes) > _MAX_LABELS:
            listed += f" and {len(codes) - _MAX_LABELS:,} more"
        return f"{name} {'not in' if negated else 'in'} {{{listed}}}"


def of_tree(
    tree: Tree,
    wording: Wording,
    outcome: Callable[[int], Outcome],
    *,
    strict: bool = False,
    condition: Callable[[int, float, bool], str] | None = None,
) -> Part:
    """The root of `tree`. `condition(column, threshold, above)` may reword its comparisons."""
    links, numbers = tree
    cut = (links[:, N_CHILDREN] > 0) & ~np.isnan(numbers[:, THRESHOLD])
    wording.tell_apart(links[cut, COLUMN], numbers[cut, THRESHOLD])

    def test(node: int, branch: int) -> str:
        column, threshold = int(links[node, COLUMN]), numbers[node, THRESHOLD]
        if np.isnan(threshold):
            return wording.membership(column, [branch])
        if condition:
            return condition(column, threshold, bool(branch))
        return wording.comparison(column, ("<≥" if strict else "≤>")[branch], threshold)

    def children(node: int) -> list[Part]:
        taken = {int(links[child, BRANCH]): child for child in tree.children(node)}
        parts = [part(child, test(node, branch)) for branch, child in taken.items()]
        column = int(links[node, COLUMN])
        if not cut[node] and len(taken) < len(wording.schema.levels[column] or []):
            parts.append(Part(f"any other {wording.schema.names[column]}", 0, outcome(node)))
        return parts

    def part(node: int, text: str) -> Part:
        if links[node, N_CHILDREN]:
            return Part(text, numbers[node, WEIGHT], children=lambda: children(node))
        return Part(text, numbers[node, WEIGHT], outcome(node))

    return part(0, "")


def as_text(root: Part) -> str:
    """One line for each node, indented by its depth."""
    lines = []
    tops = [root] if root.outcome else root.children()
    for part, depth in (node for top in tops for node in top.walk()):
        said = [part.condition] if part.condition else []
        if part.outcome:
            said.append(f"{' '.join(part.outcome.pieces)} ({part.note})")
        lines.append("|   " * depth + ": ".join(said))
    return "\n".join(lines)
