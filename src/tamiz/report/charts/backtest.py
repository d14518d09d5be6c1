"""The charts of a backtest."""

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from tamiz.report.charts.maps import Map
from tamiz.report.drawing import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, WIDE, canvas, plain_ticks
from tamiz.seismic.grids import Grid
lazy from tamiz.runs.results.backtest import DailySeries, RateMap, ThroughTime
lazy from tamiz.seismic.zones import Zone


def _calendar(ax: Axes) -> None:
    # Matplotlib also counts dates in days since 1970.
    locator = AutoDateLocator(minticks=3, maxticks=8)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def rate_map(zone: Zone, picture: RateMap) -> Figure:
    figure, ax = canvas(WIDE, 6.2)
    figure.set_layout_engine("compressed")
    base = Map(ax, zone)
    base.rates(Grid.over(zone, picture.step), picture.rates, "events a year in 1,000 km²")
    sizes = 4 * 2.5 ** (picture.magnitudes - picture.magnitudes.min())
    x = base.x(picture.longitudes)
    ax.scatter(x, picture.latitudes, sizes, facecolors="none", edgecolors=INK, linewidths=0.55)
    return figure


def gain_through_time(series: ThroughTime) -> Figure:
    figure, ax = canvas()
    ax.axhline(0, color=GREY, linewidth=0.6)
    ax.plot(series.days, series.time_gain + series.space_gain, color=BLUE, label="in all")
    ax.plot(series.days, series.space_gain, color=GREEN, linewidth=0.9, label="where")
    ax.plot(series.days, series.time_gain, color=ORANGE, linewidth=0.9, label="when")
    ax.set(ylabel="nats gained over ETAS so far")
    _calendar(ax)
    ax.legend()
    return figure


def running_counts(series: ThroughTime, richer: bool) -> Figure:
    figure, ax = canvas()
    ax.plot(series.days, series.observed, color=INK, label="observed")
    if richer:
        ax.plot(series.days, series.expected["model"], color=BLUE, label="Tamiz's model")
    ax.plot(series.days, series.expected["etas"], color=ORANGE, linewidth=0.9, label="ETAS")
    ax.plot(series.days, series.expected["poisson"], ":", color=GREY, label="constant rate")
    ax.set(ylabel="events so far")
    _calendar(ax)
    ax.legend()
    return figure


def daily_counts(series: DailySeries) -> Figure:
    figure, ax = canvas(WIDE, 3.2)
    outside = (series.observed < series.lower) | (series.observed > series.upper)
    width = float(np.clip(300 / len(series.days), 0.3, 3))
    ax.vlines(series.days, series.lower, series.upper, color=SKY, lw=width, label="95% range")
    ax.plot(series.days, series.expected, "_", color=BLUE, markersize=2 * width, label="mean")
    for which, colour, label in [(~outside, INK, "observed"), (outside, RED, "outside the range")]:
        if which.any():
            ax.plot(
                series.days[which], series.observed[which], ".", color=colour, ms=4, label=label
            )
    ax.set_yscale("symlog", linthresh=2, linscale=0.5)
    top = 1.5 * max(series.upper.max(), series.observed.max(), 2)
    ticks = [0, *(step * 10**power for power in range(6) for step in (1, 3))]
    ax.set(ylabel="events in the day", yticks=ticks, ylim=(-0.2, top))
    plain_ticks(ax.yaxis)
    _calendar(ax)
    figure.legend(loc="outside upper center", ncols=4)
    return figure
