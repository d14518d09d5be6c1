"""Format 1 kept the readable tree as SVG and as text. The text gives its nodes."""

import re

lazy from tamiz.runs.folder import Document

_INDENT = "|   "


def upgrade_tree(tree: Document, target: str, classes: list[str] | None) -> Document:
    leaf = re.compile(
        rf"(?:(?P<condition>.*?): )?(?P<outcome>(?:{re.escape(target)} = |add -?\d).*)"
        r" \((?:no rows|(?P<rows>\d[\d,.e-]*) rows?(?:, (?P<remark>\d+% right))?)\)"
    )
    codes = {f"{target} = {label}": code for code, label in enumerate(classes or ())}
    nodes: list[Document] = []
    for line in tree["text"].split("\n"):
        depth = 0
        while line.startswith(_INDENT):
            line, depth = line.removeprefix(_INDENT), depth + 1
        node: Document = {"depth": depth, "condition": line, "rows": 0.0}
        if found := leaf.fullmatch(line):
            node |= {
                "condition": found["condition"] or "",
                "rows": float((found["rows"] or "0").replace(",", "")),
                "outcome": re.split(r" (?=[+-] \S+ × )", found["outcome"]),
                "remark": found["remark"] or "",
                "class_code": codes.get(found["outcome"]),
            }
        nodes.append(node)
    rules = tree["name"].startswith("m5rules")
    if nodes[0]["condition"]:  # The text leaves out a root that predicts nothing.
        root = {"depth": 0, "condition": "first rule that fits" * rules, "rows": 0.0}
        nodes = [root, *(node | {"depth": node["depth"] + 1} for node in nodes)]
    _count_inner_rows(nodes)
    return tree | {"nodes": nodes, "rules": rules}


def _count_inner_rows(nodes: list[Document]) -> None:
    waiting: dict[int, float] = {}  # At each depth, the rows of nodes whose parent is yet to come.
    for node in reversed(nodes):
        below = waiting.pop(node["depth"] + 1, 0.0)
        node["rows"] = node["rows"] or below
        waiting[node["depth"]] = waiting.get(node["depth"], 0.0) + node["rows"]
