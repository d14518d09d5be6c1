"""Charts of how well a model's scores tell the classes apart."""

from typing import Literal

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from tamiz.report.drawing import BLUE, GREY, PALE, SERIES, Margins, sheet, short
lazy from tamiz.runs.results.explanation import Curve, Reliability

_SIDE = 3.1
_MOST_NAMED = 6
_Corner = Literal["lower left", "lower right"]


def roc(curves: list[Curve]) -> Figure:
    figure, ax = _square("false positive rate", "recall")
    ax.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    _draw(ax, curves, "lower right", "default")
    return figure


def precision_recall(curves: list[Curve]) -> Figure:
    figure, ax = _square("recall", "precision")
    if len(curves) == 1:
        ax.axhline(curves[0].y[-1], linestyle="--", color=GREY, linewidth=1)
    _draw(ax, curves, "lower left", "steps-pre")
    return figure


def reliability(bins: Reliability) -> Figure:
    figure, ax = _square("predicted probability", "share that came true")
    ax.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    # Where 95% of bins of this size would fall if the probabilities were right.
    spread = 1.96 * np.sqrt(bins.forecast * (1 - bins.forecast) / bins.rows)
    ax.vlines(bins.forecast, bins.forecast - spread, bins.forecast + spread, PALE, linewidth=5)
    ax.plot(bins.forecast, bins.observed, "o-", color=BLUE, markersize=4, linewidth=1)
    return figure


def _square(x: str, y: str) -> tuple[Figure, Axes]:
    figure, (ax,) = sheet(_SIDE, _SIDE, Margins(left=0.55))
    ends, ticks = (-0.02, 1.02), [0, 0.5, 1]
    ax.set(xlabel=x, ylabel=y, xlim=ends, ylim=ends, xticks=ticks, yticks=ticks)
    return figure, ax


def _draw(ax: Axes, curves: list[Curve], corner: _Corner, steps: str) -> None:
    """Of many classes, the hardest are coloured and named."""
    named = sorted(np.argsort([curve.area for curve in curves])[:_MOST_NAMED].tolist())
    colours, lines = dict(zip(named, SERIES, strict=False)), []
    for i, curve in enumerate(curves):
        colour, layer = (colours[i], 3) if i in colours else (PALE, 2)
        lines += ax.plot(curve.x, curve.y, color=colour, zorder=layer, lw=1.4, drawstyle=steps)
    ax.legend(
        [lines[i] for i in named],
        [f"{short(curves[i].label, 14)} ({curves[i].area:.2f})" for i in named],
        loc=corner,
        handlelength=1,
    )
