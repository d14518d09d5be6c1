import numpy as np
import pytest

from tamiz.core.rows import Rows


@pytest.fixture(params=range(3))
def rows(request):
    """Overlapping classes in columns of unlike sizes: 40 positive rows and 260 negative."""
    rng = np.random.default_rng(request.param)
    y = rng.permutation(np.repeat([1, 0], [40, 260]))
    values = (rng.normal(size=(300, 3)) + y[:, None]) * [1, 100, 0.01]
    return Rows(values, np.zeros(3, dtype=np.int64), y, 2)


@pytest.fixture
def distances(rows):
    """Every distance between two of `rows`, with no row near to itself."""
    scaled = rows.values / rows.values.std(axis=0)
    matrix = np.linalg.norm(scaled[:, None] - scaled, axis=2)
    np.fill_diagonal(matrix, np.inf)
    return matrix
