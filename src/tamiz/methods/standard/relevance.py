"""A kernel with a length scale for each input, learnt by a Gaussian process's marginal likelihood.

scikit-learn's holds a rows × rows × columns array of derivatives. Here the gradient takes two
matrix products (Rasmussen and Williams 2006, equation 5.9).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
lazy from scipy.optimize import minimize

from tamiz.core.stored import stored
from tamiz.methods.calibration import rare_first
from tamiz.methods.standard.kernels import LEAST_EXPONENT, blocks, squared_distances

_ROWS = 300  # time grows with the cube of this; more changes the scales little
_STEPS = 10


@stored("learnt-kernel")
@dataclass(frozen=True)
class Kernel:
    """A Gaussian (if `smooth`) or Matérn 3/2 kernel on inputs multiplied by `relevance`.

    `noise` is the variance that the inputs leave unexplained, as a multiple of the kernel's own.
    """

    smooth: bool
    relevance: np.ndarray
    noise: float

    @classmethod
    def learn(cls, inputs: np.ndarray, y: np.ndarray, seed: int) -> Kernel:
        """From a sample of the rows. Whole numbers in `y` are class codes."""
        classes = y.dtype.kind == "i"
        used = rare_first(y if classes else np.zeros(len(y), int), 4 * _ROWS, seed)
        # Repeated rows would suggest that there is no noise at all.
        distinct = np.sort(np.unique(inputs[used], axis=0, return_index=True)[1])
        used = used[distinct if np.ptp(y[used[distinct]]) else slice(None)][:_ROWS]
        targets = np.eye(y.max() + 1)[y[used]] if classes else y[used, None]
        targets = (targets - targets.mean(axis=0))[:, int(targets.shape[1] == 2) :]
        overall = -0.5 * np.log(inputs.var(axis=0).sum()) - 0.5
        # Class codes say less about each input than numbers do, so their scales are held closer.
        arguments = (inputs[used], targets, classes, 0.3 if classes else 0.7)
        starts = [np.r_[np.zeros(inputs.shape[1]), overall, noise] for noise in (-4, -1.5, 1)]
        best = starts[-1]
        if targets.any():
            best = minimize(
                _cost,
                min(starts, key=lambda start: _cost(start, *arguments)[0]),
                arguments,
                jac=True,
                method="L-BFGS-B",
                bounds=[(-10, 10)] * inputs.shape[1] + [(-7, 3), (-4.6 if classes else -11, 4)],
                options={"maxiter": _STEPS, "maxfun": _STEPS + 3, "ftol": 1e-4},
            ).x
        return cls(classes, np.exp(best[:-2] / 2 + best[-2]), float(np.exp(best[-1])))

    def between(self, inputs: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """Shape (n_rows, n_centres)."""
        values = squared_distances(inputs * self.relevance, centres * self.relevance)
        for block in blocks(values, len(centres)):
            block[:] = _heights(block, self.smooth)[0]
        return values

    def weighted_sum(self, inputs: np.ndarray, centres: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """`between(inputs, centres) @ coef`, in bounded memory."""
        parts = np.array_split(inputs, 1 + len(inputs) // 1000)
        return np.concatenate([self.between(part, centres) @ coef for part in parts])


def _heights(squares: np.ndarray, smooth: bool) -> tuple[np.ndarray, np.ndarray]:
    """The kernel at these squared distances, and its fall for each unit of half of them."""
    if smooth:
        heights = np.exp(np.maximum(-0.5 * squares, LEAST_EXPONENT))
        return heights, heights
    distances = np.minimum(np.sqrt(3 * squares), -LEAST_EXPONENT)
    decay = np.exp(-distances)
    return (1 + distances) * decay, 3 * decay


def inverse(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """A positive definite matrix's inverse, and the logarithm of its determinant."""
    factor, failed = lapack.dpotrf(matrix, lower=1)
    if failed:
        raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
    lower = lapack.dpotri(factor, lower=1)[0]
    return lower + np.tril(lower, -1).T, 2 * np.log(np.diag(factor)).sum()


def _cost(
    parameters: np.ndarray, inputs: np.ndarray, targets: np.ndarray, smooth: bool, spread: float
) -> tuple[float, np.ndarray]:
    """Minus the log posterior, with the kernel's variance at its best, and its gradient.

    The parameters are twice the log of each input's own relevance, whose prior is normal with this
    `spread`, then the log of the relevance that all share, then the log of the noise.
    """
    own, noise = parameters[:-2] / 2, np.exp(parameters[-1])
    points = inputs * np.exp(own + parameters[-2])
    heights, falls = _heights(squared_distances(points, points), smooth)
    precision, log_determinant = inverse(heights + noise * np.eye(len(points)))
    coef = precision @ targets
    variance = (coef * targets).mean()
    surprise = coef @ coef.T / variance - targets.shape[1] * precision
    pull = surprise * falls
    by_input = pull.sum(axis=1) @ points**2 - (points * (pull @ points)).sum(axis=0)
    fit = targets.size * np.log(variance) + targets.shape[1] * log_determinant
    by_own, by_noise = (by_input + own / spread**2) / 2, -noise * np.trace(surprise) / 2
    step = 20 / targets.size  # L-BFGS-B's first step is as long as the gradient
    value = (fit + own @ own / spread**2) / 2
    return step * value, step * np.r_[by_own, by_input.sum(), by_noise]
