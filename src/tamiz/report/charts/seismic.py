"""Charts of a zone's earthquakes, alarms and probabilities."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
lazy from matplotlib.axes import Axes

from tamiz.report.charts.maps import Map
from tamiz.report.drawing import BLUE, GREY, INK, ORANGE, RED, WIDE, canvas, plain_ticks
lazy from tamiz.runs.results.quake import (
    AlarmRecord,
    Curves,
    DrawnEvents,
    ForecastSeries,
    MagnitudeFrequency,
)
lazy from tamiz.seismic.zones import Zone


def _dates(days: Any) -> np.ndarray:
    return (np.array(days) * 86400).astype("datetime64[s]")


def epicentres(events: DrawnEvents, zone: Zone, magnitude: float) -> Figure:
    figure, ax = canvas(height=4.2)
    places = pd.DataFrame({"latitude": events.latitude, "longitude": events.longitude})
    base, target = Map(ax, zone.bounded(places)), np.array(events.is_target)
    latitude, longitude, size = events.latitude, base.x(events.longitude), events.magnitude
    ax.plot(
        longitude[~target],
        latitude[~target],
        ".",
        color=BLUE,
        markersize=3,
        alpha=0.4,
        markeredgewidth=0,
        label="smaller",
    )
    steps = np.floor(size - magnitude + 1e-6).clip(0)
    for step in np.unique(steps[target]):
        these = target & (steps == step)
        ax.plot(
            longitude[these], latitude[these], "o", color=RED, markerfacecolor="none", alpha=0.8,
            markersize=4 + 4 * step, markeredgewidth=0.7, label=f"M{magnitude + step:g}+",
        )  # fmt: skip
    figure.legend(loc="outside upper center", ncols=5, columnspacing=0.8, handletextpad=0.3)
    return figure


def magnitude_frequency(frequency: MagnitudeFrequency) -> Figure:
    figure, ax = canvas(height=4.2)
    magnitudes, mc, b = frequency.magnitudes, frequency.mc, frequency.b_value
    ax.plot(
        magnitudes,
        frequency.cumulative,
        "o",
        color=BLUE,
        markersize=4,
        label="this size or more",
    )
    ax.plot(magnitudes, frequency.counts, "^", color=GREY, markersize=3, label="in each tenth")
    if b > 0:
        ends = np.array([mc, magnitudes.max()])
        line = frequency.n_complete * 10 ** (-b * (ends - mc))
        ax.plot(ends, line, color=INK, linewidth=1, label=f"Gutenberg–Richter, b = {b:.2f}")
    ax.axvline(mc, color=RED, linestyle="--", linewidth=1, label=f"Mc = {mc:g}")
    ax.set(yscale="log", xlabel="magnitude", ylabel="earthquakes before the test cut")
    ax.set_ylim(bottom=0.7)
    plain_ticks(ax.yaxis)
    ax.legend(loc="upper right")
    return figure


def timeline(events: DrawnEvents, cuts: list[float], alarms: dict[str, AlarmRecord]) -> Figure:
    figure = Figure((WIDE, 3.6), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[5, 1])
    when, size, target = (
        _dates(events.days),
        events.magnitude,
        np.array(events.is_target),
    )
    top.plot(
        when[~target], size[~target], ".", color=BLUE, markersize=3, alpha=0.4, markeredgewidth=0
    )
    top.plot(when[target], size[target], "o", color=RED, markersize=3, markeredgewidth=0)
    top.set_ylabel("magnitude")
    _mark_periods(top, [when[0], *_dates(cuts), when[-1]])
    for lane, record in enumerate(alarms.values()):
        periods = record.periods.reshape(-1, 2)
        # Matplotlib also counts dates in days since 1970.
        bottom.broken_barh(periods, (lane - 0.35, 0.7), color=ORANGE, linewidth=0.3)
    bottom.set_yticks(range(len(alarms)), [f"{role} alarm" for role in alarms])
    bottom.set_ylim(len(alarms) - 0.4, -0.6)
    top.margins(x=0.01)
    return figure


def _mark_periods(ax: Axes, edges: list[Any]) -> None:
    for edge in edges[1:-2]:
        ax.axvline(edge, color=GREY, linestyle=":", linewidth=1)
    ax.axvline(edges[-2], color=INK, linewidth=1)
    ax.axvspan(edges[-2], edges[-1], color=GREY, alpha=0.08, linewidth=0)
    for name, start in (
        ("training", edges[0]),
        ("validation windows", edges[1]),
        ("test", edges[-2]),
    ):
        ax.text(start, 1.02, f" {name}", transform=ax.get_xaxis_transform())


def probability_through_time(series: ForecastSeries) -> Figure:
    figure, ax = canvas(WIDE, 2.9)
    ax.plot(_dates(series.days), series.probability, color=BLUE, linewidth=0.7, label="forecast")
    ax.axhline(series.usual, color=GREY, linestyle="--", linewidth=1, label="usual probability")
    targets = _dates(series.targets)
    ax.plot(
        targets,
        np.full(len(targets), 1.25),
        "v",
        color=RED,
        markersize=4,
        markeredgewidth=0,
        label="target earthquake",
    )
    ax.set(yscale="log", ylabel="probability")
    ax.set_ylim(top=1.5)
    ax.margins(x=0.01)
    low = min(series.probability)
    ax.set_yticks([tick for tick in (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1) if tick > low / 1.5])
    plain_ticks(ax.yaxis)
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def reliability(kinds: Curves) -> Figure:
    figure, ax = canvas()
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    for kind, bins in kinds.items():
        label = "rows after events" if kind == "events" else "rows by the clock"
        (line,) = ax.plot(bins["forecast"], bins["observed"], linewidth=1, label=label)
        ax.scatter(
            bins["forecast"], bins["observed"], 6 + 5 * np.sqrt(bins["rows"]), line.get_color()
        )
    ax.set(xlabel="forecast probability", ylabel="share that came true")
    ax.legend(loc="upper left")
    return figure


def molchan(curves: Curves) -> Figure:
    figure, ax = canvas()
    ax.plot([0, 1], [1, 0], color=GREY, linewidth=1, label="no skill")
    styles = {"etas": ("ETAS", RED, "--"), "probability": ("forecast", BLUE, "-")}
    for model, curve in reversed(curves.items()):
        label, colour, dashes = styles[model]
        ax.step(
            curve["time"],
            curve["missed"],
            where="post",
            color=colour,
            linestyle=dashes,
            label=label,
        )
    ax.set(xlabel="share of time under alarm", ylabel="share of target earthquakes missed")
    ax.legend(loc="upper right")
    return figure
