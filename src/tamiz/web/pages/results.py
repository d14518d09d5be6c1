"""One run: its progress or, once it has finished, its report, leaderboard and settings."""

from pathlib import Path

from starlette.responses import FileResponse, Response

from tamiz.report.sentences.common import number
from tamiz.web.grids import Grid
from tamiz.web.leaderboard import leaderboard
from tamiz.web.shelf import find_run
from tamiz.web.visits import page, route
lazy from tamiz.web.visits import Visit


def overview(visit: Visit) -> Response:
    run = find_run(visit)
    if run.state == "finished":
        return page("run_report.html", run=run)
    order = None if run.state == "damaged" else run.order(visit.workspace, visit.jobs)
    return page("run_progress.html", run=run, order=order)


def framed(path: Path, *, download: bool = False) -> Response:
    """A stored page, which may have come from anyone. It can run no script and fetch nothing."""
    policy = (
        "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "frame-ancestors 'self'"
    )
    name = path.name if download else None
    return FileResponse(path, filename=name, headers={"Content-Security-Policy": policy})


def report(visit: Visit) -> Response:
    return framed(find_run(visit).open().report, download=bool(visit.text("download")))


def scores(visit: Visit) -> Response:
    return FileResponse(find_run(visit).open().path / "results.csv", filename="results.csv")


def ranked(visit: Visit) -> Response:
    run = find_run(visit)
    opened = run.open()
    entry = opened.entry(visit.text("dataset") or run.summary["datasets"][0]["name"])
    board = Grid.of(leaderboard(opened, entry), lambda _: number)
    return page("run_leaderboard.html", run=run, entry=entry, board=board)


def settings(visit: Visit) -> Response:
    run = find_run(visit)
    record = (run.open().path / "study.toml").read_text(encoding="utf-8-sig")
    order = run.order(visit.workspace, visit.jobs)
    return page("run_settings.html", run=run, order=order, record=record)


ROUTES = [
    route("/run", overview),
    route("/run/report", report),
    route("/run/results.csv", scores),
    route("/run/leaderboard", ranked),
    route("/run/settings", settings),
]
