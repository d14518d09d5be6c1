"""A data set's methods paragraph for a paper, and what it cites."""

from tamiz.core.wording import counted
from tamiz.engine.cells import PROCEDURE
from tamiz.evaluation.association import RELATED
from tamiz.report.sentences import common
from tamiz.report.sentences.explanation import listing, loss_name
lazy from tamiz.runs.results.compare import CompareEntry

_LUCK = (
    'Tsamardinos, Greasidou and Borboudakis, "Bootstrapping the out-of-sample predictions for '
    'efficient and accurate cross-validation", Machine Learning 107, 2018.'
)
_BLEND = (
    'Caruana, Niculescu-Mizil, Crew and Ksikes, "Ensemble selection from libraries of models", '
    "ICML, 2004."
)
_SHUFFLING = (
    'Gregorutti, Michel and Saint-Pierre, "Grouped variable importance with random forests and '
    'application to multiple functional data analysis", Computational Statistics and Data '
    "Analysis 90, 2015."
)
_EFFECTS = (
    'Friedman, "Greedy function approximation: a gradient boosting machine", Annals of '
    "Statistics 29, 2001."
)
_VOTES = {
    "blend": "a weighted mean of",
    "mixture": "a weighted vote of",
    "intersection:": "a unanimous vote of",
}


def methods(entry: CompareEntry, version: str) -> tuple[str, list[str]]:
    """The paragraph, and the papers that its numbers in brackets stand for."""
    papers: list[str] = []

    def cite(*cited: str) -> str:
        papers.extend(paper for paper in cited if paper not in papers)
        return f" [{', '.join(str(papers.index(p) + 1) for p in cited)}]" if cited else ""

    search, found = entry.search, entry.explanation
    metric, n_inputs = common.METRIC_NAMES[entry.metric], len(search.inputs)
    target = (
        f"classes made from {entry.target} by {entry.framing}" if entry.framing else entry.target
    )
    said = [
        f"We predicted {target} from {counted(n_inputs, 'input')} with Tamiz {version}.",
        _splitting(entry),
        f"We compared {counted(search.n_cells, 'model')}"
        f"{', and combinations of them,' * bool(search.members)} by {metric} in {search.n_folds} "
        f"validation {'windows' if search.in_time else 'folds'} within the training rows.",
    ]
    blend = cite(_BLEND) if search.roles["searched"].startswith("blend") else ""
    said.append(f"The best was {_model(entry, blend)}{cite(*found.papers if found else ())}.")
    trusted = entry.validation_gain.lower > 0
    said += [
        f"With the search repeated on bootstrap resamples{cite(_LUCK)}, its gain over the baseline "
        f"({entry.baseline.name}) was {'clear' if trusted else 'not clear'} of chance.",
        _result(entry, metric),
    ]
    if entry.refitted_rows and entry.recommended.name != entry.baseline.name:
        said.append(f"It was then fitted again on all {entry.refitted_rows:,} rows for use.")
    if found and found.reliance:
        said.append(
            f"An input's importance is the tested model's {loss_name(found.reliance.metric)} on "
            "test rows when that input is shuffled, jointly with any "
            f"inputs associated with it at {RELATED} or more{cite(_SHUFFLING)}. Effects are "
            f"partial dependences{cite(_EFFECTS)}."
        )
    return " ".join(said), papers


def as_text(entry: CompareEntry, version: str) -> str:
    paragraph, papers = methods(entry, version)
    return "\n".join([paragraph, "", *(f"[{i}] {paper}" for i, paper in enumerate(papers, 1))])


def _splitting(entry: CompareEntry) -> str:
    search, how = entry.search, ""
    if split := entry.split:
        how = {
            "random": " at random",
            "group": "",
            "time": f" as the latest by {split.column}",
            "file": " by a separate file",
        }[split.kind]
    if entry.batches:
        how += f", keeping rows with the same {entry.batches} together"
    text = (
        f"Before any modelling, {search.n_test:,} rows were set aside for testing{how}. That left "
        f"{search.n_training:,} for training."
    )
    return text + f" The whole study was made on {search.n_splits} splits." * (search.n_splits > 1)


def _model(entry: CompareEntry, citation: str) -> str:
    name = entry.search.roles["searched"]
    if name not in entry.search.members:
        return name
    kind = _VOTES[name.split()[0]].replace(" of", f"{citation} of")
    return f"{kind} {listing(entry.search.members[name])}"


def _result(entry: CompareEntry, metric: str) -> str:
    ours, theirs = (common.number(m.test[entry.metric]) for m in (entry.searched, entry.baseline))
    whose = "each split's best model" if entry.searched.name == PROCEDURE else "it"
    text = f"On the test rows {whose} scored {ours} ({metric}) against the baseline's {theirs}"
    if entry.verdict == "too_few":
        return f"{text}, with too little independent data for an interval."
    return (
        f"{text}, a gain of {common.signed(entry.difference)} (95% bootstrap interval "
        f"{common.span(entry.interval)})."
    )
