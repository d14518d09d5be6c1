"""A tree as two tables with a line for each node, and the way rows travel down it."""

from typing import NamedTuple

import numpy as np

from tamiz.core.stored import stored
from tamiz.trees.compiled import borrowed, inner, kernel

# Fields of `Tree.links`.
COLUMN, FIRST_CHILD, N_CHILDREN, BRANCH = range(4)
# Fields of `Tree.numbers`. SUMS runs to the end of the line.
THRESHOLD, SHARE, WEIGHT, SUMS = range(4)
# A threshold of 0 is stored as plus or minus this, to say which side 0 itself is on.
NEARLY_ZERO = 1e-300


@stored("tree")
class Tree(NamedTuple):
    """Node 0 is the root. Siblings are adjacent, in branch order, and come after their parent.

    A branch that no training row took is not stored, so that columns with thousands of labels cost
    no more than their rows. A new row that would take it stops at the parent.

    Attributes
    ----------
    links : int64 array of shape (n_nodes, 4)
        The column tested, the first child, the number of children (0 at a leaf), and the branch of
        the parent that leads here: a label's code, or 0 for "at most the threshold" and 1 for more.
    numbers : float64 array of shape (n_nodes, 3 + max(n_classes, 1))
        The threshold (NaN for a nominal test), the share that the node gets of a row without a
        value at its parent, the weight of its training rows, and then the weight of each class or
        the weighted sum of the target.
    """

    links: np.ndarray
    numbers: np.ndarray

    def children(self, node: int) -> range:
        first = self.links[node, FIRST_CHILD]
        return range(first, first + self.links[node, N_CHILDREN])

    def size(self, n_levels: np.ndarray) -> int:
        """The number of nodes, counting the branches that no row took."""
        return _size(self.links, np.array(n_levels, dtype=np.int64))

    def mix(self, values: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """For each row, the line of `outputs` (one a node) where it stops.

        A row whose tested value is missing gets a mixture of the branches, by their shares.
        """
        if len(outputs) != len(self.links) or _last_column(self.links) >= values.shape[1]:
            raise ValueError("The tree does not fit these columns.")
        return _mix(self.links, self.numbers, as_kernel_input(values), outputs)

    def check_loaded(self) -> None:
        """Refuse tables that are not a tree, since the kernels do not check their indices."""
        links, numbers = self
        parents = np.flatnonzero(links[:, N_CHILDREN])
        parents = parents[links[parents, FIRST_CHILD].argsort()]
        first, count = links[parents, FIRST_CHILD], links[parents, N_CHILDREN]
        if not (
            (links.dtype, numbers.dtype) == (np.int64, np.float64)
            and links.shape == (len(numbers), BRANCH + 1)
            and len(numbers[0]) > SUMS
            and links[:, :BRANCH].min() >= 0
            and (first > parents).all()
            and (count <= np.diff(first, append=len(links))).all()
            and (np.isnan(numbers[parents, THRESHOLD]) | (count == 2)).all()
        ):
            raise ValueError("a tree's nodes do not fit together")


def as_kernel_input(array: np.ndarray) -> np.ndarray:
    """`array` in the one form that kernels are compiled for: float64, C order and writable."""
    array = np.ascontiguousarray(array, dtype=np.float64)
    return array if array.flags.writeable else array.copy()


@inner
def with_room(table: np.ndarray, n_lines: int) -> np.ndarray:
    """`table`, or a longer copy if it has fewer than `n_lines` lines."""
    if n_lines <= len(table):
        return table
    longer = np.empty((2 * n_lines, table.shape[1]), dtype=table.dtype)
    for line in range(len(table)):
        copy_line(table, line, longer, line)
    return longer


@inner
def copy_line(source: np.ndarray, line: int, target: np.ndarray, target_line: int) -> None:
    for field in range(source.shape[1]):
        target[target_line, field] = source[line, field]


@inner
def start_leaf(links: np.ndarray, numbers: np.ndarray, node: int, branch: int) -> None:
    """Make `node` a leaf without rows."""
    links[node, COLUMN] = links[node, FIRST_CHILD] = links[node, N_CHILDREN] = 0
    links[node, BRANCH] = branch
    for field in range(numbers.shape[1]):
        numbers[node, field] = 0.0


@inner
def minority_weight(numbers: np.ndarray, node: int) -> float:
    """The weight that `node` would misclassify as a leaf."""
    most = 0.0
    for field in range(SUMS, numbers.shape[1]):
        most = max(most, numbers[node, field])
    return max(numbers[node, WEIGHT] - most, 0.0)


@inner
def find_child(links: np.ndarray, node: int, branch: int) -> int:
    """The child of `node` on this branch, or -1."""
    low = links[node, FIRST_CHILD]
    high = low + links[node, N_CHILDREN] - 1
    while low < high:
        middle = (low + high) >> 1
        if links[middle, BRANCH] < branch:
            low = middle + 1
        else:
            high = middle
    return low if links[low, BRANCH] == branch else -1


@inner
def move_to_front(
    rows: np.ndarray, start: int, end: int, values: np.ndarray, column: int, low: float, high: float
) -> int:
    """Put first in a stretch of rows those with a value in (low, high]. Return where they end."""
    front = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(end)):
        row = rows[i]
        value = values[np.uint64(row), np.uint64(column)]
        rows[i], rows[front] = rows[front], row
        front += np.uint64((value > low) & (value <= high))
    return int(np.int64(front))


