"""What a catalog says at a given moment: the 16 seismicity indicators, and extra ones.

The 16 are those of Panakkat and Adeli (2007) and Reyes et al. (2013). None has a fitted
parameter or looks past its row's time, so later events change no earlier row.
"""

import math

import numpy as np
import pandas as pd

from tamiz.core.compiled import compiled
from tamiz.core.errors import InputError
from tamiz.seismic.features.activity import activity
from tamiz.seismic.features.completeness import TOLERANCE
lazy from tamiz.seismic.history import History

WINDOW = 50
_B_LAG = 4
_B_CHANGES = 5
FIRST_ROW = WINDOW + _B_LAG * _B_CHANGES

# Characteristic events lie between these magnitudes, counted from Mc.
CHARACTERISTIC_BAND = (0.5, 1.5)

_FROM_WINDOW = (
    "log_T",
    "mean_magnitude",
    "log_energy_rate",
    "b",
    "a",
    "eta",
    "magnitude_deficit",
    "log_mu",
    "c",
)
ORIGINAL = ("x1", "x2", "x3", "x4", "x5", "x6", "log_x7", *_FROM_WINDOW)

_SECOND = 1 / 86_400
_WEEK = 7.0
_LARGEST_B = 10.0
_LOG10_E = math.log10(math.e)


def indicators(
    history: History,
    times: np.ndarray,
    target: float,
    *,
    extra: bool = True,
    characteristic_band: tuple[float, float] = CHARACTERISTIC_BAND,
) -> pd.DataFrame:
    """A row of finite indicators for each time, from the events at or before it.

    Parameters
    ----------
    times : days since 1970, in any order, none before the 70th event.
    target : the magnitude to be forecast.
    extra : whether to add the columns of `activity` to the 16 in `ORIGINAL`.
    characteristic_band : the magnitudes above Mc, ends included, of the events behind mu and c.
    """
    times = np.asarray(times, dtype=float)
    counts = history.count(times)
    if len(times) and counts.min() < FIRST_ROW:
        raise InputError(
            f"The indicators need {FIRST_ROW} earlier events of magnitude {history.mc:g} or more "
            f"in the zone, and there are {counts.min()}. Give a catalog that starts earlier."
        )
    columns = _b_changes(history, counts)
    columns["x6"] = _largest_of_week(history, times)
    columns |= _window_columns(history, counts, characteristic_band)
    columns = {name: columns[name] for name in ORIGINAL}
    if extra:
        columns |= activity(history, times, target)
    return pd.DataFrame(columns, copy=False)


def _b_changes(history: History, counts: np.ndarray) -> dict[str, np.ndarray]:
    totals = np.append(0.0, np.cumsum(history.magnitudes - history.floor))

    def b_before(lag: int) -> np.ndarray:
        mean = (totals[counts - lag] - totals[counts - lag - WINDOW]) / WINDOW
        return _LOG10_E / np.maximum(mean, _LOG10_E / _LARGEST_B)

    b = [b_before(_B_LAG * step) for step in range(_B_CHANGES + 1)]
    changes = {f"x{step + 1}": b[step] - b[step + 1] for step in range(_B_CHANGES)}
    return changes | {"log_x7": -b[0] * (6 - history.mc)}


def _largest_of_week(history: History, times: np.ndarray) -> np.ndarray:
    """The largest magnitude in (t - 7, t], or the floor if there was no event."""
    first, stop = history.count(times - _WEEK), history.count(times)
    largest = np.full(len(times), history.floor)
    # runs[i] is the largest of `length` events from i. Two of them cover up to twice as many.
    runs, length = history.magnitudes, 1
    while (rows := np.flatnonzero(stop - first >= length)).size:
        largest[rows] = np.maximum(runs[first[rows]], runs[stop[rows] - length])
        runs, length = np.maximum(runs[:-length], runs[length:]), 2 * length
    return largest


def _window_columns(
    history: History, counts: np.ndarray, band: tuple[float, float]
) -> dict[str, np.ndarray]:
    # Rounding makes magnitudes that differ by a float accident equal.
    magnitudes = np.round(history.magnitudes, 5)
    above_mc = magnitudes - history.mc
    characteristic = (above_mc >= band[0] - TOLERANCE) & (above_mc <= band[1] + TOLERANCE)
    table = np.empty((len(_FROM_WINDOW), len(counts)))
    _describe_windows(
        np.array(history.days),
        magnitudes,
        10 ** ((11.8 + 1.5 * magnitudes) / 2),
        characteristic,
        counts,
        np.log10(np.arange(1, WINDOW + 1)),
        table,
    )
    return dict(zip(_FROM_WINDOW, table, strict=True))


@compiled
def _describe_windows(
    days: np.ndarray,
    magnitudes: np.ndarray,
    root_energies: np.ndarray,
    characteristic: np.ndarray,
    counts: np.ndarray,
    log_counts: np.ndarray,
    table: np.ndarray,
) -> None:
    for row in range(len(counts)):
        first, stop = counts[row] - WINDOW, counts[row]
        span = max(days[stop - 1] - days[first], _SECOND)
        total = energy = 0.0
        largest = magnitudes[first]
        for i in range(first, stop):
            total += magnitudes[i]
            energy += root_energies[i]
            largest = max(largest, magnitudes[i])
        a, b, eta = _least_squares(magnitudes[first:stop], total / WINDOW, log_counts)
        gap, variation = _recurrence(days[first:stop], characteristic[first:stop], span)
        table[0, row] = math.log10(span)
        table[1, row] = total / WINDOW
        table[2, row] = math.log10(energy / span)
        table[3, row] = b
        table[4, row] = a
        table[5, row] = eta
        table[6, row] = largest - a / b
        table[7, row] = math.log10(gap)
        table[8, row] = variation


@compiled
def _least_squares(
    magnitudes: np.ndarray, mean: float, log_counts: np.ndarray
) -> tuple[float, float, float]:
    """a, b and eta of the line log10 N = a - b M. If all magnitudes are equal, b is 1."""
    sum_y = sum_yy = sum_xy = sum_xx = 0.0
    for j in range(WINDOW):
        at_least = 0
        for i in range(WINDOW):
            at_least += magnitudes[i] >= magnitudes[j]
        x, y = magnitudes[j] - mean, log_counts[at_least - 1]
        sum_y += y
        sum_yy += y * y
        sum_xy += x * y
        sum_xx += x * x
    b = -sum_xy / sum_xx if sum_xx > 1e-12 else 1.0
    residual = sum_yy - sum_y * sum_y / WINDOW + b * sum_xy
    return sum_y / WINDOW + b * mean, b, max(residual, 0.0) / (WINDOW - 1)


@compiled
def _recurrence(days: np.ndarray, characteristic: np.ndarray, span: float) -> tuple[float, float]:
    """mu and c. With no gap to measure, mu is the window's span and c is 0."""
    n_gaps, total, squares, previous = -1, 0.0, 0.0, 0.0
    for i in range(WINDOW):
        if characteristic[i]:
            n_gaps += 1
            if n_gaps:
                total += days[i] - previous
                squares += (days[i] - previous) * (days[i] - previous)
            previous = days[i]
    if n_gaps < 1:
        return span, 0.0
    mean = max(total / n_gaps, _SECOND)
    return mean, math.sqrt(max(squares / n_gaps - mean * mean, 0.0)) / mean
