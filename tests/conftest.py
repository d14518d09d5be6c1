import os
import signal
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tamiz.cli.main import main
from tamiz.engine.events import Advance

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and reference results, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the ../shared folder")
    return SHARED


@pytest.fixture
def without_reports(monkeypatch):
    """Drawing takes longer than a small study, so tests that repeat one leave it out."""
    monkeypatch.setattr("tamiz.studies.common.launch.write_report", lambda *_: None)


@pytest.fixture(scope="session")
def make_table():
    """Rows whose rare class `y` and number `amount` both follow from `a` and `b`."""

    def make(n_rows=400, seed=0):
        rng = np.random.default_rng(seed)
        a, b, c = rng.normal(size=(3, n_rows)).round(3)
        rare = a + b + 0.4 * rng.normal(size=n_rows) > 1.3
        return pd.DataFrame(
            {
                "a": a,
                "b": b,
                "c": c,
                "site": rng.choice(["north", "south"], n_rows),
                "amount": (10 + 3 * a + 2 * np.abs(b) + 0.5 * rng.normal(size=n_rows)).round(3),
                "y": np.where(rare, "fault", "sound"),
            }
        )

    return make


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `tamiz` in this process and an empty folder. Returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tamiz", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def cluster_that_loses_a_worker():
    """A study's options for a local Dask cluster, one of whose workers is killed part-way."""
    distributed = pytest.importorskip("distributed")
    if os.name != "posix":
        pytest.skip("sends a POSIX signal")
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    alive = [next(iter(cluster.workers.values())).pid]

    def listener(event):
        if alive and isinstance(event, Advance) and event.done < event.total:
            os.kill(alive.pop(), signal.SIGKILL)

    with cluster:
        yield {"cluster": cluster.scheduler_address, "progress": listener}
    assert not alive
