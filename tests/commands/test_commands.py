import io
import json
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

import tamiz
from tamiz.methods.names import METHODS

QUICK = ("--prepare", "none,rus", "--method", "c45,c45-cs")


def test_quake_then_forecast(command):
    status, output, _ = command("quake", "example:chile", *QUICK)
    assert status == 0
    (folder,) = Path().glob("tamiz-quake-*")
    assert str(folder / "report.html") in output
    assert {"study.toml", "results.csv", "summary.json", "figures", "models", "predictions"} <= {
        path.name for path in folder.iterdir()
    }
    assert "not a public warning" in (folder / "report.html").read_text(encoding="utf-8")
    status, output, _ = command("forecast", folder, "example:chile", "--at", "2015-09-17", "--json")
    (forecast,) = json.loads(output)
    assert (status, forecast["alarm"], forecast["end"][:10]) == (0, True, "2015-09-22")
    assert command("predict", folder, "example:chile")[0] == 2


def test_a_run_repeats_from_its_own_file(command, make_table, without_reports):
    make_table().to_csv("table.csv", index=False)
    assert command("compare", "table.csv", *QUICK, "--seed", 3, "--out", "first")[0] == 0
    assert command("run", "first/study.toml", "--out", "second")[0] == 0
    assert tamiz.Run("first").summary == tamiz.Run("second").summary
    record = tomllib.loads(Path("first/study.toml").read_text(encoding="utf-8"))
    assert len(record["provenance"]["inputs"][0]["sha256"]) == 64


def test_a_parameter_grid_is_chosen_on_validation_rows(command, make_table):
    Path("study").mkdir()
    make_table().to_csv("study/table.csv", index=False)
    Path("study/study.toml").write_text(
        'study = "compare"\ndata = ["table.csv"]\ntarget = "amount"\nmethod = ["reptree"]\n'
        "[grid.reptree]\nmax_depth = [1, 2, 5]\n"
    )
    assert command("run", "study/study.toml", "--out", "run")[0] == 0
    run = tamiz.Run("run")
    validation = run.results.query("part == 'validation' and method == 'reptree'")
    assert list(validation["parameters"]) == ["max_depth=1", "max_depth=2", "max_depth=5"]
    assert run.entry()["searched"]["name"] == validation.set_index("name")["mae"].idxmin()
    assert Path("run/figures/01-table-tree.svg").is_file()


def test_unusable_input_exits_2_with_one_message(command):
    Path("catalog.csv").write_text("time,latitude,longitude,mag\n2020-01-01T00:00,95,10,4\n")
    for arguments in (["compare", "absent.csv"], ["quake", "catalog.csv"], ["run", "absent.toml"]):
        status, output, errors = command(*arguments)
        assert (status, output, errors.count("\n")) == (2, "", 1)
        assert arguments[1] in errors


def test_users_text_stays_text(command, make_table):
    label, column, target = "=cmd|'/c calc'!A1", "a<script>alert(1)</script>", "$a^$ [red]\x1b[2J"
    table = make_table().assign(y=lambda t: t["y"].replace("fault", label))
    table.rename(columns={"a": column, "amount": target}).to_csv("=x <b>.csv", index=False)
    status, output, errors = command(
        "compare", "=x <b>.csv", "--target", "y", "--target", target, "--method", "reptree,knn",
        "--prepare", "none", "--out", "run",
    )  # fmt: skip
    assert status == 0
    assert "\x1b" not in output + errors
    assert "[red]" in output
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "<b>" not in page
    texts = "".join(
        "".join(ElementTree.parse(f).getroot().itertext()) for f in Path("run").glob("figures/*")
    )
    assert "observed $a^$" in texts
    assert column in texts
    output = command("predict", "run", "=x <b>.csv", "--dataset", "y")[1]
    assert set(pd.read_csv(io.StringIO(output))["prediction"]) == {"sound", f"'{label}"}


def test_every_listed_method_can_be_made(command):
    listed = json.loads(command("methods", "--json")[1])
    assert [entry["name"] for entry in listed] == list(METHODS)
    for entry in listed:
        assert entry["summary"]
        assert tamiz.make(entry["name"], random_state=0).get_params() is not None


def test_help_loads_no_numerical_library():
    code = "import sys, tamiz.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
