"""Charts of a table's columns and of a numeric target."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tamiz.report.drawing import BLUE, GREY, HALF, RED, canvas, numbers, plain_ticks, short


def predicted_against_observed(fit: dict[str, Any], target: str) -> Figure:
    observed, predicted = numbers(fit["observed"]), numbers(fit["predicted"])
    figure, ax = canvas()
    ends = [min(observed.min(), predicted.min()), max(observed.max(), predicted.max())]
    ax.plot(ends, ends, color=GREY, linewidth=1)
    ax.plot(observed, predicted, "o", color=BLUE, markersize=3, alpha=0.5, markeredgewidth=0)
    typical = np.quantile(np.abs(observed), 0.75)
    if typical > 0 and observed.max() > 20 * typical:
        ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(typical)))
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(typical)))
        plain_ticks(ax.xaxis)
        plain_ticks(ax.yaxis)
    ax.set(xlabel=f"observed {short(target)}", ylabel=f"predicted {short(target, 28)}")
    return figure


def tolerance_curve(fit: dict[str, Any], target: str, tolerance: float | None) -> Figure:
    figure, ax = canvas()
    ax.plot(
        fit["tolerances"], 100 * numbers(fit["searched_within"]), color=BLUE, label="searched model"
    )
    constant = 100 * numbers(fit["constant_within"])
    ax.plot(fit["tolerances"], constant, "--", color=GREY, label="best constant for each tolerance")
    if tolerance is not None:
        ax.axvline(tolerance, color=RED, linewidth=1)
    ax.set(
        xlabel=f"tolerance, in units of {short(target)}",
        ylabel="test rows within it (%)",
        ylim=(0, 100),
    )
    ax.legend(loc="lower right")
    return figure


def cluster_diagnostics(framing: dict[str, Any]) -> Figure:
    """Whichever of silhouette, merge heights and neighbour distances this clustering used."""
    figure = Figure((HALF, 2.6), layout="constrained")
    first, *second = figure.subplots(1, 1 + ("merge_heights" in framing), squeeze=False)[0]
    if "eps" in framing:
        first.plot(framing["neighbour_distances"])
        first.axhline(framing["eps"], color=RED, linewidth=1, label="eps")
        first.set(xlabel="rows, sorted", ylabel="distance to the 5th neighbour")
        first.legend()
    else:
        first.plot(*numbers([(t["k"], t["score"]) for t in framing["silhouette"]]).T, "o-")
        first.axvline(framing["k"], color=RED, linewidth=1)
        first.set(xlabel="number of clusters", ylabel="silhouette")
    for ax in second:
        heights = framing["merge_heights"]
        ax.plot(range(1, len(heights) + 1), heights, "o-", markersize=3)
        ax.set(xlabel="merge, from the last", ylabel="dendrogram height")
    return figure
