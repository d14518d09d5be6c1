"""A time limit that works in any thread and on any system."""

from __future__ import annotations

import ctypes
import os
import threading
import time
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

_CHECK_EVERY = 0.2


class Overrun(BaseException):
    """The limit has passed. Not an `Exception`, so that a method's own fallback cannot hide it."""


class _Watch(threading.Thread):
    """One thread watches all limits, since starting one takes longer than a small fit."""

    def __init__(self) -> None:
        super().__init__(name="tamiz time limits", daemon=True)
        self.due: dict[int, float] = {}
        self.lock = threading.Lock()

    def run(self) -> None:
        while True:
            time.sleep(_CHECK_EVERY)
            with self.lock:
                for thread in [t for t, due in self.due.items() if due < time.process_time()]:
                    del self.due[thread]
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(Overrun)
                    )


@cache
def _watch_of(process: int) -> _Watch:
    """Kept by process, since a forked one inherits no threads."""
    watch = _Watch()
    watch.start()
    return watch


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise `Overrun` in this thread after `seconds`, as soon as compiled code returns.

    They are seconds of CPU, so that a busy, paused or sleeping machine fails no cell.
    """
    watch, thread = _watch_of(os.getpid()), threading.get_ident()
    due = time.process_time() + seconds
    try:
        with watch.lock:
            watch.due[thread] = due
        yield
    finally:
        with watch.lock:
            watch.due.pop(thread, None)
    if time.process_time() > due:
        raise Overrun
