"""Long work, in processes that outlive both the browser's tab and the server."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress

from tamiz.core.files import is_held
from tamiz.web.job_files import Call, JobFiles, Status
lazy from tamiz.web.workspace import Workspace

_NICENESS = 10


class Jobs:
    """Each job goes by the name of the folder that it writes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._path = workspace, workspace.own("jobs")
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()

    def files(self, name: str) -> JobFiles:
        return JobFiles(self._path / hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16])

    def call(self, name: str) -> Call | None:
        return _call_in(self.files(name))

    def calls(self) -> list[Call]:
        """Every job's, the newest first."""
        started = {}
        for path in self._path.glob("*/call.json"):
            with suppress(FileNotFoundError):
                started[path.parent] = path.stat().st_mtime
        calls = (_call_in(JobFiles(p)) for p in sorted(started, key=lambda p: -started[p]))
        return [call for call in calls if call]

    def is_alive(self, name: str) -> bool:
        # A process that has only just started does not hold its lock yet.
        child = self._children.get(name)
        return (child is not None and child.poll() is None) or is_held(self.files(name).lock)

    def start(self, call: Call) -> None:
        """Nothing happens if the job is running already."""
        with self._starting:
            if self.is_alive(call.out):
                return
            self.forget(call.out)
            files = self.files(call.out)
            files.path.mkdir(parents=True)
            files.write(call)
            files.write(Status())
            self._children[call.out] = self._spawn(files)

    def _spawn(self, files: JobFiles) -> subprocess.Popen[bytes]:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        with files.log.open("wb") as log:
            child = subprocess.Popen(
                [sys.executable, "-m", "tamiz.web.worker", files.path],
                cwd=self._workspace.path,
                # Python would otherwise import a numpy.py that lay in the folder.
                env=os.environ | {"PYTHONSAFEPATH": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Out of reach of Ctrl+C. In a new session, Linux would disregard its priority.
                process_group=None if flags else 0,
                creationflags=flags,
            )
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + _NICENESS)
        return child

    def stop(self, name: str) -> None:
        if self.is_alive(name):
            self.files(name).stop.touch()

    def forget(self, name: str) -> None:
        shutil.rmtree(self.files(name).path, ignore_errors=True)


def _call_in(files: JobFiles) -> Call | None:
    try:
        return files.call()
    except OSError, ValueError, TypeError:
        return None
