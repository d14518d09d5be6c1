"""How much worse a model does on held-out rows when some of their inputs are shuffled.

This is permutation importance (Breiman 2001). Related inputs are shuffled together (Gregorutti,
Michel and Saint-Pierre 2015): one at a time, each would cover for the others and seem idle.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tamiz.evaluation.association import associations, related_groups
from tamiz.evaluation.bootstrap import block_weights
from tamiz.evaluation.metrics import RANKING_METRICS, Truth, direction
from tamiz.evaluation.verdict import Difference, Evidence

Outputs = tuple[np.ndarray, np.ndarray]
"""Predictions, and the confidences behind them."""

_MOST_INPUTS, _FEWEST_INPUTS = 120, 20
_ROWS_FOR_GROUPING = 1000
# The limits on the work, in rows predicted and cells filled. Time would differ between machines.
_MOST_PREDICTIONS, _PREDICTIONS_FOR_REPEATS = 30_000, 8000
_MOST_ROWS, _FEWEST_ROWS, _MOST_REPEATS = 2000, 250, 10
_MOST_CELLS, _CELLS_AT_ONCE = 20_000_000, 2_000_000
_N_RESAMPLES = 200


def importance_metric(metric: str, n_classes: int) -> str:
    """The study's own metric if it suits, and else one of the same kind that does.

    Shuffling need not worsen a one-sided score such as sensitivity. Counts of alarms change only
    for rows near the threshold, so they need far more rows than a ranking to show as much.
    """
    if n_classes == 2:
        return metric if metric in RANKING_METRICS else "roc_auc"
    return metric if n_classes or metric == "rmse" else "mae"


@dataclass(frozen=True)
class Shuffles:
    """What to shuffle together, and how much work to spend on it.

    Attributes
    ----------
    groups : positions of related inputs, led by the one most associated with the target.
    rest : of a very wide table, the inputs least associated with the target. They go as one group.
    """

    groups: list[list[int]]
    rest: list[int]

    @classmethod
    def of(cls, values: np.ndarray, n_levels: np.ndarray, truth: Truth) -> Shuffles:
        """From training rows alone."""
        rows = np.random.default_rng(0).permutation(len(values))[:_ROWS_FOR_GROUPING]
        values, target = values[rows], truth.y[rows, None].astype(float)
        strength = associations(values, n_levels, target, np.array([truth.n_classes]))[:, 0]
        order = np.argsort(-strength, kind="stable")
        room = np.clip(_MOST_CELLS // (_FEWEST_ROWS * len(order)), _FEWEST_INPUTS, _MOST_INPUTS)
        kept = order[:room]
        groups = related_groups(values[:, kept], n_levels[kept])
        return cls([kept[group].tolist() for group in groups], sorted(order[room:].tolist()))

    @property
    def all(self) -> list[list[int]]:
        return [*self.groups, self.rest] if self.rest else self.groups

    @property
    def most_rows(self) -> int:
        predictions = self._within_cells(_MOST_PREDICTIONS)
        return int(np.clip(predictions // len(self.all), _FEWEST_ROWS, _MOST_ROWS))

    def repeats(self, n_rows: int) -> int:
        affordable = self._within_cells(_PREDICTIONS_FOR_REPEATS) / (n_rows * len(self.all))
        return int(np.clip(round(affordable), 1, _MOST_REPEATS))

    def _within_cells(self, predictions: int) -> int:
        return min(predictions, _MOST_CELLS // sum(map(len, self.all)))


def shuffled_outputs(
    model: Callable[[np.ndarray], Outputs],
    values: np.ndarray,
    donors: Sequence[np.ndarray],
    groups: Sequence[list[int]],
) -> Outputs:
    """A line for the rows as they are, then one for each group with each donor's values in it."""

    def swapped(group: list[int], donor: np.ndarray) -> np.ndarray:
        changed = values.copy()
        changed[:, group] = donor[:, group]
        return changed

    swaps = [([], values), *((group, donor) for group in groups for donor in donors)]
    step = max(1, _CELLS_AT_ONCE // values.size)
    batches = [
        model(np.concatenate([swapped(*swap) for swap in swaps[first : first + step]]))
        for first in range(0, len(swaps), step)
    ]
    prediction, confidence = (np.concatenate(part) for part in zip(*batches, strict=True))
    shape = len(swaps), len(values)
    return prediction.reshape(shape), confidence.reshape(*shape, *confidence.shape[1:])


def losses(
    truth: Truth,
    metric: str,
    outputs: Outputs,
    *,
    repeats: int,
    weight: np.ndarray,
    blocks: np.ndarray,
    evidence: Evidence,
    seed: int,
) -> list[Difference]:
    """For each group in `shuffled_outputs`, how much worse the score gets.

    Errors come from resampling whole blocks. `weight` is how many rows each one stands for.
    """

    def lost(weights: np.ndarray) -> np.ndarray:
        scores = direction(metric) * truth.score(metric, *outputs, weights * weight, or_chance=True)
        return scores[:, :1] - scores[:, 1:].reshape(len(weights), -1, repeats).mean(axis=2)

    resampled = np.concatenate([lost(each) for each in block_weights(blocks, seed, _N_RESAMPLES)])
    # Rounded, lest an input that changes no prediction differ from zero by the order of summing.
    scale = np.abs(whole := lost(np.ones((1, len(blocks))))[0]).max()
    whole[np.abs(whole) <= 1e-9 * scale] = 0.0
    return [
        Difference.from_resamples(value, spread, evidence)
        for value, spread in zip(whole, resampled.T, strict=True)
    ]
