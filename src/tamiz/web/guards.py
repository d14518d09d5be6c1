"""Who may use the app: a browser on this machine that has the token, on the app's own pages."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import Response
lazy from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tamiz.web.visits import refusal
from tamiz.web.workspace import MAX_UPLOAD_BYTES, TOO_LARGE

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; object-src 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache, private",
}
# The page that asks for the token is drawn with these.
_PUBLIC = ("/static/base.css", "/static/icon.svg")


class Guards:
    """Checks each request's Host, Origin, token and size before `app` sees it."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.port, self.token = port, secrets.token_urlsafe(24)
        self._app = RequestBodyLimitMiddleware(app, MAX_UPLOAD_BYTES)
        # Browsers keep one set of cookies for all of a host's ports.
        self._cookie = f"tamiz-{port}"
        self._single_use: str | None = None

    def single_use_token(self) -> str:
        self._single_use = secrets.token_urlsafe(24)
        return self._single_use

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refused = self._from_elsewhere(request)
        shows_token = not refused and self._shows_token(request)
        if not (refused or shows_token):
            refused = self._not_admitted(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if shows_token:
                    headers.append("Set-Cookie", self._cookie_header())
            await send(message)

        await (refused or _too_large(request) or self._app)(scope, receive, send_with_headers)

    def _from_elsewhere(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if host not in (f"127.0.0.1:{self.port}", f"localhost:{self.port}"):
            return refusal(request, 403, "Tamiz answers only at the address that it printed.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(request, 403, "Tamiz takes no requests from other sites' pages.")
        return None

    def _shows_token(self, request: Request) -> bool:
        shown = request.query_params.get("token", "")
        if self._single_use and _same(shown, self._single_use):
            self._single_use = None
            return True
        return _same(shown, self.token)

    def _not_admitted(self, request: Request) -> Response | None:
        if request.scope["path"] in _PUBLIC:
            return None
        # A page on another port is sent our cookie too, and its GET requests have no Origin.
        own_page = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if own_page and _same(request.cookies.get(self._cookie, ""), self.token):
            return None
        return refusal(
            request,
            403,
            "Open the whole address that `tamiz serve` printed, with its token. "
            "There is a new one each time that it starts.",
        )

    def _cookie_header(self) -> str:
        response = Response()
        response.set_cookie(self._cookie, self.token, httponly=True, samesite="strict")
        return response.headers["set-cookie"]


def _too_large(request: Request) -> Response | None:
    """A body that does not state its length is stopped by Starlette, as it passes the limit."""
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        return refusal(request, 413, TOO_LARGE)
    return None


def _same(shown: str, token: str) -> bool:
    return secrets.compare_digest(shown.encode(errors="replace"), token.encode())
