"""The model behind a forecast: fitted where there is history, and typical where there is not."""

import numpy as np

from tamiz.seismic.aftershocks import is_aftershock
from tamiz.seismic.spacetime.etas import Etas
from tamiz.seismic.spacetime.fitting import Fitted, fit
from tamiz.seismic.spacetime.magnitudes import fit_magnitudes
from tamiz.seismic.spacetime.model import Model
lazy from tamiz.seismic.forecasting.surroundings import Surroundings

YEAR = 365.25
_FEWEST_EVENTS, _FEWEST_DAYS = 30, 90.0
_SHORTEST_SPAN = 30.0


def fit_or_assume(around: Surroundings, start: float, until: float, seed: int) -> Fitted:
    """Fit to the events from `start` to `until`. With under 30 or 90 days, take typical values.

    One sequence cannot show how background and aftershocks divide, nor how their number grows
    with magnitude. Its own productivity is learned all the same, when it is simulated.
    """
    history, span = around.history, until - start
    if np.sum(history.days >= start) < _FEWEST_EVENTS or span < _FEWEST_DAYS:
        model = _typical(around, start, until)
        return Fitted(model, model, None, ())
    return fit(history, around.region, start=start, until=until, seed=seed, richer=span > YEAR)


def _background(around: Surroundings, start: float, until: float) -> float:
    """Mainshocks a day. The first is why the catalog starts when it does, so it counts little."""
    events = around.history
    later = ~is_aftershock(events.days, events.magnitudes, events.latitudes, events.longitudes)
    return float(np.sum(later & (events.days > start)) + 0.5) / max(until - start, _SHORTEST_SPAN)


def _typical(around: Surroundings, start: float, until: float) -> Model:
    """Round values, in the middle of those that national catalogs give."""
    history, floor = around.history, around.history.floor
    first, excess = int(np.searchsorted(history.days, start)), history.magnitudes - floor
    etas = Etas(
        mu=_background(around, start, until),
        k=0.08,
        alpha=2.15,
        alpha_large=2.15,
        c=0.005,
        p=1.05,
        tau=3000.0,
        d=10 ** (0.8 * floor - 2.3),
        gamma=1.5,
        gamma_large=1.5,
        rho=0.7,
    )
    law = fit_magnitudes(history.days, excess.clip(min=0), first, floor, history.delta_m)
    return Model(around.region, start, until, len(excess) - first, etas, law, np.diag([1.0, 0.05]))
