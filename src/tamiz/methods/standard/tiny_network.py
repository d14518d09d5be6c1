"""One hidden layer of tanh units, fitted to a small table by compiled L-BFGS (Nocedal 1980).

At this size, nearly all of scikit-learn's time goes on calls between its optimiser and NumPy.
"""

import math

import numpy as np

from tamiz.core.compiled import compiled

_MEMORY = 6
_FLAT = 1e-3  # the descent ends once no slope is steeper


def fit_tiny_network(
    inputs: np.ndarray, y: np.ndarray, n_hidden: int, alpha: float, max_iter: int, seed: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Minimise the squared error plus `alpha` times the squared weights.

    Returns the two layers, each with its biases in the last row, and the number of steps.
    """
    rng, n_inputs = np.random.default_rng(seed), inputs.shape[1]
    first = rng.uniform(-1, 1, (n_inputs + 1) * n_hidden) * math.sqrt(6 / (n_inputs + n_hidden))
    second = rng.uniform(-1, 1, n_hidden + 1) * math.sqrt(6 / (n_hidden + 1))
    weights, columns = np.concatenate([first, second]), np.vstack([inputs.T, np.ones(len(y))])
    steps = _minimise(weights, np.ascontiguousarray(columns), y, n_hidden, float(alpha), max_iter)
    return weights[: len(first)].reshape(n_hidden, -1).T.copy(), weights[len(first) :, None], steps


@compiled(fastmath=True, error_model="numpy", inline="always")
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@compiled(fastmath=True, error_model="numpy", inline="always")
def _add(to: np.ndarray, factor: float, values: np.ndarray) -> None:
    for i in range(len(to)):
        to[i] += factor * values[i]


@compiled(fastmath=True, error_model="numpy", inline="always")
def _tanh(x: float) -> float:
    """To seven figures, in code that vectorises: a fraction for x / 4, doubled twice."""
    x = min(max(x, -10.0), 10.0) / 4
    s = x * x
    above, below = x * (10395 + s * (1260 + 21 * s)), 10395 + s * (4725 + s * (210 + s))
    above, below = 2 * above * below, above * above + below * below
    return 2 * above * below / (above * above + below * below)


@compiled(fastmath=True, error_model="numpy")
def _loss(
    weights: np.ndarray,
    columns: np.ndarray,
    y: np.ndarray,
    alpha: float,
    hidden: np.ndarray,
    slopes: np.ndarray,
) -> float:
    """Fill in `slopes`. `hidden` is room for each unit's signals, and then the errors."""
    width, n, n_hidden = len(columns), len(y), len(hidden) - 1
    last, errors, decay = n_hidden * width, hidden[n_hidden], 0.0
    for i in range(n):
        errors[i] = weights[-1] - y[i]
    for unit in range(n_hidden):
        signal = hidden[unit]
        signal.fill(0)
        for j in range(width):
            _add(signal, weights[unit * width + j], columns[j])
        for i in range(n):
            signal[i] = _tanh(signal[i])
        _add(errors, weights[last + unit], signal)
    for unit in range(n_hidden):
        signal, say = hidden[unit], weights[last + unit]
        slopes[last + unit] = (_dot(errors, signal) + alpha * say) / n
        decay += say * say
        for i in range(n):
            signal[i] = say * errors[i] * (1 - signal[i] * signal[i])
        for j in range(width):
            decayed = weights[unit * width + j] if j < width - 1 else 0.0
            slopes[unit * width + j] = (_dot(signal, columns[j]) + alpha * decayed) / n
            decay += decayed * decayed
    slopes[-1] = _dot(errors, columns[-1]) / n
    return (_dot(errors, errors) + alpha * decay) / (2 * n)


@compiled(fastmath=True, error_model="numpy")
def _minimise(
    weights: np.ndarray,
    columns: np.ndarray,
    y: np.ndarray,
    n_hidden: int,
    alpha: float,
    max_iter: int,
) -> int:
    size, hidden = len(weights), np.empty((n_hidden + 1, len(y)))
    slopes, before, down = np.empty(size), np.empty(size), np.empty(size)
    moves, turns = np.empty((_MEMORY, size)), np.empty((_MEMORY, size))
    bends, parts, kept = np.empty(_MEMORY), np.empty(_MEMORY), 0
    loss = _loss(weights, columns, y, alpha, hidden, slopes)
    scale = 1 / math.sqrt(_dot(slopes, slopes) + 1e-300)
    for step in range(max_iter):
        steepest = 0.0
        for i in range(size):
            before[i], down[i], steepest = slopes[i], -slopes[i], max(steepest, abs(slopes[i]))
        if steepest < _FLAT:
            return step
        for age in range(kept - 1, max(kept - _MEMORY, 0) - 1, -1):
            k = age % _MEMORY
            parts[k] = _dot(moves[k], down) / bends[k]
            _add(down, -parts[k], turns[k])
        _add(down, scale - 1, down)
        for age in range(max(kept - _MEMORY, 0), kept):
            k = age % _MEMORY
            _add(down, parts[k] - _dot(turns[k], down) / bends[k], moves[k])
        length, promised, start = 1.0, 1e-4 * _dot(down, before), loss
        _add(weights, length, down)
        loss = _loss(weights, columns, y, alpha, hidden, slopes)
        while loss > start + length * promised and length > 1e-8:
            length /= 2
            _add(weights, -length, down)
            loss = _loss(weights, columns, y, alpha, hidden, slopes)
        bend = length * (_dot(down, slopes) - _dot(down, before))
        if bend > 1e-12:
            k = kept % _MEMORY
            for i in range(size):
                moves[k, i], turns[k, i] = length * down[i], slopes[i] - before[i]
            bends[k], scale, kept = bend, bend / _dot(turns[k], turns[k]), kept + 1
    return max_iter
