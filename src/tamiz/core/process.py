"""Settings for a process that is Tamiz's own, such as the command or a worker."""

import atexit
import gc
import os
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

type Map = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]
"""Python's `map`, or one that spreads the calls over the workers."""

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def make_lean() -> None:
    """Call this before importing NumPy. It saves about a second of every command."""
    # The libraries make a million lasting objects, which Python would search again and again for
    # garbage, and once more as it exits.
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
    # Work is spread over processes, so the libraries' own threads would only spin.
    for name in _THREAD_SETTINGS:
        os.environ.setdefault(name, "1")


def start_worker(parent: int) -> None:
    """Make a worker lean, and end it once its study has gone, even if that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    make_lean()
    threading.Thread(target=watch, daemon=True).start()
