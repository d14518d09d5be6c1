"""A damaged or foreign run folder gives a message, and nothing outside it is ever written."""

import json
import os
import shutil

import pytest

import tamiz

QUICK = {"target": "amount", "ignore": "y", "method": "linear", "folds": 2, "quiet": True}


@pytest.fixture(scope="module")
def table(make_table):
    return make_table()


@pytest.fixture(scope="module")
def finished(table):
    return tamiz.compare(table, **QUICK).path


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def use_everything(folder, table):
    run = tamiz.Run(folder)
    return str(run), run.predict(table), run.predictions(), run.results, tamiz.render(run)


@pytest.mark.parametrize("content", [b"", b"\xff\x00junk", b"[1]", b'{"format": 2}', None])
@pytest.mark.parametrize(
    "name",
    [
        "summary.json",
        "details.json",
        "study.toml",
        "models/01-table.zip",
        "predictions/01-table.parquet",
    ],
)
def test_a_damaged_file_gives_a_message(name, content, folder, table):
    path = folder / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(tamiz.InputError, match=r"fresh copy|again to finish"):
        use_everything(folder, table)


def test_a_value_of_the_wrong_type_gives_a_message(folder):
    summary = json.loads((folder / "summary.json").read_text())
    summary["datasets"][0]["searched"] = 3
    (folder / "summary.json").write_text(json.dumps(summary))
    with pytest.raises(tamiz.InputError, match="fresh copy"):
        tamiz.render(folder)


def test_a_name_of_the_wrong_type_does_no_harm(folder, table):
    summary = json.loads((folder / "summary.json").read_text())
    summary["datasets"][0]["name"] = 3
    (folder / "summary.json").write_text(json.dumps(summary))
    assert len(tamiz.Run(folder).predict(table)) == len(table)


@pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")
@pytest.mark.parametrize(
    "link", [".unfinished", ".report.html.unfinished", ".lock", "models", "figures", ".work"]
)
def test_no_link_is_written_through(link, folder, table, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "notes").write_text("mine")
    shutil.rmtree(folder / link, ignore_errors=True)
    (folder / link).unlink(missing_ok=True)
    (folder / link).symlink_to(outside / "notes" if link.endswith(("ed", "ck")) else outside)
    with pytest.raises(tamiz.InputError, match="is a link"):
        tamiz.render(folder)
    (folder / "summary.json").unlink()
    with pytest.raises(tamiz.InputError, match="is a link"):
        tamiz.compare(table, out=folder, **QUICK)
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"notes": "mine"}


def test_a_stored_name_cannot_lead_outside(folder, tmp_path):
    for name in ("summary.json", "details.json"):
        text = (folder / name).read_text().replace('"01-table"', '"../../escaped"')
        (folder / name).write_text(text)
    with pytest.raises(tamiz.InputError, match="outside the run folder"):
        tamiz.render(folder)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_models_are_read_once(folder, table):
    run = tamiz.Run(folder)
    first = run.predict(table)
    shutil.rmtree(folder / "models")
    assert run.predict(table).equals(first)
