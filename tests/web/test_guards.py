"""Each guard, tried on a server that the tests have started themselves."""

import asyncio
import html
import http.client
import io
import os
import shutil
import stat
import zipfile

import httpx
import pytest
from starlette.requests import Request
from starlette.responses import PlainTextResponse

from tamiz.web import guards, server
from tamiz.web.workspace import MAX_UPLOAD_BYTES

ROUTES = [(r.path, min(r.methods - {"HEAD"})) for page in server.PAGES for r in page.ROUTES]
SECRET = "not-for-the-app"


@pytest.fixture(scope="module")
def outside(app):
    """A table beside the app's folder, and links to it from inside."""
    secret = app.folder.parent / "secret.csv"
    secret.write_text(f"{SECRET},y\n1,2\n3,4\n")
    (app.folder / "link.csv").symlink_to(secret)
    shutil.copytree(app.folder / "classes", app.folder.parent / "other-run")
    (app.folder / "linked-run").symlink_to(app.folder.parent / "other-run")
    yield secret
    for name in ("link.csv", "linked-run"):
        (app.folder / name).unlink()


def test_it_listens_on_loopback_only():
    with server.listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_and_a_run_as_the_folder_are_refused(app, command):
    status, _, errors = command("serve", "--port", app.port, "--no-browser")
    assert (status, "Choose another --port" in errors) == (2, True)
    status, _, errors = command("serve", app.folder / "classes", "--port", 0, "--no-browser")
    assert (status, "is itself a run" in errors) == (2, True)


def test_every_route_needs_the_token(app):
    stranger = app.stranger()
    for path, method in [*ROUTES, ("/static/main.js", "GET")]:
        assert stranger.request(method, path).status_code == 403, path
    assert stranger.get("/", params={"token": "wröng"}).status_code == 403
    assert stranger.get("/", headers={"Cookie": f"tamiz-{app.port}="}).status_code == 403
    cookie = stranger.get(app.address).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=strict" in cookie
    assert stranger.get("/runs").status_code == 200


@pytest.mark.parametrize(
    "host", ["other.test", "other.test:{}", "127.0.0.1:1", "localhost.test:{}"]
)
def test_another_host_is_refused_even_with_the_token(app, host):
    answer = app.client.get(app.address, headers={"Host": host.format(app.port)})
    assert (answer.status_code, "set-cookie" in answer.headers) == (403, False)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_origin_is_refused(app, headers):
    assert app.client.post("/runs/delete?run=classes", headers=headers).status_code == 403
    assert app.client.get("/runs", headers=headers).status_code == 403
    assert app.client.get("/runs", headers={"Origin": app.origin}).status_code == 200
    assert (app.folder / "classes").is_dir()


def test_no_name_leads_outside_the_folder(app, outside):
    names = [str(outside), "../secret.csv", "link.csv", "~/secret.csv", ".tamiz", "a\0b", "x" * 999]
    table = {"study": "compare", "file": "t.csv"}
    for name in names:
        for answer in [
            app.post("/data/read", file=name),
            app.post("/study/start", study="compare", file=name),
            app.post("/study/start", **table, test=name),
            app.post("/study/start", study="quake", file="example:japan", zone=name),
            app.post("/forecast", file="example:japan", zone=f"{name}.csv"),
            app.post("/run/predictions", run="classes", file=name),
            app.get("/map/zones", zone=name),
            app.get("/forecast/download", key="0" * 16, name=name),
        ]:
            assert answer.status_code in (404, 422), (name, answer.url)
            assert SECRET not in answer.text
    for name in ["../other-run", "linked-run", "..", ".", "older", ""]:
        assert app.get("/run/download", run=name).status_code == 404
        assert app.post("/runs/delete", run=name).status_code in (404, 422)
    assert (app.folder.parent / "other-run" / "report.html").is_file()
    assert "link" not in app.get("/").text.partition("<main")[2]


def test_the_form_cannot_choose_where_a_study_is_written_or_run(app):
    elsewhere = {"out": "../elsewhere", "cluster": f"127.0.0.1:{app.port}"}
    plan = app.post("/study/plan", study="compare", file="t.csv", method="knn", **elsewhere)
    assert 'data-copies="tamiz compare t.csv --method knn"' in plan.text


def test_a_run_with_a_link_or_with_outside_data_is_not_followed(app, outside):
    copy = shutil.copytree(app.folder / "classes", app.folder / "received")
    (copy / "report.html").unlink()
    record = (copy / "study.toml").read_text().replace("folder/t.csv", "secret.csv")
    (copy / "study.toml").write_text(record)
    assert "is not in the app" in app.post("/run/resume", run="received").text
    (copy / "report.html").symlink_to(outside)
    for path in ("/run/report", "/run/download"):
        assert "holds a link" in app.get(path, run="received").text
    assert app.post("/runs/delete", run="received").status_code == 200
    assert (copy.exists(), outside.exists()) == (False, True)


