"""From a request to a view, and from what the view returns or raises to a page."""

from collections.abc import Callable
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route
lazy from starlette.requests import Request

from tamiz.core.errors import AmbiguityError, InputError
from tamiz.web.forms import choice_in_words
from tamiz.web.templating import TEMPLATES
from tamiz.web.workspace import TOO_LARGE, NotFoundError
lazy from tamiz.web.jobs import Jobs
lazy from tamiz.web.workspace import Workspace

_MOST_FIELDS = 25_000
_MOST_FILES = 200
_STATUS_TEXTS = {404: "There is no such page.", 405: "There is no such page.", 413: TOO_LARGE}


@dataclass(frozen=True)
class Visit:
    """What a view is given. `fields` are those of the address, and then those of the form."""

    workspace: Workspace
    jobs: Jobs
    fields: FormData
    by_script: bool

    def texts(self, name: str) -> list[str]:
        """The values under a name that are not blank."""
        given = self.fields.getlist(name)
        return [text for text in given if isinstance(text, str) and text.strip()]

    def text(self, name: str) -> str:
        return next(reversed(self.texts(name)), "")

    def uploads(self, name: str) -> list[UploadFile]:
        given = self.fields.getlist(name)
        return [file for file in given if isinstance(file, UploadFile) and file.filename]

    def files(self) -> list[str]:
        """The data files that the page is about."""
        names = list(dict.fromkeys(self.texts("file")))
        if not names:
            raise InputError("Choose a file first.")
        for name in names:
            self.workspace.require_file(name)
        return names

    def go_to(self, address: str) -> Response:
        if self.by_script:
            return JSONResponse({"address": address})
        return RedirectResponse(address, 303)


def route(path: str, view: Callable[[Visit], Response], method: str = "GET") -> Route:
    """Views run in threads, so that a slow one holds up no other page."""

    async def endpoint(request: Request) -> Response:
        async with request.form(max_fields=_MOST_FIELDS, max_files=_MOST_FILES) as form:
            fields = FormData([*request.query_params.multi_items(), *form.multi_items()])
            state = request.app.state
            visit = Visit(state.workspace, state.jobs, fields, _by_script(request))
            return await run_in_threadpool(view, visit)

    return Route(path, endpoint, methods=[method])


def page(template: str, status: int = 200, /, **values: object) -> Response:
    text = TEMPLATES.get_template(template).render(values)
    return HTMLResponse(text.encode(errors="replace"), status)


def refusal(
    request: Request, status: int, message: str, doubt: AmbiguityError | None = None
) -> Response:
    """A page of its own or, for a form that a script sent, a part to put beside the form."""
    answers = {c: choice_in_words(doubt.option, c) for c in doubt.choices} if doubt else {}
    template = "problem.html" if _by_script(request) else "refused.html"
    return page(template, status, status=status, message=message, doubt=doubt, answers=answers)


def failure(request: Request, error: Exception) -> Response:
    """The answer to anything that a view raises."""
    if isinstance(error, InputError):
        doubt = error if isinstance(error, AmbiguityError) and error.choices else None
        status = 404 if isinstance(error, NotFoundError) else 422
        return refusal(request, status, error.for_command, doubt)
    if isinstance(error, HTTPException):
        status = error.status_code
        return refusal(request, status, _STATUS_TEXTS.get(status, error.detail))
    return refusal(
        request,
        500,
        f"Tamiz met a fault of its own ({type(error).__name__}). Your files and runs are safe. "
        "The terminal where `tamiz serve` runs has the details.",
    )


def _by_script(request: Request) -> bool:
    return "x-tamiz-part" in request.headers
