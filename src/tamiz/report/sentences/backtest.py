"""What a `backtest` run found, in plain words."""

import math

from tamiz.core.wording import counted
from tamiz.report.sentences.common import percent, signed, span
lazy from tamiz.runs.results.backtest import BacktestEntry, Findings

MODEL_NAMES = {"poisson": "Constant rate (Poisson)", "etas": "ETAS", "model": "Tamiz's model"}


def with_interval(gain: float, interval: list[float] | None) -> str:
    bounds = f"95% interval {span(interval)}" if interval else "too few events for an interval"
    return f"{signed(gain)} nats an event ({bounds})"


def headline(entry: BacktestEntry) -> str:
    if not entry.richer:
        return "Plain ETAS is the model to use here."
    if entry.verdict == "beats_baseline":
        return "Tamiz's model forecasts where and when better than ETAS."
    if entry.verdict == "too_few":
        return "The test period holds too little to tell Tamiz's model from ETAS."
    if entry.interval and entry.interval[1] < 0:
        return "Tamiz's model forecasts worse than ETAS here."
    return "Tamiz's model is not clearly better than ETAS here."


def evidence(entry: BacktestEntry) -> str:
    events = f"On the {entry.n_events:,} test events of magnitude {entry.mc:g} or more"
    if not entry.richer:
        why = "The richer model showed no clear gain on events held out before the split."
        if math.isnan(entry.validation_gain):
            why = "The catalog has too few events or epicentres for the richer model."
        gain = entry.gains["poisson"]
        return (
            f"{why} {events}, ETAS gains {with_interval(gain.value, gain.interval)} "
            "over a constant rate."
        )
    if entry.verdict == "too_few":
        return (
            f"{events}, it gains {signed(entry.difference)} nats an event. But they fall in "
            f"{entry.n_blocks} blocks of time, and the busiest holds "
            f"{entry.largest_block_share:.0%} of them. Choose an earlier split or a lower Mc."
        )
    return (
        f"{events}, it gains {with_interval(entry.difference, entry.interval)}: "
        f"it made each event {math.exp(entry.difference):.2f} times as likely as ETAS did."
    )


def daily(entry: BacktestEntry) -> str:
    """Empty if no day was forecast."""
    days = entry.daily
    if not days.days:
        return ""
    passes = (
        f"Forecasts for {counted(days.days, 'single day')}, which held "
        f"{counted(days.observed, 'event')}, passed {percent(days.number_pass)} of CSEP's "
        "number tests"
    )
    if made := days.tested["spatial"]:
        passes += f", and {percent(days.spatial_pass)} of {counted(made, 'spatial test')}"
    if not (entry.richer and days.observed):
        return f"{passes}."
    gain = with_interval(days.gain, days.interval)
    return f"{passes}. As daily maps, the gain is {gain}."


def conclusions(findings: Findings) -> list[str]:
    lines = []
    for entry in findings.datasets:
        lines.append(f"{entry.name}: {headline(entry)}")
        lines += [f"  {line}" for line in (evidence(entry), daily(entry), *entry.notices) if line]
    return lines + [f"{item.name} was not studied. {item.reason}" for item in findings.unusable]
