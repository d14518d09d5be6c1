"""The network's layers while they are trained: passes forward and back, and Adam's steps."""

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.network import N_INPUTS, N_OUTPUTS

_WIDTH = 64
_BIAS_PACE = 3.0
_SHAPES = ((N_INPUTS + 1, _WIDTH), (_WIDTH + 1, _WIDTH), (_WIDTH + 1, N_OUTPUTS))


def layers_of(values: np.ndarray) -> list[np.ndarray]:
    """Views of a flat vector as the three layers, each with its bias in the last row."""
    ends = np.cumsum([rows * columns for rows, columns in _SHAPES])
    parts = np.split(values, ends[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, _SHAPES, strict=True)]


class Perceptron:
    """Its outputs start at zero. `values` holds every weight."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.values = np.zeros(sum(rows * columns for rows, columns in _SHAPES), np.float32)
        self._slopes, self._moments = np.zeros_like(self.values), np.zeros((2, len(self.values)))
        self._layers, self._layer_slopes = layers_of(self.values), layers_of(self._slopes)
        self._is_bias = np.zeros(len(self.values), bool)
        for layer in layers_of(self._is_bias):
            layer[-1] = True
        for layer in self._layers[:2]:
            layer[:-1] = rng.normal(0, 1.3 * len(layer) ** -0.5, layer[:-1].shape)
        self._steps = 0
        self._seen: list[np.ndarray] = []

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        """The outputs for a batch of scaled inputs."""
        self._seen = [inputs]
        for layer in self._layers[:2]:
            self._seen.append(np.maximum(self._seen[-1] @ layer[:-1] + layer[-1], 0))
        return self._seen[-1] @ self._layers[2][:-1] + self._layers[2][-1]

    def climb(self, slopes: np.ndarray, pace: float, decay: float) -> None:
        """One step up these slopes by the last batch's outputs (Loshchilov and Hutter 2019)."""
        for depth in (2, 1, 0):
            np.matmul(self._seen[depth].T, slopes, out=self._layer_slopes[depth][:-1])
            self._layer_slopes[depth][-1] = slopes.sum(axis=0)
            if depth:
                slopes = (slopes @ self._layers[depth][:-1].T) * (self._seen[depth] > 0)
        self._steps += 1
        _adam(self.values, self._slopes, self._moments, self._is_bias, self._steps, pace, decay)


@compiled(fastmath=True, error_model="numpy")
def _adam(
    values: np.ndarray,
    slopes: np.ndarray,
    moments: np.ndarray,
    is_bias: np.ndarray,
    steps: int,
    pace: float,
    decay: float,
) -> None:
    first, second = max(0.1, 1 / steps), max(0.005, 1 / steps)
    for i in range(len(values)):
        moments[0, i] += first * (slopes[i] - moments[0, i])
        moments[1, i] += second * (slopes[i] ** 2 - moments[1, i])
        step = moments[0, i] / (np.sqrt(moments[1, i]) + 1e-4)
        values[i] += pace * (_BIAS_PACE * step if is_bias[i] else step - decay * values[i])
