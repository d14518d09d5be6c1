"""The study from a table to estimates for new jobs."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import tamiz
from tamiz.cli.main import app
from tamiz.studies.relate.cases import planned_cells
from tamiz.studies.relate.settings import RelateSettings
from tamiz.studies.relate.sheet import lay_out


@pytest.fixture(scope="module")
def run(make_jobs):
    jobs, rng = make_jobs(), np.random.default_rng(1)
    jobs = jobs.mask(rng.random(jobs.shape) < 0.015, jobs * 10).mask(rng.random(jobs.shape) < 0.1)
    jobs["<b>notes</b>"] = [f"site {i}" for i in range(len(jobs))]
    jobs["glass"] = jobs["area"].where(jobs.index < 20)
    return tamiz.relate(jobs, size="area", repeats=3, folds=3, jobs=1, quiet=True)


def test_planted_relations_are_found_and_no_others(run):
    shapes = {(r["source"], r["target"]): r["shape"] for r in run.summary["relations"]}
    assert shapes["area", "concrete"] == shapes["floors", "days"] == "rises"
    assert shapes["slope", "earth"] == "curved"
    assert len({frozenset(pair) for pair in shapes}) == 3
    for target in ("concrete", "days", "earth"):
        assert run.entry(target)["verdict"] == "beats_baseline"
    assert run.entry("paint")["verdict"] == "no_better"
    assert run.entry("paint")["recommended"]["name"] == "constant"


def test_the_run_folder(run):
    assert run.summary["left_out"] == {
        "identifiers or free text": ["<b>notes</b>"],
        "mostly empty": ["glass"],
    }
    assert run.summary["cells"]["planned"] == run.summary["cells"]["done"]
    assert {"mlp", "rbf-network", "linear", "m5p", "size-ratio"} <= set(run.results["method"])
    assert len(pd.read_csv(run.path / "correlations.csv")) == 21
    figures = {path.stem for path in (run.path / "figures").iterdir()}
    assert figures == {"map", "correlations", "scree", "weights", "missing"}
    page = run.report.read_text(encoding="utf-8")
    assert "Which cleaning choices mattered" in page
    assert "<b>notes" not in page


def test_with_only_the_size_the_flags_and_intervals_are_honest(run, make_jobs):
    new = make_jobs(400, seed=5)
    estimates = run.predict(new[["area"]])
    for column, lines in estimates.groupby("column"):
        assert set(lines["beats_baseline"]) == {column == "concrete"}
        inside = new[column].between(lines["lower"].to_numpy(), lines["upper"].to_numpy())
        assert inside.mean() > 0.78, column
    assert "cannot do clearly better" in estimates.attrs["notes"][0]


def test_a_telling_column_narrows_the_interval(run):
    lines = run.predict(pd.DataFrame({"area": 900.0, "floors": [np.nan, 10]}), dataset="days")
    width = lines["upper"] - lines["lower"]
    assert list(lines["beats_baseline"]) == [False, True]
    assert width[1] < width[0] / 2
    assert lines["prediction"][1] == pytest.approx(230, rel=0.1)


def test_a_very_large_job_is_not_taken_for_an_outlier(run):
    line = run.predict(pd.DataFrame({"area": [40_000.0]}), dataset="concrete").iloc[0]
    assert line["prediction"] > 8000
    assert line["outside_range"] == "area"


def test_a_size_of_zero_is_not_a_size(run):
    lines = run.predict(pd.DataFrame({"area": [0.0]}), dataset="concrete")
    assert list(lines["model"]) == ["constant"]


def test_unknown_columns_and_models_are_refused(run):
    with pytest.raises(tamiz.InputError, match="No column has a name"):
        run.predict(pd.DataFrame({"height": [3.0]}))
    with pytest.raises(tamiz.InputError, match="no model"):
        run.predict(pd.DataFrame({"area": [3.0]}), model="oracle")


def test_the_commands_with_kinds_and_zeros(make_jobs, tmp_path):
    jobs = make_jobs()[["area", "concrete"]].assign(kind=["house"] * 58 + ["shed"] * 6)
    jobs.loc[::5, "concrete"] = 0
    table, new, out = (str(tmp_path / name) for name in ("jobs.csv", "new.csv", "run"))
    jobs.to_csv(table, index=False)
    jobs[:2].to_csv(new, index=False)
    options = [
        "--by",
        "kind",
        "--zero-missing",
        "--method",
        "linear",
        "--prepare",
        "impute-kind,none",
    ]
    result = CliRunner().invoke(app, ["relate", table, *options, "--jobs", "1", "--out", out])
    assert "kind=shed: Not studied" in result.stdout
    assert tamiz.Run(out).entry("concrete")["rows"] == 51
    assert tamiz.Run(out).entry("concrete, kind=house")["verdict"] == "beats_baseline"
    lines = CliRunner().invoke(app, ["predict", out, new]).stdout.splitlines()
    assert [line.split(",")[:2] for line in lines] == [["row", "column"], ["1", "concrete"]]


def test_a_narrow_win_does_not_choose_the_case_that_keeps_outliers(make_jobs, quick):
    jobs = make_jobs()[["floors", "days", "paint"]]
    # The quartile rule discards these cells, and with them a little information.
    jobs.loc[:5, "paint"] += 100
    jobs.loc[:5, "days"] += 12
    run = tamiz.relate(jobs, target="days", **quick | {"prepare": "none,iqr", "folds": 5})
    errors = run.results.query("part == 'validation'").set_index("name")["mae"]
    assert errors["linear"] < errors["iqr + linear"] < 1.15 * errors["linear"]
    assert run.entry()["searched"]["name"] == "iqr + linear"


def test_more_columns_than_rows(quick):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(14, 20))).add_prefix("c")
    summary = tamiz.relate(frame, **quick).summary
    assert [entry["verdict"] for entry in summary["datasets"]] == ["no_better"] * 20
    assert summary["conclusions"][0].startswith("None of the 20")


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda jobs: jobs[:9], {}, "only 9 rows"),
        (lambda jobs: jobs[["area"]], {}, "another column"),
        (lambda jobs: jobs.assign(area=0), {"size": "area"}, "above zero in only 0 rows"),
        (lambda jobs: jobs.assign(area="big"), {"size": "area"}, "holds labels"),
        (lambda jobs: jobs.assign(area="big"), {"target": "area"}, "tamiz compare"),
        (lambda jobs: jobs, {"size": "aera"}, "Did you mean"),
        (lambda jobs: jobs, {"size": "area", "ignore": "area"}, "two parts"),
        (lambda jobs: jobs, {"prepare": "per-size"}, "`size`"),
        (lambda jobs: jobs, {"metric": "accuracy"}, "`metric`"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(make_jobs, quick, change, options, cause):
    with pytest.raises(tamiz.InputError, match=cause):
        tamiz.relate(change(make_jobs()), **quick | options)


def test_settings_that_the_table_calls_for_are_suggested(make_jobs):
    def notices(frame, **options):
        return " ".join(lay_out("jobs", frame, RelateSettings(**options)).notices)

    jobs = make_jobs()
    assert not notices(jobs)
    jobs.loc[::4, ["area", "concrete", "days"]] = 0
    assert "--zero-missing" in notices(jobs)
    assert "--zero-missing" not in notices(jobs, zero_missing=True)
    assert "16 of 64 rows" in notices(jobs, size="area")


def test_all_cases_are_every_combination():
    cells = planned_cells(RelateSettings(cases="all", method=["linear"], size="area", by="kind"))
    assert len(cells) == 2 * 4 * 3 * 2 * 6


def test_a_real_table_has_its_copy_and_its_batches_found(shared, quick):
    run = tamiz.relate(shared / "data/tables/building_material_intensity.csv", **quick)
    assert run.summary["totals"] == [{"name": "concrete", "parts": ["concrete2"]}]
    assert "concrete2" not in run.models("concrete").schema.names
    assert run.entry("concrete")["batches"] == "authors"


def test_test_rows_do_not_choose_the_columns(without_reports):
    rng = np.random.default_rng(0)
    jobs = pd.DataFrame(rng.uniform(10, 99, (90, 3)).round(), columns=["wood", "brick", "floors"])
    jobs["all"] = jobs["wood"] + jobs["brick"]
    quick = {"target": "wood", "method": "linear", "prepare": "none", "repeats": 1, "quiet": True}
    first = tamiz.relate(jobs, **quick)
    jobs.loc[first.predictions().query("part == 'test'")["row"], "wood"] += 7
    second = tamiz.relate(jobs, **quick)
    assert first.models().schema.names == second.models().schema.names == ["brick", "floors"]


def test_test_labels_change_no_choice(without_reports):
    rng = np.random.default_rng(0)
    jobs = pd.DataFrame(rng.uniform(10, 99, (120, 6)), columns=list("abcdef"))
    jobs["wood"] = jobs["a"] + rng.normal(0, 20, 120)
    options = {"target": "wood", "method": "linear,m5p", "repeats": 1, "quiet": True}
    first = tamiz.relate(jobs, **options)
    test = first.predictions().query("part == 'test'")["row"]
    jobs.loc[test, "wood"] = 50 * jobs.loc[test, "f"]
    second = tamiz.relate(jobs, **options)
    assert first.models().roles == second.models().roles
    before, after = (run.predictions().drop(columns="observed") for run in (first, second))
    pd.testing.assert_frame_equal(before, after)
