"""Why a data set's searched model works, and where it fails. No choice depends on any of it."""

from contextlib import suppress
from typing import NamedTuple

from tamiz.core.errors import InputError
from tamiz.methods.fitting import one_thread
from tamiz.methods.names import METHODS
from tamiz.runs.results.explanation import Explanation
from tamiz.studies.common.refitting import fit_ahead
from tamiz.studies.compare.classes import class_fit
from tamiz.studies.compare.details import course, residuals
from tamiz.studies.compare.groups import errors_by
from tamiz.studies.compare.reliance import by_input, reliance
from tamiz.studies.compare.tested import tested_models
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.models import SavedModels


class Explained(NamedTuple):
    """The fields that an entry gains. `importance` is None if it could not be measured."""

    importance: dict[str, float] | None
    explanation: Explanation


def explained(analysis: Analysis, saved: SavedModels, verdict: str, runner: Runner) -> Explained:
    dataset, found = analysis.dataset, None
    has_skill = analysis.recommended != analysis.baseline or verdict == "beats_baseline"
    if has_skill:
        # A model may overflow on a shuffled row. That must not cost the study its verdict.
        with one_thread(), suppress(InputError):
            tested = tested_models(analysis, saved)
            fit_ahead(((t.models, c) for t in tested for c in t.models.members(t.name)), runner)
            found = reliance(analysis, tested)
    importance = by_input(dataset.schema.names, found)
    leading = list(importance)
    if found:
        leading = [each.inputs[0] for each in found.importances if not each.pooled]
    explanation = Explanation(
        model=analysis.tested.name,
        reliance=found,
        classes=class_fit(analysis) if dataset.classes else None,
        residuals=None if dataset.classes else residuals(analysis),
        errors_by=errors_by(analysis, leading),
        papers=_papers(analysis, saved),
        course=course(analysis),
    )
    return Explained(None if has_skill and not found else importance, explanation)


def _papers(analysis: Analysis, saved: SavedModels) -> list[str]:
    specs = [s for cell in saved.members(analysis.searched) for s in (*cell.steps, cell.method)]
    traits = [METHODS[spec.name].traits(analysis.dataset.n_classes) for spec in specs]
    return list(dict.fromkeys(paper for each in traits for paper in each.paper.splitlines()))
