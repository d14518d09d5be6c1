import numpy as np
import pytest

from tamiz.core.rows import Rows


def _rows(values, y, n_levels=None, n_classes=0):
    values = np.array(values, dtype=float, order="C").reshape(len(y), -1)
    levels = np.zeros(values.shape[1]) if n_levels is None else np.array(n_levels)
    target = np.array(y, dtype=np.int64 if n_classes else float)
    return Rows(values, levels.astype(np.int64), target, n_classes)


@pytest.fixture
def make_rows():
    return _rows


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def awkward_tables(rng):
    """A function giving hard but legal tables, for a numeric target (0) or four classes."""

    def build(n_classes):
        def target(n):
            # Class 1 has no rows, and class 3 has one.
            return np.r_[3, rng.choice([0, 2], n - 1)] if n_classes else rng.gamma(2, size=n)

        n = 30
        mixed = np.column_stack(
            [
                rng.gamma(2, size=n) * 1e-8,
                rng.normal(size=n) * 1e12,
                np.full(n, np.nan),
                np.full(n, 0.1),
                rng.integers(3, size=n),
                np.zeros(n),
                rng.permutation(5000)[:n],
            ]
        )
        mixed[rng.random(mixed.shape) < 0.2] = np.nan
        levels = [0, 0, 0, 0, 4, 1, 5000]
        return {
            "mixed": _rows(mixed, target(n), levels, n_classes),
            "constant target": _rows(mixed, np.full(n, 2), levels, n_classes),
            "nothing varies": _rows(mixed[:, 2:4], target(n), None, n_classes),
            "wide": _rows(rng.normal(size=(6, 20)), target(6), None, n_classes),
            "two rows": _rows([[1, 0], [2, 1]], target(2), [0, 2], n_classes),
            "one row": _rows([[1, 0]], target(1), [0, 2], n_classes),
        }

    return build
