"""This machine's worker processes, and what they can do while the study's own process is busy."""

import os
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import Any

lazy from joblib import Parallel, delayed, effective_n_jobs

from tamiz.core.process import start_worker

# A worker takes seconds to import these, and nearly every study needs them.
_NEEDED = ("tamiz.engine.tasks", "tamiz.trees", "sklearn.ensemble", "matplotlib.figure")


def pool(workers: int, **options: Any) -> Parallel:
    """Calls with the same number of workers share the same processes."""
    # joblib warns of the tasks that it drops when a study is cancelled.
    warnings.filterwarnings("ignore", r".*unnecessary computation", module="joblib")
    return Parallel(workers, initializer=start_worker, initargs=(os.getpid(),), **options)


@contextmanager
def started_early(jobs: int | None) -> Iterator[None]:
    """Ready the workers on the other cores, while this process imports, reads and plans.

    They are stopped at the end of the block, so this is for a process that runs one study.
    """
    if (workers := effective_n_jobs(jobs or -1)) == 1:
        yield
        return
    calls = [delayed(_import_needed)()] * (workers - 1)
    with closing(pool(workers, return_as="generator", batch_size=1)(calls)):
        yield


def _import_needed() -> None:
    for module in _NEEDED:
        import_module(module)
