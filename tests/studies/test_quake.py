from dataclasses import replace

import pandas as pd
import pytest

import tamiz
from tamiz.seismic.etas import Etas
from tamiz.seismic.simulation import simulate_catalog

pytestmark = pytest.mark.usefixtures("without_reports")
FEW = {"prepare": "none,rus", "method": "c45-cs,under-bagging", "jobs": 1}
CLUSTERED = Etas(mu=0.12, k=0.012, alpha=0.8, c=0.01, p=1.15, b=1.0, floor=3.95, max_magnitude=8.0)


@pytest.fixture(scope="module")
def japan():
    return tamiz.quake("example:japan", indicators="original", **FEW), tamiz.read_catalog(
        "example:japan"
    )


def test_test_period_events_change_no_choice():
    catalog = tamiz.read_catalog("example:japan")
    later = catalog["time"] > "2004-01-01"
    changed = catalog.copy()
    changed.loc[later, "magnitude"] = catalog.loc[later, "magnitude"].to_numpy()[::-1]
    runs = [tamiz.quake(c, magnitude=6, split="2004-01-01", **FEW) for c in (catalog, changed)]
    for role in ("searched", "baseline", "recommended", "probability"):
        assert runs[0].entry()[role]["name"] == runs[1].entry()[role]["name"]
    assert runs[0].entry()["difference"] != runs[1].entry()["difference"]
    pd.testing.assert_frame_equal(*(r.predictions().query("part == 'validation'") for r in runs))
    assert runs[0].forecast(catalog, at="2012-01-01") == runs[1].forecast(catalog, at="2012-01-01")


def test_poisson_catalogs_seldom_beat_the_baseline():
    verdicts = [
        tamiz.quake(
            simulate_catalog(replace(CLUSTERED, k=0), 3000, seed=seed), magnitude=4.6, **FEW
        ).entry()["verdict"]
        for seed in range(12)
    ]
    assert verdicts.count("beats_baseline") <= 1
    assert verdicts.count("too_few") <= len(verdicts) / 2


@pytest.mark.parametrize("seed", range(3))
def test_no_gain_is_claimed_over_etas_on_its_own_catalogs(seed):
    entry = tamiz.quake(simulate_catalog(CLUSTERED, 8000, seed=seed), magnitude=5, **FEW).entry()
    assert entry["probability"]["verdict"] != "beats_baseline"
    assert entry["verdict"] != "beats_baseline"


def test_the_original_indicators_can_be_used_alone(japan):
    assert len(japan[0].models().schema.names) == 16


def test_a_forecast_is_fitted_to_its_moment_and_alarms_above_the_threshold(japan):
    run, catalog = japan
    threshold = run.entry()["alarm_threshold"]
    for at, alarm in [("2009-12-01", False), ("2011-03-11T07:00", True)]:
        (forecast,) = run.forecast(catalog, at=at)
        assert forecast["fitted_until"] == forecast["start"]
        assert forecast["alarm"] == (forecast["probability"] > threshold) == alarm
    assert "not a true forecast" in run.forecast(catalog, at="1990-01-01")[0]["notes"][-1]
    asked = tamiz.forecast(run, catalog, at=at, horizon=[1, 5], simulations=200)
    assert [entry["alarm"] for entry in asked] == [None, True, None, None]


def test_a_recommended_classifier_raises_the_alarms_that_it_was_tested_on(japan, monkeypatch):
    run, catalog = japan
    models, name = run.models(), run.entry()["searched"]["name"]
    recommending = replace(models, roles=models.roles | {"recommended": name})
    monkeypatch.setattr(run, "zone_models", lambda: [recommending])
    tested = run.predictions().query("part == 'test'")
    for answer in ("no", "yes"):
        at = tested["time"][tested[name] == answer].iloc[0]
        (forecast,) = run.forecast(catalog, at=at)
        assert (forecast["alarm"], forecast["alarm_model"]) == (answer == "yes", name)


def test_the_alarm_is_set_by_probability_or_by_time():
    catalog = simulate_catalog(CLUSTERED, 6000, seed=2)
    options = {"magnitude": 5, "indicators": "original", **FEW}
    run = tamiz.quake(catalog, alarm_probability=0.3, **options)
    confidence = pd.read_parquet(next(run.path.glob("predictions/*.confidence.parquet")))
    assert ((run.predictions()["etas"] == "yes") == (confidence["etas"] > 0.3)).all()
    entry = tamiz.quake(catalog, alarm_time=0.25, **options).findings.datasets[0]
    alarm = entry.seismic.alarms["baseline"]
    assert alarm.share_of_time == pytest.approx(0.25, abs=0.1)
    assert 0 < alarm.mainshocks_hit < alarm.mainshocks < alarm.hit + alarm.missed
    totals = entry.forecasts.totals["clock"]
    assert totals["etas"] == pytest.approx(totals["observed"], rel=0.3)


