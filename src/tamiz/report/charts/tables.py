"""Charts of a table's columns and of a numeric target."""

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from tamiz.core.schema import from_days
from tamiz.report.drawing import (
    BLUE,
    GREY,
    HALF,
    INK,
    PALE,
    RED,
    WIDE,
    Margins,
    plain_ticks,
    sheet,
    short,
)
lazy from tamiz.runs.results.compare import Clustering, RegressionFit
lazy from tamiz.runs.results.explanation import Course


def predicted_against_observed(fit: RegressionFit, target: str) -> Figure:
    observed, predicted = fit.observed, fit.predicted
    figure, ax = _cloud(observed, predicted)
    ends = [min(observed.min(), predicted.min()), max(observed.max(), predicted.max())]
    ax.plot(ends, ends, color=GREY, linewidth=1)
    if _has_long_tail(observed):
        _compress(ax, "x", observed)
        _compress(ax, "y", observed)
    ax.set(xlabel=f"observed {short(target)}", ylabel=f"predicted {short(target, 28)}")
    return figure


def residuals(fit: RegressionFit, target: str) -> Figure:
    predicted, residual = fit.predicted, fit.predicted - fit.observed
    figure, ax = _cloud(predicted, residual)
    ax.axhline(0, color=GREY, linewidth=1)
    parts = np.array_split(np.argsort(predicted), np.clip(len(predicted) // 20, 1, 10))
    medians = [(np.median(predicted[part]), np.median(residual[part])) for part in parts]
    ax.plot(*np.transpose(medians), color=RED, linewidth=1.5)
    if _has_long_tail(predicted):
        _compress(ax, "x", predicted)
    if _has_long_tail(fit.observed):
        _compress(ax, "y", residual)
    ax.set(xlabel=f"predicted {short(target)}", ylabel="predicted less observed")
    return figure


def course(found: Course, target: str, time: str, baseline: str) -> Figure:
    figure, (ax,) = sheet(WIDE, 2.8, Margins(top=0.3))
    times, tested = found.times, found.times[~np.isnan(found.predicted)]
    if len(tested):
        ax.axvspan(tested[0], tested[-1], color=PALE, alpha=0.5, linewidth=0)
    ax.plot(times, found.observed, color=INK, linewidth=0.8, label="observed")
    ax.plot(times, found.predicted, color=BLUE, linewidth=1.2, label="searched model")
    ax.plot(times, found.baseline, "--", color=RED, linewidth=1.2, label=f"baseline: {baseline}")
    style = "%Y-%m-%d" if np.ptp(times) > 5 else "%d %H:%M"
    ax.xaxis.set_major_formatter(
        lambda t, _: from_days(t).strftime(style) if found.dates else f"{t:.10g}"
    )
    ax.set(xlabel=short(time), ylabel=short(target, 28))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 0.97), ncols=3)
    return figure


def _cloud(x: np.ndarray, y: np.ndarray) -> tuple[Figure, Axes]:
    figure, (ax,) = sheet(HALF, 3.2, Margins())
    ax.plot(x, y, "o", color=BLUE, markersize=3.5, alpha=0.5, markeredgewidth=0)
    return figure, ax


def _has_long_tail(values: np.ndarray) -> bool:
    return bool(0 < 20 * np.quantile(np.abs(values), 0.75) < np.abs(values).max())


def _compress(ax: Axes, side: str, values: np.ndarray) -> None:
    """Make an axis logarithmic beyond the size of most values."""
    typical = np.quantile(np.abs(values), 0.75) or 1.0
    set_scale, axis = (ax.set_xscale, ax.xaxis) if side == "x" else (ax.set_yscale, ax.yaxis)
    set_scale("symlog", linthresh=10 ** np.floor(np.log10(typical)))
    plain_ticks(axis)
    ax.autoscale()


def tolerance_curve(fit: RegressionFit, target: str, tolerance: float | None) -> Figure:
    figure, (ax,) = sheet(HALF, 3.2, Margins(left=0.6))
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
    count = 1 + (clustering.merge_heights is not None)
    figure, (first, *second) = sheet(HALF, 2.6, Margins(across=0.8), count, count)
    if clustering.eps is not None:
        first.plot(clustering.neighbour_distances or [])
        first.axhline(clustering.eps, color=RED, linewidth=1, label="eps")
        first.set(xlabel="rows, sorted", ylabel="distance to the 5th neighbour")
        first.legend()
    else:
        first.plot(*np.array([(t["k"], t["score"]) for t in clustering.silhouette or ()]).T, "o-")
        first.axvline(clustering.k or 0, color=RED, linewidth=1)
        first.set(xlabel="number of clusters", ylabel="silhouette")
    for ax in second:
        heights = clustering.merge_heights or []
        ax.plot(range(1, len(heights) + 1), heights, "o-", markersize=3)
        ax.set(xlabel="merge, from the last", ylabel="dendrogram height")
    return figure
