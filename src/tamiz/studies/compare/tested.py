"""The models behind the verdict, each beside the test rows that it never saw."""

from dataclasses import dataclass, replace

lazy import numpy as np

from tamiz.engine.tasks import fold_seed
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.runs.models import SavedModels

_MOST_SPLITS = 5
_WINNER = "winner"


@dataclass(frozen=True)
class TestedModel:
    """One split's winner, which is fitted on first use. `columns` are its test predictions'."""

    models: SavedModels
    name: str
    columns: np.ndarray

    def __call__(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.models.outputs(self.name, values)

    def expected(self, values: np.ndarray) -> np.ndarray:
        """A column for the predicted number, or one for each class's probability."""
        if self.models.classes:
            return self.models.probabilities(self.name, values)
        return self(values)[0][:, None]


def tested_models(analysis: Analysis, saved: SavedModels) -> list[TestedModel]:
    """For as many splits as it takes to test every row."""
    dataset, stored = analysis.dataset, analysis.predictions
    tested: list[TestedModel] = []
    for number, fold in enumerate(dataset.folds):
        if fold.part != "test":
            continue
        winner = analysis.winners[fold.split]
        name = stored.cells[winner.members[0]].name if winner.kind == "single" else _WINNER
        thresholds, kept = stored.fold_thresholds[number], {} if tested else analysis.fitted
        own = replace(
            saved,
            values=dataset.values[fold.train],
            y=dataset.y[fold.train],
            seed=fold_seed(dataset.seed, number),
            votes={_WINNER: winner},
            thresholds=thresholds,
            fitted={n: replace(m, threshold=thresholds.get(n)) for n, m in kept.items()},
            tested=None,
        )
        if dataset.classes:
            own.calibrations = {name: analysis.calibration(analysis.tested.name, fold.split)}
        tested.append(TestedModel(own, name, stored.columns("test", fold.split)))
        if len(tested) == _MOST_SPLITS or sum(len(t.columns) for t in tested) >= len(dataset.y):
            break
    return tested
