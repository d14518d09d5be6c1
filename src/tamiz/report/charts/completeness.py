"""Charts of how completely a zone's earthquakes were recorded."""

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
lazy from matplotlib.figure import Figure

from tamiz.report.drawing import BLUE, GREY, RED, canvas
lazy from tamiz.seismic.quality import Quality


def b_stability(quality: Quality) -> Figure:
    figure, ax = canvas(height=2.8)
    cutoffs, slopes, errors = (
        [getattr(b, k) for b in quality.b_curve] for k in ("mc", "b", "error")
    )
    ax.errorbar(cutoffs, slopes, errors, fmt="o", color=BLUE, markersize=3, linewidth=1)
    ax.axvline(quality.b.mc, color=RED, linestyle="--", linewidth=1, label=f"Mc = {quality.b.mc:g}")
    ax.set(xlabel="least magnitude", ylabel="b")
    figure.legend(loc="outside upper center")
    return figure


def mc_through_time(quality: Quality, start: float) -> Figure:
    figure, ax = canvas(height=2.8)
    # Matplotlib also counts dates in days since 1970.
    days = np.ravel([(period.start, period.end) for period in quality.periods])
    levels, mc = np.repeat([period.mc for period in quality.periods], 2), quality.b.mc
    ax.plot(days, levels, color=BLUE, label="complete from")
    ax.axhline(mc, color=RED, linestyle="--", linewidth=1, label=f"Mc = {mc:g}")
    if start > days[0] + 1:
        ax.axvspan(days[0], start, color=GREY, alpha=0.15, linewidth=0, label="not learned from")
    ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    ax.set(ylabel="magnitude", ylim=(min(levels.min(), mc) - 0.3, max(levels.max(), mc) + 0.3))
    figure.legend(loc="outside upper center", ncols=3)
    return figure
