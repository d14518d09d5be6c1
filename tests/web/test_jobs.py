"""Long work: several studies at once, cancelling, resuming, and a server that is killed."""

import shutil
import time

from filelock import FileLock

import tamiz
from tamiz.runs.folder import RunFolder

QUICK = {"ignore": "amount", "prepare": "none", "method": "naive-bayes", "jobs": 1}
LONG = QUICK | {"prepare": "none,rus,ros,smote", "method": "knn,logistic", "repeats": 12}


def test_two_studies_outlive_the_server_and_one_is_cancelled_and_resumed(
    serve, tmp_path, make_table, scores_in, without_reports
):
    make_table().to_csv(tmp_path / "t.csv", index=False)
    first = serve(tmp_path)
    # With every turn taken, the studies are sure to be unfinished when the server is killed.
    with FileLock(tmp_path / ".tamiz/jobs/turn-0"), FileLock(tmp_path / ".tamiz/jobs/turn-1"):
        quick, long = (first.start("compare", "t.csv", **options) for options in (QUICK, LONG))
        assert first.start("compare", "t.csv", **QUICK) == quick
        for run in (quick, long):
            first.wait(run, "waiting")
        first.kill()
        second = serve(tmp_path)
        assert second.get("/runs").text.count(">Waiting<") == 2
        assert "still running" in second.post("/runs/delete", run=long).text
    while not list((tmp_path / long).glob(".work/*.zip")):
        assert second.state(long) in ("waiting", "running")
        time.sleep(0.1)
    second.post("/run/stop", run=long)
    second.wait(long, "stopped")
    second.post("/run/resume", run=long)
    for run in (quick, long):
        second.wait(run, "finished")
    statuses = [path.read_text() for path in tmp_path.glob(".tamiz/jobs/*/status.json")]
    assert sum("Resuming: " in status for status in statuses) == 1
    uninterrupted = tamiz.compare(tmp_path / "t.csv", quiet=True, **LONG)
    assert scores_in(tmp_path / long).equals(scores_in(uninterrupted.path))
    assert second.stranger().get(first.address.removeprefix(first.origin)).status_code == 403


def test_a_terminals_unfinished_run_is_shown_and_a_failure_gives_its_cause(app):
    copy = shutil.copytree(app.folder / "classes", app.folder / "unfinished")
    (copy / "summary.json").unlink()
    with RunFolder(copy).locked():
        assert app.state("unfinished") == "elsewhere"
    assert app.state("unfinished") == "stopped"
    record = (copy / "study.toml").read_text()
    (copy / "study.toml").write_text(record.replace('sha256 = "', 'sha256 = "0'))
    app.post("/run/resume", run="unfinished")
    app.wait("unfinished", "failed")
    failed = app.get("/run", run="unfinished").text
    assert "other or changed input" in failed
    assert "To start afresh" in failed
    (copy / "summary.json").write_text("{")
    assert app.state("unfinished") == "damaged"
    assert "Damaged" in app.get("/runs").text
    app.post("/runs/delete", run="unfinished")
    assert "unfinished" not in app.get("/runs").text


def test_a_folder_with_a_hand_written_study_file_is_no_run(app):
    (app.folder / "mine").mkdir()
    (app.folder / "mine" / "study.toml").write_text('study = "compare"\ndata = ["t.csv"]\n')
    assert app.post("/runs/delete", run="mine").status_code == 404
    assert (app.folder / "mine" / "study.toml").is_file()
