import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import typer
from typer.testing import CliRunner

from tamiz.cli.fetch import fetch
from tamiz.core.errors import InputError
from tamiz.seismic.catalogs import fdsn
from tamiz.seismic.catalogs.reading import read_catalog


def event(number, month=1, magnitude=4.0, kind="earthquake"):
    time = f"2020-{month:02}-01T{number // 60:02}:{number % 60:02}:30"
    return {"id": f"ev{month}-{number}", "time": time, "mag": magnitude, "type": kind}


def as_quakeml(events):
    template = (
        '<event publicID="{id}"><type>{type}</type><origin><time><value>{time}</value></time>'
        "<latitude><value>35</value></latitude><longitude><value>139</value></longitude></origin>"
        "<magnitude><mag><value>{mag}</value></mag></magnitude></event>"
    )
    return f"<quakeml>{''.join(map(template.format_map, events))}</quakeml>"


def as_text(events):
    rows = map("{id}|{time}|35|139|10|{mag}\n".format_map, events)
    return "#EventID|Time|Latitude|Longitude|Depth/km|Magnitude\n" + "".join(rows)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        service.queries.append(query)
        fault = service.faults.pop(0) if service.faults else None
        if fault == "silence":
            service.closing.wait(5)
            return
        status, body = self.answer(address.path, query)
        self.send_response(fault if isinstance(fault, int) else status)
        self.send_header("Content-Length", str(len(body) + (fault == "cut")))
        self.end_headers()
        self.wfile.write(body.encode())

    def answer(self, path, query):
        service, first, limit = self.server, int(query["offset"]) - 1, int(query["limit"])
        if path != "/fdsnws/event/1/query":
            return 404, "Not found"
        if first < 0 or limit > service.most:
            return 400, f"Bad limit or offset. Valid values are up to {service.most}"
        if query["format"] not in service.formats:
            return 400, "Bad format"
        found = [e for e in service.events if query["starttime"] <= e["time"] <= query["endtime"]]
        page = found[first * service.pages :][:limit]
        return (200, service.formats[query["format"]](page)) if page else (204, "")

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(fdsn, "_PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.events = [event(number) for number in range(200)]
        server.queries, server.faults, server.most, server.pages = [], [], 20_000, True
        server.formats = {"xml": as_quakeml, "text": as_text}
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def run(service, tmp_path):
    def run(*arguments):
        app = typer.Typer()
        app.command()(fetch)
        out = tmp_path / "events.csv"
        url = f"http://127.0.0.1:{service.server_port}"
        given = ["--out", str(out), "--url", url, "--start", "2020", *arguments]
        CliRunner().invoke(app, given, catch_exceptions=False)
        return read_catalog(out)

    return run


def test_the_query_follows_the_specification(service, run):
    service.events[0]["type"] = "quarry blast"
    assert len(run("--zone", "tokyo", "--min-magnitude", "4", "--end", "2021-06")) == 199
    query = service.queries[0]
    assert (query["starttime"], query["endtime"]) == ("2020-01-01T00:00:00", "2021-06-01T00:00:00")
    assert (query["latitude"], query["minmagnitude"], query["offset"]) == ("35.68", "4.0", "1")
    assert 200 < float(query["maxradius"]) * 111.195 < 205


def test_pages_shrink_to_the_services_limit_and_miss_nothing(service, run):
    service.most = 90
    assert len(run()) == 200
    assert [query["offset"] for query in service.queries[-4:]] == ["1", "79", "157", "201"]


def test_a_service_with_only_text_and_no_paging(service, run):
    service.formats, service.pages = {"text": as_text}, False
    assert len(run()) == 200


def test_passing_faults_are_retried(service, run):
    service.faults = [503, "cut", 429]
    assert len(run()) == 200


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ({"most": 90, "faults": [None] * 8 + [500] * 4}, "4 tries"),
        ({"faults": [403]}, "HTTP 403"),
        ({"events": []}, "no such events"),
        ({"most": 90, "pages": False}, "in pages"),
        ({"formats": {"xml": lambda _: "<html>Sign in</html>"}}, "not a catalog"),
    ],
)
def test_a_failure_leaves_no_file(service, run, tmp_path, setup, message):
    vars(service).update(setup)
    with pytest.raises(InputError, match=message):
        run()
    assert not list(tmp_path.iterdir())


def test_a_silent_service_times_out(service, run):
    service.faults = ["silence"] * 4
    with pytest.raises(InputError, match="Timeout"):
        run("--timeout", "0.05")


def test_an_update_adds_revises_and_removes_recent_events(service, run):
    service.events = [event(0), event(0, month=6), event(1, month=6)]
    run("--end", "2020-06-02")
    service.events = [event(0, month=6, magnitude=4.5), event(0, month=9, magnitude=5)]
    assert run("--update")["magnitude"].tolist() == [4, 4.5, 5]
    assert service.queries[-1]["starttime"].startswith("2020-05-02")


def test_an_earlier_download_is_never_harmed(service, run, tmp_path):
    run()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    service.faults = [500] * 4
    for arguments, message in [
        ([], "--update"),
        (["--update", "--zone", "Talca"], "another zone"),
        (["--update"], "4 tries"),
    ]:
        with pytest.raises(InputError, match=message):
            run(*arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
