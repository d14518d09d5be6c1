"""The linear models at the nodes of an M5 tree, and its pruning and smoothing."""

import math
from typing import NamedTuple

import numpy as np

from tamiz.core.order import ROUNDING
from tamiz.trees import nodes
from tamiz.trees.compiled import borrowed, inner, kernel, summing
from tamiz.trees.linear import Equations, term_value
from tamiz.trees.nodes import COLUMN, FIRST_CHILD, N_CHILDREN, THRESHOLD, WEIGHT, Tree

_RIDGE = 1e-8
# A standardised coefficient above this is a sign of collinearity.
_MAX_STRENGTH = 1.5
_SMOOTHING = 15.0
# A regression is cubic in its terms, so a nominal column gives only those tested on most rows.
_MAX_INDICATORS = 256
# Rows whose terms are multiplied together at a time.
_CHUNK = 256


class _Sample(NamedTuple):
    """The training rows, and the terms that the models may use."""

    values: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    rows: np.ndarray  # Each node's rows are a stretch of these.
    columns: np.ndarray
    thresholds: np.ndarray


class _Scratch(NamedTuple):
    """For one node's fit. Each array has a place for its terms, then the target, then a 1."""

    terms: np.ndarray
    chunk: np.ndarray
    products: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    active: np.ndarray


def add_models(
    tree: Tree,
    coded: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    nominal: np.ndarray,
    *,
    linear: bool,
    prune: bool,
    smooth: bool,
) -> tuple[Tree, Equations]:
    """The final tree and an equation for each node, of which the leaves' predict."""
    links, numbers = tree
    rows = np.flatnonzero(weight)
    stretches = _assign_rows(links, numbers, coded, nominal, rows)
    tests = np.flatnonzero((links[:, N_CHILDREN] > 0) & linear)
    columns, thresholds, term_tested = _find_terms(tree, tests, nominal)
    size = len(columns) + 2
    scratch = _Scratch(
        np.empty(size, dtype=np.int64),
        np.empty((size, _CHUNK)),
        np.empty((size, size)),
        np.empty(size),
        np.empty(size),
        np.empty(size, dtype=np.bool_),
    )
    sample = _Sample(coded, y.astype(np.float64), weight, rows, columns, thresholds)
    *tables, coefficients = _fit_all(
        links, numbers, stretches, term_tested, sample, scratch, prune, smooth
    )
    return Tree(*tables), Equations(columns, thresholds, coefficients)


def _find_terms(tree: Tree, tests: np.ndarray, nominal: np.ndarray) -> tuple[np.ndarray, ...]:
    """The column and threshold of each term that these nodes test, and each node's term or -1."""
    tested = tree.links[tests, COLUMN]
    # One whole number names a term: its column and, if nominal, the rank below its threshold.
    ranks = np.where(nominal[tested], tree.numbers[tests, THRESHOLD], 0).astype(np.int64)
    keys, terms = np.unique(tested << 32 | ranks, return_inverse=True)
    kept = np.ones(len(keys), dtype=bool)
    for column in np.flatnonzero(np.bincount(keys >> 32) > _MAX_INDICATORS):
        own = np.flatnonzero(keys >> 32 == column)
        weights = np.bincount(terms, tree.numbers[tests, WEIGHT])[own]
        kept[own[np.argsort(-weights, kind="stable")[_MAX_INDICATORS:]]] = False
    term_tested = np.full(len(tree.links), -1)
    term_tested[tests] = np.where(kept, np.cumsum(kept) - 1, -1)[terms]
    columns, ranks = np.divmod(keys[kept], 2**32)
    return columns, np.where(nominal[columns], ranks + 0.5, np.nan), term_tested


