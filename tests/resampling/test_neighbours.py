import tracemalloc

import numpy as np
import pytest

from tamiz.core.rows import Rows
from tamiz.resampling.neighbours import (
    as_points,
    nearest,
    nearest_to_some,
    points_of,
    squared_distance,
)
from tamiz.resampling.search import build_tree, condense, search


def lattice(n_rows, n_columns, missing, seed=0):
    """Points with many ties, whose distances are exact in single precision."""
    rng = np.random.default_rng(seed)
    values = rng.integers(8, size=(n_rows, n_columns)) / 4
    return as_points(np.where(rng.random(values.shape) < missing, np.nan, values))


@pytest.mark.parametrize("n_rows", [1, 2, 5, 128, 129, 700])
@pytest.mark.parametrize("n_columns", [1, 3, 9])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_search_is_exact_and_ties_go_to_the_earlier_row(n_rows, n_columns, missing):
    points = lattice(n_rows, n_columns, missing)
    matrix = squared_distance(points[:, None], points)
    np.fill_diagonal(matrix, np.inf)
    expected = np.argsort(matrix, axis=1, kind="stable")[:, : min(5, n_rows - 1)]
    np.testing.assert_array_equal(nearest(points, 5), expected)
    some = np.arange(0, n_rows, 3)
    np.testing.assert_array_equal(nearest_to_some(points, some, 5), expected[some])


def test_gower_search_is_exact():
    queries, points = lattice(200, 7, 0.1), lattice(500, 7, 0.1, seed=1)
    matrix = np.fmin(np.abs(queries[:, None] - points), 1).sum(axis=2)
    found = search(build_tree(queries), build_tree(points), 1, gower=True)[1]
    np.testing.assert_array_equal(found[:, 0], matrix.min(axis=1))


def test_condensing_takes_each_point_that_nothing_covers():
    points = lattice(600, 6, 0.05)
    radius = np.random.default_rng(0).random(600).astype(np.float32)
    taken = []
    for row, point in enumerate(points):
        if not (squared_distance(points[taken], point) <= radius[row]).any():
            taken.append(row)
    assert len(taken) > 256
    assert np.flatnonzero(condense(points, radius)).tolist() == taken


def test_distance_is_hvdm():
    values = np.array([[0, 0], [2, 0], [4, 1], [np.nan, 1], [2, np.nan]])
    points = points_of(Rows(values, np.array([0, 2]), np.array([1, 0, 0, 0, 1]), 2))
    number = 1 / (4 * np.std([0, 2, 4, 2])) ** 2
    label = (0.5 - 0) ** 2 + (0.5 - 1) ** 2
    expected = [4 * number, 16 * number + label, 1 + label, 4 * number + 1]
    np.testing.assert_allclose(squared_distance(points[1:], points[0]), expected, rtol=1e-6)


@pytest.mark.parametrize("n_distinct", [1, 10**6])
def test_memory_is_linear_in_rows(n_distinct):
    points = as_points(np.random.default_rng(0).integers(n_distinct, size=(50_000, 2)) / 10**6)
    nearest(points[:10], 5)
    tracemalloc.start()
    nearest(points, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * len(points)
