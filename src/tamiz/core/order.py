"""Columns sorted once, for every tree grown on the same rows.

An order is an int64 array of shape (n_columns, n_rows). Each entry packs the rank of a cell among
its column's distinct values (high half) with its row (low half), so a tree can tell where values
change without looking them up. Missing cells come last.
"""

import numpy as np

from tamiz.core.compiled import compiled

ROW = 2**32 - 1
RANK_SHIFT = 32
MISSING = (2**31 - 1) << RANK_SHIFT
# Values closer than this, relative to their size, differ only by rounding and share a rank.
ROUNDING = 1e-14
# Rows transposed at a time, so that they stay in the cache.
_TILE = 128


def sort_columns(values: np.ndarray) -> np.ndarray:
    """The order of `values`, a writable float64 array of shape (n_rows, n_columns) in C order."""
    # Sorting integers whose last bits name the row is several times faster than `argsort`.
    row_bits = 2 ** len(values).bit_length() - 1
    order = _keys(values, row_bits)
    order.sort(axis=1)
    start = 0
    while (start := _rank(values, order, row_bits, start)) < len(order):
        # Two of this column's values differ only in the bits that were given up.
        order[start] = values[:, start].argsort()
    return order


@compiled
def _keys(values: np.ndarray, row_bits: int) -> np.ndarray:
    n_rows, n_columns = values.shape
    keys = np.empty((n_columns, n_rows), dtype=np.int64)
    for start in range(0, n_rows, _TILE):
        for j in range(n_columns):
            for row in range(np.uint64(start), np.uint64(min(start + _TILE, n_rows))):
                value = values[row, j]
                bits = np.float64(np.inf if np.isnan(value) else value).view(np.int64)
                # The bits of a negative float rise as it falls, so they are turned over.
                keys[j, row] = (bits ^ ((bits >> 63) & (2**63 - 1))) & ~row_bits | np.int64(row)
    return keys


@compiled
def _rank(values: np.ndarray, order: np.ndarray, row_bits: int, start: int) -> int:
    """Turn sorted keys into entries from column `start` on. Return the first that is misordered."""
    for j in range(start, len(order)):
        entries, column = order[j], values[:, j]
        rank, previous = 0, -np.inf
        for i in range(len(entries)):
            row = entries[i] & row_bits & ROW
            value = column[row]
            if value < previous:
                return j
            rank += value - previous > ROUNDING * abs(value)
            entries[i] = row | (MISSING if np.isnan(value) else rank << RANK_SHIFT)
            previous = value
    return len(order)
