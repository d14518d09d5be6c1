"""Small duties around a fit: notes, seeds, threads and warnings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from tamiz.core.estimator import generator

NOT_CONVERGED = "The solver stopped at its iteration limit, so the fit is approximate."
_LIMITED = ContextVar("limited", default=False)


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


@contextmanager
def one_thread() -> Iterator[None]:
    """A context in which OpenMP and BLAS use one thread: sums then add up in one order."""
    if _LIMITED.get():  # setting the limit again would slow every tiny fit of a study
        yield
        return
    token = _LIMITED.set(True)
    try:
        with _thread_pools().limit(limits=1):
            yield
    finally:
        _LIMITED.reset(token)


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
