import numpy as np
import pandas as pd
import pytest

import tamiz

pytestmark = pytest.mark.usefixtures("without_reports")
FEW = {"prepare": "none,rus,smote", "method": "c45-cs,under-bagging,logistic", "ignore": "amount"}
ONE = {"prepare": "none", "method": "c45", "ignore": "amount"}


def test_a_real_signal_beats_the_constant(make_table):
    run = tamiz.compare(make_table(), **FEW)
    entry = run.entry()
    assert entry["verdict"] == "beats_baseline"
    assert entry["recommended"] == entry["searched"]
    assert entry["baseline"]["test"]["balanced_accuracy"] == 0.5
    assert entry["baseline"]["test"]["ppv"] is None
    scores = run.results.query("part == 'test'").set_index("name")["balanced_accuracy"]
    assert scores[entry["searched"]["name"]] == pytest.approx(0.5 + entry["difference"])
    assert entry["hindsight"]["test"]["balanced_accuracy"] == pytest.approx(scores.max())


def test_the_default_is_the_whole_grid_and_the_portfolio(make_table):
    run = tamiz.compare(make_table(90), ignore="amount", folds=2, repeats=1, jobs=1)
    assert run.summary["cells"] == {"planned": 21 * 22 + 10, "done": 472, "failed": 0, "skipped": 0}


def test_more_classes_skip_what_does_not_apply(make_table):
    table = make_table().assign(y=lambda t: pd.cut(t["a"] + t["b"], 3, labels=list("lmh")))
    run = tamiz.compare(table, prepare="none,smote", method="c45-cs,rus-boost")
    assert run.summary["cells"] == {"planned": 4, "done": 1, "failed": 0, "skipped": 3}
    assert run.results.query("status == 'skipped'")["note"].str.contains("two classes").all()


@pytest.mark.parametrize("target", ["y", "amount"])
def test_changing_test_labels_changes_no_choice(make_table, target):
    training, test = make_table(), make_table(150, seed=1)
    flipped = test.assign(
        y=np.where(test["y"] == "fault", "sound", "fault"), amount=-test["amount"]
    )
    options = FEW if target == "y" else {"method": "m5p,linear,knn", "prepare": "none,trim"}
    runs = [
        tamiz.compare(training, test=t, target=target, input=["a", "b"], **options)
        for t in (test, flipped)
    ]
    for role in ("searched", "baseline", "recommended"):
        assert runs[0].entry()[role]["name"] == runs[1].entry()[role]["name"]
    assert runs[0].entry()["difference"] != runs[1].entry()["difference"]
    pd.testing.assert_frame_equal(*(run.predictions().drop(columns="observed") for run in runs))


@pytest.mark.slow
def test_shuffled_labels_are_seldom_trusted(make_table):
    trusted = 0
    for seed in range(40):
        table = make_table(300, seed)
        table["y"] = np.random.default_rng(seed).permutation(table["y"])
        entry = tamiz.compare(table, folds=3, jobs=1, **FEW).entry()
        trusted += entry["recommended"]["name"] != "constant"
    assert trusted <= 2


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("y", FEW),
        ("y", ONE | {"method": "random-forest"}),
        ("amount", {"prepare": "log+select-anova", "method": "m5p,svm", "ignore": "y"}),
    ],
)
def test_saved_models_predict_what_was_tested(make_table, target, options):
    table = make_table()
    run = tamiz.compare(table, target=target, **options)
    tested = run.predictions().query("part == 'test'")
    rows = table.iloc[tested["row"], ::-1].assign(extra=1)
    for name in tested.columns[5:]:
        assert run.predict(rows, model=name, tested=True)["prediction"].tolist() == pytest.approx(
            tested[name].tolist()
        )


def test_intervals_cover_new_rows_and_strange_rows_are_flagged(make_table):
    run = tamiz.compare(make_table(), target="amount", ignore="y", method="m5p")
    new = make_table(1000, seed=1).assign(remark=["1.5"] * 999 + ["1.S"])
    new.loc[0, "a"], new.loc[1, "site"], new.loc[2, "site"] = 99, "west", "NORTH"
    predicted = run.predict(new)
    assert new["amount"].between(predicted["lower"], predicted["upper"]).mean() == pytest.approx(
        0.9, abs=0.06
    )
    assert predicted["outside_range"][:3].tolist() == ["a", "site", ""]
    assert "'west'" in predicted.attrs["notes"][-1]
    with pytest.raises(tamiz.InputError, match="'b'"):
        run.predict(new.drop(columns="b"))


