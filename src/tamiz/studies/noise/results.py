"""What the noise study adds to results.csv, summary.json and the report's details."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from tamiz.evaluation.ranking import Ranking, rank_methods
from tamiz.runs.results.noise import (
    Band,
    ColumnLoss,
    ColumnLosses,
    ErrorCurve,
    Leader,
    ModelErrors,
    NoiseEntry,
    RobustModel,
    TaskRanking,
)
from tamiz.studies.common.details import search_details
from tamiz.studies.noise.robustness import CONSTANT
lazy from tamiz.runs.results.common import Entry
lazy from tamiz.studies.noise.robustness import Robustness

_CELL_COLUMNS = ["dataset", "preparation", "method", "parameters", "part", "status", "note", "name"]


def label(name: str) -> str:
    return "constant" if name == CONSTANT.name else name


def result_rows(found: Robustness, clean: pd.DataFrame) -> Iterator[dict[str, object]]:
    """Each of the engine's `clean` rows at every layout and level. Its metrics stay at level 0."""
    rows = clean[clean["preparation"] != "search"].to_dict("records")
    for model in found.user_models:
        failure = found.failure(model)
        cell = found.dataset.name, "given", model.name, "", "test"
        state = "failed" if failure else "done", failure or model.notice, model.name
        rows.append(dict(zip(_CELL_COLUMNS, (*cell, *state), strict=True)))
    for row in rows:
        if row["status"] != "done":
            yield row
            continue
        if (row["preparation"], row["name"]) == ("baseline", "constant"):
            # For numbers it is usually the median, where the method "constant" is the mean.
            row["method"] = "best constant"
        noisy = {column: row[column] for column in _CELL_COLUMNS}
        for layout in found.settings.layout:
            losses = found.by_level(row["name"], row["part"], layout)
            error, spread = losses.error, losses.quantiles
            curve = {
                "level": found.settings.level,
                "error": error,
                "increase": error - error[0],
                "error_margin": losses.margin,
                "error_p05": spread[0],
                "error_p95": spread[-1],
            }
            for i, level in enumerate(found.settings.level):
                point = {column: values[i] for column, values in curve.items()}
                point["repeats"] = losses.n_copies
                yield (noisy if level else row) | {"layout": layout} | point


def column_table(found: Robustness) -> pd.DataFrame:
    """The increase in each model's error when one column is all noise, largest first."""
    tables = []
    for name in found.names:
        losses = found.by_column(name)
        table = {
            "dataset": found.dataset.name,
            "name": name,
            "column": found.dataset.schema.names,
            "error": losses.error,
            # Rounding clears what is left of adding the folds in another order.
            "increase": (losses.error - found.curves[name][0]).round(9) + 0.0,
            "error_margin": losses.margin,
        }
        tables.append(pd.DataFrame(table).sort_values("increase", ascending=False, kind="stable"))
    return pd.concat(tables)


def noise_entry(clean: Entry, found: Robustness, columns: pd.DataFrame) -> NoiseEntry:
    """`clean` is the verdict on clean rows, and `columns` the data set's `column_table`."""
    layouts = found.settings.layout
    losses = {n: {each: found.by_level(n, "test", each) for each in layouts} for n in found.names}
    every = [each for by_layout in losses.values() for each in by_layout.values()]
    described = found.robust or found.analysis.searched
    ranking = columns.loc[columns["name"] == described, ["column", "increase", "error_margin"]]
    return NoiseEntry(
        **vars(clean),
        task="classification" if found.dataset.classes else "regression",
        kind=found.settings.kind,
        levels=found.settings.level,
        repeats={layout: each.n_copies for layout, each in losses[found.names[0]].items()},
        models=sorted((_errors(found, name) for name in found.names), key=lambda m: m.area),
        robust=_robust(found),
        leaders=_leaders(found),
        columns=ColumnLosses(label(described), [ColumnLoss(*row) for row in ranking.to_numpy()]),
        search=search_details(found.analysis),
        error_curves=[
            ErrorCurve(
                label(name),
                found.curves[name],
                found.over_layouts(name, "test").quantiles,
                {key: Band(each.error, each.quantiles[[0, -1]]) for key, each in by_layout.items()},
            )
            for name, by_layout in losses.items()
        ],
        precision=np.max([each.margin / np.maximum(each.error / 100, 1) for each in every]),
    )


def _robust(found: Robustness) -> RobustModel | None:
    if not found.robust:
        return None
    curve = found.robust_curve
    constant = found.over_layouts(found.analysis.baseline, "test").error
    no_better_from = next(iter(np.compress(curve >= constant, found.settings.level)), None)
    return RobustModel(
        found.robust, found.figures(curve) | {"constant": constant[0]}, no_better_from
    )


def _errors(found: Robustness, name: str) -> ModelErrors:
    is_cell = name in found.cells
    return ModelErrors(
        name=label(name),
        **found.figures(found.curves[name]),
        validation_area=found.validation_area(name) if is_cell else None,
        useful=name in found.useful if is_cell else None,
    )


def _leaders(found: Robustness) -> list[Leader]:
    """From which level each model has the least test error. A useless one cannot lead."""
    if not found.useful:
        return []
    user_models = found.names[len(found.cells) :]
    curves = {found.analysis.baseline: found.over_layouts(found.analysis.baseline, "test").error}
    curves |= {name: found.curves[name] for name in (*found.useful, *user_models)}
    best = np.array(list(curves))[np.argmin(list(curves.values()), axis=0)]
    runs = groupby(zip(best, found.settings.level, strict=True), key=lambda pair: pair[0])
    return [Leader(str(name), next(run)[1]) for name, run in runs]


def rankings(entries: Sequence[NoiseEntry], *, independent: bool) -> list[TaskRanking]:
    """For each task with several data sets, the ranks by test score."""

    def ranked(figure: str, sets: list[NoiseEntry], among: list[str]) -> Ranking:
        figures = [{model.name: getattr(model, figure) for model in e.models} for e in sets]
        scores = [[each.get(name, np.nan) for name in among] for each in figures]
        return rank_methods(among, -np.array(scores), independent=independent)

    found = []
    for task in ("classification", "regression"):
        sets = [entry for entry in entries if entry.task == task]
        names = list(dict.fromkeys(model.name for entry in sets for model in entry.models))
        # A constant never degrades, so it would always rank first by increase.
        learners = [name for name in names if name != "constant"]
        if len(sets) > 1 and len(names) > 1:
            increase = ranked("increase", sets, learners) if len(learners) > 1 else None
            area = ranked("area", sets, names)
            found.append(TaskRanking(task, [entry.name for entry in sets], area, increase))
    return found
