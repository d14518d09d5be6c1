"""A limit on the CPU time of one thread, which other threads' work does not use up."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_CHECK_EVERY = 0.2


class Overrun(BaseException):
    """The limit has passed. Not an `Exception`, so that a method's own fallback cannot hide it."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise `Overrun` after `seconds`, as soon as compiled code returns.

    They are seconds of CPU, so that a busy, paused or sleeping machine fails no cell.
    """
    due, soonest = time.thread_time() + seconds, time.monotonic() + seconds

    def check(*_: object) -> None:
        # The wall clock is much quicker to read, and never runs behind the thread's own.
        if time.monotonic() > soonest and time.thread_time() > due:
            raise Overrun

    if threading.current_thread() is threading.main_thread() and hasattr(signal, "setitimer"):
        handler = signal.signal(signal.SIGVTALRM, check)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _CHECK_EVERY)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, handler)
    else:
        # Only the main thread gets signals, so the others check at each function call.
        profiler = sys.getprofile()
        sys.setprofile(check)
        try:
            yield
        finally:
            sys.setprofile(profiler)
    check()
