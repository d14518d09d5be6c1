"""Windows in space and time that tell aftershocks from mainshocks.

They serve to describe a catalog and to outline a sequence. No model's rate depends on them.
"""

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.outlines import EARTH_RADIUS_KM


def reach_km(magnitudes: np.ndarray | float) -> np.ndarray:
    """How far from an epicentre its aftershocks lie.

    This is Gardner and Knopoff's (1974) window or, for great earthquakes, which outgrow it, the
    length of the rupture (Wells and Coppersmith 1994).
    """
    return np.maximum(10 ** (0.1238 * magnitudes + 0.983), 10 ** (0.59 * magnitudes - 2.44))


def duration_days(magnitudes: np.ndarray | float) -> np.ndarray:
    """How long an earthquake's aftershocks last, by Gardner and Knopoff's (1974) window."""
    return np.minimum(10 ** (0.5409 * magnitudes - 0.547), 10 ** (0.032 * magnitudes + 2.7389))


def is_aftershock(
    days: np.ndarray, magnitudes: np.ndarray, latitudes: np.ndarray, longitudes: np.ndarray
) -> np.ndarray:
    """Which events, oldest first, lie in the window of an earlier one that is at least as large.

    Examples
    --------
    >>> here = np.zeros(3)
    >>> is_aftershock(np.arange(3.0), np.array([5.0, 6.0, 5.0]), here, here).tolist()
    [False, False, True]
    """
    north, east = np.radians(latitudes), np.radians(longitudes)
    points = np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )
    ends = np.searchsorted(days, days + duration_days(magnitudes), side="right")
    chords = 2 * np.sin(reach_km(magnitudes) / (2 * EARTH_RADIUS_KM))
    return _within_windows(points, np.array(magnitudes, dtype=float), ends, chords)


@compiled
def _within_windows(
    points: np.ndarray, magnitudes: np.ndarray, ends: np.ndarray, chords: np.ndarray
) -> np.ndarray:
    found = np.zeros(len(points), dtype=np.bool_)
    for i in range(len(points)):
        # Only mainshocks open windows, or a busy fault would be one endless sequence.
        if found[i]:
            continue
        for j in range(i + 1, ends[i]):
            if magnitudes[j] <= magnitudes[i] and not found[j]:
                square = 0.0
                for axis in range(3):
                    square += (points[j, axis] - points[i, axis]) ** 2
                found[j] = square <= chords[i] ** 2
    return found
