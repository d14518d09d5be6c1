"""Magnitude bins, the magnitude of completeness Mc, and the b-value."""

from __future__ import annotations

import math

import numpy as np

from tamiz.errors import InputError
from tamiz.tables.schema import from_days

# Magnitudes this close are equal. It covers values that were once stored in single precision.
TOLERANCE = 1e-5

_STEPS = (0.5, 0.25, 0.2, 0.1, 0.05, 0.01)
_BIN = 0.1
_NEAR_PEAK = 0.7
_CURVATURE_CORRECTION = 0.2
_PERIODS = 6
_PERIOD_EVENTS = 100
_NOTABLE_CHANGE = 0.4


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


def estimate_mc(days: np.ndarray, magnitudes: np.ndarray) -> float:
    """The magnitude above which the catalog is complete in each of its periods."""
    if len(magnitudes) == 0:
        raise InputError("There are no events to estimate Mc from. Widen the zone or give --mc.")
    return max(mc for _, mc in _mc_by_period(days, magnitudes))


def completeness_notice(days: np.ndarray, magnitudes: np.ndarray, mc: float) -> str | None:
    """A sentence on how completeness changes over time, or None if it holds steady."""
    if len(magnitudes) == 0:
        return None
    periods = _mc_by_period(days, magnitudes)
    best_years, best = min(periods, key=lambda period: period[1])
    worst_years, worst = max(periods, key=lambda period: period[1])
    if worst - best < _NOTABLE_CHANGE - TOLERANCE:
        return None
    change = (
        f"Completeness changes over time: the catalog is complete from about magnitude {best:g} "
        f"in {best_years}, but only from {worst:g} in {worst_years}."
    )
    if mc < worst - TOLERANCE:
        return f"{change} With Mc {mc:g}, some changes in activity are changes in recording."
    return f"{change} Mc {mc:g} holds throughout."


def _mc_by_period(days: np.ndarray, magnitudes: np.ndarray) -> list[tuple[str, float]]:
    """The years and the Mc of equal periods, each merged with the next until it has enough."""
    order = np.argsort(days, kind="stable")
    days, magnitudes = days[order], magnitudes[order]
    cuts = [0]
    for cut in np.searchsorted(days, np.linspace(days[0], days[-1], _PERIODS + 1)[1:-1]):
        if min(cut - cuts[-1], len(days) - cut) >= _PERIOD_EVENTS:
            cuts.append(cut)
    width = max(magnitude_step(magnitudes), _BIN)
    bins = np.floor((magnitudes + TOLERANCE) / width).astype(np.int64)
    return [
        (_years(when), round(_maximum_curvature(when, found, bins.min(), width), 2))
        for when, found in zip(np.split(days, cuts[1:]), np.split(bins, cuts[1:]), strict=True)
    ]


def _maximum_curvature(days: np.ndarray, bins: np.ndarray, lowest: int, width: float) -> float:
    """Where the histogram of magnitudes nears its peak (Wiemer and Wyss 2000)."""
    # Each day counts once, since the hours after a large earthquake miss many small ones.
    _, day, events_that_day = np.unique(np.floor(days), return_inverse=True, return_counts=True)
    counts = np.bincount(bins - lowest, weights=1 / events_that_day[day])
    smooth = np.convolve(np.pad(counts, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    first = int(np.argmax(smooth >= _NEAR_PEAK * smooth.max()))
    # A histogram that starts at its peak was cut at a threshold, and needs no correction.
    steps_up = round(_CURVATURE_CORRECTION / width) if first else 0
    return float((lowest + first + steps_up) * width)


def _years(days: np.ndarray) -> str:
    first, last = from_days(days[0]).year, from_days(days[-1]).year
    return str(first) if first == last else f"{first}–{last}"
