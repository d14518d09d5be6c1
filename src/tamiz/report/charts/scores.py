"""Charts of many models' scores."""

import numpy as np
from matplotlib.ticker import LogLocator, NullLocator
lazy from matplotlib.figure import Figure

from tamiz.report.drawing import (
    BLUE,
    GREY,
    HALF,
    INK,
    RED,
    WIDE,
    Margins,
    canvas,
    plain_ticks,
    room_for,
    sheet,
    short,
)
from tamiz.report.sentences.common import METRIC_NAMES, number
lazy from tamiz.evaluation.ranking import Ranking
lazy from tamiz.runs.results.common import ParameterCurve, ScoreGrid
lazy from tamiz.runs.results.compare import TreeSize

_MOST_RANKED = 22


def heat_map(grid: ScoreGrid, lower_is_better: bool) -> Figure:
    """Preparations by methods, both sorted best first, with each one's mean at the edge."""
    sign = 1 if lower_is_better else -1
    row_means, column_means = grid.row_means, grid.column_means
    # Means over fewer pairings are not comparable, so those lines go last.
    blank = np.isnan(grid.scores)
    rows = np.lexsort([sign * row_means, blank.sum(axis=1)])
    columns = np.lexsort([sign * column_means, blank.sum(axis=0)])
    scores = np.block(
        [
            [grid.scores[np.ix_(rows, columns)], row_means[rows, None]],
            [column_means[None, columns], np.full((1, 1), np.nan)],
        ]
    )
    across = [*(grid.columns[j] for j in columns), "mean"]
    down = [*(short(grid.rows[i]) for i in rows), "mean"]
    foot = 0.75 * room_for(across) + 0.2
    margins = Margins(left=max(room_for(down), 0.75 * room_for(across[:1])) + 0.1, bottom=foot)
    figure, (ax,) = sheet(WIDE, foot + 0.1 + 0.25 * len(scores), margins)
    known = scores[~np.isnan(scores)]
    low, high = (
        np.quantile(known, [0, 0.9] if lower_is_better else [0.03, 1]) if known.size else (0, 1)
    )
    ax.pcolormesh(scores, cmap="YlGnBu_r" if lower_is_better else "YlGnBu", vmin=low, vmax=high)
    for (i, j), score in np.ndenumerate(scores):
        if not np.isnan(score):
            dark = -sign * (score - (low + high) / 2) > 0.05 * (high - low)
            text = (
                f"{score:.2f}".replace("0.", ".")
                if high <= 1 and not lower_is_better
                else number(score)
            )
            colour = "white" if dark else INK
            ax.text(
                j + 0.5,
                i + 0.5,
                text,
                ha="center",
                va="center",
                size=7,
                color=colour,
            )
    ax.axhline(len(rows), color="white", linewidth=4)
    ax.axvline(len(columns), color="white", linewidth=4)
    ax.set_xticks(
        np.arange(len(across)) + 0.5, across, rotation=45, ha="right", rotation_mode="anchor"
    )
    ax.set_yticks(np.arange(len(scores)) + 0.5, down)
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return figure


def critical_difference(ranking: Ranking) -> Figure:
    """A line for each method, so that names stay readable. Bars join those that do not differ."""
    methods = ranking.methods[:_MOST_RANKED]
    ranks = np.array([method.mean_rank for method in methods])
    figure, ax = canvas(HALF, 0.9 + 0.2 * len(methods))
    ax.plot(ranks, range(len(ranks)), "o", color=BLUE, markersize=4)
    ax.set_yticks(range(len(ranks)), [short(method.name) for method in methods])
    if difference := ranking.critical_difference:
        ax.axvspan(ranks[0], ranks[0] + difference, color=BLUE, alpha=0.08, linewidth=0)
        reach = np.searchsorted(ranks, ranks + difference, side="right") - 1
        starts = [i for i, last in enumerate(reach) if last > i and (i == 0 or last > reach[i - 1])]
        for lane, first in enumerate(starts):
            ax.plot(
                [1.03 + 0.025 * lane] * 2,
                [first, reach[first]],
                color=INK,
                linewidth=2,
                transform=ax.get_yaxis_transform(),
                clip_on=False,
            )
        ax.set_title(f"critical difference {difference:.3g}", loc="right")
    margin = 0.08 * np.ptp(ranks) + 0.2
    ax.set(xlabel="mean rank (1 is best)", ylim=(len(ranks) - 0.4, -0.6))
    ax.set_xlim(ranks[0] - margin, ranks[-1] + margin)
    ax.grid(axis="y", alpha=0.25)
    return figure


def parameter_curves(curves: list[ParameterCurve], metric: str) -> Figure:
    margins = Margins(bottom=0.3, top=0.25)
    figure, axes = sheet(WIDE, 1.9 * -(-len(curves) // 4), margins, len(curves), 4)
    for ax, curve in zip(axes, curves, strict=True):
        ax.plot(curve.y, "o-", markersize=3)
        ax.set_xticks(range(len(curve.x)), [f"{x:g}" for x in curve.x])
        ax.set_title(curve.title, y=1)
    axes[0].set_ylabel(METRIC_NAMES[metric])
    return figure


def accuracy_against_size(sizes: list[TreeSize], metric: str, baseline: float) -> Figure:
    figure, (ax,) = sheet(HALF, 3.4, Margins(top=0.5))
    for family in dict.fromkeys(tree.family for tree in sizes):
        x, y = np.array([(t.size, t.score) for t in sizes if t.family == family]).T
        ax.plot(x, y, "o", markersize=4, label=family, alpha=0.8)
    x, y = np.array([(tree.size, tree.score) for tree in sizes if tree.chosen]).T
    ax.plot(x, y, "o", markersize=11, markerfacecolor="none", color=RED)
    if not np.isnan(baseline):
        ax.axhline(baseline, color=GREY, linestyle="--", linewidth=1, label="baseline")
    ax.set(
        xscale="log", xlabel="size (nodes or rules)", ylabel=f"validation {METRIC_NAMES[metric]}"
    )
    plain_ticks(ax.xaxis)
    ax.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_locator=NullLocator())
    figure.legend(loc="upper center", ncols=4, columnspacing=1, handletextpad=0.3)
    return figure
