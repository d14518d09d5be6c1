"""The live forecast: a form and a map, whose answer is worked out in a process of its own."""

import hashlib
import json
import re
import shutil
import time
from pathlib import Path

import pandas as pd
from starlette.responses import FileResponse, Response

from tamiz import __version__
from tamiz.core.errors import InputError
from tamiz.studies.forecast.settings import ForecastSettings
from tamiz.tables.options import CatalogOptions
from tamiz.web.examples import EXAMPLES
from tamiz.web.forecast_view import VIEW
from tamiz.web.forms import Form, texts
from tamiz.web.job_files import Call
from tamiz.web.orders import command_line, confine, entered, offered
from tamiz.web.pages.data import settle_first
from tamiz.web.pages.start import saved_uploads
from tamiz.web.reading import read_files
from tamiz.web.shelf import find_run
from tamiz.web.templating import address
from tamiz.web.visits import page, route
from tamiz.web.workspace import NotFoundError
lazy from tamiz.web.visits import Visit

_OWN = [option for option in offered(ForecastSettings) if option.name != "out"]
_READING = offered(CatalogOptions)
_KEPT = 12
_PAUSE_SECONDS = 0.1


def form(visit: Visit) -> Response:
    run = visit.text("run")
    if not visit.texts("file"):
        return _choose_catalog(visit, run)
    files, reading = visit.files(), entered(_READING, visit.texts)
    try:
        catalog = read_files(visit, "catalog").frame
    except InputError:
        return settle_first(visit, "catalog")
    return page(
        "forecast.html",
        files=files,
        run=run,
        form=Form.of(_OWN, entered(_OWN, visit.texts)),
        reading={name: texts(value) for name, value in reading.items()},
        moments=_notable_moments(catalog),
    )


def _choose_catalog(visit: Visit, run: str) -> Response:
    """A run starts from its own catalog, if that is in the app's folder."""
    workspace = visit.workspace
    if run:
        order = find_run(visit).order(workspace, visit.jobs)
        if all(name in EXAMPLES or workspace.holds(name) for name in order.files):
            reading = {option.name: order.fields[option.name] for option in _READING}
            return visit.go_to(address("/forecast", run=run, file=order.files, **reading))
    examples = {name: each for name, each in EXAMPLES.items() if each.kind == "catalog"}
    return page("forecast_start.html", examples=examples, files=workspace.data_files(), run=run)


def _notable_moments(catalog: pd.DataFrame) -> dict[str, str]:
    """Values for --at, by their names."""
    if catalog.empty:
        return {}
    largest = catalog.loc[catalog["magnitude"].idxmax()]
    after = largest["time"] + pd.Timedelta(days=1)
    moments = {
        "The catalog's end": catalog["time"].max(),
        f"A day after the M{largest['magnitude']:.1f} of {largest['time']:%Y}": after,
    }
    return {"Now": ""} | {k: f"{v.ceil('min'):%Y-%m-%d %H:%M}" for k, v in moments.items()}


def upload(visit: Visit) -> Response:
    return visit.go_to(address("/forecast", run=visit.text("run"), file=saved_uploads(visit)))


def answer(visit: Visit) -> Response:
    given = entered([*_OWN, *_READING], visit.texts)
    confine(_OWN, given, visit.workspace)
    ForecastSettings.checked(entered(_OWN, visit.texts))
    if not given.keys() & {"at", "end"}:
        given["at"] = f"{pd.Timestamp.now('UTC'):%Y-%m-%d %H:%M:%S}"
    files = visit.files()
    zones = [zone for zone in given.get("zone", []) if visit.workspace.holds(zone)]
    versions: list[object] = [visit.workspace.version(name) for name in (*files, *zones)]
    if visit.text("run"):
        run = find_run(visit)
        run.open()
        files, versions = [run.name, *files], [run.changed, *versions]
    key = hashlib.sha256(json.dumps([files, versions, given, __version__]).encode()).hexdigest()
    folder = visit.workspace.own("forecasts") / key[:16]
    if not (folder / VIEW).is_file():
        _work_out(visit, Call("forecast", files, given, str(folder)))
    if not (folder / VIEW).is_file():
        error = visit.jobs.files(str(folder)).status().error
        raise InputError(error or "The forecast was stopped before it was ready. Ask for it again.")
    return page(
        "forecast_answer.html",
        view=json.loads((folder / VIEW).read_bytes()),
        key=folder.name,
        exports=_exports(folder),
        command=command_line("forecast", files, [*_OWN, *_READING], given) + " --out forecast",
    )


def _work_out(visit: Visit, call: Call) -> None:
    """Stop the forecasts that this one replaces, clear away the oldest, and wait for it."""
    jobs = visit.jobs
    others = [c for c in jobs.calls() if c.function == call.function and c.out != call.out]
    for other in others:
        if other.files == call.files:
            jobs.stop(other.out)
    for old in others[_KEPT:]:
        if not jobs.is_alive(old.out):
            shutil.rmtree(_folder(visit, old.out[-16:]), ignore_errors=True)
            jobs.forget(old.out)
    while jobs.is_alive(call.out) and jobs.files(call.out).stop.exists():
        time.sleep(_PAUSE_SECONDS)
    jobs.start(call)
    while jobs.is_alive(call.out):
        time.sleep(_PAUSE_SECONDS)


def _folder(visit: Visit, key: str) -> Path:
    if not re.fullmatch("[0-9a-f]{16}", key):
        raise NotFoundError("There is no such forecast.")
    return visit.workspace.own("forecasts") / key


def _exports(folder: Path) -> list[str]:
    files = (p for p in folder.rglob("*") if p.is_file() and p.resolve() == p and p.name != VIEW)
    return sorted(path.relative_to(folder).as_posix() for path in files)


def download(visit: Visit) -> Response:
    folder, name = _folder(visit, visit.text("key")), visit.text("name")
    if name not in _exports(folder):
        raise NotFoundError("That forecast is no longer kept. Ask for it again.")
    return FileResponse(folder / name, filename=name.replace("/", "-"))


ROUTES = [
    route("/forecast", form),
    route("/forecast", answer, "POST"),
    route("/forecast/upload", upload, "POST"),
    route("/forecast/download", download),
]
