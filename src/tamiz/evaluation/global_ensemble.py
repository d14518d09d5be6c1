"""One intersection for all data sets (Fernández-Gómez et al. 2017), from validation rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tamiz.evaluation.goal import Goal
from tamiz.evaluation.ranking import ranks
from tamiz.evaluation.search import distinct_models, events_hit
lazy from tamiz.evaluation.metrics import Truth

MAX_SURVIVORS = 15
_MAX_ROUNDS = 6


@dataclass(frozen=True)
class ValidationAlarms:
    """One data set's validation rows: what happened, and every model's alarms."""

    truth: Truth
    alarms: np.ndarray
    events: np.ndarray | None

    def alarms_of(self, teams: list[tuple[int, ...]]) -> np.ndarray:
        return np.stack([self.alarms[list(team)].min(axis=0) for team in teams])

    def scores(self, teams: list[tuple[int, ...]], goal: Goal) -> np.ndarray:
        """An alarm that misses the goal's conditions scores 0, since scores are averaged."""
        alarms, positive = self.alarms_of(teams), self.truth.y == 1
        counts = self.truth.counts(alarms)
        hits = counts.tp
        if self.events is not None:
            hits = events_hit(alarms[:, positive], self.events[positive])
        return np.maximum(goal.merit(counts, hits)[0], 0)


def best_third(mean_ranks: np.ndarray) -> np.ndarray:
    """Positions, best first, of those in the best third of the rank scale; at least two.

    On the original's scale, where a higher rank is better, the cut is at two thirds of the count.
    """
    order = np.argsort(mean_ranks, kind="stable")
    passed = int((mean_ranks <= len(mean_ranks) / 3 + 1).sum())
    return order[: max(passed, 2)]


def global_ensemble(
    datasets: Sequence[ValidationAlarms], min_ppv: float | None = None
) -> tuple[tuple[int, ...], list[dict[str, float]]]:
    """The members of the ensemble, and a log of the rounds that led to it.

    Models are ranked by balanced accuracy. The best third are paired, the pairs ranked by
    `overall`, and so on while the leader's mean `overall` improves.
    """
    overall = Goal("overall", min_ppv)
    teams: list[tuple[int, ...]] = [(model,) for model in range(len(datasets[0].alarms))]
    leader: tuple[int, ...] = ()
    rounds: list[dict[str, float]] = []
    best, goal = -np.inf, Goal("balanced_accuracy")
    while teams and len(rounds) < _MAX_ROUNDS:
        mean_ranks = ranks(np.stack([dataset.scores(teams, goal) for dataset in datasets])).mean(
            axis=0
        )
        passed = [teams[i] for i in best_third(mean_ranks)]
        score = float(np.mean([dataset.scores(passed[:1], overall) for dataset in datasets]))
        alarms = np.concatenate([dataset.alarms_of(passed) for dataset in datasets], axis=1)
        kept = [passed[i] for i in distinct_models(alarms)[:MAX_SURVIVORS]]
        rounds.append(
            {"candidates": len(teams), "passed": len(passed), "kept": len(kept), "overall": score}
        )
        if score <= best:
            break
        leader, best, goal = passed[0], score, overall
        teams = list(dict.fromkeys(tuple(sorted({*a, *b})) for a, b in combinations(kept, 2)))
    return leader, rounds
