"""What C4.5 does to a grown tree: collapse it, snap its thresholds, and prune it.

Subtree raising needs each node's rows. They are one list, rearranged in place on the way down: a
branch's stretch is the rows without a value, their weights scaled by its share, and then its own.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tamiz.core.order import MISSING, ROW
from tamiz.trees import nodes
from tamiz.trees.compiled import borrowed, inner, kernel
from tamiz.trees.growth import EPSILON
from tamiz.trees.nodes import (
    BRANCH,
    COLUMN,
    FIRST_CHILD,
    N_CHILDREN,
    SHARE,
    SUMS,
    THRESHOLD,
    WEIGHT,
    Tree,
)
lazy from tamiz.core.rows import Rows

# A smaller tree is preferred unless it is expected to make this many more errors.
_ALLOWANCE = 0.1 + EPSILON
# Fields of a visit to a node. Its rows are [START, END), of which the first N_MISSING have no
# value in the parent's column, TESTED.
_NODE, _START, _END, _N_MISSING, _TESTED, _ENTERED = range(6)


class _Walk(NamedTuple):
    """The training rows on their way down the tree."""

    values: np.ndarray
    n_levels: np.ndarray
    y: np.ndarray
    rows: np.ndarray
    weights: np.ndarray  # One for each training row, as it stands at the node being visited.
    spare: np.ndarray
    counts: np.ndarray
    visits: np.ndarray  # A stack.
    shares: np.ndarray  # One for each visit.
    incomplete: bool
    confidence: float
    z: float  # The normal quantile at 1 - confidence.


def simplify(tree: Tree, rows: Rows, weight: np.ndarray) -> None:
    """Collapse the tree and snap its thresholds, in place."""
    _collapse(*tree)
    _snap_thresholds(*tree, nodes.as_kernel_input(rows.values), rows.order, weight)


def prune(tree: Tree, rows: Rows, weight: np.ndarray, confidence: float, raising: bool) -> Tree:
    """The pruned tree, which still holds the lines of the nodes that were cut."""
    present = weight.nonzero()[0]
    n_labels = rows.shared("labels", lambda: int(rows.n_levels.sum()))
    # A path tests a nominal column at most once, but may then meet all of its labels.
    n_visits = len(tree.links) + n_labels + 2
    walk = _Walk(
        values=nodes.as_kernel_input(rows.values),
        n_levels=np.array(rows.n_levels, dtype=np.int64),
        y=rows.y.astype(np.int64),
        rows=present,
        weights=weight.copy(),
        spare=np.empty_like(present),
        counts=np.empty(n_labels + 2, dtype=np.int64),
        visits=np.empty((n_visits, 6), dtype=np.int64),
        shares=np.empty(n_visits),
        incomplete=rows.shared("incomplete", lambda: bool(rows.order[:, -1].max() >= MISSING)),
        confidence=confidence,
        z=NormalDist().inv_cdf(1 - confidence),
    )
    return Tree(*_prune(walk, *tree, raising))


@kernel
def _collapse(links: np.ndarray, numbers: np.ndarray) -> None:
    """Cut the subtrees that make no fewer training errors than a leaf would."""
    errors = np.empty(len(links))
    for node in range(len(links) - 1, -1, -1):
        as_leaf, below = nodes.minority_weight(numbers, node), 0.0
        for i in range(links[node, N_CHILDREN]):
            below += errors[links[node, FIRST_CHILD] + i]
        errors[node] = below if links[node, N_CHILDREN] else as_leaf
        if below >= as_leaf - 1e-3:
            links[node, N_CHILDREN] = 0


@kernel
def _snap_thresholds(
    links: np.ndarray,
    numbers: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    weight: np.ndarray,
) -> None:
    """Lower each threshold to the nearest value that some training row has."""
    for node in range(len(links)):
        j, threshold = links[node, COLUMN], numbers[node, THRESHOLD]
        if not links[node, N_CHILDREN] or np.isnan(threshold):
            continue
        low, high = 0, len(weight)
        while high - low > 1:
            middle = (low + high) >> 1
            if values[order[j, middle] & ROW, j] <= threshold:
                low = middle
            else:
                high = middle
        while weight[order[j, low] & ROW] == 0:
            low -= 1
        numbers[node, THRESHOLD] = values[order[j, low] & ROW, j]


@inner
def _charge(numbers: np.ndarray, node: int, confidence: float, z: float) -> float:
    """The errors expected of `node` as a leaf: the upper confidence limit of those it makes."""
    n, errors = numbers[node, WEIGHT], nodes.minority_weight(numbers, node)
    if n < EPSILON:
        return 0.0
    whole = max(errors, 1.0)
    extra = max(n - whole, 0.0)
    if whole + 0.5 < n:
        rate = (whole + 0.5) / n
        margin = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
        extra = n * (rate + z * z / (2 * n) + margin) / (1 + z * z / n) - whole
    if errors < 1:
        faultless = n * (1 - confidence ** (1 / n))
        extra = faultless + errors * (extra - faultless)
    return errors + extra


@kernel
def _prune(
    walk: _Walk, links: np.ndarray, numbers: np.ndarray, raising: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Prune from the bottom up, working out every node's class weights afresh on the way."""
    walk = borrowed(walk)
    visits, n_nodes = walk.visits, len(links)
    charges = np.empty((n_nodes, 1))
    tally = np.empty((1, numbers.shape[1]))
    zero = np.int64(0)
    top = _push(walk, zero, zero, zero, len(walk.rows), zero, zero, 1.0)
    again = False  # Whether the node in hand has just been replaced by a subtree.
    while top:
        visit = visits[top - 1]
        node = visit[_NODE]
        if again or not visit[_ENTERED]:
            if not again:
                _enter(walk, top - 1)
            again = False
            if links[node, N_CHILDREN]:
                new_top = _divide(walk, links, numbers, top)
                if new_top - top > links[node, N_CHILDREN]:
                    links = nodes.with_room(links, n_nodes + new_top - top)
                    numbers = nodes.with_room(numbers, n_nodes + new_top - top)
                    charges = nodes.with_room(charges, n_nodes + new_top - top)
                    _add_branches(links, numbers, node, n_nodes, visits[top:new_top])
                    n_nodes += new_top - top
                for i in range(top, new_top):
                    visits[i, _NODE] = nodes.find_child(links, node, visits[i, _NODE])
                top = new_top
                continue
        as_subtree, heaviest = _gather(walk, links, numbers, charges, visit)
        as_leaf, as_raised = _charge(numbers, node, walk.confidence, walk.z), np.inf
        # Raising a leaf is the same as becoming one.
        if raising and heaviest and links[heaviest, N_CHILDREN]:
            as_raised = _raised_charge(walk, links, numbers, charges, heaviest, top, tally)
        charges[node, 0] = as_subtree
        if as_leaf < min(as_subtree, as_raised) + _ALLOWANCE:
            links[node, N_CHILDREN], charges[node, 0] = 0, as_leaf
        elif as_raised < as_subtree + _ALLOWANCE:
            for field in range(BRANCH):
                links[node, field] = links[heaviest, field]
            numbers[node, THRESHOLD] = numbers[heaviest, THRESHOLD]
            again = True
            continue
        top -= 1
        _leave(walk, top)
    return links, numbers


