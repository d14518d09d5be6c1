import numpy as np
import pandas as pd
import pytest

from tamiz.seismic.history import History
from tamiz.seismic.spacetime.fitting import fit
from tamiz.seismic.zones import Zone

KM_A_DEGREE = 111.195
DAYS = 4000.0


@pytest.fixture(scope="session")
def make_catalog():
    """Textbook ETAS from magnitude 3, made without any of Tamiz's code, around the equator.

    With `faults`, the background lies on two lines and aftershocks spread along them.
    """

    def make(seed=0, mu=0.3, faults=False, longitude=0.0):
        rng = np.random.default_rng(seed)
        n = rng.poisson(mu * DAYS)
        places = 300 * np.sqrt(rng.random(n)) * np.exp(2j * np.pi * rng.random(n))
        if faults:
            places = rng.uniform(-200, 200, n) + 1j * (
                rng.choice([-80, 80], n) + rng.normal(0, 3, n)
            )
        times, parts = rng.uniform(0, DAYS, n), []
        while len(times):
            excess = rng.exponential(1 / np.log(10), len(times)) % 4
            parts.append(np.column_stack([times, places.real, places.imag, excess]))
            parent = np.repeat(np.arange(len(times)), rng.poisson(0.2 * np.exp(1.6 * excess)))
            u, v, w = rng.random((3, len(parent)))
            times = times[parent] + 0.01 * (u ** (-1 / 0.2) - 1)
            steps = np.sqrt(np.exp(1.2 * excess[parent]) * (1 / v - 1)) * np.exp(2j * np.pi * w)
            places = places[parent] + (2 * steps.real + 0.3j * steps.imag if faults else steps)
            kept = (times < DAYS) & (np.abs(places) < 300)
            times, places = times[kept], places[kept]
        rows = np.vstack(parts)
        days, x, y, excess = rows[rows[:, 0].argsort()].T
        return pd.DataFrame(
            {
                "time": pd.to_datetime((days * 86_400_000).round(), unit="ms", utc=True),
                "latitude": y / KM_A_DEGREE,
                "longitude": (x / KM_A_DEGREE + longitude + 180) % 360 - 180,
                "depth": np.nan,
                "magnitude": (2.95 + excess).round(1),
            }
        )

    return make


@pytest.fixture(scope="session")
def zone():
    return Zone("circle", 0.0, 0.0, 301.0)


@pytest.fixture(scope="session")
def faulted(make_catalog, zone):
    return History.of(make_catalog(faults=True), zone, 3.0, 0.1)


@pytest.fixture(scope="session")
def fitted(faulted, zone):
    return fit(faulted, zone, until=3000.0)


@pytest.fixture(params=["etas", "model"])
def model(request, fitted):
    assert fitted.model.network is not None
    return getattr(fitted, request.param)
