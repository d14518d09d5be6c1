"""Five synthetic shapes, and the points that show what noise does to a small table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.evaluation.splits import first_test
from tamiz.runs.results.noise import GalleryRow, Panel
from tamiz.studies.common.details import thinned
from tamiz.studies.common.sources import Source
from tamiz.studies.noise.cells import CellNoise, onsets
from tamiz.tables.examples import TABLES
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.studies.noise.settings import NoiseSettings

SHAPES = ("checkerboard", "circles", "sine", "arctangent", "reciprocal")
_PREFIX = "example:"
_N_ROWS = 800
_MOST_POINTS = 400


def shape(name: str) -> pd.DataFrame:
    """Two classes in a square, or a curve with no scatter."""
    x, y = np.random.default_rng(SHAPES.index(name)).uniform(-1, 1, (2, _N_ROWS))
    curves = {
        "sine": (2 * np.pi * x, np.sin),
        "arctangent": (10 * x, np.arctan),
        "reciprocal": (2.6 + 2.4 * x, np.reciprocal),
    }
    if name in curves:
        inputs, function = curves[name]
        return pd.DataFrame({"x": inputs, "y": function(inputs)})
    band = np.floor(2 * x) + np.floor(2 * y) if name == "checkerboard" else np.hypot(x, y) // 0.45
    return pd.DataFrame({"x": x, "y": y, "class": np.where(band % 2, "dark", "light")})


@dataclass(frozen=True)
class Shape(Source):
    """A frame that study.toml can name."""

    @property
    def location(self) -> str:
        return _PREFIX + self.name


def with_shapes(sources: list[Source]) -> list[Source]:
    """Put the shapes in the place of "example:shapes", or of one such as "example:sine"."""
    expanded: list[Source] = []
    for source in sources:
        name = str(source.data) if source.is_file else ""
        if name in TABLES or not name.startswith(_PREFIX):
            expanded.append(source)
            continue
        name = name.removeprefix(_PREFIX)
        if name not in ("shapes", *SHAPES):
            raise InputError(
                f"There is no table {_PREFIX}{name}. Give {', '.join(TABLES)}, {_PREFIX}shapes, "
                f"or {_PREFIX} and one of {', '.join(SHAPES)}."
            )
        expanded += [Shape(each, shape(each)) for each in SHAPES if name in ("shapes", each)]
    return expanded


def gallery_row(dataset: Dataset, settings: NoiseSettings) -> GalleryRow | None:
    """Training, test and noisy points, if the table can be drawn in a plane."""
    schema, n_axes = dataset.schema, 2 if dataset.classes else 1
    if len(schema.names) != n_axes or schema.n_levels.any() or settings.kind == "missing":
        return None
    fold = first_test(dataset.folds)
    train, test = (rows[thinned(len(rows), _MOST_POINTS)] for rows in (fold.train, fold.held))
    noise = CellNoise.learn(
        dataset.values[fold.train], schema.n_levels, settings.kind, settings.alpha
    )
    values, rng = dataset.values[test], np.random.default_rng(settings.seed)
    onset = onsets(noise.changeable(values)[None], settings.layout[0], rng)[0]
    struck = noise.strike(values, rng)
    shown = [("training", dataset.values[train], train), ("test", values, test)]
    for level in sorted({settings.level[1:3][-1], settings.level[-1]}):
        shown.append((f"{level:g}% noise", np.where(onset < level, struck, values), test))
    panels = [
        Panel(title, np.column_stack([inputs, dataset.y[rows]])) for title, inputs, rows in shown
    ]
    return GalleryRow(dataset.name, panels)
