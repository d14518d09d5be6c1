"""The compiled neighbour search: a k-d tree whose leaves are scanned with vector instructions.

Nearby queries walk the tree together, so a leaf is read from memory once for all of them. With
few columns most leaves are skipped; with many, the search becomes a fast exhaustive one.
Points are float32, NaN where missing, with a multiple of `STEP` columns.
"""

from typing import NamedTuple

import numpy as np

from tamiz.core.compiled import compiled

BLOCK = 128
STEP = 4
_ZERO, _ONE = np.float32(0), np.float32(1)


class SearchTree(NamedTuple):
    """Points in blocks of `BLOCK`. Node 0 is the root, and a node's first child follows it."""

    order: np.ndarray  # the point at each position
    blocks: np.ndarray  # (n_blocks, n_columns, BLOCK)
    low: np.ndarray  # (n_nodes, n_columns), the corners of each node's box
    high: np.ndarray
    nodes: np.ndarray  # (n_nodes, 4), the fields below


_START, _STOP, _SECOND_CHILD, _EARLIEST = range(4)


def build_tree(points: np.ndarray) -> SearchTree:
    """Arrange at least one point for searching."""
    n_points, n_columns = points.shape
    n_blocks = -(-n_points // BLOCK)
    order = np.arange(n_points)
    low = np.full((2 * n_blocks - 1, n_columns), np.inf, dtype=np.float32)
    high, nodes = -low, np.zeros((len(low), 4), dtype=np.int64)
    nodes[0, _STOP] = n_points
    blocks = np.zeros((n_blocks, n_columns, BLOCK), dtype=np.float32)
    _split_nodes(points, order, blocks, low, high, nodes, np.empty(n_points, dtype=np.float32))
    return SearchTree(order, blocks, low, high, nodes)


def search(
    queries: SearchTree, tree: SearchTree, k: int, *, gower: bool = False, enough: float = -1.0
) -> tuple[np.ndarray, np.ndarray]:
    """The positions and distances of each query's `k` nearest points, nearest first.

    Distances are squared Euclidean, or with `gower` the sum of absolute differences of at most
    1. A missing cell adds 1 to either. Ties go to the earlier point. If `queries` is `tree`, no
    point is its own neighbour. A query ends early once it has `k` points within `enough`.
    """
    if queries.low.shape[1] != tree.low.shape[1]:
        raise ValueError("The queries and the points have different columns.")
    found = np.zeros((len(queries.order), k), dtype=np.int64)
    distances = np.full(found.shape, np.inf, dtype=np.float32)
    if k:
        scratch = np.empty((3, BLOCK), dtype=np.float32)
        stack = np.empty(128, dtype=np.int64)
        _search(queries, tree, queries is tree, gower, enough, found, distances, stack, *scratch)
    return found, distances


def condense(points: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Take each point in turn unless one already taken is within its squared `radius`."""
    store = np.zeros((len(points) // BLOCK + 1, points.shape[1], BLOCK), dtype=np.float32)
    taken = np.zeros(len(points), dtype=bool)
    _condense(points, radius, store, taken, np.empty(BLOCK, dtype=np.float32))
    return taken


@compiled
def _select(keys: np.ndarray, order: np.ndarray, left: int, right: int, middle: int) -> None:
    """Reorder `left..right` so that no key before `middle` exceeds one after it."""
    while left < right:
        pivot, i, j = keys[middle], left, right
        while i <= j:
            while keys[i] < pivot:
                i += 1
            while keys[j] > pivot:
                j -= 1
            if i <= j:
                keys[i], keys[j] = keys[j], keys[i]
                order[i], order[j] = order[j], order[i]
                i += 1
                j -= 1
        if j < middle:
            left = i
        if middle < i:
            right = j


@compiled
def _split_nodes(
    points: np.ndarray,
    order: np.ndarray,
    blocks: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    nodes: np.ndarray,
    keys: np.ndarray,
) -> None:
    n_columns = points.shape[1]
    for node in range(len(nodes)):
        start, stop = nodes[node, _START], nodes[node, _STOP]
        earliest = len(order)
        for i in range(start, stop):
            row = order[i]
            earliest = row if row < earliest else earliest
            for j in range(n_columns):
                value = points[row, j]
                low[node, j] = value if value < low[node, j] else low[node, j]
                high[node, j] = value if value > high[node, j] else high[node, j]
        nodes[node, _EARLIEST] = earliest
        if stop - start <= BLOCK:
            for i in range(start, stop):
                for j in range(n_columns):
                    blocks[start // BLOCK, j, i - start] = points[order[i], j]
            continue
        column, widest = 0, _ZERO
        for j in range(n_columns):
            if high[node, j] - low[node, j] > widest:
                column, widest = j, high[node, j] - low[node, j]
        for i in range(start, stop):
            # Identical points are split by position, so that ties are settled early.
            value = points[order[i], column] if widest > 0 else np.float32(order[i])
            keys[i] = value if value == value else np.inf
        half = (stop - start + BLOCK - 1) // BLOCK // 2
        middle, second = start + half * BLOCK, node + 2 * half
        _select(keys, order, start, stop - 1, middle)
        nodes[node, _SECOND_CHILD] = second
        nodes[node + 1, _START], nodes[node + 1, _STOP] = start, middle
        nodes[second, _START], nodes[second, _STOP] = middle, stop


@compiled
def _term(difference: np.float32, gower: bool | np.bool_) -> np.float32:
    if gower:
        return abs(difference) if abs(difference) < _ONE else _ONE
    difference = difference if difference == difference else _ONE
    return difference * difference


@compiled
def _scan(point: np.ndarray, block: np.ndarray, gower: bool | np.bool_, out: np.ndarray) -> None:
    """The distances from a point to a block."""
    for i in range(BLOCK):
        out[i] = 0
    for group in range(len(point) // STEP):
        j = group * STEP
        a, b, c, d = point[j], point[j + 1], point[j + 2], point[j + 3]
        for i in range(BLOCK):
            first = _term(block[j, i] - a, gower) + _term(block[j + 1, i] - b, gower)
            second = _term(block[j + 2, i] - c, gower) + _term(block[j + 3, i] - d, gower)
            out[i] += first + second


@compiled
def _count_within(distances: np.ndarray, limit: np.float32) -> int:
    count = 0
    for i in range(BLOCK):
        count += distances[i] <= limit
    return count


@compiled
def _bound(
    block: np.ndarray, low: np.ndarray, high: np.ndarray, gower: bool, out: np.ndarray
) -> None:
    """A lower bound on the distance from each point of a block to any point in a box."""
    for i in range(BLOCK):
        out[i] = 0
    for j in range(len(low)):
        least, most = low[j], high[j]
        for i in range(BLOCK):
            below, above = least - block[j, i], block[j, i] - most
            gap = below if below > above else above
            gap = _ZERO if gap < _ZERO else gap
            # The box may hold missing cells, which are only 1 away.
            gap = gap if gap < _ONE else _ONE
            out[i] += gap if gower else gap * gap
    for i in range(BLOCK):
        out[i] *= np.float32(0.9999)  # room for rounding


@compiled
def _nearer(low: np.ndarray, high: np.ndarray, tree: SearchTree, first: int, second: int) -> int:
    """The one of two nodes whose centre is nearer to that of a box."""
    lead = 0.0
    for j in range(len(low)):
        one = tree.low[first, j] + tree.high[first, j] - low[j] - high[j]
        other = tree.low[second, j] + tree.high[second, j] - low[j] - high[j]
        if one == one and other == other:
            lead += one * one - other * other
    return second if lead > 0 else first


@compiled
def _insert(found: np.ndarray, distances: np.ndarray, row: int, new: int, far: np.float32) -> None:
    """Put a point in its place in a row's list, if it is near enough."""
    last = found.shape[1] - 1
    place = last + 1
    while place > 0 and (
        far < distances[row, place - 1]
        or (far == distances[row, place - 1] and new < found[row, place - 1])
    ):
        place -= 1
        if place < last:
            found[row, place + 1] = found[row, place]
            distances[row, place + 1] = distances[row, place]
    if place <= last:
        found[row, place], distances[row, place] = new, far


@compiled
def _search(
    queries: SearchTree,
    tree: SearchTree,
    skip_self: bool,
    gower: bool,
    enough: float,
    found: np.ndarray,
    distances: np.ndarray,
    stack: np.ndarray,
    limit: np.ndarray,
    bound: np.ndarray,
    scanned: np.ndarray,
) -> None:
    """Walk `tree` once for each block of queries. `limit` is how far each still has to look."""
    last = found.shape[1] - 1
    points = np.empty((BLOCK, tree.low.shape[1]), dtype=np.float32)
    for leaf in range(len(queries.nodes)):
        if queries.nodes[leaf, _SECOND_CHILD]:
            continue
        first = queries.nodes[leaf, _START]
        size, block = queries.nodes[leaf, _STOP] - first, queries.blocks[first // BLOCK]
        for q in range(size):
            limit[q] = np.inf
            for j in range(len(block)):
                points[q, j] = block[j, q]
        stack[0], depth = 0, 1
        while depth:
            depth -= 1
            node = stack[depth]
            start, second = tree.nodes[node, _START], tree.nodes[node, _SECOND_CHILD]
            _bound(block, tree.low[node], tree.high[node], gower, bound)
            for q in range(size):
                if bound[q] > limit[q]:
                    continue
                row = queries.order[first + q]
                if bound[q] == limit[q] and tree.nodes[node, _EARLIEST] > found[row, last]:
                    continue
                if second:  # one query that needs a node is reason to open it for all
                    near = _nearer(queries.low[leaf], queries.high[leaf], tree, node + 1, second)
                    stack[depth], stack[depth + 1] = node + 1 + second - near, near
                    depth += 2
                    break
                _scan(points[q], tree.blocks[start // BLOCK], gower, scanned)
                if not _count_within(scanned, limit[q]):
                    continue
                reach = limit[q]
                for i in range(tree.nodes[node, _STOP] - start):
                    if scanned[i] <= reach and not (skip_self and start + i == first + q):
                        _insert(found, distances, row, tree.order[start + i], scanned[i])
                        reach = distances[row, last]
                limit[q] = reach if reach > enough else -1


@compiled
def _condense(
    points: np.ndarray, radius: np.ndarray, store: np.ndarray, taken: np.ndarray, out: np.ndarray
) -> None:
    size = 0
    for row in range(len(points)):
        taken[row] = True
        for start in range(0, size, BLOCK):
            _scan(points[row], store[start // BLOCK], np.bool_(False), out)
            for i in range(size - start, BLOCK):
                out[i] = np.inf
            if _count_within(out, radius[row]):
                taken[row] = False
                break
        if taken[row]:
            for j in range(points.shape[1]):
                store[size // BLOCK, j, size % BLOCK] = points[row, j]
            size += 1
