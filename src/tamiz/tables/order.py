"""Columns sorted once, for every tree grown on the same rows.

An order is an int64 array of shape (n_columns, n_rows). Each entry packs the rank of a cell among
its column's distinct values (high half) with its row (low half), so a tree can tell where values
change without looking them up. Missing cells come last.
"""

import numpy as np
from numba import njit

ROW = 2**32 - 1
RANK_SHIFT = 32
MISSING = (2**31 - 1) << RANK_SHIFT
# Values closer than this, relative to their size, differ only by rounding and share a rank.
ROUNDING = 1e-14


def sort_columns(values: np.ndarray) -> np.ndarray:
    """The order of `values`, of shape (n_rows, n_columns)."""
    return extend_order(np.empty((values.shape[1], 0), dtype=np.int64), values)


def extend_order(order: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The order of `values`, given the order of its first rows."""
    # NumPy's vectorised sort falls back to a slow one on meeting NaN.
    columns = np.fmin(values.T, np.inf, order="C")
    return _merge(order, columns[:, order.shape[1] :].argsort(axis=1), columns)


@njit(cache=True)
def _merge(order: np.ndarray, added: np.ndarray, columns: np.ndarray) -> np.ndarray:
    n_old, n_added = order.shape[1], added.shape[1]
    merged = np.empty(columns.shape, dtype=np.int64)
    for j in range(len(columns)):
        column, entries = columns[j], merged[j]
        old = new = 0
        while old < n_old and new < n_added:
            old_row, new_row = order[j, old] & ROW, (added[j, new] + n_old) & ROW
            take_new = column[new_row] < column[old_row]
            entries[old + new] = new_row if take_new else old_row
            new += take_new
            old += 1 - take_new
        for i in range(old, n_old):
            entries[i + new] = order[j, i] & ROW
        for i in range(new, n_added):
            entries[n_old + i] = added[j, i] + n_old
        rank, previous = 0, -np.inf
        for i in range(len(entries)):
            value = column[entries[i] & ROW]
            rank += value - previous > ROUNDING * abs(value)
            entries[i] |= MISSING if value == np.inf else rank << RANK_SHIFT
            previous = value
    return merged
