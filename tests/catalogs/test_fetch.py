import json
import socket
import ssl
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from tamiz.cli.fetch import fetch
from tamiz.core.errors import InputError
from tamiz.seismic.catalogs import service as requests
from tamiz.seismic.catalogs.download import boxes
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.zones import parse_zone

SUPPORTED = {"starttime", "endtime", "format", "orderby", "minmagnitude"}
SUPPORTED |= {"minlatitude", "maxlatitude", "minlongitude", "maxlongitude"}


def event(day, **changes):
    when = pd.Timestamp("2020-01-01 00:00:30") + pd.Timedelta(days=day)
    usual = {"lat": 35, "lon": 139, "depth": 10, "mag": 4.0, "type": "earthquake", "status": ""}
    return {"id": f"ev{day}", "time": when.isoformat(), **usual, **changes}


def as_quakeml(events):
    template = (
        '<event publicID="{id}"><type>{type}</type><origin><time><value>{time}</value></time>'
        "<latitude><value>{lat}</value></latitude><longitude><value>{lon}</value></longitude>"
        "<depth><value>{depth}000</value></depth><evaluationStatus>{status}</evaluationStatus>"
        "</origin><description><text>A & B</text></description>"
        "<magnitude><mag><value>{mag}</value></mag><type>ML</type></magnitude></event>"
    )
    return f"<quakeml>{''.join(map(template.format_map, events))}</quakeml>"


def as_text(events):
    rows = map('{id}|{time}|{lat}|{lon}|{depth}|"A|B|{mag}\n'.format_map, events)
    return "#EventID|Time|Latitude|Longitude|Depth/km|EventLocationName|Magnitude\n" + "".join(rows)


def matches(event, query):
    # As at GeoNet, the minimum magnitude itself is left out.
    limits = [("lat", "latitude"), ("lon", "longitude")] if "minlatitude" in query else []
    return (
        query["starttime"] <= event["time"] <= query["endtime"]
        and ("minmagnitude" not in query or event["mag"] > float(query["minmagnitude"]))
        and all(float(query[f"min{n}"]) <= event[k] <= float(query[f"max{n}"]) for k, n in limits)
    )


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
        self.send_header("Retry-After", service.retry_after)
        self.send_header("Content-Length", str(len(body) + (fault == "cut")))
        self.end_headers()
        self.wfile.write(body.encode())

    def answer(self, path, query):
        service = self.server
        if path != "/fdsnws/event/1/query":
            return 404, "Not found"
        if unknown := query.keys() - service.supported:
            return 400, f"{unknown} is not supported"
        if query["format"] not in service.formats:
            return 400, "Bad format"
        found = [event for event in service.events if matches(event, query)]
        if len(found) > service.most:
            return service.refusal, "No."
        sent = sorted(found, key=service.order)[: service.cut]
        service.after_reply()
        return (200, service.formats[query["format"]](sent)) if sent else (204, "")

    def log_message(self, *_):
        pass


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    clock = SimpleNamespace(sleep=taken.append, time=time.time, monotonic=time.monotonic)
    monkeypatch.setattr(requests, "time", clock)
    return taken


