"""A real `tamiz serve` on a free port, over a folder with two finished runs."""

import re
import subprocess
import sys
import time
from urllib.parse import urlsplit

import httpx
import pandas as pd
import pytest

import tamiz

MARKUP = "<img src=x onerror=alert(1)>"


class Served:
    def __init__(self, folder):
        self.folder = folder
        command = [sys.executable, "-m", "tamiz", "serve", folder, "--port", "0", "--no-browser"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        self.port = urlsplit(self.address).port
        self.origin = f"http://127.0.0.1:{self.port}"
        self.client = self.stranger()
        self.client.get(self.address).raise_for_status()

    def stranger(self):
        """A client that has not shown the token."""
        return httpx.Client(base_url=self.origin, timeout=600, trust_env=False)

    def get(self, path, **fields):
        return self.client.get(path, params=fields)

    def post(self, path, **fields):
        return self.client.post(path, data=fields, headers={"X-Tamiz-Part": "1"})

    def start(self, study, file, **options):
        """Returns the run's name."""
        started = self.post("/study/start", study=study, file=file, **options)
        assert started.status_code == 200, started.text
        return started.json()["address"].removeprefix("/run?run=")

    def state(self, run):
        return re.search(r'data-state="(\w*)"', self.get("/run", run=run).text)[1] or "finished"

    def wait(self, run, *states):
        """Until the run is in one of these states, or has come to rest in another."""
        while (state := self.state(run)) not in states:
            assert state in ("waiting", "running", "stopping"), self.get("/run", run=run).text
            time.sleep(0.25)

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve():
    """Starts more servers, and ends them after the test."""
    started = []
    yield lambda folder: started.append(Served(folder)) or started[-1]
    for each in started:
        if each.process.poll() is None:
            each.kill()


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def app(tmp_path_factory, make_table):
    folder = tmp_path_factory.mktemp("served") / "folder"
    folder.mkdir()
    table = make_table(120)
    table["y"] = table["y"].replace("fault", MARKUP)
    table.rename(columns={"a": "X", "b": "Y", "c": MARKUP}).to_csv(folder / "t.csv", index=False)
    quick = {"prepare": "none", "repeats": 1, "quiet": True, "jobs": 1}
    for name, options in {
        "classes": {"ignore": "amount", "method": "naive-bayes,logistic"},
        "older/numbers": {"ignore": "y", "method": "linear,knn"},
    }.items():
        tamiz.compare(folder / "t.csv", out=folder / name, **options, **quick)
    served = Served(folder)
    yield served
    served.kill()


@pytest.fixture(scope="session")
def scores_in():
    """A run's results.csv, but for the times."""
    return lambda folder: pd.read_csv(folder / "results.csv", dtype=str).drop(columns="seconds")
