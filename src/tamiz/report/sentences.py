"""A run's conclusions in plain words, for the report and the terminal alike."""

from __future__ import annotations

from typing import Any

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
    "omori": "the Omori aftershock law",
    "etas": "the ETAS aftershock model",
}
_WEAK_CLASSES = 0.25


def number(value: float | None) -> str:
    """About three significant figures; a dash for what is undefined."""
    if value is None:
        return "–"
    size = abs(value)
    if size < 1e9 and (size >= 100 or size % 1 == 0):
        return f"{value:,.0f}"
    return f"{value:.3f}" if 0.01 <= size < 1 else f"{value:#.3g}".removesuffix(".")


def signed(value: float | None) -> str:
    return "+" * bool(value and value > 0) + number(value)


def span(interval: list[float] | None) -> str:
    return "–" if interval is None else f"{signed(interval[0])} to {signed(interval[1])}"


def headline(entry: dict[str, Any]) -> str:
    baseline = _BASELINES.get(entry["baseline"]["name"], entry["baseline"]["name"])
    if entry["verdict"] == "too_few":
        return f"There is too little independent test data to tell if any model beats {baseline}."
    if entry["verdict"] == "beats_baseline":
        return f"The best model found beats {baseline} on the test rows."
    if entry["interval"] and entry["interval"][1] < 0:
        return f"The best model found does worse than {baseline} on the test rows."
    if (entry["difference"] or 0) <= 0:
        return f"On the test rows, {baseline} does as well as the best model found, or better."
    return f"Within the uncertainty, {baseline} does as well as the best model found."


def evidence(entry: dict[str, Any]) -> str:
    metric = entry["metric"]
    values = (entry[role]["test"].get(metric) for role in ("searched", "baseline"))
    searched, baseline = ("undefined (taken as chance)" if v is None else number(v) for v in values)
    scores = f"Test {METRIC_NAMES[metric]} is {searched} against the baseline's {baseline}"
    if entry["verdict"] != "too_few":
        gain, interval = signed(entry["difference"]), span(entry["interval"])
        return f"{scores}: a gain of {gain} (95% interval {interval})."
    if entry["n_blocks"] >= 10:
        share = entry["largest_block_share"]
        return f"{scores}, but one episode or group holds {share:.0%} of the evidence."
    return (
        f"{scores}, but the number of independent episodes, groups or rows behind that is "
        f"{entry['n_blocks']}, and about 10 are needed."
    )


def recommendation(entry: dict[str, Any]) -> str:
    name = entry["recommended"]["name"]
    if name != entry["baseline"]["name"]:
        doubt = "" if entry["verdict"] == "beats_baseline" else " The test rows do not confirm it."
        return f"Recommended: {name}. Its gain on validation rows is clear of luck.{doubt}"
    gain = entry["validation_gain"]["lower"]
    reason = "On validation rows, no model gained on it by more than a search finds by luck."
    if gain is None:
        reason = "The validation rows hold too few independent groups or episodes to trust another."
    elif gain > 0:
        reason = "No searched model caught enough separate events at the PPV asked for."
    hope = " The test rows favour the searched model, but they are never used to choose."
    text = f"Recommended: {_BASELINES.get(name, name)}. {reason}"
    return text + hope * (entry["verdict"] == "beats_baseline")


def _weak_classes(entry: dict[str, Any]) -> bool:
    return entry.get("variance_explained", 1) < _WEAK_CLASSES


def caveats(entry: dict[str, Any]) -> list[str]:
    explained = entry.get("variance_explained")
    if explained is None:
        return []
    if not _weak_classes(entry):
        ours, constant = (entry[role]["test"]["accuracy"] for role in ("searched", "baseline"))
        text = f"By plain accuracy a constant does as well: {constant:.0%} against {ours:.0%}."
        return [text] if constant >= ours else []
    return [
        f"These classes explain only {explained:.1%} of the variance of {entry['target']} "
        f"({entry['variance_scale']} scale), so predicting them well says almost nothing "
        f"about {entry['target']}."
    ]


def probability_sentence(entry: dict[str, Any]) -> str:
    model = entry["probability"]
    gain = f"{number(model['test']['information_gain'])} bits a row over the base rate"
    if model["name"] == "etas":
        return f"Probabilities come from ETAS, which gains {gain} after events."
    judgement = "a clear gain" if model["verdict"] == "beats_baseline" else "not a clear gain"
    return (
        f"Probabilities come from ETAS with a learned correction, which gains {gain} after events. "
        f"That is {signed(model['test']['gain_over_etas'])} over ETAS alone: {judgement}."
    )


def summary_lines(summary: dict[str, Any]) -> list[str]:
    lines = []
    for entry in summary["datasets"]:
        lines += [f"{entry['name']}: {headline(entry)}"]
        notes = [evidence(entry), recommendation(entry), *caveats(entry)]
        if "probability" in entry:
            notes.append(probability_sentence(entry))
        lines += [f"  {note}" for note in [*notes, *entry["notices"]]]
    lines += [f"{item['name']}: Not studied. {item['reason']}" for item in summary["unusable"]]
    cells = summary["cells"]
    return [
        *lines,
        "Cells: " + ", ".join(f"{count:,} {status}" for status, count in cells.items()) + ".",
    ]


def overall(entries: list[dict[str, Any]]) -> str:
    """One sentence for several data sets. Classes that say little of their target do not count."""
    primary = [entry for entry in entries if entry.get("primary", True)]
    weak = sum(map(_weak_classes, entries))
    if len(primary) == 1:
        text = headline(primary[0])
        if weak:
            text += (
                " Clusters may be easy to predict, but they say almost nothing about the target."
            )
        return text
    verdicts = [entry["verdict"] for entry in entries if not _weak_classes(entry)]
    beaten, unclear = verdicts.count("beats_baseline"), verdicts.count("too_few")
    count = f"{beaten or 'none'} of {len(verdicts)} data set{'s' * (len(verdicts) != 1)}"
    text = f"The best model found beats the baseline in {count}."
    if unclear:
        text += f" In {unclear} there is too little independent test data to tell."
    if weak:
        text += f" That leaves out {weak} whose classes say almost nothing about the target."
    return text


def shown_metrics(entry: dict[str, Any]) -> list[str]:
    """The study's metric, then the others that apply, most telling first."""
    test = entry["searched"]["test"]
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
    if test.get("within_tolerance") is not None:
        wanted.insert(4, "within_tolerance")
    return list(dict.fromkeys([entry["metric"], *(metric for metric in wanted if metric in test)]))


def rank_caption(ranking: dict[str, Any]) -> str:
    text = f"Mean rank among {len(ranking['methods'])}, over {ranking['n_sets']} data sets."
    if "friedman" not in ranking:
        return f"{text} They share rows or events, so there is no p-value."
    test = ranking["friedman"]
    return (
        f"{text} Friedman p = {test['chi2_p']:.2g}, Iman–Davenport p = {test['f_p']:.2g}. "
        "Those joined by a bar do not differ by Nemenyi's test at 5%."
    )
