"""Growing a tree over presorted columns. The trees differ only in how they choose a split.

Each node owns a stretch of every column of one array, in sorted order, and a split rearranges that
stretch in place. Nodes wait on a stack with the heaviest sibling deepest, so the node in hand
always has free space after it. Rows with a missing value are kept once, before their node's
children, and are merged into each child when its turn comes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from tamiz.core.order import ROUNDING, ROW
from tamiz.trees import nodes
from tamiz.trees.compiled import INNER, borrowed, inner, kernel
from tamiz.trees.cuts import (
    BLOCK,
    MEAN,
    NODE,
    SQUARES,
    Workspace,
    count_known,
    rows_below,
    run_end,
    xlogx,
)
from tamiz.trees.nodes import COLUMN, FIRST_CHILD, N_CHILDREN, SHARE, SUMS, THRESHOLD, WEIGHT, Tree
lazy from tamiz.core.rows import Rows

# Weights that differ by less than this count as equal.
EPSILON = 1e-6
# Fields of a waiting node. Its own rows are [START, END); it also gets a share of the N_MISSING
# rows at MISSING_START, where the parent's stretch began.
_NODE, _DEPTH, _START, _END, _MISSING_START, _N_MISSING = range(6)


class Limits(NamedTuple):
    """When growth stops, and on which side a value exactly half way between two others falls."""

    min_weight: float
    max_depth: int = 2**62
    min_variance: float = 0.0  # As a fraction of the root's.
    midpoint_side: float = 1.0  # 1 for below the threshold, -1 for above it.


def choose_split(
    rule: Any, space: Workspace, work: np.ndarray, start: int, end: int, weight: float
) -> Any:
    """The column (-1 for none) and cut that `rule.choose` picks. For use in kernels only."""
    raise NotImplementedError


@overload(choose_split, jit_options=INNER, strict=False)
def _compile_choice(
    rule: Any, space: Any, work: Any, start: Any, end: Any, weight: Any
) -> Callable:
    # Dispatching on the rule's class, unlike passing a function, lets Numba cache the result.
    return rule.instance_class.choose


def row_weights(rows: Rows, weight: np.ndarray | None) -> np.ndarray:
    """A copy of the weights as kernels need them, which do not check their indices."""
    if weight is None:
        return np.ones(len(rows))
    if weight.shape != (len(rows),):
        raise ValueError(f"There are {len(rows)} rows, but weights of shape {weight.shape}.")
    # A weight too small to change a sum could leave a leaf whose own weight underflows.
    return nodes.as_kernel_input(weight * (weight > 1e-12 * weight.max(initial=0)))


def grow(rows: Rows, weight: np.ndarray, rule: Any, limits: Limits) -> Tree:
    """A tree on the rows of positive weight.

    `rule` is a named tuple of settings with a method `choose` that Numba can compile.
    """
    n_rows, n_columns = rows.values.shape
    n_sums = max(rows.n_classes, 1)
    space = Workspace(
        n_levels=np.array(rows.n_levels, dtype=np.int64),
        n_classes=int(rows.n_classes),
        y=rows.y.astype(np.float64),
        weighted=np.empty((n_rows, 2)),
        running=np.zeros((4, n_rows + BLOCK)),
        rough=np.empty((2, n_rows + BLOCK), dtype=np.float32),
        sums=np.zeros((4, max(n_sums, 3))),
        whole_xlogx=np.empty(n_rows + 1 if n_sums > 2 else 0),
        proposals=np.empty((n_columns, 3)),
    )
    n_present = np.count_nonzero(weight)
    if not n_present:
        raise ValueError("A tree needs at least one row of positive weight.")
    # One spare place lets the partition write before it knows whether a row belongs.
    work = np.empty((n_columns, n_present + 1), dtype=np.int64)
    values = nodes.as_kernel_input(rows.values)
    return Tree(*_grow(rule, limits, space, values, rows.order, weight, work))


@kernel
def _grow(
    rule: Any,
    limits: Limits,
    space: Workspace,
    values: np.ndarray,
    order: np.ndarray,
    weight: np.ndarray,
    work: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    rule, space, values = borrowed((rule, space, values))
    n_rows, n_present = len(weight), work.shape[1] - 1
    links = np.empty((64, 4), dtype=np.int64)
    numbers = np.empty((64, SUMS + max(space.n_classes, 1)))
    waiting = np.empty((64, 6), dtype=np.int64)
    slots = np.empty(n_rows, dtype=np.uint32)
    spare = np.empty(n_present + 1, dtype=np.int64)
    missing_weights = np.empty((n_present + 1, 1))
    _plant(space, order, weight, work, links, numbers, waiting)
    n_nodes = n_waiting = np.int64(1)
    min_variance = 0.0
    while n_waiting:
        n_waiting -= 1
        task = waiting[n_waiting]
        node, depth, start, end = task[_NODE], task[_DEPTH], task[_START], task[_END]
        if _is_final(space.n_classes, limits, numbers, node, depth):
            continue
        if task[_N_MISSING]:
            work = _widened(work, end + task[_N_MISSING] + 1)
            share = numbers[node, SHARE]
            start, end = _take_missing(space, work, task, share, missing_weights, spare)
        variance = _enter(space, work[0, start:end], numbers, node)
        if node == 0:
            min_variance = limits.min_variance * variance
        if variance == 0 or variance < min_variance:
            continue
        column, cut = choose_split(rule, space, borrowed(work), start, end, numbers[node, WEIGHT])
        if column < 0:
            continue
        entries = work[column, start:end]
        most = 1 + max(2, min(space.n_levels[column], end - start))
        links = nodes.with_room(links, n_nodes + most)
        numbers = nodes.with_room(numbers, n_nodes + most)
        waiting = nodes.with_room(waiting, n_waiting + most)
        missing_weights = nodes.with_room(missing_weights, end)
        links[node, COLUMN], links[node, FIRST_CHILD] = column, n_nodes
        tasks = waiting[n_waiting:]
        _branch(space, limits, values, entries, cut, links, numbers, node, tasks)
        tasks = tasks[: links[node, N_CHILDREN]]
        n_nodes += len(tasks)
        if _place(space, limits, entries, numbers, depth + 1, start, tasks, slots):
            _partition(work, start, end, tasks, slots, spare)
            for i in range(start, start + tasks[0, _N_MISSING]):
                missing_weights[i, 0] = space.weighted[work[0, i] & ROW, 0]
            n_waiting += len(tasks)
    return links[:n_nodes], numbers[:n_nodes]


@inner
def _plant(
    space: Workspace,
    order: np.ndarray,
    weight: np.ndarray,
    work: np.ndarray,
    links: np.ndarray,
    numbers: np.ndarray,
    waiting: np.ndarray,
) -> None:
    """Fill the workspace and make the root, leaving out the rows that weigh nothing."""
    for count in range(len(space.whole_xlogx)):
        space.whole_xlogx[count] = xlogx(float(count))
    for row in range(len(weight)):
        space.weighted[row, 0], space.weighted[row, 1] = weight[row], weight[row] * space.y[row]
    for j in range(len(order)):
        kept = np.uint64(0)
        for i in range(order.shape[1]):
            entry = order[j, i]
            work[j, kept] = entry
            kept += np.uint64(weight[entry & ROW] != 0)
    root = np.int64(0)
    nodes.start_leaf(links, numbers, root, root)
    _tally(space, work[0, :-1], numbers, root)
    for field in range(waiting.shape[1]):
        waiting[0, field] = 0
    waiting[0, _END] = work.shape[1] - 1


@inner
def _tally(space: Workspace, entries: np.ndarray, numbers: np.ndarray, node: int) -> None:
    """Add these rows to the weight and sums of `node`."""
    total = amount = zeros = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        weight = space.weighted[row, 0]
        total += weight
        amount += weight * space.y[row]
        zeros += weight - weight * space.y[row]
        if space.n_classes > 2:
            numbers[node, SUMS + int(space.y[row])] += weight
    numbers[node, WEIGHT] += total
    if space.n_classes == 2:
        numbers[node, SUMS + 1] += amount
    if space.n_classes < 3:
        numbers[node, SUMS] += zeros if space.n_classes else amount


@inner
def _is_final(n_classes: int, limits: Limits, numbers: np.ndarray, node: int, depth: int) -> bool:
    if depth >= limits.max_depth or numbers[node, WEIGHT] < limits.min_weight - EPSILON:
        return True
    return n_classes > 0 and nodes.minority_weight(numbers, node) < EPSILON


@inner
def _enter(space: Workspace, entries: np.ndarray, numbers: np.ndarray, node: int) -> float:
    """Ready the workspace for `node`, and return its target's variance (1 for classes)."""
    if space.n_classes:
        for k in range(space.n_classes):
            space.sums[NODE, k] = numbers[node, SUMS + k]
        return 1.0
    # Deviations from the node's own mean keep sums of squares accurate far from the origin.
    mean = numbers[node, SUMS] / numbers[node, WEIGHT]
    first = space.y[entries[0] & ROW]
    total = squares = spread = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        deviation = space.y[row] - mean
        space.weighted[row, 1] = space.weighted[row, 0] * deviation
        total += space.weighted[row, 1]
        squares += space.weighted[row, 1] * deviation
        spread = max(spread, abs(space.y[row] - first))
    space.sums[NODE, 0], space.sums[NODE, SQUARES], space.sums[NODE, MEAN] = total, squares, mean
    return squares / numbers[node, WEIGHT] if spread > ROUNDING * abs(first) else 0.0


