import numpy as np
import pandas as pd
import pytest


def _make_jobs(n_rows=64, seed=0):
    """Concrete follows the area, days the floors, and earth a curve in the slope."""
    rng = np.random.default_rng(seed)
    area, floors = 800 * rng.lognormal(0, 0.6, n_rows), rng.integers(1, 12, n_rows)
    slope = rng.uniform(-3, 3, n_rows)
    columns = {
        "area": area,
        "concrete": 0.4 * area * rng.lognormal(0, 0.15, n_rows),
        "floors": floors,
        "days": 30 + 20 * floors + rng.normal(0, 10, n_rows),
        "slope": slope,
        "earth": 30 + 10 * slope**2 + rng.normal(0, 4, n_rows),
        "paint": rng.lognormal(2, 0.5, n_rows),
    }
    return pd.DataFrame(columns).astype(float).round(2)


@pytest.fixture(scope="session")
def make_jobs():
    return _make_jobs


@pytest.fixture(scope="session")
def quick():
    """Options for a study of a few seconds."""
    return {
        "method": "linear",
        "prepare": "iqr",
        "repeats": 3,
        "folds": 2,
        "jobs": 1,
        "quiet": True,
    }
