"""Progress as events, cancelling, and a time limit that is safe beside other threads."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import tamiz
from tamiz.engine.deadline import Overrun, deadline
from tamiz.engine.events import Advance, Estimate, Message

pytestmark = pytest.mark.usefixtures("without_reports")
STUDY = {"ignore": "amount", "prepare": "none,rus", "method": "c45,naive-bayes", "quiet": True}


def cancelled_after(n_tasks, table, out):
    stop = threading.Event()

    def listener(event):
        if isinstance(event, Advance) and event.done == n_tasks:
            stop.set()

    with pytest.raises(tamiz.Cancelled):
        tamiz.compare(table, out=out, progress=listener, cancel=stop, **STUDY)
    return sorted(out.glob(".work/*.zip"))


def test_a_listener_hears_the_whole_study(make_table, capsys):
    heard = []
    tamiz.compare(make_table(), progress=heard.append, **STUDY)
    assert heard[0] == Message(
        "table: predicting y from 400 rows and 4 inputs; 4 cells on 6 folds."
    )
    assert any(isinstance(event, Estimate) for event in heard)
    advances = [event for event in heard if isinstance(event, Advance)]
    assert [(event.done, event.total) for event in advances] == [(i + 1, 12) for i in range(12)]
    assert advances[-1].share == 1
    assert capsys.readouterr().err == ""


def test_a_cancelled_study_resumes_and_redoes_a_damaged_checkpoint(make_table, tmp_path):
    saved = cancelled_after(5, make_table(), tmp_path)
    assert len(saved) == 5
    saved[0].write_bytes(saved[0].read_bytes()[:100])
    heard = []
    run = tamiz.compare(make_table(), out=tmp_path, progress=heard.append, **STUDY)
    assert Message("Resuming: 4 of 12 tasks done.") in heard
    assert run.summary == tamiz.compare(make_table(), **STUDY).summary


def test_a_cell_that_ran_out_of_memory_is_done_again(make_table, tmp_path, monkeypatch):
    def no_memory(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(type(tamiz.make("naive-bayes")), "fit_rows", no_memory)
        cancelled_after(5, make_table(), tmp_path)
        assert tamiz.compare(make_table(), **STUDY).summary["cells"]["failed"] == 2
    assert tamiz.compare(make_table(), out=tmp_path, **STUDY).summary["cells"]["failed"] == 0


def in_this_thread(work):
    return work()


def in_another_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def spend(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


@pytest.mark.parametrize("run", [in_this_thread, in_another_thread])
def test_the_time_limit_stops_its_own_thread_alone(run):
    def wait_for_a_busy_thread():
        with deadline(0.1):
            in_another_thread(lambda: spend(0.4))
        return "not stopped"

    def overrun():
        started = time.thread_time()
        with pytest.raises(Overrun), deadline(0.1):
            spend(30)
        return time.thread_time() - started

    assert run(wait_for_a_busy_thread) == "not stopped"
    assert run(overrun) < 29


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_workers_end_when_their_parent_is_killed():
    code = (
        "import os, time; from joblib import delayed; from tamiz.engine.workers import pool\n"
        "print(*set(pool(2)(delayed(os.getpid)() for _ in range(8))), flush=True)\n"
        "time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        workers = [int(pid) for pid in parent.stdout.readline().split()]
        parent.kill()

    def alive(pid):
        try:
            with open(f"/proc/{pid}/stat") as file:  # noqa: PTH123
                return file.read().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    assert workers
    assert os.getpid() not in workers
    give_up = time.monotonic() + 60
    while any(map(alive, workers)):
        assert time.monotonic() < give_up
        time.sleep(0.1)