@inner
def _branch(
    space: Workspace,
    limits: Limits,
    values: np.ndarray,
    entries: np.ndarray,
    cut: int,
    links: np.ndarray,
    numbers: np.ndarray,
    node: int,
    tasks: np.ndarray,
) -> None:
    """Make the children of `node`, and note in `tasks` which of `entries` each one gets."""
    column, first = links[node, COLUMN], links[node, FIRST_CHILD]
    nominal = space.n_levels[column] > 0
    n_known = count_known(entries)
    n_below = 0 if nominal else rows_below(entries, cut)
    numbers[node, THRESHOLD] = np.nan
    if not nominal:
        below = values[entries[n_below - 1] & ROW, column]
        above = values[entries[n_below] & ROW, column]
        middle = below / 2 + above / 2
        # The nudge sends a value half way between the two to the same side in any unit.
        nudge = ROUNDING / 8 * max(abs(below), abs(above)) if middle else nodes.NEARLY_ZERO
        numbers[node, THRESHOLD] = middle + limits.midpoint_side * nudge
    child, start, known = first, int(np.int64(0)), 0.0
    while start < n_known:
        end = run_end(entries, start) if nominal else n_known if start else n_below
        branch = int(values[entries[start] & ROW, column]) if nominal else child - first
        nodes.start_leaf(links, numbers, child, branch)
        _tally(space, entries[start:end], numbers, child)
        task = tasks[child - first]
        task[_NODE], task[_START], task[_END] = child, start, end
        task[_N_MISSING] = len(entries) - n_known
        known += numbers[child, WEIGHT]
        child, start = child + 1, end
    links[node, N_CHILDREN] = child - first
    for sibling in range(first, child):
        numbers[sibling, SHARE] = numbers[sibling, WEIGHT] / known
    if n_known < len(entries):
        # The line after the last child serves to add up the rows without a value.
        nodes.start_leaf(links, numbers, child, child)
        _tally(space, entries[n_known:], numbers, child)
        for sibling in range(first, child):
            for field in range(WEIGHT, numbers.shape[1]):
                numbers[sibling, field] += numbers[child, field] * numbers[sibling, SHARE]


