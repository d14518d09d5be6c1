import json

import numpy as np
import pandas as pd
import typer
from typer.testing import CliRunner

from tamiz.cli.inspect import inspect
from tamiz.tables.profile import profile


def run(*arguments):
    app = typer.Typer()
    app.command()(inspect)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_profile():
    frame = pd.DataFrame(
        {
            "x": [1, 2, 6, np.nan],
            "c": ["b", "a", "b", None],
            "d": pd.to_datetime(["2010-01-01", "2010-01-03", None, None]),
            "empty": np.nan,
            "extreme": [np.inf, 1, 1, 1],
        }
    )
    x, c, d, empty, extreme = json.loads(json.dumps(profile(frame), allow_nan=False))
    statistics = [x[key] for key in ("min", "max", "mean", "median", "distinct", "missing")]
    assert statistics == [1, 6, 3, 2, 3, 1]
    assert sum(x["histogram"]["counts"]) == 3
    assert c["histogram"] == {"labels": ["b", "a"], "counts": [2, 1]}
    assert (d["kind"], d["mean"]) == ("date", "2010-01-02T00:00:00Z")
    assert (empty["min"], empty["missing"]) == (None, 4)
    assert extreme["histogram"]["counts"] == [3]


def test_a_table_with_options(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n1.100;<2\n2.200;lost\n")
    options = ["--decimal", ",", "--below-limit", "half", "--missing", "lost", "--json"]
    found = json.loads(run(tmp_path / "t.csv", *options))
    assert (found["kind"], found["rows"]) == ("table", 2)
    assert [column["max"] for column in found["columns"]] == [2200, 1]
    assert found["repairs"]["thousands marks removed"] == 2


def test_a_catalog_with_options(tmp_path):
    (tmp_path / "c.csv").write_text("time,lat,lon,size\n2010-01-01 09:30,1,2,3\n")
    options = ["--column", "magnitude=size", "--timezone", "+9", "--json"]
    found = json.loads(run(tmp_path / "c.csv", *options))
    assert (found["kind"], found["columns"][0]["min"]) == ("catalog", "2010-01-01T00:30:00Z")
    assert "a catalog of 2,280 rows" in run("example:japan")


def test_text_stays_text_in_the_terminal(tmp_path):
    (tmp_path / "t.csv").write_text("[bold]a[/x],b\n\x1b[2J:smile:,1\n")
    shown = run(tmp_path / "t.csv")
    assert "[bold]a[/x]" in shown
    assert r"\x1b[2J:smile:" in shown
    assert "\x1b" not in shown
