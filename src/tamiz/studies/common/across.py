"""What several data sets say together: ranks, and one ensemble for all."""

from collections.abc import Sequence

import numpy as np

from tamiz.evaluation.global_ensemble import ValidationAlarms, global_ensemble
from tamiz.evaluation.metrics import direction
from tamiz.evaluation.ranking import rank_methods
from tamiz.evaluation.search import Vote
from tamiz.runs.results.common import GlobalEnsemble, Rankings, Tested
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.engine.cells import Cell


def rank_across(analyses: Sequence[Analysis], *, independent: bool) -> Rankings | None:
    """Ranks by test score, of pairings and of each axis alone. Nothing is chosen by them."""
    metrics = {analysis.dataset.goal.metric for analysis in analyses}
    cells = {cell.name: cell for analysis in analyses for cell in analysis.predictions.cells}
    for analysis in analyses:
        planned = {log.cell.name for log in analysis.predictions.logs if log.status != "skipped"}
        cells = {name: cell for name, cell in cells.items() if name in planned}
    if len(analyses) < 2 or len(metrics) > 1 or len(cells) < 2:
        return None
    (metric,) = metrics
    scores = direction(metric) * np.array(
        [[a.scores["test"].get(name, {}).get(metric, np.nan) for name in cells] for a in analyses]
    )
    pairings = rank_methods(list(cells), scores, independent=independent)
    preparations, methods = _full_cross(list(cells.values()))
    if len(preparations) < 2 or len(methods) < 2:
        return Rankings(pairings)
    # A failed cell counts as that data set's worst.
    known = np.ma.masked_invalid(scores)
    filled = np.where(known.mask, known.min(axis=1, keepdims=True).filled(np.nan), scores)
    position = {(c.preparation_label, c.method.label): i for i, c in enumerate(cells.values())}
    cube = filled[:, [[position[p, m] for m in methods] for p in preparations]]
    return Rankings(
        pairings,
        rank_methods(preparations, cube.mean(axis=2), independent=independent, control="none"),
        rank_methods(methods, cube.mean(axis=1), independent=independent),
    )


def _full_cross(cells: list[Cell]) -> tuple[list[str], list[str]]:
    """All preparations, and the methods that were paired with every one of them."""
    pairs = {(cell.preparation_label, cell.method.label) for cell in cells}
    preparations = list(dict.fromkeys(cell.preparation_label for cell in cells))
    methods = dict.fromkeys(cell.method.label for cell in cells)
    return preparations, [m for m in methods if all((p, m) in pairs for p in preparations)]


def add_global_ensemble(analyses: Sequence[Analysis]) -> GlobalEnsemble | None:
    """Choose one intersection for all two-class data sets, and give it the role "global"."""
    analyses = [analysis for analysis in analyses if analysis.dataset.n_classes == 2]
    places = [{c.name: i for i, c in enumerate(a.predictions.cells)} for a in analyses]
    if len(analyses) < 2:
        return None
    names = [name for name in places[0] if all(name in place for place in places)]
    if len(names) < 2:
        return None
    validations = []
    for analysis, place in zip(analyses, places, strict=True):
        stored = analysis.predictions
        # One split only: the validation rows of a second are the test rows of the first.
        columns = stored.columns("validation", split=0)
        alarms = stored.prediction[np.ix_(np.array([place[name] for name in names]), columns)]
        validations.append(
            ValidationAlarms(stored.truth.at(columns), alarms, stored.events(columns))
        )
    team, rounds = global_ensemble(validations, analyses[0].dataset.goal.min_ppv)
    members, tests = [names[member] for member in team], []
    for analysis, place in zip(analyses, places, strict=True):
        name = analysis.add_vote(Vote.intersection(tuple(place[member] for member in members)))
        analysis.roles["global"] = name
        columns = analysis.predictions.columns("test", split=0)
        chosen, truth = analysis.contender(name), analysis.predictions.truth.at(columns)
        table = truth.table(chosen.prediction[None, columns], chosen.confidence[None, columns])
        tests.append(Tested(analysis.dataset.name, {k: v[0] for k, v in table.items()}))
    return GlobalEnsemble(members, rounds, tests)
