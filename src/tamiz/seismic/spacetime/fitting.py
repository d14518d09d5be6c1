"""Fit plain ETAS and the richer model to a zone's events."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tamiz.core.stored import stored
from tamiz.seismic.spacetime.etas import EtasFit, maximise_posterior
from tamiz.seismic.spacetime.evidence import Evidence, gather
from tamiz.seismic.spacetime.model import Model
from tamiz.seismic.spacetime.training import train
lazy from tamiz.seismic.history import History
lazy from tamiz.seismic.zones import Zone

_FEWEST_FOR_NETWORK = 150

_FEW_CLUSTERS = (
    "The events hardly cluster: use a catalog that keeps its aftershocks, or lower --mc."
)
_MIXED_MAGNITUDES = (
    "Larger events do not behave as larger events should: check that the magnitudes are on one "
    "scale, and raise --mc or move --start later if early years are incomplete."
)
_ODD_TIMES = "Check that the times are not rounded to days and that no event is listed twice."
_ODD_PLACES = "Epicentres are too coarsely rounded to show how aftershocks spread: use finer ones."
# Gamma is not here: at 0 it says only that errors of location hide the size of small ruptures.
_REMEDIES = {
    "mu": "Nearly every event is an aftershock: use a longer catalog or a wider zone.",
    "k": _FEW_CLUSTERS,
    **dict.fromkeys(["alpha", "alpha_large"], _MIXED_MAGNITUDES),
    **dict.fromkeys(["c", "p", "tau"], _ODD_TIMES),
    **dict.fromkeys(["d", "rho"], _ODD_PLACES),
}


@stored("spacetime.fitted")
@dataclass(frozen=True)
class Fitted:
    """Both models, and what the user should know of the fit.

    Attributes
    ----------
    etas : plain ETAS, the baseline, which takes every event to be recorded.
    model : the model to use, which allows for missed events. It is the richer one unless the
        catalog is small or validation showed no gain, and then it is ETAS.
    validation_gain : the richer model's held-out gain in nats an event; None if it was not tried.
    notes : sentences, each with a cause and a remedy.
    """

    etas: Model
    model: Model
    validation_gain: float | None
    notes: tuple[str, ...]


def fit(
    events: History,
    zone: Zone,
    *,
    until: float,
    start: float | None = None,
    seed: int = 0,
    richer: bool = True,
) -> Fitted:
    """Fit to the events before `until`. No later event is read.

    Parameters
    ----------
    events : the zone's events from Mc up.
    zone : a zone without an edge is drawn around the events before `until`.
    until, start : days since 1970. Events before `start` only trigger later ones.
    seed : sets the sample of pairs and the network's first weights.
    richer : False fits plain ETAS alone, which is several times quicker.

    Examples
    --------
    >>> from tamiz.seismic.catalogs.reading import read_catalog
    >>> from tamiz.seismic.history import History
    >>> from tamiz.seismic.zones import Zone
    >>> events = History.of(read_catalog("example:japan"), Zone("Japan"), mc=5.0, delta_m=0.1)
    >>> fitted = fit(events, Zone("Japan"), until=events.days[-1], richer=False)
    >>> 0.8 < fitted.etas.etas.p < 1.3
    True
    """
    rng = np.random.default_rng(seed)
    past = events.days < until
    if past.any():
        places = {"latitude": events.latitudes[past], "longitude": events.longitudes[past]}
        zone = zone.bounded(pd.DataFrame(places))
    evidence = gather(events, zone, start, float(until), rng)
    sighted = evidence.without_blindness()
    baseline = _model(zone, sighted, maximise_posterior(sighted))
    base = maximise_posterior(evidence, baseline.etas)
    model, notes = _model(zone, evidence, base), _notes(evidence, base)
    if not richer or evidence.one_epicentre or evidence.n_targets < _FEWEST_FOR_NETWORK:
        return Fitted(baseline, model, None, notes)
    trained = train(evidence, base, rng)
    return Fitted(baseline, replace(model, network=trained.network), trained.gain, notes)


def _model(zone: Zone, evidence: Evidence, plain: EtasFit) -> Model:
    return Model(
        zone=zone,
        start=evidence.start,
        until=evidence.until,
        n_events=evidence.n_targets,
        etas=plain.etas,
        magnitudes=evidence.magnitudes,
        covariance=plain.covariance,
        one_epicentre=evidence.one_epicentre,
    )


def _notes(evidence: Evidence, plain: EtasFit) -> tuple[str, ...]:
    notes = [
        f"ETAS's {name} stopped at its limit of {getattr(plain.etas, name):.3g}. {_REMEDIES[name]}"
        for name in plain.at_bounds
        if name in _REMEDIES
    ]
    if evidence.one_epicentre:
        notes.append("Every event has the same epicentre, so only their times are modelled.")
    return tuple(notes)
