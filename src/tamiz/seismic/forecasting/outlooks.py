"""From simulated catalogs, and from the real past, to chances and counts."""

from dataclasses import dataclass, replace

import numpy as np

from tamiz.seismic.features.completeness import TOLERANCE, lower_edge
from tamiz.seismic.forecasting.results import Outlook
lazy from tamiz.seismic.spacetime.magnitudes import Magnitudes
lazy from tamiz.seismic.spacetime.simulation import Catalogs

_ENOUGH_SIMULATED, _ENOUGH_REAL = 5000, 30
# No chance is stated as nearer than this to 0 or 1.
_LEAST_CHANCE, _LEAST_DOUBT = 1e-9, 1e-4


def share_reaching(law: Magnitudes, magnitude: float, among: float) -> float:
    """The share of events reported as `among` or more that are reported as `magnitude` or more."""
    high, low = law.share_above(np.array([lower_edge(m, law.step) for m in (magnitude, among)]))
    return float(min(high / low, 1.0)) if low > 0 else 0.0


def _commoner(sizes: np.ndarray, magnitude: float, enough: int, law: Magnitudes) -> float:
    """`magnitude` or, if too few events reach it, the highest that enough of them do."""
    if len(sizes) < enough:
        return min(magnitude, law.floor + law.step / 2)
    return min(magnitude, float(np.partition(sizes, -enough)[-enough]))


@dataclass(frozen=True)
class Past:
    """An area's real events from day `start` to day `end`, and their long-run law."""

    days: np.ndarray
    magnitudes: np.ndarray
    start: float
    end: float
    law: Magnitudes

    def usual_chance(self, magnitude: float, horizon: float) -> float:
        """The share of time at which such an earthquake lay within `horizon` days ahead.

        For rare magnitudes it is scaled down from a commoner one.
        """
        common = _commoner(self.magnitudes, magnitude, _ENOUGH_REAL, self.law)
        days, span = self.days[self.magnitudes >= common - TOLERANCE], self.end - self.start
        # Events closer than the horizon count as one, which would hide a steady stream of them.
        reach = min(horizon, span / (len(days) + 1))
        busy = np.minimum(np.diff(days, prepend=-np.inf), reach).sum() / (span + reach)
        # Half an event is added, so that a quiet past does not make every chance look huge.
        rate = (0.5 * reach / (span + reach) - np.log1p(-min(busy, 0.9))) / reach
        hazard = rate * horizon * share_reaching(self.law, magnitude, common)
        if common == magnitude and len(days) >= _ENOUGH_REAL and horizon < span / _ENOUGH_REAL:
            return _bounded(np.minimum(np.diff(days, prepend=self.start), horizon).sum() / span)
        return _bounded(-np.expm1(-hazard))


def outlook(
    simulated: Catalogs, mean: float, law: Magnitudes, past: Past, magnitude: float, horizon: float
) -> Outlook:
    """Summarise catalogs that were simulated for `horizon` days with this `law`, of `mean` events.

    Few catalogs hold a rare magnitude. But each event of a commoner one has a known chance of
    reaching it, so those events are counted instead, up to the first that does (Wald's identity).
    """
    owners, sizes, n = simulated.catalog, simulated.magnitudes, simulated.n_catalogs
    reaches = sizes >= magnitude - TOLERANCE
    counts = np.bincount(owners[reaches], minlength=n)
    common = _commoner(sizes, magnitude, _ENOUGH_SIMULATED, law)
    share, tried = share_reaching(law, magnitude, common), sizes >= common - TOLERANCE
    earlier_hits = np.cumsum(reaches) - reaches - (np.cumsum(counts) - counts)[owners]
    # One imagined try lets `mean` speak where no catalog has an event.
    each = share * mean / (len(sizes) + 1)
    expected, by_tries = each * (tried.sum() + 1), each * (np.sum(tried & (earlier_hits == 0)) + 1)
    by_hits = float(np.mean(counts > 0))
    # Early hits leave fewer tries, so the two err in opposite ways and their mix is steadier.
    probability = min(by_tries + by_hits * (by_hits - by_tries), expected)
    lower, median, upper = np.quantile(counts, [0.025, 0.5, 0.975], method="inverted_cdf")
    usual = past.usual_chance(magnitude, horizon)
    figures = max(float(expected), _LEAST_CHANCE), int(median), int(lower), int(upper)
    return Outlook(magnitude, horizon, _bounded(probability), usual, *figures, counts)


def in_order(table: list[list[Outlook]]) -> list[list[Outlook]]:
    """Remove any simulation noise by which a longer wait or a lower magnitude would give less.

    The table has a row for each magnitude and a column for each horizon, both rising.
    """
    for name in ("probability", "usual", "expected", "median", "lower", "upper"):
        values = np.array([[getattr(each, name) for each in row] for row in table])
        values = np.minimum.accumulate(np.maximum.accumulate(values, axis=1), axis=0)
        table = [
            [replace(each, **{name: value}) for each, value in zip(row, new, strict=True)]
            for row, new in zip(table, values.tolist(), strict=True)
        ]
    return table


def _bounded(chance: float) -> float:
    return float(np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_DOUBT))
