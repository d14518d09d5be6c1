"""The readable tree, from its stored nodes."""

from tamiz.runs.results.compare import READABLE_SIZE
from tamiz.trees.drawing import as_svg
from tamiz.trees.outline import Outcome, Part, as_text
lazy from tamiz.runs.results.compare import ReadableTree


def drawing(tree: ReadableTree) -> str:
    # A list of rules has a heading, which its size does not count.
    return as_svg(_root(tree), READABLE_SIZE + tree.rules)


def text(tree: ReadableTree) -> str:
    return as_text(_root(tree))


def _root(tree: ReadableTree) -> Part:
    top: list[Part] = []
    siblings = [top]  # At each depth, the list that the next node there joins.
    for node in tree.nodes:
        children: list[Part] = []
        outcome = Outcome(node.outcome, node.remark, node.class_code) if node.outcome else None
        del siblings[node.depth + 1 :]
        siblings[-1].append(Part(node.condition, node.rows, outcome, children.copy))
        siblings.append(children)
    top[0].ordered = tree.rules
    return top[0]