@inner
def _place(
    space: Workspace,
    limits: Limits,
    entries: np.ndarray,
    numbers: np.ndarray,
    depth: int,
    start: int,
    tasks: np.ndarray,
    slots: np.ndarray,
) -> bool:
    """Give each child its stretch and each row its child's slot, unless all will be leaves."""
    heaviest, growing = 0, False
    for slot in range(len(tasks)):
        child = tasks[slot, _NODE]
        growing |= not _is_final(space.n_classes, limits, numbers, child, depth)
        if numbers[child, WEIGHT] > numbers[tasks[heaviest, _NODE], WEIGHT] + EPSILON:
            heaviest = slot
    if not growing:
        return False
    for field in range(tasks.shape[1]):
        tasks[0, field], tasks[heaviest, field] = tasks[heaviest, field], tasks[0, field]
    n_missing = tasks[0, _N_MISSING]
    for i in range(len(entries) - n_missing, len(entries)):
        slots[entries[i] & ROW] = len(tasks)
    position = start + n_missing
    for slot in range(len(tasks)):
        task = tasks[slot]
        own = entries[task[_START] : task[_END]]
        for i in range(len(own)):
            slots[own[i] & ROW] = slot
        task[_DEPTH], task[_MISSING_START] = depth, start
        task[_START], task[_END] = position, position + len(own)
        position += len(own)
    return True


