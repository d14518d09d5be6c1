"""The slow part of a series: a straight trend, and a level that wanders or fades.

    y = effects of the inputs + cycles + slope × time + level + noise
    next level = fading × (level + gain × the last surprise)

If the swings clearly grow with the level, as those of sales or traffic do, that holds for log y.
With a fading of 1 this is exponential smoothing, and with a gain of 1 too, a random walk.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
lazy from scipy.signal import lfilter

from tamiz.core.stored import stored

_GAINS = (0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 1.0)
_FADINGS = (1.0, 0.97, 0.9, 0.6)
# What each part must add to twice the log-likelihood. A random walk easily passes for a trend
# with a fading level, so those two are dear (Dickey and Fuller 1979).
_PRICE_OF_LEVEL, _PRICE_OF_FADING, _PRICE_OF_PART, _PRICE_OF_COLUMN = 5.0, 8.0, 7.0, 2.0
_PRICE_OF_LOG = 15.0
_SHORT_SERIES = 12  # with this few times, chance alone gives twice as much, so prices double
_FEWEST_TIMES = 8


@stored("slow-part")
@dataclass(frozen=True)
class SlowPart:
    """`past` is its value at each of `times`, measured from the `level` reached after the last.

    `gain` is 0 if there is no level, and `cyclic` says whether a cycle was worth its price.
    With a `scale`, it is that of `scale` × log y.
    """

    times: np.ndarray
    past: np.ndarray
    slope: float
    level: float
    gain: float
    fading: float
    cyclic: bool
    scale: float = 0.0

    def removed(self, y: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The target as it would be at the level that the series has reached."""
        if self.scale:
            return y / self._factor(times)
        return (y - self._at(times)).clip(0 if y.min() >= 0 else -np.inf)

    def restored(self, y: np.ndarray, times: np.ndarray) -> np.ndarray:
        return y * self._factor(times) if self.scale else y + self._at(times)

    def _factor(self, times: np.ndarray) -> np.ndarray:
        # Growth goes on at its latest pace, since compound growth seldom lasts.
        change = self._at(times) / self.scale
        growing = (times > self.times[-1]) & (change > 0)
        return np.where(growing, 1 + change, np.exp(change.clip(max=50)))

    def _at(self, times: np.ndarray) -> np.ndarray:
        ahead = np.maximum(times - self.times[-1], 0)
        steps = ahead / np.median(np.diff(self.times))
        future = self.slope * ahead + self.level * (self.fading**steps - 1)
        return np.where(ahead > 0, future, np.interp(times, self.times, self.past))


