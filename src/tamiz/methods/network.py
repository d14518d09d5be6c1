"""A small network trained one row at a time, which scikit-learn's does a hundred times slower."""

import math
from itertools import pairwise

import numpy as np
from scipy.special import expit

from tamiz.core.compiled import compiled

# LeCun's scaled tanh, which keeps standardised inputs near unit variance from layer to layer.
_HEIGHT, _SLOPE = 1.7159, 2 / 3
_LANES = 16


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
    # Every layer is padded to whole vectors with units that stay at zero.
    width = -(-sizes[1:].max() // _LANES) * _LANES
    weights = np.vstack([np.pad(layer, [(0, 0), (0, width - layer.shape[1])]) for layer in layers])
    weights, steps = np.array([weights, 0 * weights], np.float32)
    signals, errors = np.zeros((2, len(sizes), max(sizes[0], width) + 1), np.float32)
    paces = np.float32(rate), np.float32(momentum)
    _descend(inputs, y, order, sizes, *paces, weights, steps, signals, errors)
    parts = np.split(weights, np.cumsum(sizes[:-2] + 1))
    return [part[:, :size].astype(float) for part, size in zip(parts, sizes[1:], strict=True)]


def network_outputs(layers: list[np.ndarray], signal: np.ndarray) -> np.ndarray:
    """One output between 0 and 1 for each class."""
    for layer in layers[:-1]:
        signal = _HEIGHT * np.tanh(_SLOPE * (signal @ layer[:-1] + layer[-1]))
    return expit(signal @ layers[-1][:-1] + layers[-1][-1])


@compiled(fastmath=True, error_model="numpy", inline="always")
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, which is right to four decimals and vectorises."""
    f32, x = np.float32, min(max(x, np.float32(-4.97)), np.float32(4.97))
    above = f32(135135) + x * x * (f32(17325) + x * x * (f32(378) + x * x))
    return x * above / (f32(135135) + x * x * (f32(62370) + x * x * (f32(3150) + x * x * f32(28))))


@compiled(fastmath=True, error_model="numpy")
def _descend(
    inputs: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    sizes: np.ndarray,
    rate: np.float32,
    momentum: np.float32,
    weights: np.ndarray,
    steps: np.ndarray,
    signals: np.ndarray,
    errors: np.ndarray,
) -> None:
    """`weights` holds the layers one above another. Each layer's signals end in a 1."""
    last, width = len(sizes) - 1, weights.shape[1]
    height, slope = np.float32(_HEIGHT), np.float32(_SLOPE)
    for row in order:
        for i in range(sizes[0]):
            signals[0, i] = inputs[row, i]
        at = 0
        for layer in range(last):
            signals[layer, sizes[layer]] = 1
            for unit in range(width):
                signals[layer + 1, unit] = 0
            for i in range(sizes[layer] + 1):
                signal = signals[layer, i]
                for unit in range(width):
                    signals[layer + 1, unit] += signal * weights[at + i, unit]
            at += sizes[layer] + 1
            for unit in range(width if layer + 1 < last else 0):
                signals[layer + 1, unit] = height * _tanh(slope * signals[layer + 1, unit])
        for unit in range(2):
            output = 1 / (1 + math.exp(-signals[last, unit]))
            errors[last, unit] = ((y[row] == unit) - output) * output * (1 - output)
        for layer in range(last - 1, -1, -1):
            at -= sizes[layer] + 1
            for i in range(sizes[layer] + 1):
                signal, error = signals[layer, i], np.float32(0)
                for unit in range(width):
                    error += errors[layer + 1, unit] * weights[at + i, unit]
                    step = momentum * steps[at + i, unit] + rate * signal * errors[layer + 1, unit]
                    steps[at + i, unit] = step
                    weights[at + i, unit] += step
                errors[layer, i] = error * slope * (height - signal * signal / height)
            errors[layer, sizes[layer]] = 0
