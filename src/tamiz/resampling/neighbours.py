"""The one distance between rows, and the neighbour lists that all methods share.

The distance is HVDM (Wilson and Martinez 1997): the root of a sum of squares, in which numbers
differ by |a - b| / (4 sd), labels by the distance between their class frequencies, and a
missing cell by 1. With two classes each column becomes one coordinate of a Euclidean space.
"""

import numpy as np

from tamiz.core.moments import moments
from tamiz.resampling.search import STEP, build_tree, search
lazy from tamiz.core.rows import Rows

# Lists are found at least this long, so that one search serves every default.
_SHARED_LENGTH = 5


def class_rows(rows: Rows, code: int) -> np.ndarray:
    """The positions of one class's rows."""
    return rows.shared(("class rows", code), lambda: np.flatnonzero(rows.y == code))


def column_scales(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each numeric column's centre, and the difference that counts as a distance of 1."""

    def compute() -> tuple[np.ndarray, np.ndarray]:
        mean, spread = moments(rows.values)
        return mean, np.where(spread > 0, 4 * spread, 1.0)

    return rows.shared("column scales", compute)


def as_points(coordinates: np.ndarray) -> np.ndarray:
    """Coordinates in the form that the search takes."""
    n_rows, n_columns = coordinates.shape
    points = np.zeros((n_rows, n_columns + -n_columns % STEP), dtype=np.float32)
    points[:, :n_columns] = coordinates
    return points


def locate(values: np.ndarray, rows: Rows) -> np.ndarray:
    """Points for `values`, using the spreads and class frequencies of `rows`."""
    centre, unit = column_scales(rows)
    coordinates = values - centre
    coordinates /= unit
    for j in np.flatnonzero(rows.n_levels):
        n_levels = rows.n_levels[j]
        seen = np.nan_to_num(rows.values[:, j], nan=n_levels).astype(np.int64)
        totals = np.maximum(np.bincount(seen, minlength=n_levels + 1), 1)
        shares = np.bincount(seen, rows.y, n_levels + 1) / totals - rows.y.mean()
        shares[n_levels] = np.nan
        codes = np.nan_to_num(values[:, j], nan=n_levels).astype(np.int64)
        coordinates[:, j] = np.sqrt(2) * shares[codes]
    return as_points(coordinates)


def points_of(rows: Rows) -> np.ndarray:
    """The rows as points."""
    return rows.shared("points", lambda: locate(rows.values, rows))


def squared_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between points, pair by pair."""
    difference = first - second
    difference[np.isnan(difference)] = 1
    return np.einsum("...j,...j->...", difference, difference)


def nearest(points: np.ndarray, k: int) -> np.ndarray:
    """Each point's `k` nearest others, or all the others if there are fewer."""
    tree = build_tree(points)
    return search(tree, tree, min(k, len(points) - 1))[0]


def nearest_to_some(points: np.ndarray, chosen: np.ndarray, k: int) -> np.ndarray:
    """The lines of `nearest` for the `chosen` points only."""
    found, _ = search(build_tree(points[chosen]), build_tree(points), min(k + 1, len(points)))
    others = found != chosen[:, None]
    others[others.all(axis=1), -1] = False  # earlier duplicates crowded the point itself out
    return found[others].reshape(len(chosen), -1)


def neighbours(rows: Rows, k: int) -> np.ndarray:
    """Each row's `k` nearest rows of either class."""
    length = max(k, _SHARED_LENGTH) if k > 1 else 1
    return rows.shared(("neighbours", length), lambda: nearest(points_of(rows), length))[:, :k]


def neighbours_of_positives(rows: Rows, k: int) -> np.ndarray:
    """Each positive row's `k` nearest rows of either class."""
    length = max(k, _SHARED_LENGTH)
    return rows.shared(
        ("neighbours of positives", length),
        lambda: nearest_to_some(points_of(rows), class_rows(rows, 1), length),
    )[:, :k]


def positive_neighbours(rows: Rows, k: int) -> np.ndarray:
    """Each positive row's `k` nearest positive rows, numbered among the positives."""
    return rows.shared(
        ("positive neighbours", k),
        lambda: nearest(locate(rows.values[class_rows(rows, 1)], rows), k),
    )


def outvoted(y: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """Whether most of each row's neighbours are of the other class."""
    return 2 * (y[lists] != y[:, None]).sum(axis=1) > lists.shape[1]


def in_tomek_link(y: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """Whether each row and its nearest are of different classes and each other's nearest."""
    other = lists[:, 0]
    return (other[other] == np.arange(len(y))) & (y[other] != y)
