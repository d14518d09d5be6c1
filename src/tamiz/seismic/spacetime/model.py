"""A fitted space-time model, as it is kept in a run."""

from dataclasses import dataclass

import numpy as np

from tamiz.core.stored import stored
from tamiz.seismic.spacetime.etas import Etas
from tamiz.seismic.spacetime.magnitudes import KNOTS, Magnitudes
from tamiz.seismic.spacetime.memory import LEVELS
from tamiz.seismic.spacetime.network import N_INPUTS, N_OUTPUTS, Network
from tamiz.seismic.spacetime.timescales import TERMS
from tamiz.seismic.zones import Zone


@stored("spacetime.model")
@dataclass(frozen=True)
class Model:
    """Plain ETAS or, with a `network`, the richer model.

    Attributes
    ----------
    zone : where it applies; never a zone without an edge.
    start, until : the period that it learned from, in days since 1970.
    n_events : the number of events in that period.
    etas, magnitudes : the parameters of triggering and of magnitudes.
    covariance : the uncertainty of the logs of the background and of the productivity; (2, 2).
    one_epicentre : whether the catalog had a single position, so that only time is modelled.
    """

    zone: Zone
    start: float
    until: float
    n_events: int
    etas: Etas
    magnitudes: Magnitudes
    covariance: np.ndarray
    one_epicentre: bool = False
    network: Network | None = None

    def check_loaded(self) -> None:
        """Compiled code trusts the shapes of its arrays, so those from a file are checked."""
        if len(self.magnitudes.slopes) != len(KNOTS) - 1:
            raise ValueError("its magnitudes have the wrong number of slopes")
        if self.network is not None:
            rows = len(self.network.last)
            layers = [(N_INPUTS + 1, rows - 1), (rows, rows - 1), (rows, N_OUTPUTS)]
            shapes = [np.shape(array) for array in self.network[:-1]]
            if shapes != [*layers, (4, N_INPUTS), (TERMS,), (LEVELS,)]:
                raise ValueError("its network has the wrong shape")

    @property
    def mu(self) -> float:
        """The uniform part of the background, in events a day."""
        return self.etas.mu if self.network is None else self.network.mu

    @property
    def rho(self) -> float:
        """How fast kernels fall with distance. The richer model mixes its tails from ellipses."""
        return self.etas.rho if self.network is None else 1.0

    @property
    def usual_rate(self) -> float:
        """The mean number of events a day in the period that was learned from."""
        return self.n_events / (self.until - self.start)
