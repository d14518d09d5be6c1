"""The probability above which an alarm is raised, and what the alarms then catch."""

from dataclasses import dataclass

import numpy as np

from tamiz.evaluation.goal import Goal, best_threshold

# By default an alarm is on for between these shares of a typical training year.
# The years after a great earthquake would take up any share of the whole.
_LEAST_TIME, _MOST_TIME = 0.02, 0.04
_FEWEST_PARTS = 5
_LATEST_PART = 0.25


@dataclass(frozen=True)
class AlarmRule:
    """How to set the threshold. An alarm lasts `horizon` days from the row that raised it.

    Examples
    --------
    >>> times, chances = np.arange(0.0, 100, 10), np.arange(10) / 10
    >>> rule = AlarmRule(Goal("balanced_accuracy"), horizon=5, share_of_time=0.1)
    >>> round(rule.threshold(times, chances, chances > 0.5, np.arange(10)), 2)
    0.75
    """

    goal: Goal
    horizon: float
    probability: float | None = None
    share_of_time: float | None = None

    def threshold(
        self, times: np.ndarray, chances: np.ndarray, y: np.ndarray, events: np.ndarray
    ) -> float:
        """From the training rows' times, probabilities, labels and target earthquakes."""
        if self.probability is not None:
            return self.probability
        if self.share_of_time is not None:
            return self._for_share(times, chances, self.share_of_time)
        # Rows within a horizon of each other count as one, so that no great sequence decides.
        ends = np.searchsorted(times, times + self.horizon, side="right")
        weight = 1 / (ends - np.searchsorted(times, times - self.horizon))
        best, _ = best_threshold(self.goal, chances, y, events, weight)
        if self.goal.needs_hits:
            return best
        years = max(round((times[-1] - times[0]) / 365.25), _FEWEST_PARTS)
        low, high = (self._for_share(times, chances, s, years) for s in (_MOST_TIME, _LEAST_TIME))
        # A catalog that has grown quieter would otherwise never reach the threshold again.
        late = times >= times[-1] - max(_LATEST_PART * np.ptp(times), 365.25)
        return min(max(best, low), high, self._for_share(times[late], chances[late], _LEAST_TIME))

    def _for_share(
        self, times: np.ndarray, chances: np.ndarray, share: float, parts: int = 1
    ) -> float:
        """The threshold whose time under alarm is nearest to a share, in the median part."""
        levels, length = np.unique(chances), (times[-1] - times[0] + self.horizon) / parts
        thresholds = np.append(levels[0] / 2, (levels[1:] + levels[:-1]) / 2)
        tried = thresholds[np.unique(np.linspace(0, len(levels) - 1, 500).astype(int))]

        def share_above(threshold: float) -> float:
            raised = times[chances > threshold]
            days = np.minimum(np.diff(raised, append=np.inf), self.horizon)
            part = ((raised - times[0]) / length).astype(int)
            return float(np.median(np.bincount(part, days, parts)) / length)

        return float(min(tried, key=lambda threshold: abs(share_above(threshold) - share)))


def alarm_periods(raised: np.ndarray, horizon: float) -> np.ndarray:
    """The start and length of each unbroken spell of alarms that were raised at these times."""
    starts = raised[np.diff(raised, prepend=-np.inf) > horizon]
    ends = raised[np.diff(raised, append=np.inf) > horizon] + horizon
    return np.column_stack([starts, ends - starts])