@inner
def _partition(
    work: np.ndarray, start: int, end: int, tasks: np.ndarray, slots: np.ndarray, spare: np.ndarray
) -> None:
    """Group the rows of each column by slot, keeping their order within a group."""
    first, last, one = np.uint64(start), np.uint64(end), np.uint64(1)
    if len(tasks) == 2 and not tasks[0, _N_MISSING]:
        for j in range(len(work)):
            kept, moved = first, np.uint64(0)
            for i in range(first, last):
                # Writing to both places avoids a branch that could not be predicted.
                entry = work[j, i]
                work[j, kept] = spare[moved] = entry
                slot = np.uint64(slots[entry & ROW])
                kept += one - slot
                moved += slot
            for i in range(moved):
                work[j, kept + i] = spare[i]
        return
    places = np.empty(len(tasks) + 1, dtype=np.int64)
    for j in range(len(work)):
        for child in range(len(tasks)):
            places[child] = tasks[child, _START] - start
        places[len(tasks)] = 0
        for i in range(first, last):
            slot = np.uint64(slots[work[j, i] & ROW])
            spare[np.uint64(places[slot])] = work[j, i]
            places[slot] += 1
        for i in range(last - first):
            work[j, first + i] = spare[i]


@inner
def _widened(work: np.ndarray, width: int) -> np.ndarray:
    if width <= work.shape[1]:
        return work
    wider = np.empty((len(work), width + width // 2), dtype=np.int64)
    for j in range(len(work)):
        nodes.copy_line(work, j, wider, j)
    return wider


@inner
def _take_missing(
    space: Workspace,
    work: np.ndarray,
    task: np.ndarray,
    share: float,
    missing_weights: np.ndarray,
    spare: np.ndarray,
) -> tuple[int, int]:
    """Merge the parent's rows without a value into a child's own, and return the new stretch."""
    start, end, missing_start = task[_START], task[_END], task[_MISSING_START]
    missing_end = missing_start + task[_N_MISSING]
    for i in range(missing_start, missing_end):
        row = work[0, i] & ROW
        space.weighted[row, 0] = missing_weights[i, 0] * share
        space.weighted[row, 1] = space.weighted[row, 0] * space.y[row]
    # The last child to be grown lies next to the missing rows, and may overwrite them.
    target = missing_start if start == missing_end else start
    size = end - start + task[_N_MISSING]
    for j in range(len(work)):
        own, shared = start, missing_start
        for i in range(size):
            mine = work[j, np.uint64(own)] if own < end else 2**63 - 1
            other = work[j, np.uint64(shared)] if shared < missing_end else 2**63 - 1
            spare[i] = min(mine, other)
            own += mine < other
            shared += mine >= other
        for i in range(size):
            work[j, np.uint64(target + i)] = spare[i]
    return target, target + size
