import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import tamiz
from tamiz.cli.main import app
from tamiz.studies.noise.shapes import SHAPES


def curve(run, method, column="error"):
    rows = run.results.query("method == @method and part == 'test'")
    return rows.pivot(index="level", columns="layout", values=column)


def test_level_zero_is_the_clean_score_and_the_mean_stays_at_100(study, line):
    run = study(line, splits=3)
    clean = run.results.query("level == 0")
    assert clean["error"].tolist() == pytest.approx(clean["rae"].tolist())
    assert curve(run, "constant").shape == (3, 3)
    assert curve(run, "constant").to_numpy() == pytest.approx(100)
    assert run.summary["cells"] == {"planned": 7, "done": 7, "failed": 0, "skipped": 0}


def test_error_for_classes_is_the_percentage_misclassified(study, mixed):
    run = study(mixed, splits=2)
    clean = run.results.query("level == 0")
    assert clean["error"].tolist() == pytest.approx((100 - 100 * clean["accuracy"]).tolist())
    assert (curve(run, "logistic").diff().dropna() > 0).all(axis=None)
    assert run.entry()["verdict"] == "beats_baseline"
    assert run.entry()["robust"]["name"] in ("c45", "logistic", "naive-bayes", "knn")


def test_the_error_of_an_exact_line_has_its_closed_form(study, line):
    training, test = line[:200], line[200:]
    run = study(training, test=test, method="linear", alpha=4, repeats=300, precision=0)
    # A normal error of deviation s has the mean size s √(2/π).
    unit = 100 * np.sqrt(2 / np.pi) / 4 / np.abs(test["y"] - training["y"].mean()).mean()
    for p in (0.2, 0.5):
        expected = unit * (p * (1 - p) * (3 + 1) + p**2 * np.hypot(3, 1))
        errors = curve(run, "linear").loc[100 * p, ["columns", "matrix"]]
        assert errors.to_numpy() == pytest.approx(expected, rel=0.02)
    columns = {c["column"]: c["increase"] for c in run.entry()["columns"]["ranking"]}
    assert list(columns) == ["a", "b", "c"]
    assert list(columns.values()) == pytest.approx([3 * unit, unit, 0], rel=0.05, abs=1e-6)


def test_the_target_and_the_training_rows_are_untouched(study, line):
    before = line.copy()
    run = study(line[:200], test=line[200:], method="knn")
    saved, tested = run.models().as_tested(), run.predictions().query("part == 'test'")
    assert np.array_equal(np.column_stack([saved.values, saved.y]), before[:200])
    assert np.array_equal(tested["observed"], before["y"][200:])
    assert line.equals(before)


def test_test_labels_change_no_choice(study, mixed):
    test = mixed[120:]
    flipped = test.assign(state=np.where(test["state"] == "wet", "dry", "wet"))
    true, false = (study(mixed[:120], test=rows).entry() for rows in (test, flipped))
    for role in ("robust", "searched", "recommended"):
        assert true[role]["name"] == false[role]["name"]
    assert true["robust"]["test"]["area"] < 50 < false["robust"]["test"]["area"]


def test_a_stable_but_useless_model_does_not_win(study, line):
    line = line.assign(y=line["y"] + line["c"])
    run = study(line, method="linear,svm", grid={"svm": {"C": [0.003]}}, alpha=0.2)
    entry = run.entry()
    assert entry["models"][-1]["name"] == entry["robust"]["name"] == "linear"
    assert entry["robust"]["no_better_from"] == 20
    assert entry["leaders"] == [{"name": "linear", "level": 0}, {"name": "constant", "level": 20}]
    assert run.predict(line, model="robust")["prediction"].tolist() == pytest.approx(line["y"])


def test_nothing_is_robust_when_nothing_is_learnt(study, line):
    entry = study(line.assign(y=np.random.default_rng(1).normal(size=400))).entry()
    assert entry["robust"] is None
    assert entry["recommended"] == entry["baseline"]
    assert entry["finding"][0].startswith("No model is clearly better")


