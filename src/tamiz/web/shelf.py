"""The runs in the app's folder, finished or not, whether the app or a terminal made them."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from tamiz.core.errors import InputError, visible
from tamiz.runs.folder import RunFolder
from tamiz.runs.run import Run
from tamiz.studies import STUDIES
from tamiz.studies.common.sources import IN_MEMORY
from tamiz.web.job_files import Status
from tamiz.web.orders import Order, Study
from tamiz.web.workspace import NotFoundError
lazy from tamiz.runs.folder import Document
lazy from tamiz.web.jobs import Jobs
lazy from tamiz.web.visits import Visit
lazy from tamiz.web.workspace import Workspace

_BUSY = ("waiting", "running", "stopping", "elsewhere")


@dataclass(frozen=True)
class Shelved:
    """A run, as far as it has come.

    Attributes
    ----------
    name : its folder's path from the app's folder.
    state : "waiting", "running", "stopping", "elsewhere" (running, but not started by the app),
        "stopped", "failed", "damaged" or "finished".
    changed : in seconds since 1970.
    """

    name: str
    path: Path
    study: Study
    files: list[str]
    changed: float
    state: str
    status: Status = field(default_factory=Status)
    summary: Document = field(default_factory=dict)

    @property
    def busy(self) -> bool:
        return self.state in _BUSY

    @property
    def entries(self) -> list[Document]:
        """The summary's main data sets."""
        return [entry for entry in self.summary.get("datasets", []) if entry.get("primary", True)]

    def open(self) -> Run:
        """The finished run. It is kept open, so that its models are loaded only once."""
        if self.state == "damaged":
            raise InputError(self.status.error or "")
        if self.state != "finished":
            raise InputError(f"{visible(self.name)} has no results yet.")
        return _opened(self.name, self.changed)

    def order(self, workspace: Workspace, jobs: Jobs) -> Order:
        """What was asked for. Its files may lie outside the app's folder."""
        if call := jobs.call(self.name):
            given = {k: v for k, v in call.keywords.items() if k != "reading" and v is not None}
            return Order(self.study, call.files, given | call.keywords["reading"])
        folder = RunFolder(self.path)
        with folder.reading("study.toml"):
            return Order.recorded(folder.document("study.toml"), workspace)


@lru_cache(maxsize=6)
def _opened(name: str, _changed: float) -> Run:
    return Run(name)


def all_runs(visit: Visit) -> list[Shelved]:
    """Those in the folder and one level below it, newest first."""
    records = (
        name for depth in ("*", "*/*") for name in visit.workspace.matching(f"{depth}/study.toml")
    )
    names = {name.removesuffix("/study.toml") for name in records}
    runs = []
    for name in names | {call.out for call in visit.jobs.calls() if call.function in STUDIES}:
        # A run may be deleted or moved while it is being looked at.
        with suppress(NotFoundError, FileNotFoundError):
            runs.append(find_run(visit, name))
    return sorted(runs, key=lambda run: (-run.changed, run.name))


def find_run(visit: Visit, name: str | None = None) -> Shelved:
    """The run that the request names."""
    name = name or visit.text("run")
    if not (run := _look(visit, name)):
        raise NotFoundError(f"There is no run {visible(name)} in the app's folder.")
    return run


def _look(visit: Visit, name: str) -> Shelved | None:
    workspace, jobs = visit.workspace, visit.jobs
    folder = RunFolder(workspace.locate(name))
    # In this order, a job that ends in between is seen as finished and never as stopped.
    alive, job, call = jobs.is_alive(name), jobs.files(name), jobs.call(name)
    record = _record(folder) if workspace.holds(f"{name}/study.toml") else None
    if record:
        study, files, marker = record["study"], record["data"], folder.path / "study.toml"
    elif call and call.function in STUDIES:
        study, files, marker = call.function, call.files, job.call_file
    else:
        return None
    about = name, folder.path, Study(study), [visible(f) for f in files if f != IN_MEMORY]
    finished = folder.finished
    try:
        if finished or not alive:
            _refuse_links(name, folder)
        if finished:
            changed = (folder.path / "summary.json").stat().st_mtime
            return Shelved(*about, changed, "finished", summary=Run(name).summary)
    except InputError as error:
        return Shelved(*about, marker.stat().st_mtime, "damaged", Status(error=error.for_command))
    status = job.status()
    if alive:
        state = "stopping" if job.stop.exists() else "waiting" if status.waiting else "running"
    else:
        state = "elsewhere" if folder.in_use else "failed" if status.error else "stopped"
    return Shelved(*about, marker.stat().st_mtime, state, status)


def _refuse_links(name: str, folder: RunFolder) -> None:
    if link := next((path for path in folder.path.rglob("*") if path.is_symlink()), None):
        raise InputError(
            f"{visible(name)} holds a link, {visible(link.name)}, which could lead out "
            "of the app's folder. Put a copy of the file in its place."
        )


def _record(folder: RunFolder) -> Document | None:
    """The folder's study.toml, if a study wrote it. One written by hand does not make a run."""
    try:
        record = folder.document("study.toml")
    except InputError:
        return None
    is_run = "provenance" in record and isinstance(record.get("data"), list)
    return record if is_run and record.get("study") in STUDIES else None
