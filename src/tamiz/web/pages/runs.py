"""The list of runs, and stopping, resuming, comparing, downloading and deleting them."""

import shutil
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from tamiz.core.errors import InputError
from tamiz.web.forms import texts
from tamiz.web.job_files import Call
from tamiz.web.shelf import Shelved, all_runs, find_run
from tamiz.web.templating import address
from tamiz.web.visits import page, route
lazy from tamiz.web.visits import Visit


def listing(visit: Visit) -> Response:
    return page("runs.html", runs=all_runs(visit))


def stop(visit: Visit) -> Response:
    run = find_run(visit)
    visit.jobs.stop(run.name)
    return visit.go_to(address("/run", run=run.name))


def resume(visit: Visit) -> Response:
    run = find_run(visit)
    if run.state in ("stopped", "failed"):
        order = run.order(visit.workspace, visit.jobs).confined(visit.workspace)
        visit.jobs.start(Call(order.study.name, order.files, order.keywords, run.name))
    return visit.go_to(address("/run", run=run.name))


def _chosen(visit: Visit) -> list[Shelved]:
    if not (names := dict.fromkeys(visit.texts("run"))):
        raise InputError("Tick the runs that you mean first.")
    return [find_run(visit, name) for name in names]


def side_by_side(visit: Visit) -> Response:
    runs = _chosen(visit)
    records = [run.open().settings for run in runs]
    given = [run.order(visit.workspace, visit.jobs).given for run in runs]
    flags = {option.name: option.flag for run in runs for option in run.study.options}
    settings = {
        flags.get(name, name): [", ".join(texts(each.get(name))) for each in given]
        for name in dict.fromkeys(name for each in given for name in each)
    }
    inputs = {tuple(file["sha256"] for file in r["provenance"]["inputs"]) for r in records}
    return page("side_by_side.html", runs=runs, settings=settings, same_data=len(inputs) == 1)


def download(visit: Visit) -> Response:
    run = find_run(visit)
    run.open()
    scratch = tempfile.TemporaryDirectory()
    archive = Path(scratch.name, "run.zip")
    # Some ways of copying date a file 1970, which is before any date that a zip file can hold.
    with ZipFile(archive, "w", ZIP_DEFLATED, strict_timestamps=False) as packed:
        for path in sorted(run.path.rglob("*")):
            if path.is_file() and path.resolve() == path:
                packed.write(path, path.relative_to(run.path.parent))
    name = f"{run.path.name}.zip"
    return FileResponse(archive, filename=name, background=BackgroundTask(scratch.cleanup))


def confirm_deleting(visit: Visit) -> Response:
    runs = _chosen(visit)
    contents = [sorted(path.name for path in run.path.glob("[!.]*")) for run in runs]
    return page("delete.html", runs=runs, contents=contents)


def delete(visit: Visit) -> Response:
    runs = _chosen(visit)
    if busy := next((run for run in runs if run.busy), None):
        raise InputError(f"{busy.name} is still running, so nothing was deleted. Stop it first.")
    for run in runs:
        try:
            if run.path.exists():
                shutil.rmtree(run.path)
        except OSError as error:
            raise InputError(f"{run.name} could not be deleted: {error.strerror}.") from error
        visit.jobs.forget(run.name)
    return visit.go_to("/runs")


ROUTES = [
    route("/runs", listing),
    route("/runs/side-by-side", side_by_side),
    route("/runs/delete", confirm_deleting),
    route("/runs/delete", delete, "POST"),
    route("/run/stop", stop, "POST"),
    route("/run/resume", resume, "POST"),
    route("/run/download", download),
]
