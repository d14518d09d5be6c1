import os
import shutil
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.core.errors import InputError
from tamiz.runs import storage

HEADER = "area,density,site,start,clay\n"
RIGHT = 2500 + 400 * 1.125 + 5 * 30 + 63 + 20
QUICK = {"prepare": "none", "method": "linear", "quiet": True, "jobs": 1}


def plots(n_rows=60):
    rng = np.random.default_rng(0)
    area, clay, day = rng.integers([500, 5, 0], [8000, 60, 700], (n_rows, 3)).T
    density, site = rng.uniform(1, 1.6, n_rows).round(3), rng.choice(["Łódź", "Maule"], n_rows)
    return pd.DataFrame(
        {
            "area": [f"{value} m²" for value in area],
            "density": density,
            "site": site,
            "start": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "clay": [f"{value}%" for value in clay],
            "cost": area + 400 * density + 5 * clay + day + 20 * (site == "Łódź"),
        }
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run on a file with decimal commas, days first, units and an encoding of its own."""
    folder = tmp_path_factory.mktemp("plots")
    text = plots().to_csv(sep=";", decimal=",", date_format="%d/%m/%Y", index=False)
    (folder / "plots.csv").write_bytes(text.replace("²", "2").encode("cp1250"))
    reading = {"decimal": ",", "date_order": "dmy", "encoding": "cp1250"}
    return tamiz.compare(folder / "plots.csv", out=folder / "run", reading=reading, **QUICK).path


@pytest.fixture(params=["with records", "without records"])
def run(request, folder, tmp_path):
    if request.param == "with records":
        return tamiz.Run(folder)
    copy = shutil.copytree(folder, tmp_path / "run")
    for path in copy.glob("models/*.zip"):
        path.write_bytes(storage.dumps(replace(storage.load(path), columns=[])))
    return tamiz.Run(copy)


def test_new_rows_in_any_spelling_get_one_prediction(run, tmp_path):
    polish = HEADER.replace(",", ";") + "2.500;1,125;Łódź;04/03/2020;30 %\n"
    for content in [
        polish.encode("cp1250"),
        f"{HEADER}2500,1.125,Łódź,2020-03-04,30\n2500,1.5,Łódź,2020-03-04,30\n".encode(),
        f"{HEADER}2500 m²,1.125,Łódź,43894,30\n".encode(),
    ]:
        (tmp_path / "new.csv").write_bytes(content)
        assert run.predict(tmp_path / "new.csv")["prediction"][0] == pytest.approx(RIGHT, abs=3)


def test_a_percent_cell(run, tmp_path):
    row = [2500, 1.125, "Łódź", pd.Timestamp("2020-03-04"), 0.3]
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        pd.DataFrame([row], columns=HEADER.strip().split(",")).to_excel(book, index=False)
        book.book.active["E2"].number_format = "0%"
    assert run.predict(tmp_path / "new.xlsx")["prediction"][0] == pytest.approx(RIGHT, abs=3)


def test_another_unit_is_refused(run, command, tmp_path):
    (tmp_path / "new.csv").write_bytes(f"{HEADER}2500 ft²,1.5,Maule,2020-03-04,30\n".encode())
    status, output, errors = command("predict", run.path, "new.csv")
    assert (status, output) == (2, "")
    assert "'ft²'" in errors
    assert "'m2'" in errors


def test_a_test_file_is_held_to_the_training_file_too():
    test = plots(20)
    test["area"] = test["area"].str.replace("m²", "ft²")
    with pytest.raises(InputError, match=r"test file.*'ft²'.*'m²'"):
        tamiz.compare(plots(), test=test, **QUICK)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
def test_odd_names_reach_neither_the_terminal_nor_the_files(command, tmp_path):
    name, out = os.fsdecode(b"a\xf1o\x1b[2J.csv"), os.fsdecode(b"r\xf1\x1b[2J")
    table = plots().rename(columns={"cost": "co\x1b]0;st"}).replace("Maule", "Ma\x07\x1b[31mule")
    table.to_csv(tmp_path / "plain.csv", index=False)
    (tmp_path / "plain.csv").rename(name)
    texts = []
    for arguments in [
        ("inspect", name),
        ("inspect", name, "--json"),
        ("compare", name, "--method", "m5p", "--prepare", "none", "--jobs", 1, "--out", out),
        ("predict", out, name),
    ]:
        status, *shown = command(*arguments)
        assert status == 0, shown
        texts += shown
    files = [
        path for path in (tmp_path / out).rglob("*") if path.suffix in (".html", ".svg", ".csv")
    ]
    texts += [path.read_text(encoding="utf-8") for path in files]
    assert not any(code in text for text in texts for code in "\x1b\x07\udcf1")