@inner
def _gather(
    walk: _Walk, links: np.ndarray, numbers: np.ndarray, charges: np.ndarray, visit: np.ndarray
) -> tuple[float, int]:
    """Refresh a node's class weights. Return its children's charge and the heaviest of them."""
    node = visit[_NODE]
    for field in range(WEIGHT, numbers.shape[1]):
        numbers[node, field] = 0.0
    if not links[node, N_CHILDREN]:
        _add_rows(walk, visit[_START], visit[_END], numbers, node)
        return np.inf, 0
    charge, heaviest = 0.0, links[node, FIRST_CHILD]
    for child in range(heaviest, heaviest + links[node, N_CHILDREN]):
        charge += charges[child, 0]
        for field in range(WEIGHT, numbers.shape[1]):
            numbers[node, field] += numbers[child, field]
        if numbers[child, WEIGHT] > numbers[heaviest, WEIGHT] - EPSILON:
            heaviest = child
    for i in range(links[node, N_CHILDREN]):
        child = links[node, FIRST_CHILD] + i
        numbers[child, SHARE] = numbers[child, WEIGHT] / numbers[node, WEIGHT]
    return charge, heaviest


@inner
def _add_rows(walk: _Walk, start: int, end: int, numbers: np.ndarray, node: int) -> None:
    total = 0.0
    for i in range(start, end):
        row = walk.rows[i]
        total += walk.weights[row]
        numbers[node, SUMS + walk.y[row]] += walk.weights[row]
    numbers[node, WEIGHT] += total


@inner
def _add_branches(
    links: np.ndarray, numbers: np.ndarray, node: int, first: int, visits: np.ndarray
) -> None:
    """Move the children of `node` to `first`, with a new leaf for each label that lacks one."""
    for i in range(len(visits)):
        branch = visits[len(visits) - 1 - i, _NODE]
        child = nodes.find_child(links, node, branch)
        nodes.start_leaf(links, numbers, first + i, branch)
        if child >= 0:
            nodes.copy_line(links, child, links, first + i)
            nodes.copy_line(numbers, child, numbers, first + i)
    links[node, FIRST_CHILD], links[node, N_CHILDREN] = first, len(visits)


