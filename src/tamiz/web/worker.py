"""One job, in a process of its own: `python -m tamiz.web.worker JOB_FOLDER`."""

import os
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

import tamiz
from tamiz.core.errors import InputError
from tamiz.core.process import make_lean
from tamiz.engine.events import Advance, Cancelled, Estimate, Event, Message
from tamiz.studies import STUDIES
from tamiz.web.job_files import JobFiles, Status
lazy from tamiz.web.forecast_view import save_view

STUDIES_AT_ONCE = 2

_PAUSE_SECONDS = 0.25
_GRACE_SECONDS = 2
_SHARE_TO_JUDGE_BY = 0.05


class _Job:
    def __init__(self, files: JobFiles) -> None:
        self.files, self.status, self.cancel = files, Status(), threading.Event()
        self._before = 0.0
        self._began = self._written = time.monotonic()

    def run(self) -> None:
        call = self.files.call()
        threading.Thread(target=self._watch, args=[call.function in STUDIES], daemon=True).start()
        function = partial(
            getattr(tamiz, call.function), *call.files, **call.keywords, out=call.out
        )
        try:
            if call.function in STUDIES:
                self._turn = self._wait_for_turn()
                function(quiet=True, progress=self._hear, cancel=self.cancel)
                # The run folder now says it all, and may be moved or deleted by hand.
                self.files.call_file.unlink()
            else:
                save_view(function(), Path(call.out))
        except Cancelled:
            pass
        except InputError as error:
            self.status.error = error.for_command
        except Exception as error:
            self.status.error = (
                f"Tamiz met a fault of its own ({type(error).__name__}: {error}). "
                f"The details are in {self.files.log}."
            )
            raise
        finally:
            self.files.write(self.status)

    def _watch(self, is_study: bool) -> None:
        while not self.files.stop.exists():
            time.sleep(_PAUSE_SECONDS)
        self.cancel.set()
        # A study stops as its next task ends, which can take minutes. Nothing is ever half
        # written, so ending the process loses only the tasks in hand.
        time.sleep(_GRACE_SECONDS * is_study)
        os._exit(0)

    def _wait_for_turn(self) -> BaseFileLock:
        """More studies at once would finish no sooner, and could fill the memory."""
        turns = [FileLock(self.files.path.parent / f"turn-{i}") for i in range(STUDIES_AT_ONCE)]
        while not self.cancel.is_set():
            for turn in turns:
                with suppress(Timeout):
                    turn.acquire(blocking=False)
                    self._set_waiting(False)
                    return turn
            self._set_waiting(True)
            time.sleep(_PAUSE_SECONDS)
        raise Cancelled

    def _set_waiting(self, waiting: bool) -> None:
        if self.status.waiting != waiting:
            self.status.waiting = waiting
            self.files.write(self.status)

    def _hear(self, event: Event) -> None:
        status, now = self.status, time.monotonic()
        match event:
            case Message(text):
                status.messages.append(text)
            case Estimate(seconds):
                # A study in several rounds gives each round's shares of the time that is left.
                self._before = (status.share or 0) % 1
                status.share, status.seconds_left = self._before or None, seconds
                self._began = now
            case Advance(done, total, share):
                status.share = 1 - (1 - self._before) * (1 - share)
                if share > _SHARE_TO_JUDGE_BY:
                    status.seconds_left = (now - self._began) * (1 - share) / share
                if done < total and now - self._written < _PAUSE_SECONDS:
                    return
            case _:
                return
        self._written = now
        self.files.write(status)


if __name__ == "__main__":
    make_lean()
    job_files = JobFiles(Path(sys.argv[1]))
    with FileLock(job_files.lock, timeout=5):
        _Job(job_files).run()
