"""Charts of a table's columns and of a numeric target."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from tamiz.report.drawing import BLUE, GREY, HALF, RED, canvas, plain_ticks, short

if TYPE_CHECKING:
    from tamiz.runs.results.compare import Clustering, RegressionFit


def predicted_against_observed(fit: RegressionFit, target: str) -> Figure:
    observed, predicted = fit.observed, fit.predicted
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


def tolerance_curve(fit: RegressionFit, target: str, tolerance: float | None) -> Figure:
    figure, ax = canvas()
    ax.plot(fit.tolerances, 100 * fit.searched_within, color=BLUE, label="searched model")
    constant = 100 * fit.constant_within
    ax.plot(fit.tolerances, constant, "--", color=GREY, label="best constant for each tolerance")
    if tolerance is not None:
        ax.axvline(tolerance, color=RED, linewidth=1)
    ax.set(
        xlabel=f"tolerance, in units of {short(target)}",
        ylabel="test rows within it (%)",
        ylim=(0, 100),
    )
    ax.legend(loc="lower right")
    return figure


def cluster_diagnostics(clustering: Clustering) -> Figure:
    """Whichever of silhouette, merge heights and neighbour distances this clustering used."""
    figure = Figure((HALF, 2.6), layout="constrained")
    first, *second = figure.subplots(1, 1 + (clustering.merge_heights is not None), squeeze=False)[
        0
    ]
    if clustering.eps is not None:
        first.plot(clustering.neighbour_distances)
        first.axhline(clustering.eps, color=RED, linewidth=1, label="eps")
        first.set(xlabel="rows, sorted", ylabel="distance to the 5th neighbour")
        first.legend()
    else:
        first.plot(*np.array([(t["k"], t["score"]) for t in clustering.silhouette or ()]).T, "o-")
        first.axvline(clustering.k, color=RED, linewidth=1)
        first.set(xlabel="number of clusters", ylabel="silhouette")
    for ax in second:
        heights = clustering.merge_heights or []
        ax.plot(range(1, len(heights) + 1), heights, "o-", markersize=3)
        ax.set(xlabel="merge, from the last", ylabel="dendrogram height")
    return figure
