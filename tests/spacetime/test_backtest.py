import json
import threading

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.engine.events import Advance, Message
from tamiz.report.sentences.common import percent

OPTIONS = {"zone": "0,0,301", "mc": 3.0, "split": "1978-01-01", "quiet": True, "jobs": 1}
SHORT = {"days": 12, "simulations": 200}


@pytest.fixture(scope="module")
def catalog(make_catalog):
    return make_catalog(faults=True)


@pytest.fixture(scope="module")
def run(catalog):
    return tamiz.backtest(catalog, **OPTIONS, **SHORT)


def test_the_summary_is_that_of_the_predictions(run, catalog):
    entry, rows = run.entry(), run.predictions()
    tested = catalog[catalog["time"] >= "1978-01-01"]
    assert entry["n_events"] == len(tested)
    assert rows["time"].tolist() == tested["time"].tolist()
    assert entry["log_likelihood"]["model"] == pytest.approx(
        {
            "time": (np.log(rows["total_rate"]) - rows["expected"]).mean(),
            "space": np.log(rows["rate"] / rows["total_rate"]).mean(),
        }
    )
    first, last = (catalog["time"].iloc[[0, -1]] - pd.Timestamp("1978", tz="UTC")) / pd.Timedelta(
        "1D"
    )
    rate = (len(catalog) - len(tested)) / -first
    assert entry["log_likelihood"]["poisson"] == pytest.approx(
        {"time": np.log(rate) - rate * last / len(tested), "space": -np.log(np.pi * 301**2)},
        abs=1e-3,
    )
    assert entry["verdict"] == "beats_baseline"
    assert entry["interval"][0] < entry["difference"] < entry["interval"][1]


def test_days_are_forecast_and_reported(run):
    daily, table = run.entry()["daily"], pd.read_csv(run.path / "daily.csv")
    assert daily["days"] == len(table) == 12
    assert daily["number_pass"] == table["number"].mean()
    gained = (table["log_likelihood"] - table["log_likelihood_etas"]).sum()
    assert daily["gain"] == pytest.approx(gained / table["observed"].sum(), rel=1e-4)
    page = run.report.read_text()
    assert page.index("better than ETAS") < page.index("<svg")
    assert page.count("<svg") == 4


def test_the_runs_rate_is_that_of_the_predictions(run, catalog):
    for row in run.predictions().iloc[[0, 300]].itertuples():
        rate = run.rate(catalog, row.time, [row.latitude], [row.longitude])
        assert rate == pytest.approx([row.rate], rel=1e-4)
    assert run.rate(catalog, "1979", np.zeros((2, 3)), 1.0).shape == (2, 3)
    with pytest.raises(tamiz.InputError, match="latitudes from -90 to 90 first"):
        run.rate(catalog, "1979", [139.0], [35.0])


@pytest.mark.usefixtures("without_reports")
def test_refitting_uses_only_the_past(run, catalog):
    refitted = tamiz.backtest(catalog, **OPTIONS, days=0, refit_every=600)
    frozen, rows = run.predictions(), refitted.predictions()
    early = rows["time"] < pd.Timestamp("1978", tz="UTC") + pd.Timedelta(days=600)
    assert rows["rate"][early].tolist() == frozen["rate"][early].tolist()
    assert not np.isclose(rows["rate"][~early], frozen["rate"][~early]).all()
    last = rows.iloc[-1]
    rate = refitted.rate(catalog, last["time"], last["latitude"], last["longitude"])
    assert rate == pytest.approx(last["rate"], rel=1e-4)
    assert refitted.entry()["daily"]["days"] == 0


@pytest.mark.usefixtures("without_reports")
def test_a_stopped_backtest_resumes_to_the_same_result(run, catalog, tmp_path):
    stop, events = threading.Event(), []

    def stop_among_the_days(event):
        if isinstance(event, Advance) and event.total > 1:
            stop.set()

    options = OPTIONS | SHORT | {"out": tmp_path}
    with pytest.raises(tamiz.Cancelled):
        tamiz.backtest(catalog, **options, progress=stop_among_the_days, cancel=stop)
    assert tamiz.backtest(catalog, **options, progress=events.append).entry() == run.entry()
    assert Message("Resuming: 1 of 2 tasks done.") in events


def test_the_command_says_when_etas_is_enough(make_catalog, command, tmp_path):
    make_catalog(mu=0.1).to_csv(tmp_path / "events.csv", index=False)
    (tmp_path / "box.csv").write_text("latitude,longitude\n-2,-2\n-2,2\n2,2\n2,-2\n")
    options = "--zone box.csv --mc 3 --start 1971 --end 1980 --days 3 --jobs 1 --out run"
    status, output, _ = command("backtest", "events.csv", *options.split())
    entry = json.loads((tmp_path / "run/summary.json").read_text())["datasets"][0]
    assert (status, entry["start"], entry["end"]) == (0, "1971-01-01", "1980-01-01")
    assert entry["log_likelihood"]["model"] == entry["log_likelihood"]["etas"]
    assert entry["verdict"] == "no_better"
    assert "Plain ETAS is the model to use" in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "1960"}, "No event lies before the split.*Choose a later `split`"),
        ({"split": "1990"}, "No event lies after the split.*Choose an earlier `split`"),
        ({"split": "1970-01-09"}, r"Only \d events .* before the split.*later `split`"),
        ({"start": "1979"}, "no event from `start` 1979 and before 1978-01-01"),
        ({"refit_every": 1}, "more than 1,000 times. Give at least 2 days"),
    ],
)
def test_unusable_periods_are_refused_with_a_remedy(catalog, tmp_path, options, message):
    with pytest.raises(tamiz.InputError, match=message):
        tamiz.backtest(catalog, **OPTIONS | options, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("corners", "message"), [("0,0\n1,1\n0,1\n1,0\n", "crosses itself"), ("", "corners")]
)
def test_unusable_polygons_are_refused(catalog, tmp_path, corners, message):
    (tmp_path / "zone.csv").write_text(f"latitude,longitude\n{corners}")
    with pytest.raises(tamiz.InputError, match=message):
        tamiz.backtest(catalog, zone=tmp_path / "zone.csv", quiet=True)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    run, catalog, cluster_that_loses_a_worker
):
    remote = tamiz.backtest(catalog, **OPTIONS, **SHORT, **cluster_that_loses_a_worker)
    assert remote.summary == run.summary


def test_a_pass_rate_is_100_percent_only_without_a_failure():
    assert [percent(share) for share in (0.994, 0.996, 1.0)] == ["99%", "over 99%", "100%"]