@kernel
def _assign_rows(
    links: np.ndarray, numbers: np.ndarray, coded: np.ndarray, nominal: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Rearrange `rows` and return each node's stretch of them.

    Also lowers nominal thresholds, so that labels which the node has not seen go to the upper side.
    """
    stretches = np.empty((len(links), 2), dtype=np.int64)
    stretches[0, 0], stretches[0, 1] = 0, len(rows)
    for node in range(len(links)):
        if links[node, N_CHILDREN]:
            start, end, column = stretches[node, 0], stretches[node, 1], links[node, COLUMN]
            middle = nodes.move_to_front(
                rows, start, end, coded, column, -np.inf, numbers[node, THRESHOLD]
            )
            left = links[node, FIRST_CHILD]
            stretches[left, 0], stretches[left, 1] = start, middle
            stretches[left + 1, 0], stretches[left + 1, 1] = middle, end
            if nominal[column]:
                highest = 0.0
                for i in range(start, middle):
                    highest = max(highest, coded[rows[i], column])
                numbers[node, THRESHOLD] = highest + 0.5
    return stretches


@kernel
def _fit_all(
    links: np.ndarray,
    numbers: np.ndarray,
    stretches: np.ndarray,
    term_tested: np.ndarray,
    sample: _Sample,
    scratch: _Scratch,
    prune: bool,
    smooth: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit and prune from the bottom up. A model is kept as lines of term and coefficient."""
    sample, scratch, term_tested = borrowed((sample, scratch, term_tested))
    n_nodes, n_terms = len(links), len(sample.columns)
    models, n_lines = np.empty((2 * n_nodes, 2)), 0
    model_ends = np.empty(n_nodes + 1, dtype=np.int64)
    model_ends[n_nodes] = 0
    # Growth numbers a node's descendants consecutively, up to its subtree's end.
    subtree_ends = np.empty(n_nodes, dtype=np.int64)
    errors, n_parameters = np.empty(n_nodes), np.empty(n_nodes)
    negligible = 1e-5 * _deviation(sample)
    for node in range(n_nodes - 1, -1, -1):
        left, is_leaf = links[node, FIRST_CHILD], links[node, N_CHILDREN] == 0
        subtree_ends[node] = (
            0 if is_leaf else max(left + 2, subtree_ends[left], subtree_ends[left + 1])
        )
        size = _list_terms(term_tested[node], term_tested[left : subtree_ends[node]], scratch)
        weight = numbers[node, WEIGHT]
        _multiply(sample, sample.rows[stretches[node, 0] : stretches[node, 1]], size, scratch)
        errors[node] = _regress(scratch, size, weight)
        models = nodes.with_room(models, n_lines + size + 1)
        n_parameters[node] = n_written = _write_model(scratch, size, n_terms, models[n_lines:])
        model_ends[node] = n_lines = n_lines + n_written
        if prune and not is_leaf:
            below, n_below = (
                errors[left] + errors[left + 1],
                n_parameters[left] + n_parameters[left + 1] + 1,
            )
            as_leaf = _expected_error(errors[node], weight, n_parameters[node])
            if as_leaf <= max(_expected_error(below, weight, n_below) * (1 + 1e-9), negligible):
                links[node, N_CHILDREN] = 0
            else:
                errors[node], n_parameters[node] = below, n_below
    links, numbers, kept = nodes.compact(links, numbers)
    return links, numbers, _fold(links, numbers, kept, models, model_ends, n_terms, smooth)


@inner
def _deviation(sample: _Sample) -> float:
    weight = mean = squares = 0.0
    for row in sample.rows:
        weight += sample.weight[row]
        step = sample.y[row] - mean
        mean += step * sample.weight[row] / weight
        squares += sample.weight[row] * step * (sample.y[row] - mean)
    return math.sqrt(max(squares, 0.0) / weight)


@inner
def _expected_error(squares: float, n: float, n_parameters: float) -> float:
    factor = (n + 2 * n_parameters) / (n - n_parameters) if n > n_parameters else 10.0
    return factor * math.sqrt(squares / n)


@inner
def _list_terms(own: int, below: np.ndarray, scratch: _Scratch) -> int:
    """List in order the terms tested at a node or below it, and return how many there are."""
    if not len(below):
        return 0
    tested, size = scratch.active, 0
    for term in range(len(tested)):
        tested[term] = term == own
    for term in below:
        tested[term] = True  # -1 marks the last place, which is no term's.
    for term in range(len(tested) - 2):
        scratch.terms[size] = term
        size += tested[term]
    return size


@summing
def _multiply(sample: _Sample, rows: np.ndarray, size: int, scratch: _Scratch) -> None:
    """Fill the means, and the lower triangle of the centred sums of products."""
    chunk, products, origin = scratch.chunk, scratch.products, scratch.means
    target, one = size, size + 1
    for a in range(size + 2):
        for b in range(a + 1):
            products[a, b] = 0.0
    for start in range(0, len(rows), _CHUNK):
        part = rows[start : start + _CHUNK]
        # Measuring from the first row keeps the sums small, and a constant's exactly zero.
        origin[target] = sample.y[rows[0]]
        for i in range(len(part)):
            chunk[one, i] = math.sqrt(sample.weight[np.uint64(part[i])])
            chunk[target, i] = (sample.y[np.uint64(part[i])] - origin[target]) * chunk[one, i]
        for a in range(size):
            column, threshold = (
                sample.columns[scratch.terms[a]],
                sample.thresholds[scratch.terms[a]],
            )
            origin[a] = first = term_value(sample.values[rows[0], column], threshold)
            for i in range(len(part)):
                value = term_value(sample.values[np.uint64(part[i]), np.uint64(column)], threshold)
                chunk[a, i] = (value - first) * chunk[one, i]
        for a in range(size + 2):
            for b in range(a + 1):
                total = 0.0
                for i in range(len(part)):
                    total += chunk[a, i] * chunk[b, i]
                products[a, b] += total
    for a in range(size + 1):
        shift = products[one, a] / products[one, one]
        origin[a] += shift
        for b in range(a + 1):
            products[a, b] -= shift * products[one, b]


@inner
def _regress(scratch: _Scratch, size: int, n: float) -> float:
    """Weka's linear regression, with its removal of terms. Returns the squared error.

    The standardised coefficients of the active terms are left in the target's line of `products`.
    """
    products, scales, active = scratch.products, scratch.scales, scratch.active
    for a in range(size + 1):
        scales[a] = math.sqrt(max(products[a, a], 0.0) / max(n - 1, 1.0))
        active[a] = scales[a] > ROUNDING * abs(scratch.means[a])
    if not active[size]:
        for a in range(size):
            active[a] = False
        return 0.0
    n_active = 0
    for a in range(size + 1):
        for b in range(a + 1):
            scaled = products[a, b] / (scales[a] * scales[b]) if active[a] and active[b] else 0.0
            products[a, b] = products[b, a] = scaled
    for a in range(size):
        if active[a]:
            # Rounding could otherwise make the pivot of a collinear term zero or negative.
            products[a, a] = max(products[a, a], 0.0) + _RIDGE
            _sweep(products, size, a)
            n_active += 1
    while n_active:
        strongest = _extreme_term(scratch, size, 1.0)
        if abs(products[size, strongest]) <= _MAX_STRENGTH * (1 + 1e-6):
            break
        _sweep(products, size, strongest)
        active[strongest] = False
        n_active -= 1
    # Akaike's criterion: a term stays if losing it would add more than 2 to n_free * error / full.
    n_free = n - n_active - 1
    full = max(products[size, size], _RIDGE)
    for _ in range(n_active):
        weakest = _extreme_term(scratch, size, -1.0)
        if n_free * products[size, weakest] ** 2 / products[weakest, weakest] >= (2 - 1e-9) * full:
            break
        _sweep(products, size, weakest)
        active[weakest] = False
    error = products[size, size]
    for a in range(size):
        error -= _RIDGE * products[size, a] ** 2 if active[a] else 0.0
    return max(error, 0.0) * scales[size] ** 2


@inner
def _sweep(products: np.ndarray, size: int, term: int) -> None:
    """Goodnight's sweep operator, which brings a term into the regression or takes it out again."""
    pivot_line = products[term]
    inverse = 1 / pivot_line[term]
    pivot_line[term] = 1.0
    for b in range(size + 1):
        pivot_line[b] *= inverse
    for a in range(size + 1):
        factor = products[a, term]
        if a != term and factor:
            products[a, term] = 0.0
            for b in range(size + 1):
                products[a, b] -= factor * pivot_line[b]


@inner
def _extreme_term(scratch: _Scratch, size: int, sign: float) -> int:
    """The strongest active term if `sign` is 1, the weakest if -1; the first of a tie."""
    chosen, best = 0, -np.inf
    for a in range(size):
        strength = sign * abs(scratch.products[size, a])
        if scratch.active[a] and strength - 1e-6 * max(abs(strength), 1e-3) > best:
            chosen, best = a, strength
    return chosen


@inner
def _write_model(scratch: _Scratch, size: int, n_terms: int, lines: np.ndarray) -> int:
    """Write the fitted model in the data's units, and return how many lines it takes."""
    n_lines, intercept = 0, scratch.means[size]
    for a in range(size):
        if scratch.active[a]:
            coefficient = scratch.products[a, size] * scratch.scales[size] / scratch.scales[a]
            lines[n_lines, 0], lines[n_lines, 1] = scratch.terms[a], coefficient
            intercept -= coefficient * scratch.means[a]
            n_lines += 1
    lines[n_lines, 0], lines[n_lines, 1] = n_terms, intercept
    return n_lines + 1


@inner
def _fold(
    links: np.ndarray,
    numbers: np.ndarray,
    kept: np.ndarray,
    models: np.ndarray,
    model_ends: np.ndarray,
    n_terms: int,
    smooth: bool,
) -> np.ndarray:
    """Each leaf's equation, with those of its ancestors blended in if `smooth`."""
    equations = np.zeros((len(links), n_terms + 1))
    remaining = np.empty(len(links))  # The part of the prediction not yet given to an ancestor.
    remaining[0] = 1.0
    for node in range(len(links)):
        model = models[model_ends[kept[node] + 1] : model_ends[kept[node]]]
        for i in range(links[node, N_CHILDREN]):
            child = links[node, FIRST_CHILD] + i
            blend = _SMOOTHING / (numbers[child, WEIGHT] + _SMOOTHING) if smooth else 0.0
            remaining[child] = remaining[node] * (1 - blend)
            nodes.copy_line(equations, node, equations, child)
            _add_model(model, remaining[node] * blend, equations[child])
        _add_model(model, remaining[node], equations[node])
    return equations


@inner
def _add_model(model: np.ndarray, part: float, equation: np.ndarray) -> None:
    for line in range(len(model)):
        equation[int(model[line, 0])] += part * model[line, 1]
