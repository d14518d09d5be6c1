"""Write the small run folders that every later release must open. Run it once for each format.

Usage: python scripts/write_format_fixture.py
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import tamiz
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.engine.cells import Cell, Spec
from tamiz.engine.fitting import FittedCell
from tamiz.methods.names import METHODS
from tamiz.runs import storage
from tamiz.runs.folder import FORMAT

FOLDER = Path(__file__).parents[1] / f"tests/fixtures/format-{FORMAT}"
INPUTS = ["area", "floors", "site"]


def jobs() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    area, floors = rng.uniform(50, 500, 90).round(), rng.integers(1, 9, 90)
    cost = (2 * area + 30 * floors + rng.normal(0, 20, 90)).round()
    late = np.where(area + rng.normal(0, 30, 90) > 380, "late", "on time")
    site = rng.choice(["north", "south"], 90)
    return pd.DataFrame({"area": area, "floors": floors, "site": site, "cost": cost, "end": late})


def every_model(table: pd.DataFrame) -> dict:
    """Each method and preparation that is stored fitted, with what it predicts."""
    schema = Schema.of(table[INPUTS])
    values = schema.encode(table[INPUTS])
    targets = {2: (table["end"] == "late").to_numpy(np.int64), 0: table["cost"].to_numpy(copy=True)}
    models = {}
    for method in METHODS.values():
        for n_classes, serves in ((2, method.classifier), (0, method.regressor)):
            if not serves or method.kind == "resampler":
                continue
            cell = Cell((), Spec(method.name))
            if method.kind == "preparation":
                cell = Cell((Spec(method.name),), Spec("reptree"))
            rows = Rows(values, schema.n_levels, targets[n_classes], n_classes)
            try:
                model = FittedCell.fit(cell, rows, schema, seed=0)
            except tamiz.InputError:
                continue
            if storage.storable(model):
                models[f"{cell.name}, {n_classes} classes"] = [model, model.predict(values[:8])[0]]
    return {"values": values[:8], "models": models}


def main() -> None:
    FOLDER.mkdir(parents=True)
    table = jobs()
    new = table[INPUTS].head(5)
    few = {"prepare": "none", "jobs": 1}
    compare = tamiz.compare(
        table, target=["cost", "end"], method="c45-cs,rus-boost,m5p", out=FOLDER / "compare", **few
    )
    quake = tamiz.quake("example:chile", method="c45-cs,rus-boost", out=FOLDER / "quake", **few)
    relate = tamiz.relate(
        table, size="area", target="cost", method="linear", out=FOLDER / "relate", **few
    )
    expected = {
        "new": new.to_dict("list"),
        "cost": compare.predict(new, dataset="cost")["prediction"].tolist(),
        "end": compare.predict(new, dataset="end")["prediction"].tolist(),
        "estimates": relate.predict(new)["prediction"].tolist(),
        "forecast": quake.forecast("example:chile", at="2015-09-17")[0],
    }
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=2) + "\n", encoding="utf-8")
    (FOLDER / "every-model.zip").write_bytes(storage.dumps(every_model(table), compress=True))


if __name__ == "__main__":
    main()
