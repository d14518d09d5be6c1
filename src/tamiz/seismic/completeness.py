"""The magnitude of completeness Mc, and how it changes through time."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
lazy import pandas as pd

from tamiz.core.schema import to_days
from tamiz.seismic.features.completeness import TOLERANCE, is_complete, lower_edge, magnitude_step

NOTABLE_CHANGE = 0.25
"""Estimates of Mc that differ by less than this may differ by chance."""

_BIN = 0.1
_NEAR_PEAK = 0.7
_MARGIN = 0.2
_STABLE_EVENTS = 50
# b may lie this far below its mean over so many bins: in standard errors, or as a share of b.
_STABILITY = ((5, 1.25, 0.04), (10, 3.0, 0.1))
_MOST_RAISED = 8
_PERIOD_EVENTS = 150
_FEWEST_YEARS = 3


@dataclass(frozen=True)
class BValue:
    """Gutenberg and Richter's b above `mc`, with its standard error. Both are NaN if unknown."""

    mc: float
    b: float
    error: float
    n_events: int

    @classmethod
    def of(cls, magnitudes: np.ndarray, mc: float, delta_m: float) -> BValue:
        """By maximum likelihood (Aki 1965, Utsu 1966), with Shi and Bolt's (1982) error.

        Examples
        --------
        >>> magnitudes = 3 + np.random.default_rng(0).exponential(1 / np.log(10), 10_000)
        >>> found = BValue.of(magnitudes, mc=3.0, delta_m=0.0)
        >>> f"{found.b:.2f} ± {found.error:.2f}"
        '1.01 ± 0.01'
        """
        floor = lower_edge(mc - delta_m / 2, delta_m)
        excess = magnitudes[is_complete(magnitudes, mc, delta_m)] - floor
        if len(excess) < 2 or excess.sum() <= TOLERANCE:
            return cls(mc, math.nan, math.nan, len(excess))
        b = math.log10(math.e) / float(excess.mean())
        error = math.log(10) * b**2 * float(excess.std()) / math.sqrt(len(excess) - 1)
        return cls(mc, b, error, len(excess))


@dataclass(frozen=True)
class Period:
    """The days from `start` to `end`, in which the catalog is complete from about `mc`."""

    start: float
    end: float
    mc: float


def stable_mc(magnitudes: np.ndarray, at_least: float = -math.inf) -> float:
    """The first magnitude past the histogram's peak above which b no longer rises.

    Missing small events make b too low, so Mc is raised until b is stable (Cao and Gao 2002;
    Woessner and Wiemer 2005).
    """
    step = magnitude_step(magnitudes)
    width, first = max(step, _BIN), max(_peak_mc(magnitudes, step), at_least)
    slopes = [
        BValue.of(magnitudes, round(first + i * width, 2), step) for i in range(_MOST_RAISED + 10)
    ]
    raised = next((i for i in range(_MOST_RAISED) if not _rises(slopes[i:])), _MOST_RAISED)
    return slopes[raised].mc


def _rises(slopes: list[BValue]) -> bool:
    """Whether the first b is below the mean of those at higher magnitudes."""
    here, known = slopes[0], [s.b for s in slopes if s.n_events >= _STABLE_EVENTS / 2]
    if here.n_events < _STABLE_EVENTS:
        return False
    return any(
        np.mean(known[:bins]) - here.b > max(errors * here.error, share * here.b)
        for bins, errors, share in _STABILITY
    )