@pytest.fixture
def service(monkeypatch, pauses):
    for scheme in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{scheme}_proxy", raising=False)
        monkeypatch.delenv(f"{scheme.upper()}_PROXY", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.events = [event(day) for day in range(40)]
        server.queries, server.faults, server.retry_after = [], [], ""
        server.most, server.refusal, server.cut = 10_000, 413, None
        server.order, server.after_reply = lambda event: event["time"], lambda: None
        server.formats, server.supported = {"xml": as_quakeml, "text": as_text}, SUPPORTED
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
        given = ["--out", str(out), "--url", url, "--start", "2020", "--end", "2021", *arguments]
        run.output = CliRunner().invoke(app, given, catch_exceptions=False).output
        return read_catalog(out)

    return run


def test_the_query_follows_the_specification(service, run):
    service.events[0]["type"] = "quarry blast"
    service.events[1]["status"] = "rejected"
    service.events[2]["mag"] = 3.9
    catalog = run("--zone", "tokyo", "--min-magnitude", "4", "--end", "2021-06")
    assert (len(catalog), set(catalog["magnitude_type"])) == (37, {"ML"})
    query = service.queries[0]
    assert (query["starttime"], query["endtime"]) == ("2020-01-01T00:00:00", "2021-06-01T00:00:00")
    assert 200 < (float(query["maxlatitude"]) - 35.68) * 111.195 < 205
    assert len(service.queries) == 3


@pytest.mark.parametrize("refusal", [400, 413, 502, 504])
def test_the_request_shrinks_until_it_is_served(service, run, refusal):
    service.most, service.refusal = 15, refusal
    assert len(run()) == 40


@pytest.mark.parametrize(
    "order",
    [lambda e: e["time"], lambda e: -int(e["id"][2:]), lambda e: int(e["id"][2:]) * 7 % 11],
    ids=["oldest first", "newest first", "unsorted"],
)
def test_a_service_that_cuts_its_replies_short_loses_nothing(service, run, order):
    service.cut, service.order = 15, order
    assert len(run()) == 40


def test_events_that_share_a_time_are_all_fetched_or_refused(service, run, tmp_path):
    service.events = [event(day // 10, id=f"ev{day}") for day in range(30)]
    service.cut = 8
    with pytest.raises(InputError, match="cuts its replies short"):
        run()
    service.cut = 15
    assert len(run()) == 30


def test_an_event_deleted_meanwhile_hides_no_other(service, run):
    first = service.events[0]
    service.cut = 20
    service.after_reply = lambda: first in service.events and service.events.remove(first)
    assert set(run()["time"].dt.day_of_year) >= set(range(2, 41))


def test_a_service_with_only_unsorted_text(service, run):
    service.formats, service.supported = {"text": as_text}, SUPPORTED - {"orderby"}
    assert run()["magnitude"].tolist() == [4] * 40


@pytest.mark.parametrize("kind", ["circle", "polygon"])
def test_a_zone_across_the_date_line_is_cut_from_two_boxes(service, run, tmp_path, kind):
    places = [(-60, 178), (-60, -177.5), (-58.4, -177.2), (-60, 170), (-60, 0)]
    service.events = [event(day, lat=lat, lon=lon) for day, (lat, lon) in enumerate(places)]
    triangle = tmp_path / "zone.csv"
    triangle.write_text("latitude,longitude\n-61,176\n-61,-176\n-57,-179\n")
    zone = "-60,180,200" if kind == "circle" else str(triangle)
    assert run(f"--zone={zone}")["longitude"].tolist() == [178, -177.5]
    assert run("--update", f"--zone={zone}")["longitude"].tolist() == [178, -177.5]


def test_a_circle_round_a_pole_takes_every_longitude():
    assert boxes(parse_zone("89,20,500")) == [{"minlatitude": 84.49, "maxlatitude": 90}]


@pytest.mark.parametrize("form", ["xml", "text"])
def test_odd_events_do_not_stop_a_download(service, run, form):
    service.formats = {form: service.formats[form]}
    odd = [{"depth": 6371}, {"depth": "x"}, {"mag": 45}, {"mag": "?!"}, {"lat": 95}, {"lon": ""}]
    for at, change in enumerate([*odd, {"time": "2020-02-31T00:00:00"}]):
        service.events[at] |= change
    catalog = run()
    assert (len(catalog), catalog["depth"].isna().sum()) == (35, 2)
    assert "3 events without a readable time or epicentre" in run.output


def test_what_xml_forbids_in_one_event_does_not_stop_a_download(service, run):
    service.events[3]["status"] = "R&D \x1b&nbsp;"
    assert len(run()) == 40


def test_passing_faults_are_retried(service, run, pauses):
    service.faults = [503, "cut", 429]
    assert len(run()) == 40
    assert pauses == [1, 3, 9]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(service, run, pauses, as_date):
    service.faults = [429]
    service.retry_after = formatdate(time.time() + 300, usegmt=True) if as_date else "300"
    assert len(run()) == 40
    assert pauses == [pytest.approx(300, abs=30)]


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ({"cut": 10, "faults": [None] * 2 + [500] * 4}, "4 tries"),
        ({"faults": [504] * 5}, "4 tries"),
        ({"faults": [403]}, "HTTP 403"),
        ({"faults": [400] * 2}, "HTTP 400"),
        ({"faults": [429], "retry_after": "7200"}, "120 minutes"),
        ({"events": []}, "no such events"),
        ({"formats": {"xml": lambda _: "<html>Sign in</html>"}}, "not a catalog"),
    ],
)
def test_a_failure_leaves_no_file(service, run, tmp_path, setup, message):
    vars(service).update(setup)
    with pytest.raises(InputError, match=message):
        run()
    assert not list(tmp_path.iterdir())


def test_a_silent_service_times_out(service, run):
    service.faults = ["silence"] * 5
    with pytest.raises(InputError, match="Timeout"):
        run("--timeout", "0.05")


@pytest.mark.parametrize("scheme", ["http", "nonsense"])
def test_a_bad_proxy_is_named_without_its_password(run, monkeypatch, scheme):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTP_PROXY", f"{scheme}://me:secret@127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match="HTTP_PROXY") as caught:
            run()
    assert "secret" not in str(caught.value)


def test_a_bad_certificate_setting_is_named(run, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(InputError, match="SSL_CERT_FILE"):
        run()


def test_an_untrusted_certificate_is_not_retried(run, monkeypatch, pauses):
    def refuse(*_, **__):
        cause = ssl.SSLCertVerificationError()
        cause.verify_message = "self-signed certificate"
        raise httpx.ConnectError("handshake") from cause

    monkeypatch.setattr(httpx.Client, "stream", refuse)
    with pytest.raises(InputError, match=r"self-signed.*SSL_CERT_FILE"):
        run()
    assert not pauses


def test_an_update_adds_revises_and_removes_recent_events(service, run):
    service.events = [event(0), event(152), event(152.5)]
    run("--end", "2020-06-02")
    service.events, service.queries = [event(152, mag=4.5), event(250, mag=5)], []
    assert run("--update")["magnitude"].tolist() == [4, 4.5, 5]
    assert service.queries[0]["starttime"].startswith("2020-05-02")


def test_an_update_that_brings_nothing_still_removes_deleted_events(service, run):
    service.events = [event(0), event(152, mag=6)]
    run()
    service.events.pop()
    assert run("--update")["magnitude"].tolist() == [4]
    service.events.pop()
    assert run("--update").empty
    service.events.append(event(3))
    assert len(run("--update")) == 1


def test_a_file_without_magnitude_types_can_be_updated(service, run, tmp_path):
    (tmp_path / "events.csv").write_text(
        "time,latitude,longitude,depth,magnitude,type,id\n"
        + "".join(f"2020-{month}-01T00:00:00Z,35,139,10,5,,a{month}\n" for month in ("01", "03"))
    )
    url = f"http://127.0.0.1:{service.server_port}"
    query = {"start": "2020", "end": "2020-04", "zone": None, "min_magnitude": None, "url": url}
    (tmp_path / "events.csv.query.json").write_text(json.dumps(query))
    service.events = [event(100)]
    assert run("--update")["magnitude_type"].tolist() == ["", "ML"]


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
