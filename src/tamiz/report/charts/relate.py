"""Charts of a whole table: its relations, correlations, components and holes."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from tamiz.report.drawing import (
    BLUE,
    GREEN,
    GREY,
    HALF,
    INK,
    PALE,
    PINK,
    RED,
    WIDE,
    canvas,
)
lazy from tamiz.runs.results.relate import (
    Components,
    CorrelationGrid,
    EmptyCells,
    Link,
    RelationMap,
)

_SHAPES = {
    "rises": (BLUE, "rises with it"),
    "falls": (RED, "falls with it"),
    "curved": (GREEN, "curved"),
    "differs": (PINK, "differs by label"),
    "part": (GREY, "is part of"),
}
_MAP_WIDTH = 5.2
_MOST_LABELS = 60
_MOST_STRIPE_LABELS = 100
_MOST_NUMBERS = 16
_MOST_BARS = 15


def _brief(name: str, width: int = 30) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    return name if len(name) <= width else f"{name[: width - 10].rstrip()}…{name[-9:].lstrip()}"


def relation_map(links: RelationMap, estimable: list[str]) -> Figure:
    """Columns in a list, so that no name hides another, with arcs between related ones."""
    arrows, families = links.arrows, links.families
    place = _places(arrows, list(families))
    height = max(place.values())
    figure, ax = canvas(_MAP_WIDTH, 1.0 + 0.23 * (height + 1))
    longest = max((abs(place[a.source] - place[a.target]) for a in arrows), default=1)
    pairs = {(arrow.source, arrow.target) for arrow in arrows}
    done: set[tuple[str, str]] = set()
    for arrow in arrows:
        source, target = arrow.source, arrow.target
        if (target, source) not in done:
            done.add((source, target))
            reach = 0.1 + 0.9 * abs(place[source] - place[target]) / max(longest, 6)
            _arc(ax, place[source], place[target], reach, arrow, (target, source) in pairs)
    fills = [INK if name in estimable else "white" for name in place]
    ax.scatter([0] * len(place), list(place.values()), 45, fills, edgecolors=INK, zorder=3)
    ax.set_yticks(list(place.values()), [_label(name, families.get(name, [])) for name in place])
    ax.set(xlim=(-0.03, 0.8), ylim=(height + 0.6, -0.6), xticks=[])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    shapes = {arrow.shape for arrow in arrows}
    keys = [Line2D([], [], color=c, label=text) for s, (c, text) in _SHAPES.items() if s in shapes]
    for fill, text in ((INK, "can be estimated"), ("white", "other column")):
        keys.append(Line2D([], [], color=INK, marker="o", mfc=fill, linestyle="", label=text))
    figure.legend(handles=keys, loc="outside upper center", ncols=3)
    return figure


def _label(name: str, alike: list[str]) -> str:
    together = ", ".join([name, *alike])
    if len(together) <= 30 or not alike:
        return _brief(together)
    return f"{_brief(name)} and {len(alike)} like it"


def _arc(ax: Axes, start: float, end: float, reach: float, arrow: Link, both_ways: bool) -> None:
    # The ends stop short of the dots, or the dots would hide the arrowheads.
    corners = [(0.015, start), (reach, start), (reach, end), (0.015, end)]
    arc = FancyArrowPatch(
        path=Path(corners, [Path.MOVETO, *[Path.CURVE4] * 3]),
        arrowstyle="<|-|>" if both_ways else "-|>",
        mutation_scale=10,
        linewidth=0.5 + 2 * arrow.gain,
        color=_SHAPES[arrow.shape][0],
        alpha=0.85,
    )
    ax.add_patch(arc)


def _places(arrows: list[Link], others: list[str]) -> dict[str, float]:
    """Each cluster from its hub outwards, with a gap before the next."""
    neighbours: dict[str, dict[str, None]] = defaultdict(dict, {name: {} for name in others})
    for arrow in arrows:
        neighbours[arrow.source][arrow.target] = None
        neighbours[arrow.target][arrow.source] = None
    place: dict[str, float] = {}
    gaps = 0.0

    def visit(name: str) -> None:
        place[name] = len(place) + gaps
        for other in sorted(neighbours[name], key=lambda other: len(neighbours[other])):
            if other not in place:
                visit(other)

    for hub in sorted(neighbours, key=lambda name: -len(neighbours[name])):
        if hub not in place:
            visit(hub)
            gaps += 0.5
    return place


def _name_ticks(names: list[str], most: int = _MOST_LABELS) -> tuple[list[int], list[str]]:
    """Every name, or as many evenly spaced ones as can be read."""
    positions = list(range(0, len(names), -(-len(names) // most)))
    return positions, [_brief(names[i], 26) for i in positions]


def correlations(found: CorrelationGrid) -> Figure:
    """Pearson's r below the diagonal and the correlation of ranks above it."""
    names, sure = found.names, found.significant > 0
    below = np.tri(len(names), dtype=bool)
    r = np.where(below, found.pearson, found.spearman)
    figure, ax = canvas(WIDE, min(3.2 + 0.17 * len(names), 9.0))
    shown: dict[str, Any] = {"cmap": "RdBu", "vmin": -1, "vmax": 1, "interpolation": "none"}
    ax.imshow(r, alpha=0.2, **shown)
    image = ax.imshow(np.where(sure, r, np.nan), **shown)
    if len(names) <= _MOST_NUMBERS:
        for (i, j), value in np.ndenumerate(r):
            if not np.isnan(value):
                colour = ("white" if abs(value) > 0.6 else INK) if sure[i, j] else GREY
                ax.text(j, i, f"{value:.2f}", ha="center", va="center", size=7, color=colour)
    ax.set_xticks(*_name_ticks(names), rotation=90, size=7.5)
    ax.set_yticks(*_name_ticks(names), size=7.5)
    figure.colorbar(image, shrink=0.6, label="correlation")
    return figure


