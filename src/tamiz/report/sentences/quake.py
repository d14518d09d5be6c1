"""What a `quake` run found, in plain words."""

from tamiz.core.wording import counted
from tamiz.evaluation.verdict import MIN_BLOCKS
from tamiz.report.sentences import common
from tamiz.report.sentences.common import number, signed, span
from tamiz.report.sentences.forecast import percent
lazy from tamiz.runs.results.quake import Findings, QuakeEntry


def probabilities(entry: QuakeEntry) -> str:
    model = entry.probability
    bits = model.test["information_gain"]
    verb, over = ("loses", "to") if bits < 0 else ("gains", "over")
    gain = (
        f"{verb} {number(abs(bits))} bits a row {over} the base rate after events "
        "(one bit doubles the probability given to what happened)"
    )
    if model.name == "etas":
        return f"Probabilities come from ETAS, which {gain}."
    name = "ETAS with a learned correction" if model.name == "etas + correction" else model.name
    return (
        f"Probabilities come from {name}, which {gain}. That is "
        f"{signed(model.test['gain_over_etas'])} bits over ETAS in time alone: {_judgement(entry)}."
    )


def _judgement(entry: QuakeEntry) -> str:
    model, episodes = entry.probability, entry.forecasts.n_episodes or entry.n_blocks
    interval = model.intervals["gain_over_etas"]
    if model.verdict == "too_few" and episodes < MIN_BLOCKS:
        return (
            f"not a clear result, because the test period's targets come in only {episodes} "
            f"separate episode{'s' * (episodes != 1)} and about {MIN_BLOCKS} are needed"
        )
    if model.verdict == "too_few":
        return "not a clear result, because one episode holds most of the test period's targets"
    clear = "a clear loss" if interval and interval[1] < 0 else "not a clear gain"
    judgement = "a clear gain" if model.verdict == "beats_baseline" else clear
    return f"{judgement} (95% interval {span(interval)})"


def alarm(entry: QuakeEntry) -> list[str]:
    """When ETAS's alarm is raised, if the run recorded that."""
    if entry.alarm_threshold is None:
        return []
    share = entry.seismic.alarms["baseline"].share_of_time
    return [
        f"ETAS's alarm is raised when its probability is above {percent(entry.alarm_threshold)}. "
        f"It was on for {share:.1%} of the test period."
    ]


def totals(entry: QuakeEntry) -> list[str]:
    """A warning if the probabilities were far too high or too low in all."""
    sums = entry.forecasts.totals.get("events")
    if not sums or 2 / 3 < (sums["probability"] + 5) / (sums["observed"] + 5) < 3 / 2:
        return []
    way = "high" if sums["probability"] > sums["observed"] else "low"
    return [
        f"They were too {way}: they expected {counted(sums['probability'], 'row')} to come true, "
        f"and {sums['observed']:,.0f} did."
    ]


def remarks(entry: QuakeEntry) -> list[str]:
    return [*alarm(entry), probabilities(entry), *totals(entry)]


def conclusions(findings: Findings) -> list[str]:
    entries = findings.datasets
    lines = [line for e in entries for line in common.verdict_lines(e, remarks(e))]
    return lines + common.closing_lines(findings)