@inner
def _raised_charge(
    walk: _Walk,
    links: np.ndarray,
    numbers: np.ndarray,
    charges: np.ndarray,
    subtree: int,
    base: int,
    tally: np.ndarray,
) -> float:
    """The charge if all rows of the node visited last were sent down `subtree`, its child.

    Without missing values the subtree's own rows stay where they are, so only the others are sent.
    """
    visits, zero = walk.visits, np.int64(0)
    node, start, end = visits[base - 1, _NODE], visits[base - 1, _START], visits[base - 1, _END]
    charge = 0.0
    if not walk.incomplete:
        charge = charges[subtree, 0]
        column, branch = links[node, COLUMN], links[subtree, BRANCH]
        threshold = numbers[node, THRESHOLD]
        low, high = branch - 0.5, branch + 0.5
        if not np.isnan(threshold):
            low, high = (threshold, np.inf) if branch else (-np.inf, threshold)
        start = nodes.move_to_front(walk.rows, start, end, walk.values, column, low, high)
    top = _push(walk, base, subtree, start, end, zero, zero, 1.0)
    while top > base:
        visit = visits[top - 1]
        node = visit[_NODE]
        if not visit[_ENTERED]:
            _enter(walk, top - 1)
            if node >= 0 and links[node, N_CHILDREN]:
                new_top = _divide(walk, links, numbers, top)
                for i in range(top, new_top):
                    visits[i, _NODE] = nodes.find_child(links, node, visits[i, _NODE])
                top = new_top
                continue
            adding = node >= 0 and not walk.incomplete
            for field in range(tally.shape[1]):
                tally[0, field] = numbers[node, field] if adding else 0.0
            _add_rows(walk, visit[_START], visit[_END], tally, zero)
            charge += _charge(tally, zero, walk.confidence, walk.z)
            charge -= charges[node, 0] if adding else 0.0
        top -= 1
        _leave(walk, top)
    return charge


@inner
def _push(
    walk: _Walk,
    top: int,
    node: int,
    start: int,
    end: int,
    n_missing: int,
    tested: int,
    share: float,
) -> int:
    visits = walk.visits
    visits[top, _NODE], visits[top, _START], visits[top, _END] = node, start, end
    visits[top, _N_MISSING], visits[top, _TESTED], visits[top, _ENTERED] = n_missing, tested, 0
    walk.shares[top] = share
    return top + 1


@inner
def _enter(walk: _Walk, visit: int) -> None:
    """Scale the weights of the rows that this branch shares with its siblings."""
    start = walk.visits[visit, _START]
    for i in range(start, start + walk.visits[visit, _N_MISSING]):
        walk.weights[walk.rows[i]] *= walk.shares[visit]
    walk.visits[visit, _ENTERED] = 1


@inner
def _leave(walk: _Walk, visit: int) -> None:
    """Restore the shared rows, and put them last, where the next sibling's stretch begins."""
    if walk.visits[visit, _N_MISSING]:
        start, end = walk.visits[visit, _START], walk.visits[visit, _END]
        start = nodes.move_to_front(
            walk.rows, start, end, walk.values, walk.visits[visit, _TESTED], -np.inf, np.inf
        )
        for i in range(start, end):
            walk.weights[walk.rows[i]] /= walk.shares[visit]


@inner
def _divide(walk: _Walk, links: np.ndarray, numbers: np.ndarray, top: int) -> int:
    """Group the rows of the node visited last, and push a visit for each branch that has any.

    The first branch is pushed last. Each visit names its branch in place of a node.
    """
    rows, visit = walk.rows, walk.visits[top - 1]
    node, start, end = visit[_NODE], visit[_START], visit[_END]
    column, threshold = links[node, COLUMN], numbers[node, THRESHOLD]
    n_missing = np.int64(0)
    if walk.incomplete:
        for i in range(start, end):
            if np.isnan(walk.values[rows[i], column]):
                rows[i], rows[start + n_missing] = rows[start + n_missing], rows[i]
                n_missing += 1
        start += n_missing
    starts = walk.counts
    if np.isnan(threshold):
        n_branches = walk.n_levels[column]
        _sort_by_label(walk, start, end, column)
    else:
        n_branches = 2
        starts[0], starts[1] = (
            start,
            nodes.move_to_front(walk.rows, start, end, walk.values, column, -np.inf, threshold),
        )
    base, known = top, 0.0
    for branch in range(n_branches - 1, -1, -1):
        if starts[branch] < end:
            weight = 0.0
            for i in range(starts[branch], end if n_missing else 0):
                weight += walk.weights[rows[i]]
            top = _push(
                walk, top, branch, starts[branch] - n_missing, end, n_missing, column, weight
            )
            known += weight
            end = starts[branch]
    for i in range(base, top):
        walk.shares[i] /= known
    return top


@inner
def _sort_by_label(walk: _Walk, start: int, end: int, column: int) -> None:
    """A counting sort, which leaves in `counts` where each label's rows begin."""
    counts = walk.counts
    for label in range(walk.n_levels[column]):
        counts[label] = 0
    for i in range(start, end):
        walk.spare[i] = walk.rows[i]
        counts[int(walk.values[walk.rows[i], column])] += 1
    for label in range(walk.n_levels[column]):
        counts[label] += counts[label - 1] if label else start
    for i in range(start, end):
        label = int(walk.values[walk.spare[i], column])
        counts[label] -= 1
        walk.rows[counts[label]] = walk.spare[i]
