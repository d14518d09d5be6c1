"""Does the searched model beat the baseline on the test rows?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tamiz.evaluation.bootstrap import block_weights
from tamiz.evaluation.metrics import Truth, direction

ALPHA = 0.05
MIN_BLOCKS = 10
MAX_BLOCK_SHARE = 0.75
_N_RESAMPLES = 1000


@dataclass(frozen=True)
class Evidence:
    """How many independent pieces the test rows hold, and the largest one's share."""

    n_blocks: int
    largest_share: float

    @classmethod
    def of(cls, y: np.ndarray, n_classes: int, blocks: np.ndarray, *, in_time: bool) -> Evidence:
        """For two classes, only blocks with the class that fewer blocks hold count.

        With `in_time` the rows are in time order, and an unbroken run of positives is one episode
        however many blocks it spans.
        """
        if n_classes != 2:
            sizes = np.unique(blocks, return_counts=True)[1]
            return cls(len(sizes), float(sizes.max() / sizes.sum()))
        sizes = np.unique(blocks[y == 1], return_counts=True)[1]
        n_blocks = min(len(sizes), len(np.unique(blocks[y == 0])))
        if in_time:
            n_blocks = min(n_blocks, int((np.diff(y, prepend=0) == 1).sum()))
        return cls(n_blocks, float(sizes.max() / sizes.sum()) if len(sizes) else 1.0)

    def limited_by(self, calls: np.ndarray, blocks: np.ndarray) -> Evidence:
        """PPV rests on a model's alarms alone, and NPV on its silences: its `calls`."""
        return replace(self, n_blocks=min(self.n_blocks, len(np.unique(blocks[calls]))))

    @property
    def too_few(self) -> bool:
        return self.n_blocks < MIN_BLOCKS or self.largest_share > MAX_BLOCK_SHARE


@dataclass(frozen=True)
class Difference:
    """A paired difference, positive when the first model is better, and its standard error."""

    value: float
    error: float
    evidence: Evidence

    @classmethod
    def by_blocks(
        cls,
        statistic: Callable[[np.ndarray], np.ndarray],
        blocks: np.ndarray,
        evidence: Evidence,
        seed: int,
    ) -> Difference:
        """`statistic` maps weights of shape (n_resamples, n_rows) to one value for each."""
        batches = block_weights(blocks, seed, _N_RESAMPLES)
        resampled = np.concatenate([statistic(weights) for weights in batches])
        return cls.from_resamples(statistic(np.ones((1, len(blocks))))[0], resampled, evidence)

    @classmethod
    def from_resamples(cls, value: float, resampled: np.ndarray, evidence: Evidence) -> Difference:
        """From the statistic on all rows, and on bootstrap resamples of their blocks."""
        resampled = resampled[~np.isnan(resampled)]
        n = evidence.n_blocks
        # A bootstrap of n blocks understates the variance by (n - 1) / n.
        error = resampled.std() * np.sqrt(n / (n - 1)) if n > 1 and len(resampled) else np.nan
        return cls(float(value), float(error), evidence)

    def interval(self, alpha: float = ALPHA) -> list[float] | None:
        if not np.isfinite(self.value + self.error):
            return None
        margin = self.error * special.stdtrit(self.evidence.n_blocks - 1, 1 - alpha / 2)
        return [self.value - float(margin), self.value + float(margin)]

    @property
    def p_value(self) -> float:
        if not self.error > 0:
            return 1.0 if np.isnan(self.error) or self.value == 0 else 0.0
        return float(2 * special.stdtr(self.evidence.n_blocks - 1, -abs(self.value) / self.error))


def gain_of(
    truth: Truth, metric: str, predictions: np.ndarray, confidences: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """The first of two models' gain over the second, as a function of the rows' weights."""

    def gain(weights: np.ndarray) -> np.ndarray:
        scores = truth.score(metric, predictions, confidences, weights, or_chance=True)
        return direction(metric) * (scores[:, 0] - scores[:, 1])

    return gain


def paired_difference(
    truth: Truth,
    metric: str,
    predictions: np.ndarray,
    confidences: np.ndarray,
    *,
    blocks: np.ndarray,
    splits: np.ndarray,
    evidence: Evidence,
    seed: int,
) -> Difference:
    """The gain of the first of two models over the second.

    A row tested in several splits has one block, so repeats add no false evidence. The scatter
    between splits, which comes from their different training rows, is added to the error.
    """
    gain = gain_of(truth, metric, predictions, confidences)
    difference = Difference.by_blocks(gain, blocks, evidence, seed)
    by_split = gain((splits == np.unique(splits)[:, None]).astype(float))
    by_split = by_split[~np.isnan(by_split)]
    if len(by_split) < 2:
        return difference
    error = np.sqrt(difference.error**2 + by_split.var(ddof=1) / len(by_split))
    return Difference(difference.value, float(error), evidence)


def verdicts(differences: Sequence[Difference]) -> list[tuple[str, list[float] | None]]:
    """Each data set's verdict and interval, widened by Holm's step-down rule."""
    results = [("too_few", difference.interval()) for difference in differences]
    tested = [i for i, d in enumerate(differences) if not d.evidence.too_few and d.interval()]
    remaining = len(tested)
    for i in sorted(tested, key=lambda i: differences[i].p_value):
        interval = differences[i].interval(ALPHA / remaining)
        results[i] = ("beats_baseline" if interval and interval[0] > 0 else "no_better", interval)
        remaining -= differences[i].p_value < ALPHA / remaining
    return results
