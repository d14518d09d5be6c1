"""Numbers, and the sentences about a verdict that several studies share."""

import math
from collections.abc import Sequence

from tamiz.core.wording import some
from tamiz.engine.cells import PROCEDURE
lazy from tamiz.evaluation.ranking import Ranking
lazy from tamiz.runs.results.common import Entry, SideVerdict, StudyFindings, Tested

METRIC_NAMES = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "balanced_accuracy": "balanced accuracy",
    "overall": "overall",
    "mcc": "MCC",
    "accuracy": "accuracy",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "mae": "MAE",
    "rmse": "RMSE",
    "rae": "relative error (%)",
    "correlation": "correlation",
    "within_tolerance": "share within tolerance",
}
VERDICT_NAMES = {
    "beats_baseline": "beats the baseline",
    "no_better": "no better",
    "too_few": "too few to tell",
}
ROLE_NAMES = {
    "recommended": "recommended",
    "searched": "searched",
    "baseline": "baseline",
    "best_overall": "best overall",
    "best_ppv": "best PPV",
    "readable": "best readable tree",
    "global": "global ensemble",
}
_BASELINES = {
    "constant": "a constant",
    "last value": "the last known value",
    "batch's last value": "each batch's own last value",
    "batch's usual value": "each batch's own usual value",
    "omori": "the Omori aftershock law",
    "etas": "the ETAS aftershock model",
}


def number(value: float | None) -> str:
    """About three significant figures; a dash for what is undefined."""
    if value is None or math.isnan(value):
        return "–"
    size = abs(value)
    if size < 1e9 and (size >= 100 or size % 1 == 0):
        return f"{value:,.0f}"
    return f"{value:.3f}" if 0.01 <= size < 1 else f"{value:#.3g}".removesuffix(".")


def signed(value: float | None) -> str:
    return "+" * bool(value and value > 0) + number(value)


def span(interval: list[float] | None) -> str:
    return "–" if interval is None else f"{signed(interval[0])} to {signed(interval[1])}"


def in_words(name: str) -> str:
    """A model's name or, for a baseline, what it is."""
    return _BASELINES.get(name, name)


def headline(entry: Entry) -> str:
    baseline = in_words(entry.baseline.name)
    if entry.verdict == "too_few":
        return f"There is too little independent test data to tell if any model beats {baseline}."
    if entry.verdict == "beats_baseline":
        return f"The best model found beats {baseline} on the test rows."
    if entry.interval and entry.interval[1] < 0:
        return f"The best model found does worse than {baseline} on the test rows."
    return f"On the test rows, the best model found is not shown to beat {baseline}."


def evidence(entry: Entry) -> str:
    metric = entry.metric
    values = entry.searched.test[metric], entry.baseline.test[metric]
    searched, baseline = (
        "undefined (taken as chance)" if math.isnan(v) else number(v) for v in values
    )
    scores = (
        f"Test {METRIC_NAMES[metric]} is {searched} for {_model(entry.searched)} against the "
        f"baseline's {baseline}"
    )
    if entry.verdict != "too_few":
        gain, interval = signed(entry.difference), span(entry.interval)
        return f"{scores}: a gain of {gain} (95% interval {interval})."
    if entry.n_blocks >= 10:
        share = entry.largest_block_share
        return f"{scores}, but one episode or group holds {share:.0%} of the evidence."
    return (
        f"{scores}, but the number of independent episodes, groups or rows behind that is "
        f"{entry.n_blocks}, and about 10 are needed."
    )


def _model(tested: Tested) -> str:
    return f"the {tested.name}" if tested.name == PROCEDURE else tested.name


def about_split(entry: Entry) -> list[str]:
    lines = []
    if entry.split and entry.split.kind == "time" and entry.split.column:
        lines.append(
            f"This is about later rows: the test rows are the latest by {entry.split.column}."
        )
    if entry.batches:
        lines.append(
            f"This is about new batches: rows with the same {entry.batches} were kept together."
        )
    return lines


