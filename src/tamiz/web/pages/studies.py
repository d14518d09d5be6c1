"""A study's form, what the study would do, and starting it."""

import json
import threading
from functools import lru_cache

lazy from starlette.responses import Response

from tamiz.core.errors import InputError
from tamiz.runs.folder import RunFolder
from tamiz.studies.common.preview import Preview, preview
from tamiz.web.forms import Form, names_file, texts
from tamiz.web.job_files import Call
from tamiz.web.orders import Order, Study, entered, offered
from tamiz.web.pages.data import settle_first
from tamiz.web.reading import read_files
from tamiz.web.templating import address
from tamiz.web.visits import page, route
lazy from tamiz.web.visits import Visit

# Planning a large table takes memory, so one is planned at a time.
_PLANNING = threading.Lock()


def _order(visit: Visit) -> Order:
    study = Study(visit.text("study"))
    return Order(study, visit.files(), entered(study.options, visit.texts))


def form(visit: Visit) -> Response:
    order = _order(visit)
    study = order.study
    reading = entered(offered(study.settings.reader), visit.texts)
    try:
        read = read_files(visit, study.kind)
    except InputError:
        return settle_first(visit, study.kind)
    files = [file.name for file in visit.workspace.data_files() if file.name not in order.files]
    return page(
        "study.html",
        study=study,
        files=order.files,
        form=Form.of(study.own_options, order.given, list(read.frame.columns), files),
        reading={name: texts(value) for name, value in reading.items()},
    )


def _planned(visit: Visit) -> tuple[Order, Preview]:
    order = _order(visit).confined(visit.workspace)
    named = (order.given.get(option.name) for option in order.study.options if names_file(option))
    versions = tuple(map(visit.workspace.version, [*order.files_read, *filter(None, named)]))
    with _PLANNING:
        return order, _preview(order.study, tuple(order.files), json.dumps(order.given), versions)


@lru_cache(maxsize=32)
def _preview(study: Study, files: tuple[str, ...], given: str, _versions: object) -> Preview:
    order = Order(study, list(files), json.loads(given))
    return preview(study.name, files, order.settings, order.jobs)


def plan(visit: Visit) -> Response:
    order, planned = _planned(visit)
    finished = RunFolder(visit.workspace.locate(planned.folder_name)).finished
    return page("study_plan.html", order=order, planned=planned, finished=finished)


def start(visit: Visit) -> Response:
    order, planned = _planned(visit)
    name = planned.folder_name
    if not RunFolder(visit.workspace.locate(name)).finished:
        visit.jobs.start(Call(order.study.name, order.files, order.keywords, name))
    return visit.go_to(address("/run", run=name))


ROUTES = [
    route("/study", form),
    route("/study/plan", plan, "POST"),
    route("/study/start", start, "POST"),
]