def test_repeats_stop_once_the_estimate_is_tight(study, line):
    def repeats(precision):
        run = study(line, method="linear", splits=2, repeats=101, precision=precision)
        assert f"{run.entry()['repeats']['rows']} by rows" in run.report.read_text()
        assert precision == 0 or curve(run, "linear", "error_margin").max(axis=None) < precision
        return run.entry()["repeats"]["rows"]

    assert repeats(50) == 20 < repeats(2.5) < repeats(0) == 101


@pytest.mark.parametrize("kind", ["mixed", "numeric", "nominal", "missing"])
def test_awkward_columns_and_a_class_with_one_row(study, mixed, kind):
    mixed.insert(0, "flat", 1.5)
    mixed.insert(0, "site", "north")
    mixed.loc[::7, ["depth", "soil"]] = np.nan
    mixed.loc[3, "state"] = "frozen"
    run = study(mixed, kind=kind, splits=2, level=[5, 100])
    assert run.results["error"].between(0, 100).all()
    columns = pd.read_csv(run.path / "columns.csv").groupby("column")["increase"].max()
    assert columns["flat"] == columns["site"] == 0
    assert (columns["depth"] > 0, columns["soil"] > 0) == (kind != "nominal", kind != "numeric")


def test_several_tables_are_ranked_and_an_unusable_one_stops_nothing(study, line):
    tables = {"first": line[:200], "second": line[200:], "flat": line.assign(y=1.0)}
    summary = study(tables, method="linear,knn,c45").summary
    (ranking,) = summary["rankings"]
    assert ranking["area"]["methods"][-1]["name"] == "constant"
    assert "friedman" in ranking["area"]
    assert {method["name"] for method in ranking["increase"]["methods"]} == {"linear", "knn"}
    assert [item["name"] for item in summary["unusable"]] == ["flat"]
    assert summary["cells"] == {"planned": 8, "done": 6, "failed": 0, "skipped": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "10,101"}, "`level`: 101 is not a level"),
        ({"level": -5}, "from 0 to 100"),
        ({"level": "some"}, "from 0 to 100"),
        ({"level": 0}, "no level above 0"),
        ({"layout": "diagonal"}, "'rows', 'columns' or 'matrix'"),
        ({"alpha": 0}, "`alpha`"),
        ({"split": "2020-01-01"}, "between 0 and 1"),
        ({"kind": "nominal"}, "No input is nominal"),
        ({"method": "c45"}, "needs a nominal target"),
        ({"method": "knn", "grid": {"knn": {"n_neighbors": 0}}}, "Every method failed"),
    ],
)
def test_bad_settings_are_clear_errors(study, line, options, message):
    with pytest.raises(tamiz.InputError, match=re.escape(message)):
        study(line, **options)


def test_the_gallery_comes_from_one_command_and_again_from_its_file(study, tmp_path):
    options = "--method knn --splits 1 --repeats 2 --layout rows --jobs 1 --quiet"
    arguments = ["noise", "example:shapes", *options.split(), "--out", str(tmp_path / "run")]
    result = CliRunner().invoke(app, arguments)
    assert "knn stands up best to noise in 5 of 5 data sets." in result.stdout
    run = tamiz.Run(tmp_path / "run")
    assert [entry["name"] for entry in run.summary["datasets"]] == list(SHAPES)
    assert (run.path / "figures" / "gallery.svg").is_file()
    again = tamiz.run(run.path / "study.toml", jobs=1, quiet=True)
    assert again.results["error"].equals(run.results["error"])


def test_every_chart_is_drawn(line):
    run = tamiz.noise(line[["a", "y"]], method="linear", splits=2, repeats=2, jobs=1, quiet=True)
    assert run.report.read_text().count("<svg") == len(list(run.path.glob("figures/*.svg"))) == 5