def beside(entry: Entry) -> list[str]:
    """What the verdict is about, and the answers to the questions that it does not ask."""
    lines, name = about_split(entry), METRIC_NAMES[entry.metric]

    def answer(side: SideVerdict) -> str:
        ours, theirs = (number(each.test[entry.metric]) for each in (side.searched, side.baseline))
        baseline = in_words(side.baseline.name)
        scores = f"{ours} for {_model(side.searched)} against {theirs} for {baseline}"
        return f"test {name} is {scores}: {VERDICT_NAMES[side.verdict]}."

    if entry.known_batches:
        lines.append(
            f"For new rows of a known {entry.batches}, {answer(entry.known_batches)} "
            f"Give {entry.known_batches.options} to ask that question in full."
        )
    if entry.without:
        lines.append(f"Without {some(entry.without.columns)}, {answer(entry.without)}")
    if entry.coverage:
        lines.append(
            f"The 90% intervals of {in_words(entry.coverage.name)}, set on validation rows, hold "
            f"{entry.coverage.share:.0%} of the test rows."
        )
    if entry.positive and entry.refitted_rows:
        lines.append(f"The positive class is {entry.positive!r}.")
    if entry.refitted_rows:
        lines.append(
            f"After the test, the saved model was fitted again on all {entry.refitted_rows:,} rows."
        )
    return lines


def percent(share: float) -> str:
    """A whole percentage, which is 100% only if the share is."""
    if math.isnan(share):
        return "–"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def recommendation(entry: Entry) -> str:
    name = entry.recommended.name
    if name != entry.baseline.name:
        doubt = "" if entry.verdict == "beats_baseline" else " The test rows do not confirm it."
        if not entry.validation_gain.lower > 0:
            return f"Recommended: {name}. The training rows show a clear trend or cycle.{doubt}"
        return f"Recommended: {name}. Its gain on validation rows is clear of luck.{doubt}"
    gain = entry.validation_gain.lower
    reason = "On validation rows, no model gained on it by more than a search finds by luck."
    if math.isnan(gain):
        reason = "The validation rows hold too few independent groups or episodes to trust another."
    elif gain > 0:
        reason = "No searched model caught enough separate events at the PPV asked for."
    hope = " The test rows favour the searched model, but they are never used to choose."
    text = f"Recommended: {in_words(name)}. {reason}"
    return text + hope * (entry.verdict == "beats_baseline")


def verdict_lines(entry: Entry, remarks: Sequence[str]) -> list[str]:
    lines = [evidence(entry), recommendation(entry), *remarks, *beside(entry), *entry.notices]
    return [f"{entry.name}: {headline(entry)}", *(f"  {line}" for line in lines)]


def closing_lines(findings: StudyFindings, most: int | None = None) -> list[str]:
    """What was not studied, and the count of cells."""
    shown = findings.unusable[:most]
    lines = [f"{item.name}: Not studied. {item.reason}" for item in shown]
    if more := len(findings.unusable) - len(shown):
        lines.append(f"The report lists {more} more that were not studied.")
    counts = ", ".join(f"{count:,} {status}" for status, count in vars(findings.cells).items())
    return [*lines, f"Cells: {counts}."]


def overall(entries: Sequence[Entry]) -> str:
    """One sentence for several data sets."""
    verdicts = [entry.verdict for entry in entries]
    beaten, unclear = verdicts.count("beats_baseline"), verdicts.count("too_few")
    count = f"{beaten or 'none'} of {len(verdicts)} data set{'s' * (len(verdicts) != 1)}"
    text = f"The best model found beats the baseline in {count}."
    if unclear:
        text += f" In {unclear} there is too little independent test data to tell."
    return text


def shown_metrics(entry: Entry) -> list[str]:
    """The study's metric, then the others that apply, most telling first."""
    test = entry.searched.test
    wanted = ["balanced_accuracy", "accuracy", "mae", "rmse", "correlation", "rae"]
    if "tp" in test:
        wanted = [
            "balanced_accuracy",
            "sensitivity",
            "specificity",
            "ppv",
            "npv",
            "overall",
            "roc_auc",
        ]
    if not math.isnan(test.get("within_tolerance", math.nan)):
        wanted.insert(4, "within_tolerance")
    return list(dict.fromkeys([entry.metric, *(metric for metric in wanted if metric in test)]))


def rank_caption(ranking: Ranking) -> str:
    text = f"Mean rank among {len(ranking.methods)}, over {ranking.n_sets} data sets."
    if (test := ranking.friedman) is None:
        return f"{text} They share rows or events, so there is no p-value."
    return (
        f"{text} Friedman p = {test['chi2_p']:.2g}, Iman–Davenport p = {test['f_p']:.2g}. "
        "Those joined by a bar do not differ by Nemenyi's test at 5%."
    )