def scree(components: Components) -> Figure:
    shares = 100 * components.shares[: max(30, components.n_kept)]
    count, kept = np.arange(1, len(shares) + 1), components.n_kept
    figure, ax = canvas()
    ax.bar(count, shares, color=[BLUE if i <= kept else PALE for i in count])
    ax.plot(count, shares.cumsum(), color=INK, linewidth=1, label="running total")
    ax.axhline(90, color=GREY, linewidth=0.8, linestyle="--")
    ax.set(xlabel="component", ylabel="share of the variance (%)", ylim=(0, 102))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="center right")
    return figure


def weights(components: Components) -> Figure:
    names, values = zip(*components.weights[:_MOST_BARS], strict=True)
    figure, ax = canvas(HALF)
    ax.barh(range(len(names)), 100 * np.array(values), color=BLUE)
    ax.set_yticks(range(len(names)), [_brief(name, 26) for name in names], size=8)
    ax.set(xlabel="weight (%)", ylim=(len(names) - 0.4, -0.6))
    return figure


def empty_cells(found: EmptyCells) -> Figure:
    """A stripe for each column, fullest first, with the mute ones in grey."""
    names, cells = found.names, 1 - found.empty
    cells[found.n_used :] *= 2
    labels = [f"{_brief(n, 26)}  {s:.0%}" for n, s in zip(names, found.shares, strict=True)]
    positions, _ = _name_ticks(names, _MOST_STRIPE_LABELS)
    figure, ax = canvas(WIDE, 0.8 + 0.13 * len(positions))
    ax.imshow(
        cells,
        cmap=ListedColormap(["white", BLUE, GREY]),
        vmin=0,
        vmax=2,
        aspect="auto",
        interpolation="none",
        extent=(0.5, found.n_rows + 0.5, len(names) - 0.5, -0.5),
    )
    ax.set_yticks(positions, [labels[i] for i in positions], size=7.5)
    ax.set_xlabel("row")
    return figure