def _peak_mc(magnitudes: np.ndarray, step: float) -> float:
    """Where the histogram first nears its peak, plus the customary 0.2 (Wiemer and Wyss 2000)."""
    width = max(step, _BIN)
    bins = np.floor((magnitudes + TOLERANCE) / width).astype(np.int64)
    counts = np.bincount(bins - bins.min())
    smooth = np.convolve(np.pad(counts, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    first = int(np.argmax(smooth >= _NEAR_PEAK * smooth.max()))
    # A histogram that starts near its peak was cut at a threshold, and may be complete from there.
    margin = min(first, math.ceil(_MARGIN / width))
    return round(float((bins.min() + first + margin) * width), 2)


def in_calm(days: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """Which events do not come just after a large one, when small ones are missed for a while.

    That while is a day for an earthquake 2.5 above the usual size, and a month at most.
    """
    above = magnitudes - np.median(magnitudes)
    blind = np.where(above >= 1.5, np.minimum(10 ** (0.75 * (above - 2.5)), 30.0), 0.0)
    calm = days >= np.append(-np.inf, np.maximum.accumulate(days + blind)[:-1])
    # A catalog of one sequence has little else to judge by.
    return calm if calm.sum() >= min(_PERIOD_EVENTS, len(calm) / 2) else np.ones_like(calm)


class Recording:
    """How completely some events were recorded, year by year.

    Parameters
    ----------
    events : DataFrame
        At least one, oldest first, small ones included.

    Attributes
    ----------
    periods : list of Period
        Calendar years, or twelfths of a short catalog, merged until each has 150 events. No
        period's Mc is below one that the catalog states for it.
    """

    def __init__(self, events: pd.DataFrame) -> None:
        days, magnitudes = to_days(events["time"]), events["magnitude"].to_numpy(float)
        first, last, calm = float(days[0]), float(days[-1]), in_calm(days, magnitudes)
        days, magnitudes = days[calm], magnitudes[calm]
        edges = new_years(first, last)
        if len(edges) < _FEWEST_YEARS:
            edges = np.linspace(first, last, 13)[1:-1]
        cuts, bounds = [0], [first]
        for edge, cut in zip(edges, np.searchsorted(days, edges), strict=True):
            before, after = magnitudes[cuts[-1] : cut], magnitudes[cut:]
            enough = len(after) >= _PERIOD_EVENTS or _stopped_listing(before, after)
            if len(before) >= _PERIOD_EVENTS and enough:
                cuts.append(cut)
                bounds.append(float(edge))
        self._parts = np.split(magnitudes, cuts[1:])
        levels = _without_lone_steps(np.array([stable_mc(part) for part in self._parts]))
        if "mc_current" in events:
            # A stated Mc may also rise for some hours after an earthquake, which is modelled apart.
            stated = events["mc_current"][calm]
            usual = [stated.iloc[i:j].quantile(0.75) for i, j in pairwise([*cuts, len(days)])]
            levels = np.fmax(levels, np.round(usual, 2))
        spans = pairwise([*bounds, last])
        self.periods = [Period(*span, mc) for span, mc in zip(spans, levels.tolist(), strict=True)]

    def mc_from(self, first: int) -> float:
        """The Mc that holds from this period on: that of the poorest periods, pooled."""
        levels, parts = np.array([p.mc for p in self.periods[first:]]), self._parts[first:]
        poorest = np.flatnonzero(levels > levels.max() - 2 * NOTABLE_CHANGE)
        return stable_mc(np.concatenate([parts[i] for i in poorest]), float(levels.max()))

    def count_from(self, first: int, mc: float) -> int:
        """The events of `mc` or more from this period on, but for those just after large ones."""
        return sum(int(np.sum(part >= mc - TOLERANCE)) for part in self._parts[first:])


def _without_lone_steps(own: np.ndarray) -> np.ndarray:
    """Each period's Mc, without the lone highs and lows that chance gives."""
    if len(own) < 3:
        return own
    # The first and last periods have one neighbour, so a notable step there is believed.
    ends = [a if a - b > 2 * NOTABLE_CHANGE else min(a, b) for a, b in (own[:2], own[:-3:-1])]
    return np.r_[ends[0], np.median([own[:-2], own[1:-1], own[2:]], axis=0), ends[1]]


def _stopped_listing(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether a catalog's few latest events show that it no longer lists the small ones."""
    if min(len(before), len(after)) < _STABLE_EVENTS / 2:
        return False
    return bool(np.quantile(after, 0.25) - np.quantile(before, 0.25) > 2 * NOTABLE_CHANGE)


def new_years(first: float, last: float) -> np.ndarray:
    """Each 1 January after day `first` and up to day `last`, in days since 1970."""
    years = np.floor([first, last]).astype("datetime64[D]").astype("datetime64[Y]")
    return (np.arange(*years) + np.timedelta64(1, "Y")).astype("datetime64[D]").astype(float)
