"""Random draws from Java's documented generator, so that a seed means what it does in Weka."""

from numbers import Integral
from typing import Any

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.estimator import generator
from tamiz.trees.compiled import inner, kernel

_MULTIPLIER = 0x5DEECE66D
_MASK = 2**48 - 1


def initial_state(random_state: Any) -> np.ndarray:
    """The generator's state, in an array that `draw` updates."""
    if not isinstance(random_state, Integral):
        try:
            random_state = generator(random_state).integers(_MASK)
        except TypeError:
            raise InputError(
                f"random_state is {random_state!r}, but must be an integer, a generator or None."
            ) from None
    return np.array([(int(random_state) ^ _MULTIPLIER) & _MASK], dtype=np.uint64)


@inner
def draw(state: np.ndarray, bound: int) -> int:
    """A whole number from 0 up to but not including `bound`."""
    while True:
        state[0] = (state[0] * np.uint64(_MULTIPLIER) + np.uint64(11)) & np.uint64(_MASK)
        bits = int(np.int64(state[0])) >> 17
        if bound & (bound - 1) == 0:
            return (bound * bits) >> 31
        if bits - bits % bound + bound - 1 < 2**31:
            return bits % bound


@kernel
def shuffle(rows: np.ndarray, state: np.ndarray) -> None:
    for j in range(len(rows) - 1, 0, -1):
        other = draw(state, j + 1)
        rows[j], rows[other] = rows[other], rows[j]


@kernel
def group_by_class(rows: np.ndarray, y: np.ndarray) -> None:
    """Bring each class's rows together by exchanges, which is not the order a stable sort gives."""
    grouped = 0
    while grouped < len(rows):
        code = y[rows[grouped]]
        for j in range(grouped, len(rows)):
            if y[rows[j]] == code:
                rows[grouped], rows[j] = rows[j], rows[grouped]
                grouped += 1
