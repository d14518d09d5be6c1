"""CSEP's tests of a forecast made of simulated catalogs (Savran et al. 2020).

Each test asks whether the observed catalog looks like one of the simulated ones, by its number
of events, their places or their magnitudes. Simulated events are given end to end, with
`catalogs` holding the number of the catalog that each belongs to.
"""

from dataclasses import dataclass

import numpy as np

LEVEL = 0.05
"""The share of days on which a true forecast fails a test, at most."""

# Statistics this close are equal: the order of a sum must not decide a tie.
_TIE = 1e-9


@dataclass(frozen=True)
class Consistency:
    """Where the observed statistic falls among the simulated ones.

    Attributes
    ----------
    observed : float
    at_least, at_most : float
        The shares of simulated catalogs whose statistic is at least, and at most, the observed.
        CSEP calls them delta 1 and delta 2.
    passed : bool
    """

    observed: float
    at_least: float
    at_most: float
    passed: bool


def number_test(catalogs: np.ndarray, n_catalogs: int, n_observed: int) -> Consistency:
    """Fails if the number of events observed is in either 2.5% tail of the simulated numbers.

    Examples
    --------
    >>> number_test(np.array([0, 0, 1, 3]), n_catalogs=4, n_observed=2)
    Consistency(observed=2.0, at_least=0.25, at_most=1.0, passed=True)
    """
    at_least, at_most = _shares(np.bincount(catalogs, minlength=n_catalogs), n_observed)
    return Consistency(float(n_observed), at_least, at_most, min(at_least, at_most) >= LEVEL / 2)


def spatial_test(
    catalogs: np.ndarray, cells: np.ndarray, observed_cells: np.ndarray
) -> Consistency | None:
    """Fails if the observed events lie in less likely cells than those of 95% of the catalogs.

    A catalog's statistic is the mean log share of all simulated events in its events' cells.
    Cells are numbered from 0. As in pyCSEP, observed events in cells that no simulation reached
    are left out, and the result is None if no event is left to test.
    """
    counts = np.bincount(cells, minlength=observed_cells.max(initial=0) + 1)
    reached = observed_cells[counts[observed_cells] > 0]
    if len(reached) == 0:
        return None
    sizes = np.bincount(catalogs)
    totals = np.bincount(catalogs, weights=np.log(counts[cells] / len(cells)))
    observed = float(np.log(counts[reached] / len(cells)).mean())
    at_least, at_most = _shares(totals[sizes > 0] / sizes[sizes > 0], observed)
    return Consistency(observed, at_least, at_most, at_most >= LEVEL)


def magnitude_test(
    catalogs: np.ndarray, bins: np.ndarray, observed_bins: np.ndarray
) -> Consistency | None:
    """Fails if the observed magnitudes differ from the forecast's more than 95% of catalogs do.

    A catalog's statistic is the squared distance between its log histogram and that of all
    simulated events, both scaled to the number observed. None if either side has no event.
    """
    if len(observed_bins) == 0 or len(bins) == 0:
        return None
    width = int(max(bins.max(), observed_bins.max())) + 1
    slots = catalogs.astype(np.int64) * width + bins
    histograms = np.bincount(slots, minlength=(int(catalogs.max()) + 1) * width).reshape(-1, width)
    histograms = histograms[histograms.any(axis=1)]

    def scaled_log(counts: np.ndarray) -> np.ndarray:
        return np.log10(counts * len(observed_bins) / counts.sum(axis=-1, keepdims=True) + 1)

    def distance(counts: np.ndarray) -> np.ndarray:
        return ((scaled_log(counts) - scaled_log(histograms.sum(axis=0))) ** 2).sum(axis=-1)

    observed = float(distance(np.bincount(observed_bins, minlength=width)))
    at_least, at_most = _shares(distance(histograms), observed)
    return Consistency(observed, at_least, at_most, at_least >= LEVEL)


def magnitude_bins(magnitudes: np.ndarray, floor: float, width: float = 0.1) -> np.ndarray:
    """Each magnitude's bin, counted from the one whose lower edge is `floor`."""
    return np.floor((magnitudes - floor) / width + 1e-4).astype(np.int64).clip(min=0)


def _shares(simulated: np.ndarray, observed: float) -> tuple[float, float]:
    return float(np.mean(simulated >= observed - _TIE)), float(
        np.mean(simulated <= observed + _TIE)
    )
