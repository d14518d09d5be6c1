"""Charts of error against noise. Each of `models` has a name and its curves."""

from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator
lazy from matplotlib.axes import Axes

from tamiz.report.drawing import (
    BLUE,
    GREY,
    HALF,
    INK,
    SERIES,
    WIDE,
    canvas,
    panels,
    plain_ticks,
    short,
)
lazy from tamiz.runs.results.noise import ColumnLoss, ErrorCurve, GalleryRow

_LEVEL = "cells changed (%)"
_LAYOUTS = {"rows": "in each row", "columns": "in each column", "matrix": "in the whole table"}
_ERRORS = {"classification": "misclassified (%)", "regression": "error (mean = 100)"}
_MOST_COLUMNS = 12


def _styles(models: list[ErrorCurve]) -> list[dict[str, Any]]:
    """The same colour for a model in every chart; the constant is grey and dashed."""
    others = cycle(product(("-", "-.", ":"), [colour for colour in SERIES if colour != GREY]))
    pairs = [("--", GREY) if model.name == "constant" else next(others) for model in models]
    return [{"linestyle": line, "color": colour} for line, colour in pairs]


def _error_axis(ax: Axes, models: list[ErrorCurve], task: str) -> None:
    """Logarithmic where a model that runs away would flatten the rest."""
    errors = np.array([model.error for model in models])
    if task == "regression" and errors.max() > 300:
        ax.set_yscale("log")
        ax.set_ylim(bottom=max(0.7 * errors.min(), 1))
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        plain_ticks(ax.yaxis)
    else:
        ax.set_ylim(bottom=0)
    ax.set_ylabel(_ERRORS[task])


def _legend(figure: Figure, ax: Axes, models: list[ErrorCurve], per_row: int) -> None:
    names = [short(model.name, 22) for model in models]
    figure.legend(ax.lines, names, loc="outside upper left", ncols=per_row)


def curves(models: list[ErrorCurve], levels: list[float], task: str) -> Figure:
    """A panel for each layout."""
    layouts = list(models[0].layouts)
    figure, axes = panels(len(layouts), len(layouts), 3.2 + 0.03 * len(models), sharey=True)
    for ax, layout in zip(axes, layouts, strict=True):
        for model, style in zip(models, _styles(models), strict=True):
            curve = model.layouts[layout]
            ax.plot(levels, curve.error, **style)
            ax.fill_between(levels, *curve.band, color=style["color"], alpha=0.12, lw=0)
        ax.set(xlabel=f"cells changed {_LAYOUTS[layout]} (%)", xlim=(0, levels[-1]))
        ax.grid(axis="y", alpha=0.25)
    _error_axis(axes[0], models, task)
    _legend(figure, axes[0], models, 7)
    return figure


def increases(models: list[ErrorCurve], levels: list[float]) -> Figure:
    figure, ax = canvas()
    for model, style in zip(models, _styles(models), strict=True):
        error = model.error
        ax.plot(levels, error - error[0], **style)
    ax.set(xlabel=_LEVEL, ylabel="increase in error (points)", xlim=(0, levels[-1]))
    _legend(figure, ax, models, 4)
    return figure


def boxes(models: list[ErrorCurve], levels: list[float], task: str) -> Figure:
    """At each level, a box for each model."""
    figure, ax = canvas(WIDE, 3.2 + 0.03 * len(models))
    width = 0.8 / len(models)
    for i, (model, style) in enumerate(zip(models, _styles(models), strict=True)):
        places = np.arange(len(levels)) + (i + 0.5) * width - 0.4
        least, lower, median, upper, most = model.boxes
        ax.vlines(places, least, most, color=style["color"], linewidth=0.8)
        ax.vlines(places, lower, upper, color=style["color"], lw=min(500 * width / len(levels), 14))
        ax.hlines(median, places - width / 2, places + width / 2, color=INK, linewidth=1)
        ax.plot([], [], color=style["color"], linewidth=5)
    step = -(-len(levels) // 21)
    ax.set_xticks(range(0, len(levels), step), [f"{level:g}" for level in levels[::step]])
    ax.set(xlabel=_LEVEL, xlim=(-0.5, len(levels) - 0.5))
    ax.grid(axis="y", alpha=0.25)
    _error_axis(ax, models, task)
    _legend(figure, ax, models, 7)
    return figure


def columns(ranking: list[ColumnLoss]) -> Figure:
    shown = ranking[:_MOST_COLUMNS]
    figure, ax = canvas(HALF, 0.8 + 0.215 * len(shown))
    increase, margin = np.array([(c.increase, c.error_margin) for c in shown]).T
    ax.barh(range(len(shown)), increase, 0.7, xerr=np.nan_to_num(margin), color=BLUE, ecolor=INK)
    ax.set_yticks(range(len(shown)), [short(column.column, 26) for column in shown])
    ax.invert_yaxis()
    ax.set_xlabel("increase in error (points)")
    return figure


def _frame_training_points(ax: Axes, points: np.ndarray) -> None:
    """The furthest noisy points are left out, or the shape would be too small to see."""
    for limits, cells in zip(("xlim", "ylim"), points.T, strict=False):
        low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
        if high > low:
            ax.set(**{limits: (low - (high - low) / 4, high + (high - low) / 4)})


def gallery(rows: list[GalleryRow]) -> Figure:
    """A row of panels for each table. A point has two coordinates and, for classes, a third."""
    figure = Figure((WIDE, 1.9 * len(rows)), layout="constrained")
    grid = figure.subplots(
        len(rows), len(rows[0].panels), sharex="row", sharey="row", squeeze=False
    )
    for axes, row in zip(grid, rows, strict=True):
        for ax, panel in zip(axes, row.panels, strict=True):
            x, y, *classes = panel.points.T
            codes = classes[0].astype(int) if classes else np.zeros(len(x), dtype=int)
            for code in np.unique(codes):
                own, colour = codes == code, SERIES[code % len(SERIES)]
                ax.plot(x[own], y[own], "o", color=colour, markersize=2.5, markeredgewidth=0)
            ax.set_title(panel.title if row is rows[0] else "")
            ax.xaxis.set_major_locator(MaxNLocator(4))
            ax.yaxis.set_major_locator(MaxNLocator(4))
        _frame_training_points(axes[0], np.array(row.panels[0].points))
        axes[0].set_ylabel(short(row.name, 22))
    return figure
