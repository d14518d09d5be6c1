"""From one data set's stored losses to the model that survives noise best."""

from functools import cached_property
from typing import cast

import numpy as np

from tamiz.core.errors import InputError
from tamiz.engine.cells import Cell, Spec
from tamiz.evaluation.metrics import direction
from tamiz.studies.noise.copies import full_loss, losses
from tamiz.studies.noise.curves import Losses, area
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.studies.noise.settings import NoiseSettings
lazy from tamiz.studies.noise.tasks import NoisyOutcome
lazy from tamiz.studies.noise.user_models import UserModel

CONSTANT = Cell((), Spec("constant"))
USEFUL_SHARE = 0.5


class Robustness:
    """The robust model is chosen on noisy validation rows. Test rows are only ever scored.

    Attributes
    ----------
    names : the cells that are done, then the user's models that are.
    useful : the cells that are worth having on clean validation rows.
    robust : the useful cell with the least validation area, or None if no cell is useful.
    """

    def __init__(
        self,
        analysis: Analysis,
        user_models: list[UserModel],
        settings: NoiseSettings,
    ) -> None:
        self.analysis, self.dataset = analysis, analysis.dataset
        self.user_models, self.settings = user_models, settings
        self.outcomes = cast("list[dict[str, NoisyOutcome]]", analysis.predictions.outcomes)
        y = self.dataset.y
        self._full = np.array(
            [full_loss(y[f.held], y[f.train], self.dataset.n_classes) for f in self.dataset.folds]
        )
        self.cells = [cell.name for cell in analysis.predictions.cells]
        self._require_curves()
        self.names = self.cells + [model.name for model in user_models if not self.failure(model)]
        learnt = analysis.recommended not in (analysis.baseline, CONSTANT.name)
        self.useful = self._useful() if learnt else []
        self.robust = self._most_robust(self.useful) if self.useful else None
        for model in user_models:
            failure = self.failure(model)
            analysis.notices.append(f"{model.name} failed. {failure}" if failure else model.notice)
        analysis.roles["robust"] = self.robust or analysis.recommended

    def failure(self, model: UserModel) -> str | None:
        outcomes = (self.outcomes[number][model.name] for number in self._folds("test"))
        return next((o.notes[-1] for o in outcomes if o.status == "failed"), None)

    def by_level(self, name: str, part: str, layout: str, split: int | None = None) -> Losses:
        folds = self._folds(part, split)
        if name in self.analysis.others:
            return Losses(
                [self._baseline_losses(name, number) for number in folds], self._full[folds]
            )
        return Losses([self.outcomes[i][name].by_layout[layout] for i in folds], self._full[folds])

    def over_layouts(self, name: str, part: str, split: int | None = None) -> Losses:
        layouts = self.settings.layout
        return Losses.together([self.by_level(name, part, layout, split) for layout in layouts])

    def by_column(self, name: str) -> Losses:
        folds = self._folds("test")
        lost = [cast("np.ndarray", self.outcomes[number][name].by_column) for number in folds]
        return Losses(lost, self._full[folds])

    @cached_property
    def curves(self) -> dict[str, np.ndarray]:
        """Each model's test error at each level, averaged over the layouts."""
        return {name: self.over_layouts(name, "test").error for name in self.names}

    @cached_property
    def robust_curve(self) -> np.ndarray:
        """The test error of each split's own choice, since one split tests another's rows."""
        chosen = []
        for split in range(self.dataset.n_splits):
            name = self._most_robust(self._useful(split) or self.cells, split)
            chosen.append(self.over_layouts(name, "test", split))
        return Losses.together(chosen).error

    def figures(self, curve: np.ndarray) -> dict[str, float]:
        """What the tables say of a curve. `increase` is how far `area` is above `clean`."""
        levels = self.settings.level
        increase = float(area(curve - curve[0], levels))
        return {
            "clean": curve[0],
            "last": curve[-1],
            "area": curve[0] + increase,
            "increase": increase,
        }

    def validation_area(self, name: str, split: int | None = None) -> float:
        error = self.over_layouts(name, "validation", split).error
        return float(area(error, self.settings.level))

    def _require_curves(self) -> None:
        failed = [log for log in self.analysis.predictions.logs if log.status == "failed"]
        if failed and self.cells == [CONSTANT.name]:
            raise InputError(f"Every method failed. {failed[0].cell.name}: {failed[0].notes[-1]}")
        if not self._full[self._folds("test")].any():
            raise InputError(
                "Every test row's target is the training mean, so no error can be measured "
                "against it. Add test rows."
            )

    def _folds(self, part: str, split: int | None = None) -> list[int]:
        folds = enumerate(self.dataset.folds)
        return [number for number, f in folds if f.part == part and split in (None, f.split)]

    def _baseline_losses(self, name: str, number: int) -> np.ndarray:
        stored = self.analysis.predictions
        columns = slice(*np.searchsorted(stored.fold, [number, number + 1]))
        prediction = self.analysis.contender(name).prediction[columns]
        lost = losses(prediction, stored.truth.y[columns], self.dataset.n_classes).sum()
        return np.full((1, len(self.settings.level)), lost)

    def _useful(self, split: int | None = None) -> list[str]:
        """The cells with at least half of the best one's gain over the baseline, on clean rows."""
        stored, metric = self.analysis.predictions, self.dataset.goal.metric
        columns = stored.columns("validation", split)
        models = [self.analysis.contender(name) for name in (self.analysis.baseline, *self.cells)]
        scores = stored.truth.at(columns).score(
            metric,
            np.stack([model.prediction[columns] for model in models]),
            np.stack([model.confidence[columns] for model in models]),
            or_chance=True,
        )[0]
        gains = np.nan_to_num(direction(metric) * (scores[1:] - scores[0]))
        enough = (gains > 0) & (gains >= USEFUL_SHARE * gains.max())
        return [n for n, ok in zip(self.cells, enough, strict=True) if ok and n != CONSTANT.name]

    def _most_robust(self, names: list[str], split: int | None = None) -> str:
        return min(names, key=lambda name: self.validation_area(name, split))