def test_time_puts_the_last_third_of_the_calendar_in_the_test(make_table):
    days = np.random.default_rng(0).permutation(400) ** 2 / 400
    table = make_table().assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"))
    tested = tamiz.compare(table, time="day", **ONE).predictions().query("part == 'test'")
    assert set(tested["row"]) == set(np.flatnonzero(days >= days.max() * 2 / 3))


def test_few_groups_are_too_few(make_table):
    table = make_table().assign(plot=np.arange(400) % 6)
    run = tamiz.compare(table, target="y", group="plot", **ONE)
    assert (run.entry()["verdict"], run.entry()["n_blocks"]) == ("too_few", 6)
    plots = run.predictions().assign(plot=lambda p: p["row"] % 6).groupby(["split", "plot"])
    assert (plots["fold"].nunique() == 1).all()


def test_ppv_on_a_handful_of_alarms_is_too_few(make_table):
    test = make_table(200, seed=1).assign(a=-5.0)
    test.loc[:2, ["a", "b", "y"]] = 3.0, 3.0, "fault"
    entry = tamiz.compare(make_table(), test=test, metric="ppv", **ONE).entry()
    assert (entry["searched"]["test"]["ppv"], entry["verdict"]) == (1, "too_few")


def test_copies_of_a_row_cannot_vouch_for_each_other(make_table):
    table = make_table(300).assign(y=lambda t: np.random.default_rng(0).permutation(list(t["y"])))
    entry = tamiz.compare(pd.concat([table] * 4), **ONE | {"method": "knn"}).entry()
    assert (entry["verdict"], entry["recommended"]["name"]) == ("no_better", "constant")
    assert "also training rows" in tamiz.compare(table, test=table, **ONE).entry()["notices"][0]


def test_a_constant_has_no_correlation(make_table):
    run = tamiz.compare(make_table(60), target="c", method="linear", metric="correlation")
    assert run.results.query("name == 'constant'")["correlation"].isna().all()
    assert run.entry()["recommended"]["name"] == "constant"


def test_a_third_class_in_the_test_file_is_refused(make_table):
    training, test = (
        make_table(seed=s).assign(y=lambda t: (t["y"] == "fault") * 1) for s in (0, 1)
    )
    with pytest.raises(tamiz.InputError, match="a test row has '2'"):
        tamiz.compare(training, test=test.assign(y=test["y"].mask(test.index < 2, 2)), **ONE)
    assert set(tamiz.compare(training, **ONE).predict(test)["prediction"]) == {0, 1}


