"""Small duties around a fit: parameter checks, notes, seeds, threads and warnings."""

from __future__ import annotations

import warnings
from contextlib import contextmanager
from functools import cache
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from tamiz.errors import InputError
from tamiz.tables.estimator import generator

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

NOT_CONVERGED = "The solver stopped at its iteration limit, so the fit is approximate."


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name}={value!r} is not known. Use one of: {', '.join(choices)}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name}={value!r} cannot be used. Give a whole number from {least} up.")


def check_range(name: str, value: Any, low: float, high: float = np.inf) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        limit = "up" if high == np.inf else f"to {high:g}"
        raise InputError(f"{name}={value!r} cannot be used. Give a number from {low:g} {limit}.")


def forget_notes(estimator: Any) -> None:
    """Drop what an earlier fit recorded, since these attributes exist only when they apply."""
    for name in ("notes_", "changes_"):
        vars(estimator).pop(name, None)


def add_note(estimator: Any, sentence: str) -> None:
    notes = vars(estimator).setdefault("notes_", [])
    if sentence not in notes:
        notes.append(sentence)


def seed_from(random_state: Any) -> int:
    """An integer seed for scikit-learn, which does not take NumPy's generators."""
    return int(generator(random_state).integers(2**31 - 1))


def sample_positions(n_rows: int, limit: int, random_state: Any) -> np.ndarray:
    """All row positions in order, or a random `limit` of them."""
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort(generator(random_state).choice(n_rows, limit, replace=False))


@cache
def _thread_pools() -> ThreadpoolController:
    # Finding the pools takes longer than a small fit.
    return ThreadpoolController()


def one_thread() -> Any:
    """A context in which OpenMP and BLAS use one thread: sums then add up in one order."""
    return _thread_pools().limit(limits=1)


@contextmanager
def noting_convergence(estimator: Any) -> Iterator[None]:
    """Fit on one thread, and turn convergence warnings into a sentence in `notes_`."""
    with warnings.catch_warnings(record=True) as caught, one_thread():
        warnings.simplefilter("always", ConvergenceWarning)
        # Many one-row classes are a matter for the study to report, once.
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield
    for warning in caught:
        if issubclass(warning.category, ConvergenceWarning):
            add_note(estimator, NOT_CONVERGED)
        else:
            warnings.warn(warning.message, stacklevel=3)
