"""A regularised regression for the factor by which ETAS's hazard is off."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tamiz.core.stored import stored

# A correction never multiplies or divides the hazard by more than e^2.5, about 12.
_LARGEST_SHIFT = 2.5
# One over the variance allowed to an effect before any row is seen. Inputs without a usual
# effect are many, and most are noise, so they are held tighter.
_PENALTY = 100.0
_PENALTY_FROM_NOTHING = 2000.0


@stored("hazard-correction")
@dataclass(frozen=True)
class Correction:
    """hazard × exp(intercept + the sum of effect × input)."""

    effects: dict[str, float]
    intercept: float

    def apply(self, hazard: np.ndarray, inputs: dict[str, np.ndarray]) -> np.ndarray:
        shift = self.intercept + sum(effect * inputs[name] for name, effect in self.effects.items())
        return hazard * np.exp(np.clip(shift, -_LARGEST_SHIFT, _LARGEST_SHIFT))


@dataclass(frozen=True)
class Examples:
    """Rows to learn from: ETAS's hazard, what happened, and how much each row counts."""

    hazard: np.ndarray
    label: np.ndarray
    weight: np.ndarray

    def adjust(self, inputs: dict[str, np.ndarray], usual: dict[str, float]) -> Correction:
        """Start from the `usual` effects, and move as far from them as these rows justify."""
        values = np.column_stack([inputs[name] for name in usual])
        start = np.array(list(usual.values()))
        changes, intercept = self._regress(values, values @ start, _PENALTY)
        return Correction(dict(zip(usual, (start + changes).tolist(), strict=True)), intercept)

    def learn(self, inputs: dict[str, np.ndarray]) -> Correction:
        """Start from no effect, with the inputs standardised."""
        values = np.column_stack(list(inputs.values()))
        mean, scale = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-3)
        effects, intercept = self._regress((values - mean) / scale, 0.0, _PENALTY_FROM_NOTHING)
        effects /= scale
        intercept -= float(effects @ mean)
        return Correction(dict(zip(inputs, effects.tolist(), strict=True)), intercept)

    def _regress(
        self, values: np.ndarray, offset: np.ndarray | float, penalty: float
    ) -> tuple[np.ndarray, float]:
        """Slopes and intercept of a ridge regression with a complementary log-log link."""
        design = np.column_stack([values, np.ones(len(values))])
        penalties = np.append(np.full(values.shape[1], penalty), _PENALTY)
        fitted = np.zeros(len(penalties))
        for _ in range(50):
            hazard = np.clip(self.hazard * np.exp(offset + design @ fitted), 1e-9, 30)
            chance = -np.expm1(-hazard)
            slope = self.weight * hazard / chance
            gradient = design.T @ (slope * (self.label - chance)) - penalties * fitted
            information = (design.T * (slope * hazard * (1 - chance))) @ design
            step = np.linalg.solve(information + np.diag(penalties), gradient)
            longest = np.abs(step).max()
            fitted += step / max(1.0, 4 * longest)
            if longest < 1e-5:
                break
        return fitted[:-1], float(fitted[-1])
