"""The first page: upload a file, or take an example or a file that is already here."""

from starlette.responses import JSONResponse, Response

from tamiz.core.errors import InputError
from tamiz.web.examples import EXAMPLES
from tamiz.web.templating import address
from tamiz.web.visits import page, route
lazy from tamiz.web.visits import Visit


def start(visit: Visit) -> Response:
    workspace = visit.workspace
    return page(
        "start.html", examples=EXAMPLES, files=workspace.data_files(), folder=workspace.path
    )


def saved_uploads(visit: Visit) -> list[str]:
    if not (uploads := visit.uploads("upload")):
        raise InputError("Choose a file first.")
    return visit.workspace.save({upload.filename or "": upload.file for upload in uploads})


def upload_and_read(visit: Visit) -> Response:
    return visit.go_to(address("/data", file=saved_uploads(visit)))


def upload_for_field(visit: Visit) -> Response:
    return JSONResponse({"name": saved_uploads(visit)[0]})


ROUTES = [
    route("/", start),
    route("/upload", upload_and_read, "POST"),
    route("/upload/field", upload_for_field, "POST"),
]
