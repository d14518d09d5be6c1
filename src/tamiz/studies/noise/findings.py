"""What the noise study adds to results.csv, summary.json and the report's details."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tamiz.evaluation.ranking import rank_methods
from tamiz.studies.noise.robustness import CONSTANT

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from tamiz.studies.noise.robustness import Robustness

_CELL_COLUMNS = ["dataset", "preparation", "method", "parameters", "part", "status", "note", "name"]


def label(name: str) -> str:
    return "constant" if name == CONSTANT.name else name


def result_rows(found: Robustness, clean: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each of the engine's `clean` rows at every layout and level. Its metrics stay at level 0."""
    rows = clean[clean["preparation"] != "search"].to_dict("records")
    for guest in found.guests:
        failure = found.failure(guest)
        cell = found.dataset.name, "given", guest.name, "", "test"
        state = "failed" if failure else "done", failure or guest.notice, guest.name
        rows.append(dict(zip(_CELL_COLUMNS, (*cell, *state), strict=True)))
    for row in rows:
        if row["status"] != "done":
            yield row
            continue
        if row["preparation"] == "baseline":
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


def entry(found: Robustness, columns: pd.DataFrame) -> dict[str, Any]:
    """The additions to a data set's entry in summary.json."""
    levels, layouts = found.settings.level, found.settings.layout
    tests = [found.by_level(found.names[0], "test", layout) for layout in layouts]
    models = [_model_summary(found, name) for name in found.names]
    described = found.robust or found.analysis.searched
    additions: dict[str, Any] = {
        "task": "classification" if found.dataset.classes else "regression",
        "kind": found.settings.kind,
        "levels": levels,
        "repeats": {layout: t.n_copies for layout, t in zip(layouts, tests, strict=True)},
        "models": sorted(models, key=lambda model: model["area"]),
        "robust": None,
        "leaders": _leaders(found),
        "columns": {
            "model": label(described),
            "ranking": columns.loc[
                columns["name"] == described, ["column", "increase", "error_margin"]
            ].to_dict("records"),
        },
    }
    if found.robust:
        curve = found.robust_curve
        constant = found.over_layouts(found.analysis.baseline, "test").error
        additions["robust"] = {
            "name": found.robust,
            "test": found.figures(curve) | {"constant": constant[0]},
            "no_better_from": next(iter(np.compress(curve >= constant, levels)), None),
        }
    return additions


def _model_summary(found: Robustness, name: str) -> dict[str, Any]:
    is_cell = name in found.cells
    return {
        "name": label(name),
        **found.figures(found.curves[name]),
        "validation_area": found.validation_area(name) if is_cell else None,
        "useful": name in found.useful if is_cell else None,
    }


def _leaders(found: Robustness) -> list[dict[str, Any]]:
    """From which level each model has the least test error. A useless one cannot lead."""
    if not found.useful:
        return []
    guests = found.names[len(found.cells) :]
    curves = {"constant": found.over_layouts(found.analysis.baseline, "test").error}
    curves |= {name: found.curves[name] for name in (*found.useful, *guests)}
    best = np.array(list(curves))[np.argmin(list(curves.values()), axis=0)]
    runs = groupby(zip(best, found.settings.level, strict=True), key=lambda pair: pair[0])
    return [{"name": str(name), "level": next(run)[1]} for name, run in runs]


def details(found: Robustness) -> dict[str, Any]:
    """The figures behind the charts."""
    models, margins = [], []
    for name in found.names:
        layouts = {layout: found.by_level(name, "test", layout) for layout in found.settings.layout}
        for losses in layouts.values():
            margins.append(losses.margin / np.maximum(losses.error / 100, 1))
        models.append(
            {
                "name": label(name),
                "error": found.curves[name],
                "boxes": found.over_layouts(name, "test").quantiles,
                "layouts": {
                    layout: {"error": losses.error, "band": losses.quantiles[[0, -1]]}
                    for layout, losses in layouts.items()
                },
            }
        )
    return {"models": models, "precision": np.max(margins)}


def rankings(entries: Sequence[dict[str, Any]], *, independent: bool) -> list[dict[str, Any]]:
    """For each task with several data sets, the score table and the ranks by test score."""
    ranked = []
    for task in ("classification", "regression"):
        sets = {
            e["name"]: {m["name"]: m for m in e["models"]} for e in entries if e["task"] == task
        }
        names = list(dict.fromkeys(name for models in sets.values() for name in models))
        if len(sets) < 2 or len(names) < 2:
            continue
        ranking: dict[str, Any] = {"task": task, "datasets": list(sets)}
        # A constant never degrades, so it would always rank first by increase.
        learners = [name for name in names if name != "constant"]
        for figure, among in (("area", names), ("increase", learners)):
            if len(among) > 1:
                scores = [[s.get(n, {}).get(figure, np.nan) for n in among] for s in sets.values()]
                ranking[figure] = rank_methods(among, -np.array(scores), independent=independent)
        ranked.append(ranking)
    return ranked