def test_a_polygon_dates_and_depths_limit_the_study_and_its_forecasts(tmp_path):
    catalog, box = simulate_catalog(CLUSTERED, 12_000, seed=1), tmp_path / "west.csv"
    box.write_text("lat,lon\n-1,-1\n1,-1\n1,0.2\n-1,0.2\n")
    limits = {"start": 2005, "end": 2030, "max_depth": 20, "mc": 4}
    run = tamiz.quake(catalog, zone=box, out=tmp_path / "run", **limits, **FEW)
    used = catalog[catalog["time"].between("2005", "2030")].query("longitude <= 0.2 & depth <= 20")
    entry = run.findings.datasets[0]
    assert (entry.name, entry.seismic.n_events) == ("west M5", len(used))
    assert entry.seismic.cut == "2021-09-01"
    box.write_text("lat,lon\n-1,-1\n1,-1\n1,0\n")
    with pytest.raises(tamiz.InputError, match="changed input"):
        tamiz.quake(catalog, zone=box, out=tmp_path / "run", **limits, **FEW)
    box.unlink()
    (forecast,) = run.forecast(catalog, at="2025").zones
    assert forecast.zone == entry.zone and forecast.history.depths.max() <= 20


def test_a_forecast_refuses_or_flags_a_catalog_unlike_the_studys():
    catalog = tamiz.read_catalog("example:japan")
    holed = catalog[~catalog["time"].between("1985-01-01", "1990-01-01")]
    run = tamiz.quake(holed, magnitude=6, **FEW)
    assert any("no event from 1984" in notice for notice in run.entry()["notices"])
    assert "ends on 1984" in " ".join(run.forecast(holed, at="1989-01-01")[0]["notes"])
    with pytest.raises(tamiz.InputError, match="outside the area"):
        run.forecast("example:chile")
    with pytest.raises(tamiz.InputError, match="no event below magnitude 6"):
        run.forecast(catalog[catalog["magnitude"] >= 6])
    dates = catalog.assign(time=catalog["time"].dt.floor("D"))
    days = ("2011-03-08", "2011-03-09T01:00", "2011-03-10")
    calm, unaware, aware = (run.forecast(dates, at=at)[0]["probability"] for at in days)
    assert unaware == pytest.approx(calm, rel=0.15) and calm < aware / 2


def test_one_unusable_zone_does_not_stop_the_others():
    run = tamiz.quake("example:japan", zone=["36,141,500", "Talca"], magnitude=[6, 6.3], **FEW)
    assert [e["name"] for e in run.summary["datasets"]] == ["36,141,500 M6", "36,141,500 M6.3"]
    assert [item["name"] for item in run.summary["unusable"]] == ["Talca M6", "Talca M6.3"]
    assert len(run.summary["global_ensemble"]["datasets"]) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"zone": "Mojave"}, "No event lies in this zone.*Check `zone`"),
        ({"zone": "36,140,60"}, "Too few events.*Widen the zone"),
        ({"magnitude": 5.1}, "not above Mc 5.2.*Raise `magnitude`"),
        ({"magnitude": 8.8}, "No target earthquake.*before the test cut.*Lower `magnitude`"),
        ({"magnitude": 7.2, "split": "2016-01-01"}, "after the test cut.*Try `split`"),
        ({"split": "2030-01-01"}, "outside the span"),
        ({"horizon": 0}, "`horizon`"),
        ({"min_ppv": 80}, "`min_ppv`"),
    ],
)
def test_unusable_input_gives_cause_and_remedy(options, message, tmp_path):
    with pytest.raises(tamiz.InputError, match=message):
        tamiz.quake("example:japan", out=tmp_path / "run", **FEW | options)
    assert not (tmp_path / "run").exists()


def test_tokyo_an_hour_after_the_great_earthquake(shared):
    catalog = tamiz.read_catalog(shared / "data/catalogs/japan_usgs_2000-2026.csv")
    run = tamiz.quake(catalog[catalog["time"] < "2011-03-01"], zone="Tokyo", **FEW)
    quiet, after = (run.forecast(catalog, at=at)[0] for at in ("2011-02-01", "2011-03-11T06:46"))
    assert 5 * quiet["probability"] < after["probability"] < 1
    assert after["alarm"]
    assert not quiet["alarm"] and 0.5 < quiet["ratio"] < 2
    assert after["lower"] <= 34 <= after["upper"]  # So many of M5.5 or more came.
