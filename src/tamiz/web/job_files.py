"""The files through which the server and a job's process speak, so that either can end alone."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tamiz.core.files import write_whole


@dataclass(frozen=True)
class Call:
    """`tamiz.<function>(*files, **keywords, out=out)`."""

    function: str
    files: list[str]
    keywords: dict[str, Any]
    out: str


@dataclass
class Status:
    """How far a job has come.

    Attributes
    ----------
    waiting : whether other studies have yet to make room for it.
    share : of the tasks' estimated time, from 0 to 1; None before the first has ended.
    seconds_left : a rough guess.
    error : why it failed, if it did.
    """

    waiting: bool = False
    share: float | None = None
    seconds_left: float | None = None
    messages: list[str] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class JobFiles:
    path: Path

    @property
    def lock(self) -> Path:
        """Held by the job's process for as long as it lives."""
        return self.path / "lock"

    @property
    def stop(self) -> Path:
        """Exists once the user has asked the job to stop."""
        return self.path / "stop"

    @property
    def log(self) -> Path:
        return self.path / "log.txt"

    @property
    def call_file(self) -> Path:
        return self.path / "call.json"

    def call(self) -> Call:
        return Call(**json.loads(self.call_file.read_bytes()))

    def status(self) -> Status:
        try:
            return Status(**json.loads((self.path / "status.json").read_bytes()))
        except OSError, ValueError, TypeError:
            return Status()

    def write(self, record: Call | Status) -> None:
        path = self.call_file if isinstance(record, Call) else self.path / "status.json"
        write_whole(path, json.dumps(asdict(record)))