def test_uploads_stay_inside_replace_nothing_and_are_private(app):
    def upload(name, content):
        return app.client.post("/upload/field", files={"upload": (name, content)}).json()["name"]

    assert upload("../../up.csv", b"1") == upload("C:\\data\\up.csv", b"1") == "uploads/up.csv"
    assert upload("up.csv", b"2") == "uploads/2/up.csv"
    assert upload("..", b"3") == "uploads/upload"
    assert upload(".<b>año.csv", b"4") == "uploads/_b_año.csv"
    first = app.folder / "uploads" / "up.csv"
    assert (first.read_bytes(), stat.S_IMODE(first.stat().st_mode)) == (b"1", 0o600)


def test_too_large_an_upload_is_refused_before_it_is_read(app):
    connection = http.client.HTTPConnection("127.0.0.1", app.port)
    connection.putrequest("POST", app.address.replace(f"{app.origin}/", "/upload"))
    connection.putheader("Content-Length", MAX_UPLOAD_BYTES + 1)
    connection.endheaders()
    answer = connection.getresponse()
    assert (answer.status, b"at most 250 MB" in answer.read()) == (413, True)
    connection.close()


def test_a_body_of_unstated_length_is_limited_and_the_browsers_token_works_once(monkeypatch):
    async def echo(scope, receive, send):
        await PlainTextResponse(await Request(scope, receive).body())(scope, receive, send)

    async def status(token, size):
        async def body():
            yield bytes(size)

        async with httpx.AsyncClient(transport=httpx.ASGITransport(guarded)) as client:
            address = f"http://127.0.0.1:1/?token={token}"
            return (await client.post(address, content=body())).status_code

    monkeypatch.setattr(guards, "MAX_UPLOAD_BYTES", 10)
    guarded = guards.Guards(echo, 1)
    assert [asyncio.run(status(guarded.token, size)) for size in (10, 11)] == [200, 413]
    once = guarded.single_use_token()
    assert [asyncio.run(status(once, 1)) for _ in range(2)] == [200, 403]


def test_users_text_stays_text(app, markup):
    app.post("/run/advice", run="classes", text=[markup, markup])
    for answer in [
        app.post("/data/read", file="t.csv"),
        app.get("/study", study="compare", file="t.csv", positive=markup),
        app.post("/study/plan", study="compare", file="t.csv", target=markup, method="linear"),
        app.post("/study/plan", study="compare", file="t.csv", folds=markup),
        app.get("/run", run=markup),
        *(app.get(f"/run/{tab}", run="classes") for tab in ("report", "predict", "advice")),
        app.post("/run/predict", run="classes"),
        app.post("/run/predictions", run="classes", file="t.csv"),
    ]:
        assert markup not in answer.text
        assert html.escape(markup) in answer.text
        assert "script-src" not in (policy := answer.headers["content-security-policy"])
        assert "default-src 'self'" in policy or "sandbox allow-same-origin;" in policy
    app.post("/run/advice", run="classes", text="")


def test_a_download_holds_the_run_and_nothing_else(app):
    os.utime(app.folder / "older/numbers/report.html", (0, 0))
    names = zipfile.ZipFile(io.BytesIO(app.get("/run/download", run="older/numbers").content))
    assert "numbers/summary.json" in names.namelist()
    assert all(name.startswith("numbers/") for name in names.namelist())


def test_the_other_half_of_a_fold_may_not_lead_outside(app, outside):
    (folds := app.folder / "folds").mkdir()
    shutil.copy(app.folder / "t.csv", folds / "t-5-1tra.dat")
    (folds / "t-5-1tst.dat").symlink_to(outside)
    for path in ("/study/plan", "/study/start"):
        answer = app.post(path, study="compare", file="folds/t-5-1tra.dat")
        assert "t-5-1tst.dat is not in the app" in answer.text
        assert SECRET not in answer.text


@pytest.mark.parametrize("linked", ["summary.json", "models", "advice.json"])
def test_a_run_with_a_link_is_shown_as_damaged_and_can_be_deleted(app, outside, linked):
    copy = app.folder / "with-link"
    shutil.copytree(app.folder / "classes", copy, ignore=shutil.ignore_patterns(linked))
    (copy / linked).symlink_to(outside.with_name("other-run") / linked)
    assert app.state("with-link") == "damaged"
    assert "/runs/delete" in app.get("/run", run="with-link").text
    for path in ("report", "download", "predict", "leaderboard", "advice", "results.csv"):
        assert "holds a link" in app.get(f"/run/{path}", run="with-link").text
    assert app.post("/runs/delete", run="with-link").status_code == 200
