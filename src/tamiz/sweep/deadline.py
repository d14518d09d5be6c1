"""A time limit that works in any thread and on any system."""

from __future__ import annotations

import ctypes
import threading
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator


class Overrun(BaseException):
    """The limit has passed. Not an `Exception`, so that a method's own fallback cannot hide it."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise `Overrun` in this thread after `seconds`, as soon as compiled code returns."""
    thread = ctypes.c_ulong(threading.get_ident())
    timer = threading.Timer(
        seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, (thread, ctypes.py_object(Overrun))
    )
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        # Any overrun is then raised here, and not later in unrelated code.
        if timer.is_alive():
            timer.join()