def test_groups_that_reach_the_test_period_are_not_trained_on(make_table):
    table = make_table().assign(day=np.arange(400), plot=np.arange(400) // 20)
    run = tamiz.compare(table, target="y", time="day", group="plot", **ONE)
    rows = run.predictions().groupby("part")["row"]
    assert (rows.max()["validation"], rows.min()["test"]) == (259, 266)
    with pytest.raises(tamiz.InputError, match="Use either `time` or `group`"):
        tamiz.compare(table, target="y", time="day", group="site", **ONE)


def test_new_rows_are_read_as_the_studys_were(tmp_path):
    rows = [f"{i}.{i % 7}00;{i % 2};{i * 1000 + i % 7 * 100 + i % 2 * 50}" for i in range(1, 61)]
    (tmp_path / "past.csv").write_text("\n".join(["area;kind;cost", *rows]))
    (tmp_path / "new.csv").write_text("area,kind\n1.200,1.0\n")
    run = tamiz.compare(
        tmp_path / "past.csv", method="linear", nominal="kind", reading={"decimal": ","}
    )
    assert run.predict(tmp_path / "new.csv")["prediction"][0] == pytest.approx(1250)


def test_a_method_too_slow_for_the_table_is_skipped_in_plain_sight(make_table, capsys):
    run = tamiz.compare(
        make_table(60_000), folds=2, time_limit=1.5, **ONE | {"method": "logistic,svm"}
    )
    assert run.summary["cells"] == {"planned": 2, "done": 1, "failed": 0, "skipped": 1}
    announced = capsys.readouterr().err
    assert "too slow for 40,000 rows" in announced
    assert "Estimated time" in announced


def test_a_small_table_tests_every_row_once(make_table):
    tested = tamiz.compare(make_table(90), **ONE).predictions().query("part == 'test'")
    assert sorted(tested["row"]) == list(range(90))


def test_by_repeats_the_study_and_pools(make_table):
    run = tamiz.compare(make_table(), by="site", **FEW)
    assert [e["name"] for e in run.summary["datasets"]] == [
        "table",
        "table, site=north",
        "table, site=south",
    ]
    assert "site" not in run.models("table, site=north").schema.names
    assert len(run.summary["global_ensemble"]["datasets"]) == 2


def test_identifiers_are_left_out_and_giveaways_flagged(make_table):
    table = make_table().assign(id=np.arange(400) + 70, code=[f"r{i}" for i in range(400)])
    table["repaired"] = (table["y"] == "fault") * 50.0
    run = tamiz.compare(table, target="y", **ONE)
    assert run.models().schema.names == ["a", "b", "c", "site", "repaired"]
    left_out, giveaway = run.entry()["notices"]
    assert "id, code" in left_out
    assert giveaway.startswith("repaired alone gives y away")


def test_a_named_positive_class_is_set_against_the_rest(make_table):
    table = make_table().assign(y=lambda t: pd.cut(t["a"], 3, labels=list("lmh")))
    assert tamiz.compare(table, positive="H", **ONE).models().classes == ["not h", "h"]


def test_a_skewed_target_gets_framings_with_an_honest_caveat():
    rng = np.random.default_rng(0)
    season = rng.integers(2, size=330)
    area = np.where(rng.random(330) < 0.5, 0, rng.lognormal(1, 1.5, 330))
    table = pd.DataFrame({"heat": season + 0.1 * rng.normal(size=330), "area": area})
    run = tamiz.compare(table, method="knn", prepare="log", framing="quantiles,kmeans", tolerance=2)
    regression, quantiles, clusters = run.summary["datasets"]
    assert regression["verdict"] == quantiles["verdict"] == "no_better"
    assert clusters["searched"]["test"]["accuracy"] > 0.95
    assert "says almost nothing about area" in str(run)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"amount": 3.0}, {}, "'amount' is always 3"),
        ({"amount": lambda t: t["amount"] - 20}, {"prepare": "log"}, "'amount'.*negative"),
        (
            {"amount": lambda t: t["amount"].astype(str).mask(t.index == 7, "1O.2")},
            {},
            "amount.*1O.2",
        ),
        ({}, {"method": "c45"}, "c45 needs a nominal target"),
        ({}, {"method": "m5q"}, "Did you mean 'm5p'"),
        ({}, {"metric": "ppv"}, "does not apply"),
        ({}, {"split": "2020-01-01"}, "add `time`"),
        ({}, {"group": "plot"}, "'plot'"),
        ({}, {"grid": {"m5p": {"depth": [1]}}}, "no parameter 'depth'"),
        ({}, {"methods": "m5p"}, "no setting 'methods'"),
    ],
)
def test_unusable_input_names_its_cause(make_table, change, options, message):
    with pytest.raises(tamiz.InputError, match=message):
        tamiz.compare(
            make_table().assign(**change), target="amount", **{"method": "linear"} | options
        )


def test_keel_folds_are_used_as_given(shared):
    run = tamiz.compare(
        *(shared / "data/keel/glass4").glob("glass4-5-*"), prepare="none", method="c45"
    )
    tested = run.predictions().query("part == 'test'")
    assert (len(tested), tested["split"].nunique(), run.entry()["n_blocks"]) == (214, 5, 13)


def test_a_trial_is_tested_on_a_year_that_it_has_not_seen(shared):
    path = shared / "data/tables/lasrosas_corn.tsv"
    run = tamiz.compare(path, target="yield", time="year", method="reptree")
    years = tamiz.read_table(path)["year"].to_numpy()
    assert set(years[run.predictions().query("part == 'test'")["row"]]) == {2001}
    assert run.entry()["verdict"] == "too_few"


def test_a_model_that_cannot_learn_the_test_rows_is_saved_as_it_was_tested(make_table):
    training, test = (make_table(seed=s).assign(amount=lambda t: t["amount"].abs()) for s in (0, 1))
    test.loc[0, "amount"] = -1
    run = tamiz.compare(training, test=test, target="amount", prepare="log", method="linear")
    assert run.predict(test)["prediction"].equals(run.predict(test, tested=True)["prediction"])
    assert "could not be fitted again" in str(run)
    assert "refitted_rows" not in run.entry()
