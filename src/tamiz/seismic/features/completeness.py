"""Magnitude bins, the magnitude of completeness Mc, and the b-value."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.schema import from_days

# Magnitudes this close are equal. It covers values that were once stored in single precision.
TOLERANCE = 1e-5

_STEPS = (0.5, 0.25, 0.2, 0.1, 0.05, 0.01)
_BIN = 0.1
_NEAR_PEAK = 0.7
_PERIODS = 6
_PERIOD_EVENTS = 100
_NOTABLE_CHANGE = 0.45


def magnitude_step(magnitudes: np.ndarray) -> float:
    """The step `delta_m` to which most magnitudes are rounded, or 0 if they are not rounded."""
    for step in _STEPS:
        on_grid = np.abs(magnitudes - step * np.round(magnitudes / step)) < TOLERANCE
        # Many magnitudes rounded to 0.1 fall on a coarser grid by chance, so those need more.
        if on_grid.sum() > (0.9 if step > _BIN else 0.7) * len(magnitudes):
            return step
    return 0.0


def is_complete(magnitudes: np.ndarray, mc: float, delta_m: float) -> np.ndarray:
    """Which magnitudes are at least Mc less half a bin."""
    return magnitudes >= mc - delta_m / 2 - TOLERANCE


def lower_edge(magnitude: float, delta_m: float) -> float:
    """The smallest true magnitude that is reported as `magnitude` or more after rounding."""
    if delta_m == 0:
        return magnitude
    return (math.ceil((magnitude - TOLERANCE) / delta_m) - 0.5) * delta_m


def b_value(magnitudes: np.ndarray, mc: float, delta_m: float) -> float:
    """b = log10(e) / (mean magnitude - (Mc - delta_m / 2)), after Aki (1965) and Utsu (1966).

    Magnitudes below Mc are left out. The result is NaN if none lies above it.
    """
    excess = magnitudes[is_complete(magnitudes, mc, delta_m)] - lower_edge(
        mc - delta_m / 2, delta_m
    )
    if excess.sum() <= TOLERANCE:
        return math.nan
    return float(math.log10(math.e) / excess.mean())


class _Period(NamedTuple):
    mc: float
    events: np.ndarray


def estimate_mc(days: np.ndarray, magnitudes: np.ndarray) -> float:
    """The magnitude of completeness of the years in which the catalog is least complete."""
    if len(magnitudes) == 0:
        raise InputError("There are no events to estimate Mc from. Widen the zone or give --mc.")
    return _best_and_worst(days, magnitudes)[1].mc


def completeness_notice(days: np.ndarray, magnitudes: np.ndarray, mc: float) -> str | None:
    """A sentence on how completeness changes over time, or None if it holds steady."""
    if len(magnitudes) == 0:
        return None
    best, worst = _best_and_worst(days, magnitudes)
    if worst.mc - best.mc < _NOTABLE_CHANGE:
        return None
    change = (
        f"Completeness changes over time: the catalog is complete from about magnitude "
        f"{best.mc:g} in {_years(days[best.events])}, but only from {worst.mc:g} in "
        f"{_years(days[worst.events])}."
    )
    if mc < worst.mc - TOLERANCE:
        return f"{change} With Mc {mc:g}, some changes in activity may be changes in recording."
    return f"{change} Mc {mc:g} holds throughout."


def _best_and_worst(days: np.ndarray, magnitudes: np.ndarray) -> tuple[_Period, _Period]:
    """The most complete period, and the least complete ones pooled."""
    width = max(magnitude_step(magnitudes), _BIN)
    bins = np.floor((magnitudes + TOLERANCE) / width).astype(np.int64)
    lowest = bins.min()

    def period(events: np.ndarray) -> _Period:
        complete = lowest + _first_complete_bin(days[events], bins[events] - lowest)
        return _Period(round(float(complete * width), 2), events)

    periods = [period(events) for events in _split_by_calendar(days)]
    # The highest of several estimates is partly chance, so those near it are pooled.
    highest = max(mc for mc, _ in periods)
    poorest = [events for mc, events in periods if highest - mc < _NOTABLE_CHANGE]
    return min(periods, key=lambda found: found.mc), period(np.concatenate(poorest))


def _split_by_calendar(days: np.ndarray) -> list[np.ndarray]:
    """The events of periods of equal length, merged until each has enough."""
    order = np.argsort(days, kind="stable")
    edges = np.linspace(days.min(), days.max(), _PERIODS + 1)[1:-1]
    cuts = [0]
    for cut in np.searchsorted(days[order], edges):
        if min(cut - cuts[-1], len(days) - cut) >= _PERIOD_EVENTS:
            cuts.append(cut)
    return np.split(order, cuts[1:])


def _first_complete_bin(days: np.ndarray, bins: np.ndarray) -> int:
    """One above where the histogram first nears its peak: a steadier form of maximum curvature."""
    # Each day counts once, since the hours after a large earthquake miss many small ones.
    _, day, events_that_day = np.unique(np.floor(days), return_inverse=True, return_counts=True)
    counts = np.bincount(bins, weights=1 / events_that_day[day])
    smooth = np.convolve(np.pad(counts, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    first = int(np.argmax(smooth >= _NEAR_PEAK * smooth.max()))
    # A histogram that starts near its peak was cut at a threshold, and is complete from there.
    return first + 1 if first else 0


def _years(days: np.ndarray) -> str:
    first, last = from_days(days.min()).year, from_days(days.max()).year
    return str(first) if first == last else f"{first}–{last}"