@kernel
def _size(links: np.ndarray, n_levels: np.ndarray) -> int:
    size = 1
    for node in range(len(links)):
        if links[node, N_CHILDREN]:
            size += max(n_levels[links[node, COLUMN]], 2)
    return size


@kernel
def _last_column(links: np.ndarray) -> int:
    last = 0
    for node in range(len(links)):
        last = max(last, links[node, COLUMN])
    return last


@kernel
def compact(links: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tables of the nodes that the root still leads to, and the lines they came from."""
    kept = np.empty(len(links), dtype=np.int64)
    kept[0], n_kept, node = 0, 1, 0
    while node < n_kept:
        for child in range(links[kept[node], N_CHILDREN]):
            kept[n_kept] = links[kept[node], FIRST_CHILD] + child
            n_kept += 1
        node += 1
    new_links = np.empty((n_kept, links.shape[1]), dtype=np.int64)
    new_numbers = np.empty((n_kept, numbers.shape[1]))
    first_child = 1
    for node in range(n_kept):
        copy_line(links, kept[node], new_links, node)
        copy_line(numbers, kept[node], new_numbers, node)
        new_links[node, FIRST_CHILD] = first_child
        first_child += new_links[node, N_CHILDREN]
    return new_links, new_numbers, kept[:n_kept]


@kernel
def _mix(
    links: np.ndarray, numbers: np.ndarray, values: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    links, numbers, values = borrowed((links, numbers, values))
    mixed = np.empty((len(values), outputs.shape[1]))
    waiting, shares = np.empty(len(links), dtype=np.int64), np.empty(len(links))
    for row in range(len(values)):
        for k in range(outputs.shape[1]):
            mixed[row, k] = 0.0
        waiting[0], shares[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            share = shares[n_waiting]
            node, unknown = descend(links, numbers, values, row, waiting[n_waiting])
            if unknown:
                n_waiting = fan_out(links, numbers, node, share, waiting, shares, n_waiting)
            else:
                for k in range(outputs.shape[1]):
                    mixed[row, k] += share * outputs[node, k]
    return mixed


@inner
def descend(
    links: np.ndarray, numbers: np.ndarray, values: np.ndarray, row: int, node: int
) -> tuple[int, bool]:
    """How far down from `node` a row gets, and whether a missing value is what stopped it."""
    while links[np.uint64(node), N_CHILDREN]:
        here = np.uint64(node)  # Unsigned indices spare Numba's test for negative ones.
        value, threshold = values[row, np.uint64(links[here, COLUMN])], numbers[here, THRESHOLD]
        if np.isnan(value):
            return node, True
        if np.isnan(threshold):
            child = find_child(links, node, int(value))
            if child < 0:
                break
            node = child
        else:
            node = links[here, FIRST_CHILD] + (value > threshold)
    return node, False


@inner
def fan_out(
    links: np.ndarray,
    numbers: np.ndarray,
    node: int,
    share: float,
    waiting: np.ndarray,
    shares: np.ndarray,
    n_waiting: int,
) -> int:
    """Add every child of `node` to those waiting, each with its part of `share`."""
    for i in range(links[node, N_CHILDREN]):
        child = links[node, FIRST_CHILD] + i
        waiting[n_waiting + i] = child
        shares[n_waiting + i] = share * numbers[child, SHARE]
    return n_waiting + links[node, N_CHILDREN]