def slow_part(
    times: np.ndarray, y: np.ndarray, inputs: np.ndarray, cycles: list[float]
) -> SlowPart | None:
    """None unless the rows clearly show a trend, a level, or a cycle of one of these lengths."""
    cost, plain = _cheapest(times, y, inputs, cycles)
    if plain is None or y.min() <= 0 or len(y) >= 2 * len(plain.times):
        return plain
    # Times the geometric mean, the two likelihoods can be compared (Box and Cox 1964).
    scale = float(np.exp(np.log(y).mean()))
    log_cost, logged = _cheapest(times, scale * np.log(y), inputs, cycles)
    if logged is None or log_cost + _PRICE_OF_LOG >= cost:
        return plain
    # Young series grow fastest, so the whole span's rate overstates that of a mature one.
    late = slice(-max(len(logged.times) // 3, 2), None)
    lately = np.polyfit(logged.times[late], logged.past[late], 1)[0]
    return replace(logged, scale=scale, slope=float(np.median([0, lately, logged.slope])))


def _cheapest(
    times: np.ndarray, y: np.ndarray, inputs: np.ndarray, cycles: list[float]
) -> tuple[float, SlowPart | None]:
    times, y, inputs = _by_time(times, y, inputs)
    if len(times) < _FEWEST_TIMES or not np.ptp(y):
        return np.inf, None
    parts = [((times - times[-1]) / np.ptp(times))[:, None]]
    for length in cycles:
        angles = 2 * np.pi * np.outer(times / length, [1, 2, 3] if len(times) > 60 else [1])
        parts.append(np.hstack([np.sin(angles), np.cos(angles)]))
    table = np.column_stack([*parts, np.ones(len(y)), inputs, y - y.mean()])
    part_of = np.full(table.shape[1] - 1, -1)
    part_of[: sum(p.shape[1] for p in parts)] = [i for i, p in enumerate(parts) for _ in p.T]
    fits = {
        (gain, fading): _fit(_surprises(table, gain, fading), part_of)
        for gain, fading in [(0.0, 1.0), *product(_GAINS, _FADINGS)]
    }
    cost, gain, fading = min(
        (cost + _PRICE_OF_LEVEL * (gain > 0) + _PRICE_OF_FADING * (fading < 1), gain, fading)
        for (gain, fading), (cost, _) in fits.items()
    )
    weights = fits[gain, fading][1]
    cyclic = bool(weights[part_of > 0].any())
    if not (gain or weights[0] or cyclic):
        return cost, None
    rest = table[:, -1] - table[:, :-1] @ weights
    surprises = _surprises(rest, gain, fading)
    level = float(rest[-1] - (1 - gain) * surprises[-1])
    past = rest - surprises - level + weights[0] * table[:, 0]
    slope = float(weights[0] / np.ptp(times))
    return cost, SlowPart(times, past, slope, level, gain, fading, cyclic)


def _by_time(
    times: np.ndarray, y: np.ndarray, inputs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The means at each time, with only as many inputs as so few times can bear."""
    distinct, at, counts = np.unique(times, return_inverse=True, return_counts=True)
    table = np.column_stack([y, inputs])
    means = np.column_stack([np.bincount(at, column) / counts for column in table.T])
    if len(y) >= 2 * len(distinct):
        # Rows of one time share its level, so they show the inputs' effects directly.
        within = table - means[at]
        means[:, 0] -= means[:, 1:] @ np.linalg.lstsq(within[:, 1:], within[:, 0], rcond=1e-6)[0]
        means = means[:, np.r_[True, np.abs(within[:, 1:]).max(axis=0, initial=0) < 1e-9]]
    changes = np.diff(means, axis=0)
    strength = np.abs(changes[:, 0] @ changes[:, 1:]) / (
        np.linalg.norm(changes[:, 1:], axis=0) + 1e-9
    )
    return distinct, means[:, 0], means[:, 1:][:, np.argsort(-strength)[: len(distinct) // 6]]


def _surprises(series: np.ndarray, gain: float, fading: float) -> np.ndarray:
    """What the level so far does not foresee, down each column."""
    return lfilter([1, -fading], [1, -fading * (1 - gain)], series, axis=0) if gain else series


def _fit(table: np.ndarray, part_of: np.ndarray) -> tuple[float, np.ndarray]:
    """Least squares for the last column, less each part that is not worth its price.

    Returns the cost, which is less for a better fit, and a weight for each other column.
    """
    gram, n = table.T @ table, len(table)

    def solve(kept: np.ndarray) -> tuple[float, np.ndarray]:
        weights = np.zeros(len(kept))
        square = gram[:-1, :-1][np.ix_(kept, kept)]
        weights[kept] = np.linalg.solve(square + 1e-8 * np.eye(len(square)), gram[:-1, -1][kept])
        left = max(gram[-1, -1] - weights @ gram[:-1, -1], 1e-12 * gram[-1, -1])
        priced = part_of[kept & (part_of >= 0)]
        price = _PRICE_OF_PART * len(set(priced)) + _PRICE_OF_COLUMN * len(priced)
        return n * np.log(left) + price * (1 + _SHORT_SERIES / n), weights

    kept = np.ones(len(part_of), bool)
    best = solve(kept)
    for part in range(part_of.max(), -1, -1):
        if (without := solve(kept & (part_of != part)))[0] < best[0]:
            best, kept = without, kept & (part_of != part)
    return best
