"""An outline as SVG. The tree runs from left to right, so every leaf has room for an equation."""

import heapq
import re
import textwrap
from dataclasses import dataclass, field
from html import escape
from itertools import count

from tamiz.trees.outline import Part

_MAX_NODES = 64
_MAX_BRANCHES = 31
_MAX_DEPTH = 15
_MAX_LINES = 20
# Characters in a line of a condition, of a rule, and of an outcome.
_CONDITION_WIDTH, _RULE_WIDTH, _OUTCOME_WIDTH = 26, 44, 60
# In pixels.
_FONT, _LINE, _PADDING, _ACROSS, _DOWN, _MARGIN = 12, 16, 7, 22, 8, 10
_INK, _FAINT, _EDGE, _TEST_FILL, _VALUE_FILL = "#1f2933", "#52606d", "#9aa5b1", "#f5f7fa", "#e3f0fb"
_CLASS_FILLS = ("#dcebf9", "#fde5cc", "#d9f0e1", "#f6dfec", "#faf3c8", "#e5e0f6", "#d5f0f0")
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class _Box:
    """Lines of text, each with its colour."""

    lines: list[tuple[str, str]]
    fill: str
    children: list[_Box] = field(default_factory=list)
    x: float = 0
    middle: float = 0

    @property
    def width(self) -> float:
        return max(_text_width(text) for text, _ in self.lines) + 2 * _PADDING

    @property
    def height(self) -> float:
        return len(self.lines) * _LINE + _PADDING


def as_svg(root: Part, max_nodes: int = _MAX_NODES) -> str:
    top = _heaviest_boxes(root, max_nodes)
    height = _arrange(top, _MARGIN, _MARGIN) - _DOWN + _MARGIN
    boxes = [top]
    for box in boxes:
        boxes.extend(box.children)
    width = max(box.x + box.width for box in boxes) + _MARGIN
    edges = "".join(_edge(box, child) for box in boxes for child in box.children)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" aria-label="The fitted model" '
            f'font-family="Helvetica, Arial, sans-serif" font-size="{_FONT}">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            f'<path d="{edges}" fill="none" stroke="{_EDGE}"/>',
            *map(_shape, boxes),
            "</svg>",
        ]
    )


def _heaviest_boxes(root: Part, max_nodes: int) -> _Box:
    """Open the nodes with most rows first, and mark where the drawing stops short."""
    top = _box(root, _CONDITION_WIDTH)
    arrival = count()
    waiting = [(0.0, next(arrival), 0, root, top)]
    room = max_nodes - 1
    while waiting:
        *_, depth, part, box = heapq.heappop(waiting)
        children = part.children()
        if not children:
            continue
        if room < min(2, len(children)) or depth == _MAX_DEPTH:
            box.children.append(_Box([(f"… continues ({part.note})", _FAINT)], "#fff"))
            continue
        ranked = sorted(
            range(len(children)), key=lambda i: i if part.ordered else -children[i].weight
        )
        shown = sorted(ranked[: min(room, _MAX_BRANCHES)])
        room -= len(shown)
        for child in (children[i] for i in shown):
            box.children.append(_box(child, _RULE_WIDTH if part.ordered else _CONDITION_WIDTH))
            heapq.heappush(
                waiting, (-child.weight, next(arrival), depth + 1, child, box.children[-1])
            )
        if len(shown) < len(children):
            box.children.append(
                _Box([(f"… and {len(children) - len(shown):,} more", _FAINT)], "#fff")
            )
    return top


def _box(part: Part, width: int) -> _Box:
    """A node's condition, with its outcome beside it at a leaf and beneath it elsewhere."""
    condition = part.condition or "all rows"
    box = _Box(_wrapped(re.split(" (?=and )", condition), width), _TEST_FILL)
    if part.outcome:
        code = part.outcome.class_code
        fill = _VALUE_FILL if code is None else _CLASS_FILLS[code % len(_CLASS_FILLS)]
        if part.children():
            return _Box(box.lines + _wrapped(part.outcome.pieces, _CONDITION_WIDTH), fill)
        lines = [*_wrapped(part.outcome.pieces, _OUTCOME_WIDTH), (part.note, _FAINT)]
        box.children.append(_Box(lines, fill))
    return box


def _wrapped(pieces: list[str], width: int) -> list[tuple[str, str]]:
    """Fill lines with whole pieces where they fit, and cut short what is too long to read."""
    lines: list[str] = []
    for piece in pieces:
        piece = _NOT_XML.sub(" ", piece)
        if lines and len(lines[-1]) + 1 + len(piece) <= width:
            lines[-1] += f" {piece}"
        else:
            lines += textwrap.wrap(piece, width, max_lines=4, placeholder=" …") or [""]
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES - 1 :] = ["…"]
            break
    return [(line, _INK) for line in lines]


def _text_width(text: str) -> float:
    """At least the width in Arial or DejaVu Sans, the widest that a viewer is likely to use."""
    return _FONT * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in " .,:;'|!ijlftr()[]-/I":
        return 0.42
    if character in "MWmw%@" or not (character.isascii() or character in "≤≥≠×"):
        return 1.1
    return 0.64 if character.islower() or character.isdigit() else 0.84


def _arrange(box: _Box, x: float, top: float) -> float:
    """Give a subtree its own band of the page from `top` down, and return where the next begins."""
    box.x, box.middle = x, top + box.height / 2
    bottom = top
    for child in box.children:
        bottom = _arrange(child, x + box.width + _ACROSS, bottom)
    if box.children:
        centre = (box.children[0].middle + box.children[-1].middle) / 2
        overhang = max(box.middle - centre, 0)
        for child in box.children:
            _lower(child, overhang)
        box.middle, bottom = centre + overhang, bottom + overhang
    return max(bottom, box.middle + box.height / 2 + _DOWN)


def _lower(box: _Box, distance: float) -> None:
    box.middle += distance
    for child in box.children:
        _lower(child, distance)


def _edge(box: _Box, child: _Box) -> str:
    return (
        f"M{box.x + box.width:.1f} {box.middle:.1f}h{_ACROSS / 2}V{child.middle:.1f}H{child.x:.1f}"
    )


def _shape(box: _Box) -> str:
    top = box.middle - box.height / 2
    texts = "".join(
        f'<text x="{box.x + _PADDING:.1f}" y="{top + (i + 1) * _LINE:.1f}" fill="{colour}">'
        f"{escape(text)}</text>"
        for i, (text, colour) in enumerate(box.lines)
    )
    return (
        f'<rect x="{box.x:.1f}" y="{top:.1f}" width="{box.width:.1f}" height="{box.height:.1f}" '
        f'rx="4" fill="{box.fill}" stroke="{_EDGE}"/>{texts}'
    )
