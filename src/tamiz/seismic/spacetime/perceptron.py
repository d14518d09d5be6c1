"""The network's layers while they are trained: passes forward and back, and Adam's steps."""

import numpy as np

from tamiz.core.compiled import compiled
from tamiz.seismic.spacetime.network import ELLIPSES, N_INPUTS, N_OUTPUTS, PER_ELLIPSE
from tamiz.seismic.spacetime.timescales import AVERAGE

_WIDTH = 96
_DROPPED = 0.2
_BIAS_PACE = 3.0
_SHAPES = ((N_INPUTS + 1, _WIDTH), (_WIDTH + 1, _WIDTH), (_WIDTH + 1, N_OUTPUTS))


def _kinship() -> tuple[np.ndarray, np.ndarray]:
    """How much of a step for one output goes to the other ellipses, and to the nearby terms.

    Each output alone has little evidence, and its neighbours' should mostly hold for it too.
    """
    ellipses, terms = (np.abs(np.arange(n)[:, None] - np.arange(n)) for n in (ELLIPSES, AVERAGE))
    across, along = 0.8 * np.eye(ELLIPSES) + 0.5 * np.exp(-ellipses / 2), np.eye(PER_ELLIPSE)
    along[:AVERAGE, :AVERAGE] = np.exp(-(terms**2) / 2)
    across, along = across / np.linalg.norm(across, axis=0), along / np.linalg.norm(along, axis=0)
    return 1.1 * across.astype(np.float32), along.astype(np.float32)


def _mixed(rows: np.ndarray, across: np.ndarray, along: np.ndarray) -> np.ndarray:
    """`rows @ np.kron(across, along)`, in a quarter of the time."""
    by_ellipse = (rows.reshape(-1, PER_ELLIPSE) @ along).reshape(len(rows), ELLIPSES, -1)
    return (across.T @ by_ellipse).reshape(rows.shape)


_ACROSS, _ALONG = _kinship()


def _layers_of(values: np.ndarray) -> list[np.ndarray]:
    """Views of a flat vector as the three layers, each with its bias in the last row."""
    ends = np.cumsum([rows * columns for rows, columns in _SHAPES])
    parts = np.split(values, ends[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, _SHAPES, strict=True)]


class Perceptron:
    """Its outputs start at zero. `values` holds every weight."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.values = np.zeros(sum(rows * columns for rows, columns in _SHAPES), np.float32)
        self._slopes, self._moments = np.zeros_like(self.values), np.zeros((2, len(self.values)))
        self._layers, self._layer_slopes = _layers_of(self.values), _layers_of(self._slopes)
        self._is_bias = np.zeros(len(self.values), bool)
        for layer in _layers_of(self._is_bias):
            layer[-1] = True
        for layer in self._layers[:2]:
            layer[:-1] = rng.normal(0, 1.3 * len(layer) ** -0.5, layer[:-1].shape)
        self._steps = 0
        self._seen: list[np.ndarray] = []

    @property
    def layers(self) -> list[np.ndarray]:
        """Copies of the layers as `Network` holds them, with the mixing of outputs folded in."""
        first, second, last = self._layers
        return [first.copy(), second.copy(), _mixed(last, _ACROSS, _ALONG)]

    def forward(self, inputs: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """The outputs for a batch of scaled inputs. With `rng`, some hidden units drop out."""
        self._seen = [inputs]
        for layer in self._layers[:2]:
            hidden = np.maximum(self._seen[-1] @ layer[:-1] + layer[-1], 0)
            if rng is not None:
                hidden *= rng.random(hidden.shape, np.float32) > _DROPPED
                hidden /= 1 - _DROPPED
            self._seen.append(hidden)
        last = _mixed(self._layers[2], _ACROSS, _ALONG)
        return self._seen[-1] @ last[:-1] + last[-1]

    def climb(self, slopes: np.ndarray, pace: float, decay: float) -> None:
        """One step up these slopes by the last batch's outputs (Loshchilov and Hutter 2019)."""
        slopes = _mixed(slopes, _ACROSS.T, _ALONG.T)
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
