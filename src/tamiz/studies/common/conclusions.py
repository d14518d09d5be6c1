"""From the analyses of a sweep to verdicts, result rows, and each data set's files."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from tamiz.core.wording import some
from tamiz.evaluation.splits import first_test
from tamiz.evaluation.verdict import verdicts
from tamiz.runs import storage
from tamiz.runs.folder import file_name
from tamiz.runs.results.common import (
    CellCounts,
    Entry,
    NotStudied,
    SideVerdict,
    StudyFindings,
    Tested,
)
from tamiz.studies.common.details import resampled_counts
from tamiz.studies.common.outputs import (
    calibrations,
    interval_coverage,
    result_rows,
    write_predictions,
)
from tamiz.studies.common.refitting import fitting
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.engine.dataset import Aside
lazy from tamiz.engine.runner import Runner
lazy from tamiz.engine.sweep import Unusable
lazy from tamiz.runs.folder import RunFolder
lazy from tamiz.runs.models import SavedModels

_NEXT_TO_NOTHING, _PLENTY = 5, 20


def conclude(
    analyses: Sequence[Analysis], models: Sequence[SavedModels], runner: Runner, folder: RunFolder
) -> list[Entry]:
    """Give each data set its verdict, and write its predictions and models."""
    files = [file_name(position, each.dataset.name) for position, each in enumerate(analyses)]
    with fitting(((saved, cell) for saved in models for cell in saved.cells_to_save), runner):
        for analysis, saved, file in zip(analyses, models, files, strict=True):
            saved.calibrations = calibrations(analysis)
            write_predictions(analysis, folder, file)
    entries = []
    judged = verdicts([analysis.difference for analysis in analyses])
    for analysis, saved, file, verdict in zip(analyses, models, files, judged, strict=True):
        folder.write(f"models/{file}.zip", storage.dumps(saved.for_saving(), compress=True))
        entries.append(_entry(analysis, saved, file, *verdict))
    return entries


def _entry(
    analysis: Analysis, saved: SavedModels, file: str, verdict: str, interval: list[float] | None
) -> Entry:
    dataset, test = analysis.dataset, analysis.scores["test"]
    searched = Tested(analysis.tested.name, test[analysis.tested.name])
    baseline = Tested(analysis.baseline, test[analysis.baseline])
    hindsight = analysis.ranked("test", analysis.names)[0]
    stale = [
        f"{name} could not be fitted again on all rows, and is saved as it was tested. {why}"
        for name, why in saved.not_refitted.items()
    ]
    return Entry(
        name=dataset.name,
        file=file,
        target=dataset.target,
        metric=dataset.goal.metric,
        verdict=verdict,
        difference=analysis.difference.value,
        interval=interval,
        n_blocks=analysis.difference.evidence.n_blocks,
        largest_block_share=analysis.difference.evidence.largest_share,
        searched=searched,
        baseline=baseline,
        recommended=Tested(analysis.recommended, test[analysis.recommended]),
        hindsight=Tested(hindsight, test[hindsight]),
        validation_gain=analysis.gain,
        notices=dataset.notices + analysis.notices + _collapses(analysis) + stale,
        split=dataset.split,
        batches=dataset.batches,
        positive=dataset.classes[1] if dataset.classes and dataset.n_classes == 2 else None,
        coverage=None if dataset.classes else interval_coverage(analysis),
        refitted_rows=len(saved.y) if saved.tested and not stale else None,
        **{aside.question: _side_verdict(aside, own) for aside, own in analysis.asides},
    )


def _side_verdict(aside: Aside, analysis: Analysis) -> SideVerdict:
    ((verdict, _),), test = verdicts([analysis.difference]), analysis.scores["test"]
    searched, baseline = (Tested(n, test[n]) for n in (analysis.tested.name, analysis.baseline))
    return SideVerdict(aside.columns, verdict, searched, baseline, aside.options)


def _collapses(analysis: Analysis) -> list[str]:
    """A notice of the resamplers that leave next to nothing of a class that had plenty."""
    dataset = analysis.dataset
    if not (counts := resampled_counts(analysis)):
        return []
    before = np.bincount(dataset.y[first_test(dataset.folds).train], minlength=dataset.n_classes)
    found = [
        f"{name} ({' against '.join(map(str, after))})"
        for name, after in counts.items()
        if ((np.array(after) < _NEXT_TO_NOTHING) & (before >= _PLENTY)).any()
    ]
    return (
        [f"Resampling leaves almost no training rows of a class: {some(found)}."] if found else []
    )


def tally(statuses: Iterable[str], unusable: Unusable) -> StudyFindings:
    """Count the cells by status, and list the data sets that were not studied."""
    n = Counter(statuses)
    return StudyFindings(
        cells=CellCounts(n.total(), n["done"], n["failed"], n["skipped"]),
        unusable=[NotStudied(name, reason) for name, reason in unusable.reasons.items()],
    )


def cell_statuses(analyses: Sequence[Analysis]) -> list[str]:
    return [log.status for analysis in analyses for log in analysis.predictions.logs]


def results_table(analyses: Sequence[Analysis]) -> pd.DataFrame:
    results = pd.DataFrame([row for analysis in analyses for row in result_rows(analysis)])
    counts = results.columns.intersection(["tp", "fp", "tn", "fn"])
    return results.astype(dict.fromkeys(counts, "Int64"))
