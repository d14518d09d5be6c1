"""The rule by which a model is chosen, and trusted over the baseline or not."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tamiz.evaluation.bootstrap import corrected_gain
from tamiz.evaluation.goal import UNMET

if TYPE_CHECKING:
    import numpy as np

    from tamiz.evaluation.bootstrap import CorrectedGain
    from tamiz.evaluation.search import Search, Vote


@dataclass(frozen=True)
class Choice:
    """The winner of a search and the best baseline, by position, with their merits.

    Attributes
    ----------
    gain : the winner's gain over the baseline, corrected for luck.
    trusted : whether that gain is clear, and the winner meets the goal's conditions.
    """

    winner: Vote
    merit: float
    baseline: int
    baseline_merit: float
    gain: CorrectedGain
    trusted: bool


def choose(search: Search, baselines: Search, blocks: np.ndarray, seed: int) -> Choice:
    """Both searches are over the same validation rows, whose `blocks` are resampled whole."""
    (winner, merit), (baseline, baseline_merit) = search.best(), baselines.best()
    gain = corrected_gain(search, baselines, blocks, seed)
    unmet = search.truth.n_classes == 2 and search.goal.needs_hits and merit <= UNMET
    trusted = gain.lower > 0 and not unmet
    return Choice(winner, merit, baseline.members[0], baseline_merit, gain, trusted)
