"""What a study asks of an alarm, and the threshold that serves it best."""

from dataclasses import dataclass

import numpy as np

from tamiz.evaluation.metrics import COUNT_METRICS, Counts, tied_runs

MIN_HITS = 5
"""Distinct events that an alarm must catch before its PPV counts: one lucky alarm has PPV 1."""

UNMET = -2.0
"""Merits at or below this belong to alarms that miss the goal's conditions."""


@dataclass(frozen=True)
class Goal:
    """A metric to do well on and, optionally, the least PPV that is acceptable."""

    metric: str
    min_ppv: float | None = None

    @property
    def needs_hits(self) -> bool:
        return self.min_ppv is not None or self.metric in ("ppv", "overall")

    def merit(
        self, counts: Counts, hits: np.ndarray, value: np.ndarray | None = None
    ) -> np.ndarray:
        """Higher is better: the metric (or `value`), with alarms that miss a condition last.

        Among those, enough hits come first and then the highest PPV.
        """
        if value is None:
            metric = self.metric if self.metric in COUNT_METRICS else "balanced_accuracy"
            value = counts.score(metric, or_chance=True)
        merit = np.where(np.isnan(value), -np.inf, value)
        if not self.needs_hits:
            return merit
        ppv = np.nan_to_num(counts.score("ppv"))
        merit = np.where(ppv >= (self.min_ppv or 0), merit, UNMET - 1 + ppv)
        return np.where(hits >= MIN_HITS, merit, UNMET - 3 + ppv * hits / MIN_HITS)


def best_threshold(
    goal: Goal,
    confidence: np.ndarray,
    y: np.ndarray,
    events: np.ndarray | None = None,
    weight: np.ndarray | None = None,
) -> tuple[float, float]:
    """The threshold above which to alarm, and its merit.

    `events` numbers the event behind each positive row; without it each row is its own.
    """
    weight = np.ones(len(y)) if weight is None else weight
    order, starts = tied_runs(confidence)
    levels = confidence[order[starts]].astype(float)
    tp, fp = (
        np.add.reduceat((weight * (y == c))[order], starts).cumsum(dtype=float) for c in (1, 0)
    )
    hits = tp
    if goal.needs_hits and events is not None:
        caught = order[(y[order] == 1) & (weight[order] > 0)]
        peaks = np.sort(confidence[caught[np.unique(events[caught], return_index=True)[1]]])
        hits = len(peaks) - np.searchsorted(peaks, levels)
    merit = goal.merit(Counts.of_alarms(tp, fp, tp[-1], fp[-1]), hits)
    best = int(merit.argmax())
    below = levels[best + 1] if best + 1 < len(levels) else levels[best] - 1
    return float((levels[best] + below) / 2), float(merit[best])
