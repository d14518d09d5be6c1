"""The house style, and turning a chart into SVG."""

import io
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

lazy import matplotlib as mpl
lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

# Okabe and Ito's colours, which stay distinct under colour blindness.
BLUE, RED, GREEN, ORANGE, PINK, SKY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY, PALE = "#1f2933", "#7b8794", "#d9dee3"
SERIES = (BLUE, RED, GREEN, ORANGE, PINK, SKY, INK, GREY)
HALF, WIDE = 4.7, 9.6
"""Figure widths in inches, for two charts side by side or for one."""

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "svg.fonttype": "none",
    # Users' dollar signs are text.
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": f"cycler(color={list(SERIES)})",
    "xtick.color": INK,
    "ytick.color": INK,
    "legend.frameon": False,
    "legend.fontsize": 8,
}


@dataclass(frozen=True)
class Request:
    """`chart` names a function under `tamiz.report.charts`, such as "scores.heat_map".

    It returns a figure, or SVG that it has written itself.
    """

    file: str
    chart: str
    data: dict[str, object]


def draw(request: Request) -> str:
    module, _, function = request.chart.partition(".")
    chart = getattr(import_module(f"tamiz.report.charts.{module}"), function)
    buffer = io.StringIO()
    # The salt keeps the ids of charts on one page apart, and the same from run to run.
    with mpl.rc_context(_STYLE | {"svg.hashsalt": request.file}), warnings.catch_warnings():
        # Text stays text in the SVG, so the browser supplies any glyph that our font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawn = chart(**request.data)
        if isinstance(drawn, str):
            return drawn
        drawn.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    svg = buffer.getvalue()
    svg = re.sub(
        r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL
    )
    return re.sub(r"[\x00-\x08\x0b-\x1f]", " ", svg)


def canvas(width: float = HALF, height: float = 3.4) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.add_subplot()


def panels(count: int, per_row: int, height: float, **options: Any) -> tuple[Figure, list[Axes]]:
    """A full-width figure of small charts, `height` inches to a row."""
    n_rows = -(-count // per_row)
    figure = Figure((WIDE, height * n_rows), layout="constrained")
    axes = list(figure.subplots(n_rows, per_row, squeeze=False, **options).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


class Margins(NamedTuple):
    """In inches: around a figure's panels, and between them."""

    left: float = 0.75
    bottom: float = 0.5
    top: float = 0.1
    right: float = 0.15
    across: float = 0.6
    down: float = 0.6


def sheet(
    width: float,
    height: float,
    margins: Margins,
    count: int = 1,
    per_row: int = 1,
    *,
    sharey: bool = False,
) -> tuple[Figure, list[Axes]]:
    """Panels with few, short tick labels in fixed margins. They draw in half the time of others."""
    n_rows, (left, bottom, top, right, across, down) = -(-count // per_row), margins
    wide = (width - left - right - (per_row - 1) * across) / per_row
    high = (height - top - bottom - (n_rows - 1) * down) / n_rows
    figure = Figure((width, height))
    axes: list[Axes] = []
    for row, column in (divmod(i, per_row) for i in range(count)):
        x, y = left + column * (wide + across), height - top - high - row * (high + down)
        place = x / width, y / height, wide / width, high / height
        ax = figure.add_axes(place, sharey=axes[0] if sharey and axes else None)
        for axis, length in ((ax.xaxis, wide), (ax.yaxis, high)):
            axis.set_major_locator(MaxNLocator(5 if length > 2 else 4, steps=[1, 2, 5, 10]))
            plain_ticks(axis)
        ax.tick_params(labelleft=not (sharey and column))
        axes.append(ax)
    return figure, axes


def room_for(labels: Iterable[str]) -> float:
    """The inches that the longest of these tick labels may need."""
    return max(
        sum(0.13 if ord(c) > 0x2E7F else 0.095 if c.isupper() else 0.075 for c in label)
        for label in labels
    )


def short(text: str, width: int = 34) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def plain_ticks(axis: Axis) -> None:
    """Short labels that need no mathematics, which is switched off, even on a logarithmic axis."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick_label(value)))
    axis.set_minor_formatter(NullFormatter())


def _tick_label(value: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if max(size, 1e5) <= abs(value) < 1e12:
            return f"{value / size:.7g}{unit}"
    return f"{value + 0.0:.7g}"
