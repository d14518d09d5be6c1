"""The app, put together and listening on this machine's loopback address."""

import os
import socket
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from tamiz.core.errors import InputError, visible
from tamiz.runs.folder import RunFolder
from tamiz.web.forms import method_summaries
from tamiz.web.guards import Guards
from tamiz.web.jobs import Jobs
from tamiz.web.pages import data, forecasts, maps, predictions, results, runs, start, studies
from tamiz.web.visits import failure
from tamiz.web.workspace import Workspace

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8642
PAGES = (start, data, maps, studies, runs, results, predictions, forecasts)


class Server:
    """Takes over the process: its working folder, its temporary files and its file modes.

    Parameters
    ----------
    folder : Path
        All that the app may read and write. It is made if need be.
    port : int, optional
        By default the usual one or, if that is taken, any free one.
    """

    def __init__(self, folder: Path, port: int | None = None) -> None:
        if RunFolder(folder).finished:
            raise InputError(f"{visible(folder)} is itself a run. Give the folder that holds it.")
        self._listener = listen(port)
        os.umask(0o077)
        workspace = Workspace.prepare(folder)
        self.folder = workspace.path
        # Files then have the names that the equivalent command gives them, in messages too.
        os.chdir(self.folder)
        tempfile.tempdir = str(workspace.own("scratch"))
        files = Mount("/static", StaticFiles(packages=[("tamiz.web", "static")]))
        app = Starlette(
            routes=[*(route for page in PAGES for route in page.ROUTES), files],
            exception_handlers=dict.fromkeys((InputError, HTTPException, Exception), failure),
        )
        app.state.workspace, app.state.jobs = workspace, Jobs(workspace)
        # This loads every method now, and not in two requests' threads at once.
        method_summaries()
        self._guards = Guards(app, self._listener.getsockname()[1])

    @property
    def address(self) -> str:
        """What to open in a browser, token included."""
        return self._address_with(self._guards.token)

    def _address_with(self, token: str) -> str:
        return f"http://{_LOOPBACK}:{self._guards.port}/?token={token}"

    def run(self, *, open_browser: bool = False) -> None:
        """Answer requests until the process is interrupted."""
        if open_browser:
            # Other users can read a browser's command line, so it gets a token that works once.
            address = self._address_with(self._guards.single_use_token())
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            self._guards,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._listener])


def listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        reason = os.strerror(error.errno or 0)
        raise InputError(f"Port {port} cannot be used ({reason}). Choose another --port.") from None
    # Without this, each answer's second packet waits 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
