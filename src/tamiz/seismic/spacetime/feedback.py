"""Ratios of the events that came to those expected, which keep a frozen model's rate in step.

Every moment is in one state of each of four kinds, and its rate is multiplied by those states'
ratios. So the rate follows a sequence unlike any before, a network that has grown quicker to see
again, and the seconds after each event in which no other is listed.
"""

from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled

# The edges of the states: of the lag since the last event, that event's magnitude above the floor,
# the threshold of completeness, and the rate as a multiple of the usual one.
_LAGS = np.array([2, 8, 32, 128]) / 86_400
_SIZES = np.array([0.3, 1.0])
_THRESHOLDS = np.array([1e-9, 0.2, 0.5, 1.0])
_LEVELS = np.exp(np.arange(-1.0, 11.0))
# Each kind remembers about so many events, and starts from so many that came as expected.
_MEMORIES = np.array([50.0, 10_000.0, 2_000.0, 300.0])
_PRIORS = np.array([50.0, 10.0, 15.0, 30.0])


class Feedback(NamedTuple):
    """The factor is `ratios[i + 1]` after `edges[i]` and up to the next edge, and 1 before any."""

    edges: np.ndarray
    ratios: np.ndarray

    def at(self, times: np.ndarray) -> np.ndarray:
        """The factor at these times, from earlier events alone."""
        return self.ratios[np.searchsorted(self.edges, times)]


NO_FEEDBACK = Feedback(np.zeros(0), np.ones(1))


def changes_of_lag(days: np.ndarray) -> np.ndarray:
    """The times at which the lag since the last event enters another state."""
    gaps = np.diff(days, append=np.inf)
    return np.concatenate([days[gaps > lag] + lag for lag in _LAGS])


def follow(
    days: np.ndarray,
    excess: np.ndarray,
    edges: np.ndarray,
    expected: np.ndarray,
    thresholds: np.ndarray,
    levels: np.ndarray,
) -> Feedback:
    """Go through the steps of time that begin at `edges`, among which is every event's day.

    `expected` is the number of events that the kernels expect in each step. `thresholds` and
    `levels`, the rate as a multiple of the usual one, are those at its beginning.
    """
    seen = np.searchsorted(days, edges, side="right")
    # An edge that was made by adding a lag may fall short of it by a rounding error.
    lag = np.digitize(edges - days[seen - 1], 0.99 * _LAGS)
    states = (
        np.zeros(len(edges), np.int8),
        lag * (len(_SIZES) + 1) + np.digitize(excess[seen - 1], _SIZES),
        np.digitize(thresholds, _THRESHOLDS),
        np.digitize(levels, _LEVELS),
    )
    table, came = np.stack(states, axis=1, dtype=np.int8), np.diff(seen, append=seen[-1])
    return Feedback(edges, np.append(1, _ratios(table, expected, came)))


@compiled
def _ratios(states: np.ndarray, expected: np.ndarray, came: np.ndarray) -> np.ndarray:
    n_kinds = states.shape[1]
    counted, due = np.zeros((n_kinds, states.max() + 1)), np.zeros((n_kinds, states.max() + 1))
    own, ratios = np.ones_like(due), np.ones(len(states))
    for i in range(len(states)):
        for kind in range(n_kinds):
            ratios[i] *= own[kind, states[i, kind]]
        for kind in range(n_kinds):
            # Each kind answers only for what the others leave unexplained.
            state = states[i, kind]
            due[kind, state] += expected[i] * ratios[i] / own[kind, state]
            counted[kind, state] += came[i]
        if came[i]:
            for kind in range(n_kinds):
                kept, prior = (1 - 1 / _MEMORIES[kind]) ** came[i], _PRIORS[kind]
                for state in range(due.shape[1]):
                    own[kind, state] = (counted[kind, state] + prior) / (due[kind, state] + prior)
                    counted[kind, state] *= kept
                    due[kind, state] *= kept
    return ratios
