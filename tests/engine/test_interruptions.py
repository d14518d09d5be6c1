"""Whatever stops a run, the same command finishes it with the same results."""

import errno
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

import tamiz
from tamiz.engine.events import Progress
from tamiz.engine.runner import Runner, Task
from tamiz.runs.folder import RunFolder

STUDY = {
    "ignore": "amount",
    "prepare": "none,ros,rus,smote,adasyn,tl,ncl",
    "method": "smote-bagging,easy-ensemble,smote-boost,over-bagging",
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@pytest.fixture(scope="module")
def table(make_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "table.csv"
    make_table(1500).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def unbroken(table):
    return tamiz.compare(table, jobs=1, **STUDY)


def assert_same(run, unbroken):
    assert run.summary == unbroken.summary
    pd.testing.assert_frame_equal(run.predictions(), unbroken.predictions())
    pd.testing.assert_frame_equal(*(r.results.drop(columns="seconds") for r in (run, unbroken)))


def saved(folder):
    return list(folder.glob(".work/*.zip"))


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.005)


@posix_only
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes(stop, table, unbroken, tmp_path, capsys):
    flags = [part for key, value in STUDY.items() for part in (f"--{key}", value)]
    process = subprocess.Popen(
        [sys.executable, "-m", "tamiz", "compare", table, *flags, "--jobs", "2", "--out", tmp_path],
        start_new_session=True,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_for(lambda: len(saved(tmp_path)) >= 3)
    os.killpg(process.pid, getattr(signal, stop))
    errors = process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert b"Traceback" not in errors
    with pytest.raises(tamiz.InputError, match="again to finish"):
        tamiz.Run(tmp_path)
    n_saved = len(saved(tmp_path))
    assert_same(tamiz.compare(table, jobs=1, out=tmp_path, **STUDY), unbroken)
    assert f"Resuming: {n_saved} of 42" in capsys.readouterr().err


def test_a_full_disk_loses_nothing(table, unbroken, tmp_path, monkeypatch):
    def full_after_five(_):
        if len(saved(tmp_path)) >= 5:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_after_five)
        with pytest.raises(tamiz.InputError, match=r"No space left.*Finished work is kept"):
            tamiz.compare(table, jobs=1, out=tmp_path, **STUDY)
    assert len(saved(tmp_path)) == 5
    assert_same(tamiz.compare(table, jobs=2, out=tmp_path, **STUDY), unbroken)


@posix_only
def test_a_dead_worker_costs_only_the_task_that_always_kills_it(tmp_path):
    @dataclass
    class Dying(Task):
        key: str
        marker: Path
        seconds: float = 1.0

        def run(self):
            if self.key == "always" or (self.key == "once" and not self.marker.exists()):
                self.marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return "ran"

        def failed(self, reason):
            return reason

    folder, keys = RunFolder(tmp_path), ["a", "once", "b", "c", "d", "always", "e"]
    runner = Runner(folder, Progress(), jobs=2)
    runner.run([Dying(key, tmp_path / key) for key in keys])
    assert [key for key in keys if runner.result(key) != "ran"] == ["always"]
    assert "died" in runner.result("always")
    assert [key for key in keys if not folder.has_result(key)] == ["always"]


def test_an_overrun_is_listed_and_the_rest_go_on(make_table, monkeypatch, without_reports):
    def endless(*_):
        while True:
            pass

    monkeypatch.setattr(type(tamiz.make("naive-bayes")), "fit_rows", endless)
    run = tamiz.compare(
        make_table(), method="c45,naive-bayes", prepare="none", time_limit=1, folds=2, jobs=1
    )
    assert run.summary["cells"] == {"planned": 2, "done": 1, "failed": 1, "skipped": 0}
    assert "time limit of 1 s" in run.results.set_index("method").loc["naive-bayes", "note"].iloc[0]


def test_other_work_is_never_mixed_in_or_overwritten(make_table, tmp_path):
    table, quick = make_table(), {"method": "c45", "prepare": "none", "out": tmp_path / "run"}
    first = tamiz.compare(table, **quick)
    before = {path: path.read_bytes() for path in first.path.rglob("*") if path.is_file()}
    with pytest.raises(tamiz.InputError, match=r"other settings \(seed\)"):
        tamiz.compare(table, seed=1, **quick)
    with pytest.raises(tamiz.InputError, match="changed input"):
        tamiz.compare(table.assign(a=-table["a"]), **quick)
    with pytest.raises(tamiz.InputError, match="already holds other files"):
        tamiz.compare(table, **quick | {"out": tmp_path})
    assert tamiz.compare(table, **quick).summary == first.summary
    assert before == {path: path.read_bytes() for path in first.path.rglob("*") if path.is_file()}


def test_two_runs_cannot_share_a_folder(make_table, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(tamiz.InputError, match="Another run"):
        tamiz.compare(make_table(), method="c45", prepare="none", out=tmp_path)
