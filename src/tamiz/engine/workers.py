"""This machine's worker processes, and what they can do while the study's own process is busy."""

import os
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import Any

lazy from joblib import Parallel, delayed, effective_n_jobs

from tamiz.core.process import start_worker

# A worker takes seconds to import these, and nearly every study needs them.
FOR_FITTING = ("tamiz.engine.tasks", "tamiz.trees", "sklearn.ensemble")
FOR_DRAWING = ("matplotlib.figure", "matplotlib.backends.backend_svg")


def pool(workers: int, **options: Any) -> Parallel:
    """Calls with the same number of workers share the same processes."""
    # joblib warns of the tasks that it drops when a study is cancelled.
    warnings.filterwarnings("ignore", r".*unnecessary computation", module="joblib")
    return Parallel(workers, initializer=start_worker, initargs=(os.getpid(),), **options)


def import_ahead(workers: int, modules: tuple[str, ...], times: int) -> Generator[None]:
    """Have so many workers import these, without waiting. Closing it early stops the workers."""
    calls = [delayed(_import)(modules)] * times
    return pool(workers, return_as="generator", batch_size=1)(calls)


@contextmanager
def started_early(jobs: int | None) -> Iterator[None]:
    """Ready the workers on the other cores, while this process imports, reads and plans."""
    if (workers := effective_n_jobs(jobs or -1)) == 1:
        yield
        return
    with closing(import_ahead(workers, FOR_FITTING + FOR_DRAWING, workers - 1)):
        yield


def _import(modules: tuple[str, ...]) -> None:
    for module in modules:
        import_module(module)
