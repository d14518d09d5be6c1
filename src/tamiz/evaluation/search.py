"""Choosing a model, or a vote among models, from stored validation predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tamiz.core.stored import stored
from tamiz.evaluation.blend import Blender, class_scores, tilted
from tamiz.evaluation.goal import Goal, best_threshold
from tamiz.evaluation.lead import ADDITIVE, lead_in_errors
from tamiz.evaluation.metrics import COUNT_METRICS, Counts, Truth, direction

POOL = 10
MAX_MEMBERS = 7


@stored("vote")
@dataclass(frozen=True)
class Vote:
    """One model, or several together.

    An "intersection" or "mixture" alarms when the weights of the members that alarm exceed
    `threshold`. A "blend" is the weighted mean of their predicted numbers, or of their
    probabilities times their `tilts`; of two classes, it alarms above `threshold`.
    """

    kind: str
    members: tuple[int, ...]
    weights: tuple[float, ...] = (1.0,)
    threshold: float = 0.5
    tilts: tuple[tuple[float, ...], ...] = ()

    @classmethod
    def single(cls, member: int) -> Vote:
        return cls("single", (member,))

    @classmethod
    def intersection(cls, members: tuple[int, ...]) -> Vote:
        if len(members) == 1:
            return cls.single(members[0])
        return cls("intersection", members, (1.0,) * len(members), len(members) - 0.5)

    def combine(
        self, predictions: np.ndarray, confidences: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Predictions and confidences from the members' own, of shape (n_members, n_rows)."""
        weights, total = np.array(self.weights), sum(self.weights)
        if self.kind != "blend":
            support = _support(weights, predictions)
            return (support > self.threshold).astype(predictions.dtype), support / total
        n_classes = len(self.tilts[0])
        if not n_classes:
            return weights @ predictions / total, confidences[0]
        scores = tilted(class_scores(confidences, n_classes), np.array(self.tilts))
        proba = np.tensordot((weights / total).astype(scores.dtype), scores, 1)
        if n_classes > 2:
            return proba.argmax(axis=1).astype(predictions.dtype), proba
        return (proba[:, 1].astype(float) > self.threshold).astype(predictions.dtype), proba[:, 1]

    def cast(
        self, predictions: np.ndarray, confidences: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Predictions and confidences from those of all models."""
        if self.kind == "single":
            return predictions[self.members[0]], confidences[self.members[0]]
        return self.combine(predictions[list(self.members)], confidences[list(self.members)])


def _support(weights: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    # Rounded, so that the order of summing cannot move a row across the threshold.
    return np.round(weights @ alarms, 6)


class Search:
    """The whole choice among some models, repeatable under any weighting of the rows.

    Parameters
    ----------
    predictions, confidences : arrays of shape (n_models, n_rows)
    events : for each positive row, the event behind it; None if each row is its own.
    votes : whether intersections and a weighted mixture compete with single models.
    balanced : if given, a blend competes too. See `Blender`.
    favoured : the models that are strong on most tables. The blend is then of these alone, and wins
        unless another candidate leads it by more than the luckiest of so many would.
    handicaps : for numbers, the share of its error by which each model must beat the others.
    """

    def __init__(
        self,
        goal: Goal,
        truth: Truth,
        predictions: np.ndarray,
        confidences: np.ndarray,
        events: np.ndarray | None = None,
        *,
        votes: bool = True,
        balanced: np.ndarray | None = None,
        favoured: np.ndarray | None = None,
        handicaps: np.ndarray | float = 0.0,
    ) -> None:
        self.handicaps = handicaps
        self.goal, self.truth, self.events = goal, truth, events
        self.predictions, self.confidences = predictions, confidences
        self.votes = votes and truth.n_classes == 2 and goal.metric in COUNT_METRICS
        self._blender, self._luck = None, 0.0
        if favoured is None or not favoured.any() or goal.needs_hits or goal.metric not in ADDITIVE:
            favoured = np.ones(len(predictions), bool)
        if balanced is not None and len(predictions) > 1:
            self._blender = Blender(
                goal.metric, truth, predictions, confidences, balanced, np.flatnonzero(favoured)
            )
            # About the largest of so many standard normal values.
            self._luck = np.sqrt(2 * np.log1p(np.count_nonzero(~favoured)))

    def best(self) -> tuple[Vote, float]:
        """The winner on the rows as they are, and its merit."""
        return next(self.winners(np.ones((1, len(self.truth.y)))))

    def merits(self) -> np.ndarray:
        """Each single model's, on the rows as they are. More is better."""
        return self._merits(self.predictions, self.confidences, np.ones((1, len(self.truth.y))))[0][
            0
        ]

    def finalists(self) -> list[tuple[Vote, float]]:
        """The best single model, intersection, mixture and blend, with their merits."""
        return next(self._finalists(np.ones((1, len(self.truth.y)))))

    def winners(self, weights: np.ndarray) -> Iterator[tuple[Vote, float]]:
        """The winner under each row of `weights`. The simpler wins a tie."""
        for finalists, weight in zip(self._finalists(weights), weights, strict=True):
            best, blend = max(finalists, key=lambda finalist: round(finalist[1], 12)), finalists[-1]
            by_luck = (
                self._luck and best[1] > blend[1] and not self._leads(best[0], blend[0], weight)
            )
            yield blend if by_luck else best

    def _leads(self, vote: Vote, other: Vote, weight: np.ndarray) -> bool:
        ours, theirs = (each.cast(self.predictions, self.confidences)[0] for each in (vote, other))
        return lead_in_errors(self.truth, self.goal.metric, ours, theirs, weight) > self._luck

    def value(self, vote: Vote, weight: np.ndarray) -> float:
        """The metric of a vote under one weighting, signed so that more is better."""
        prediction, confidence = vote.cast(self.predictions, self.confidences)
        metric = self.goal.metric
        score = self.truth.score(
            metric, prediction[None], confidence[None], weight[None], or_chance=True
        )
        return direction(metric) * float(score[0, 0])

    def _finalists(self, weights: np.ndarray) -> Iterator[list[tuple[Vote, float]]]:
        merits, accuracies = self._merits(self.predictions, self.confidences, weights)
        for weight, merit, accuracy in zip(weights, merits, accuracies, strict=True):
            finalists = [(Vote.single(int(merit.argmax())), float(merit.max()))]
            if self.votes and len(self._distinct) > 1:
                ranked = np.argsort(-accuracy[self._distinct], kind="stable")
                pool = self._distinct[ranked[:POOL]]
                finalists.append(self._intersection(pool, weight))
                if len(pool) > 2:
                    finalists.append(self._mixture(pool, accuracy[pool], weight))
            yield finalists + self._blend(weight)

    def _merits(
        self, predictions: np.ndarray, confidences: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each model's merit and, for two classes, its balanced accuracy."""
        metric, value = self.goal.metric, None
        if self.truth.n_classes != 2 or metric not in COUNT_METRICS:
            value = direction(metric) * self.truth.score(
                metric, predictions, confidences, weights, or_chance=True
            )
            if self.truth.n_classes != 2:
                merit = value - self.handicaps * np.abs(value)
                return np.where(np.isnan(merit), -np.inf, merit), value
        counts = self.truth.counts(predictions, weights)
        hits = counts.tp
        if self.goal.needs_hits and self.events is not None:
            hits = np.stack([self._events_hit(predictions, weight) for weight in weights])
        accuracy = np.nan_to_num(counts.score("balanced_accuracy"), nan=0.5)
        return self.goal.merit(counts, hits, value), accuracy

    def _events_hit(self, predictions: np.ndarray, weight: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero((self.truth.y == 1) & (weight > 0))
        return events_hit(predictions[:, rows], np.asarray(self.events)[rows])

    @cached_property
    def _distinct(self) -> np.ndarray:
        return distinct_models(self.predictions)

    def _blend(self, weight: np.ndarray) -> list[tuple[Vote, float]]:
        """The blend, which may be of one model, and its merit."""
        if self._blender is None:
            return []
        members, counts = self._blender.select(weight)
        tilts = tuple(map(tuple, self._blender.tilts[members].tolist()))
        vote = Vote("blend", tuple(members.tolist()), tuple(counts.tolist()), tilts=tilts)
        if len(members) < 2:
            if not self._luck:
                return []
            vote = Vote.single(int(members[0]))
        prediction, confidence = vote.cast(self.predictions, self.confidences)
        # A half is the right threshold for these two metrics, and has no noise.
        suited = self.goal.metric in ("accuracy", "balanced_accuracy") and not self.goal.needs_hits
        if self.truth.n_classes == 2 and self.goal.metric in COUNT_METRICS and not suited:
            level, merit = best_threshold(self.goal, confidence, self.truth.y, self.events, weight)
            return [(replace(vote, threshold=level), merit)]
        merits = self._merits(prediction[None], confidence[None], weight[None])[0]
        return [(vote, float(merits[0, 0]))]

    def _intersection(self, pool: np.ndarray, weight: np.ndarray) -> tuple[Vote, float]:
        """Tries every subset of the pool, by counting rows per pattern of alarms."""
        y, n_subsets = self.truth.y, 1 << len(pool)
        patterns = (2.0 ** np.arange(len(pool)) @ self.predictions[pool]).astype(np.intp)
        tally = np.bincount(patterns + n_subsets * y, weight, 2 * n_subsets).reshape(2, -1)
        fp, tp = _over_supersets(tally)
        hits = tp
        if self.goal.needs_hits and self.events is not None:
            rows = (y == 1) & (weight > 0)
            events, event = np.unique(self.events[rows], return_inverse=True)
            seen = np.zeros((len(events), n_subsets), dtype=bool)
            seen[event, patterns[rows]] = True
            hits = _over_supersets(seen).sum(axis=0)
        merit = self.goal.merit(Counts.of_alarms(tp, fp, tp[0], fp[0]), hits)
        sizes = np.bitwise_count(np.arange(n_subsets))
        allowed = np.flatnonzero((sizes >= 2) & (sizes <= MAX_MEMBERS))
        tied = allowed[merit[allowed] == merit[allowed].max()]
        best = tied[sizes[tied].argmin()]
        members = tuple(int(member) for bit, member in enumerate(pool) if best >> bit & 1)
        return Vote.intersection(members), float(merit[best])

    def _mixture(
        self, pool: np.ndarray, accuracy: np.ndarray, weight: np.ndarray
    ) -> tuple[Vote, float]:
        """Members weigh their log-odds of being right, as is best for independent experts."""
        accuracy = np.clip(accuracy, 0.501, 0.99)
        say = np.round(np.log(accuracy / (1 - accuracy)), 3)
        support = _support(say, self.predictions[pool])
        threshold, merit = best_threshold(self.goal, support, self.truth.y, self.events, weight)
        return Vote("mixture", tuple(pool.tolist()), tuple(say.tolist()), threshold), merit


def _over_supersets(table: np.ndarray) -> np.ndarray:
    """In place: each column, read as a bit set, takes in the columns that contain it."""
    for bit in range(table.shape[1].bit_length() - 1):
        halves = table.reshape(-1, 2, 1 << bit)
        halves[:, 0] += halves[:, 1]
    return table


def distinct_models(alarms: np.ndarray) -> np.ndarray:
    """The positions of the models whose alarms differ from those of all earlier ones."""
    first: dict[bytes, int] = {}
    for model, packed in enumerate(np.packbits(alarms.astype(bool), axis=1)):
        first.setdefault(packed.tobytes(), model)
    return np.array(list(first.values()))


def events_hit(alarms: np.ndarray, events: np.ndarray) -> np.ndarray:
    """For each model, how many distinct events have an alarm on one of their rows."""
    if not len(events):
        return np.zeros(len(alarms))
    order = np.argsort(events, kind="stable")
    starts = np.unique(events[order], return_index=True)[1]
    return np.maximum.reduceat(alarms[:, order], starts, axis=1).sum(axis=1)
