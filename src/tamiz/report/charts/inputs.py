"""Charts of the inputs that a model relies on."""

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from tamiz.core.schema import from_days
from tamiz.report.drawing import BLUE, GREY, HALF, SERIES, Margins, room_for, sheet, short
from tamiz.report.sentences.explanation import loss_name
lazy from tamiz.runs.results.explanation import Effect, Importance, Reliance

MOST_BARS = 12
_MOST_CLASSES = 6


def importance(reliance: Reliance) -> Figure:
    shown = reliance.importances[:MOST_BARS]
    labels = [_label(each) for each in shown]
    margins = Margins(left=room_for(labels) + 0.15, top=0.05)
    figure, (ax,) = sheet(HALF, 0.7 + 0.25 * max(len(shown), 4), margins)
    places = np.arange(len(shown))
    colours = [BLUE if each.clear else GREY for each in shown]
    low, high = np.transpose([each.interval or [np.nan, np.nan] for each in shown])
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.hlines(places, low, high, colors=colours, linewidth=1.5)
    ax.scatter([each.value for each in shown], places, c=colours, s=24, zorder=3)
    ax.set_yticks(places, labels)
    ax.set_xlabel(f"{loss_name(reliance.metric)} when shuffled", loc="right")
    ax.set_ylim(len(shown) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return figure


def _label(each: Importance) -> str:
    first, *others = each.inputs
    if each.pooled:
        return f"the other {len(each.inputs):,} inputs"
    if len(joined := " & ".join(each.inputs)) <= 24 or not others:
        return short(joined, 24)
    return f"{short(first, 14)} & {len(others)} more"


def effects(found: list[Effect], target: str, classes: list[str] | None) -> Figure:
    """A panel for each input, on one scale. Of many classes, those that move most."""
    lines = [0] if not classes else [1]
    if several := bool(classes and len(classes) > 2):
        moves = np.array([np.ptp(effect.mean, axis=0) for effect in found], float).max(axis=0)
        lines = sorted(np.argsort(-moves)[:_MOST_CLASSES].tolist())
    columns = min(len(found), 2)
    rows = -(-len(found) // columns)
    foot = 0.85 if any(map(_slanted, found)) else 0.5
    head = 0.15 + 0.2 * -(-len(lines) // 3) if several else 0.1
    margins = Margins(left=0.75, bottom=foot, top=head, across=0.2, down=foot + 0.1)
    height = head + rows * foot + (2.0 if rows == 1 else 2.4)
    figure, axes = sheet(HALF, height, margins, len(found), columns, sharey=True)
    for ax, effect in zip(axes, found, strict=True):
        x = np.arange(len(effect.x)) if effect.labels else effect.x
        style = "o" if effect.labels else ".-"
        for line, colour in zip(lines, SERIES, strict=False):
            ax.plot(x, effect.mean[:, line], style, color=colour, markersize=5, linewidth=1.4)
        _mark_input(ax, effect)
    name = f"predicted {short(target, 22)}"
    if classes:
        name = "probability" if several else f"probability of {short(classes[1], 18)}"
        axes[0].set_ylim(bottom=0)
        axes[0].yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    figure.supylabel(name, size=9, x=0.01, y=(foot + height - head) / 2 / height)
    if classes and several:
        names = [short(classes[line], 16) for line in lines]
        figure.legend(
            axes[0].lines,
            names,
            loc="upper center",
            ncols=2 if len(lines) == 4 else 3,
            borderaxespad=0,
        )
    return figure


def _slanted(effect: Effect) -> bool:
    return bool(effect.labels and len(effect.labels) * max(map(len, effect.labels)) > 22)


def _mark_input(ax: Axes, effect: Effect) -> None:
    ax.set_xlabel(short(effect.input, 24))
    if effect.labels:
        labels = [short(label, 11) for label in effect.labels]
        ax.set_xticks(range(len(labels)), labels)
        for label in ax.get_xticklabels() if _slanted(effect) else ():
            label.set(rotation=40, ha="right", rotation_mode="anchor", size=7)
        ax.set_xlim(-0.5, len(labels) - 0.5)
    elif effect.dates:
        style = "%Y-%m-%d" if np.ptp(effect.x) > 3 else "%d %H:%M"
        ax.set_xticks(effect.x.min() + np.ptp(effect.x) * np.array([0.2, 0.8]))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda day, _: from_days(day).strftime(style)))
    else:
        ax.xaxis.set_major_locator(
            MaxNLocator(4, steps=[1, 2, 5, 10], integer=not (effect.x % 1).any())
        )
