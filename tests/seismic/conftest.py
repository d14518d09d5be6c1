import numpy as np
import pandas as pd
import pytest

from tamiz.seismic.etas import Etas
from tamiz.seismic.history import History
from tamiz.seismic.simulation import simulate_catalog
from tamiz.seismic.zones import Zone


@pytest.fixture(scope="session")
def truth():
    return Etas(mu=0.15, k=0.012, alpha=0.8, c=0.01, p=1.15, b=1.0, floor=2.95, max_magnitude=7.5)


@pytest.fixture(scope="session")
def simulated():
    """Makes the history of a catalog drawn from ETAS, which starts on day 0 and has Mc 3."""

    def make(etas, days, seed=0):
        catalog = simulate_catalog(etas, days, start="1970-01-01", seed=seed)
        return History.of(catalog, Zone("all"), 3.0, 0.1)

    return make


@pytest.fixture(scope="session")
def history_of():
    """Makes a history from days since 1970 and magnitudes."""

    def make(days, magnitudes, mc=3.0, delta_m=0.1, zone=None, **columns):
        times = pd.to_datetime(np.round(np.multiply(days, 86_400e6)), unit="us", utc=True)
        place = {"latitude": 0.0, "longitude": 0.0, "depth": 10.0} | columns
        catalog = pd.DataFrame({"time": times, "magnitude": magnitudes, **place})
        return History.of(catalog, zone or Zone("all"), mc, delta_m)

    return make
