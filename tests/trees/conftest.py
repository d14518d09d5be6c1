import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier

from tamiz import trees


@pytest.fixture(params=trees.__all__)
def model(request):
    return getattr(trees, request.param)()


@pytest.fixture
def table(model):
    """Numbers, rounded numbers and labels, all with gaps, and a target that suits `model`."""
    random = np.random.default_rng(0)
    n = 400
    X = pd.DataFrame(
        {
            "rain": random.normal(size=n),
            "depth": random.integers(-8, 8, n) * 0.1,
            "soil": pd.Categorical(random.choice(["clay", "loam", "sand", "silt"], n)),
            "noise": random.random(n),
        }
    )
    y = 2 * X.rain.abs() + 3 * X.depth * (X.soil == "clay") + 2 * (X.soil == "sand")
    y = y.to_numpy() + random.normal(0, 0.2, n)
    if is_classifier(model):
        y = np.array(["low", "middling", "high"])[np.digitize(y, [1, 2.5])]
    return X.mask(random.random(X.shape) < 0.05), y
