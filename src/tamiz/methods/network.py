"""A small network trained one row at a time, which scikit-learn's does a hundred times slower."""

import math
from itertools import pairwise

import numpy as np
from scipy.special import expit

from tamiz.core.compiled import compiled

# LeCun's scaled tanh, which keeps standardised inputs near unit variance from layer to layer.
_HEIGHT, _SLOPE = 1.7159, 2 / 3


def train_network(
    inputs: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    hidden: list[int],
    rate: float,
    momentum: float,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Backpropagate squared error for the rows in `order`, with a logistic output per class.

    Gives each layer's weights, of shape (n_inputs + 1, n_units) with the biases last.
    """
    sizes = np.array([inputs.shape[1], *hidden, 2], dtype=np.int64)
    layers = [rng.uniform(-1, 1, (a + 1, b)) * math.sqrt(3) / (a + 1) for a, b in pairwise(sizes)]
    weights = np.concatenate([layer.T.ravel() for layer in layers])
    signals, errors = np.ones((2, len(sizes), sizes.max() + 1))
    steps = np.zeros_like(weights)
    _descend(inputs, y, order, sizes, rate, momentum, weights, steps, signals, errors)
    parts = np.split(weights, np.cumsum([layer.size for layer in layers])[:-1])
    return [part.reshape(size, -1).T.copy() for part, size in zip(parts, sizes[1:], strict=True)]


def network_outputs(layers: list[np.ndarray], signal: np.ndarray) -> np.ndarray:
    """One output between 0 and 1 for each class."""
    for layer in layers[:-1]:
        signal = _HEIGHT * np.tanh(_SLOPE * (signal @ layer[:-1] + layer[-1]))
    return expit(signal @ layers[-1][:-1] + layers[-1][-1])


@compiled
def _descend(
    inputs: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    sizes: np.ndarray,
    rate: float,
    momentum: float,
    weights: np.ndarray,
    steps: np.ndarray,
    signals: np.ndarray,
    errors: np.ndarray,
) -> None:
    """`weights` holds the units one after another. Each layer's signals end in a 1."""
    last = len(sizes) - 1
    for row in order:
        for i in range(sizes[0]):
            signals[0, i] = inputs[row, i]
        at = 0
        for layer in range(last):
            for unit in range(sizes[layer + 1]):
                total = 0.0
                for i in range(sizes[layer] + 1):
                    total += weights[np.uint64(at + i)] * signals[layer, i]
                at += sizes[layer] + 1
                if layer + 1 == last:
                    output = 1 / (1 + math.exp(-total))
                    errors[last, unit] = ((y[row] == unit) - output) * output * (1 - output)
                else:
                    tanh = 1 - 2 / (1 + math.exp(2 * _SLOPE * total))
                    signals[layer + 1, unit] = _HEIGHT * tanh
        for layer in range(last - 1, -1, -1):
            for i in range(sizes[layer] + 1):
                errors[layer, i] = 0.0
            for unit in range(sizes[layer + 1] - 1, -1, -1):
                at -= sizes[layer] + 1
                error = errors[layer + 1, unit]
                for i in range(sizes[layer] + 1):
                    link = np.uint64(at + i)
                    errors[layer, i] += error * weights[link]
                    steps[link] = momentum * steps[link] + rate * error * signals[layer, i]
                    weights[link] += steps[link]
            for i in range(sizes[layer]):
                errors[layer, i] *= _SLOPE * (_HEIGHT - signals[layer, i] ** 2 / _HEIGHT)
