"""The house style, and turning a chart into SVG."""

from __future__ import annotations

import io
import re
import warnings
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, NullFormatter

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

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
    "axes.prop_cycle": cycler(color=SERIES),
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


def short(text: str, width: int = 34) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def plain_ticks(axis: Axis) -> None:
    """For a logarithmic axis, whose usual labels need the mathematics that is switched off."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
