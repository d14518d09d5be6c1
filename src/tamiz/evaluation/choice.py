"""The rule by which a model is chosen, and trusted over the baseline or not."""

from dataclasses import dataclass

import numpy as np

from tamiz.core.process import Map
from tamiz.evaluation.bootstrap import CorrectedGain, corrected_gain
from tamiz.evaluation.drift import drift_error
from tamiz.evaluation.goal import UNMET
lazy from tamiz.evaluation.drift import Timeline
lazy from tamiz.evaluation.search import Search, Vote

# More than the usual two, since the winner has the luckiest level of many.
_DRIFT_ERRORS = 2.5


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


def choose(
    search: Search,
    baselines: Search,
    blocks: np.ndarray,
    seed: int,
    timeline: Timeline | None = None,
    map_: Map = map,
    *,
    independent: bool = False,
) -> Choice:
    """Both searches are over the same validation rows, whose `blocks` are resampled whole.

    `independent` says that each block is one row, in no batch or order of time.
    """
    (winner, merit), (baseline, baseline_merit) = search.best(), baselines.best()
    gain = corrected_gain(search, baselines, blocks, seed, map_)
    if independent:
        gain = gain.for_all_rows()
    if timeline is not None:
        ours = winner.cast(search.predictions, search.confidences)
        theirs = baseline.cast(baselines.predictions, baselines.confidences)
        predictions, confidences = (np.stack(pair) for pair in zip(ours, theirs, strict=True))
        drift = drift_error(
            search.truth, search.goal.metric, predictions, confidences, timeline, seed
        )
        below, above = np.hypot(
            [gain.median - gain.lower, gain.upper - gain.median], _DRIFT_ERRORS * drift
        )
        gain = CorrectedGain(gain.median, gain.median - below, gain.median + above)
    unmet = search.truth.n_classes == 2 and search.goal.needs_hits and merit <= UNMET
    trusted = gain.lower > 0 and not unmet
    return Choice(winner, merit, baseline.members[0], baseline_merit, gain, trusted)
