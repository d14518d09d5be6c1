import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.seismic.etas import Etas
from tamiz.seismic.simulation import simulate_catalog

CLUSTERED = Etas(mu=0.05, k=0.012, alpha=0.8, c=0.01, p=1.15, b=1.0, floor=3.95, max_magnitude=8.0)
QUICK = {"horizon": 7, "simulations": 400}


@pytest.fixture(scope="module")
def chile():
    """So few events that plain ETAS serves them, which is quick."""
    catalog = tamiz.read_catalog("example:chile")
    return catalog[(catalog["magnitude"] >= 5.2) & (catalog["time"] < "1985")]


def with_events(catalog, *events):
    """Adds (time, magnitude) off Valparaíso."""
    added = pd.DataFrame(events, columns=["time", "magnitude"]).assign(latitude=-33, longitude=-72)
    return pd.concat([catalog, added.assign(time=pd.to_datetime(added["time"], utc=True))])


@pytest.fixture(scope="module")
def issued(chile, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forecast") / "out"
    catalog = with_events(chile, ("1985-01-01T00:00", 7.6), ("1985-01-01T00:30", 6.0))
    options = {"zone": "Valparaíso", "at": "1985-01-01T01:00", "mc": 5.2, "simulations": 500}
    return tamiz.forecast(catalog, out=folder, **options), folder


def test_the_default_table_rises_with_time_and_falls_with_magnitude(issued):
    table = pd.DataFrame(issued[0])
    assert list(table["zone"].unique()) == ["Valparaíso", "M7.6 sequence of 1985-01-01"]
    assert (table["fitted_until"] == "1985-01-01T01:00:00+00:00").all()
    assert (table["lower"] <= table["median"]).all() and (table["median"] <= table["upper"]).all()
    assert (table["probability"] <= table["expected"] + 1e-9).all()
    for _, area in table.groupby("zone"):
        chances = area.pivot(index="magnitude", columns="horizon", values="probability")
        assert (list(chances.index), list(chances.columns)) == ([6, 7, 8], [1, 7, 30, 365])
        assert (np.diff(chances, axis=0) < 0).all() and (np.diff(chances, axis=1) > 0).all()
        assert chances[1][8] < area["above_mainshock"].iloc[0]["probability"] < chances[1][7]
        assert area["ratio"].iloc[0] > 50


def test_the_files_agree_with_the_table(issued):
    forecasts, folder = issued
    page = (folder / "forecast.html").read_text(encoding="utf-8")
    assert "not a public warning" in page and 'id="borders"' in page and 'id="coasts"' in page
    for file, entry in [("forecast.json", forecasts[0]), ("sequence.json", forecasts[12])]:
        usgs = json.loads((folder / file).read_text())
        day = usgs["forecast"][0]
        assert (day["label"], day["timeEnd"] - day["timeStart"]) == ("1 Day", 86_400_000)
        assert day["bins"][0]["probability"] == entry["probability"]
        assert usgs["observations"][0] == {"magnitude": 6, "count": 1}
    events, rates = pd.read_csv(folder / "catalogs.csv"), np.loadtxt(folder / "rates.dat")
    cells = json.loads((folder / "rates.geojson").read_text())["features"]
    mean = events["mag"].count() / 500
    assert events["catalog_id"].iloc[-1] == 499 and (rates[:, 8] > 0).all()
    assert rates[:, 8].sum() == pytest.approx(mean, rel=1e-3)
    assert rates[rates[:, 6] >= 6, 8].sum() == pytest.approx(forecasts[0]["expected"], rel=0.1)
    assert sum(cell["properties"]["expected"] for cell in cells) == pytest.approx(mean, rel=1e-3)
    busiest = max(cells, key=lambda cell: cell["properties"]["expected"])
    assert busiest["geometry"]["coordinates"][0][0] == pytest.approx([-72, -33], abs=0.3)


def test_pycsep_loads_both_exports(issued):
    csep = pytest.importorskip("csep")
    (forecast,), folder = issued[0].zones, issued[1]
    gridded = csep.load_gridded_forecast(str(folder / "rates.dat"))
    assert gridded.region.num_nodes == len(forecast.rate_map[0])
    catalogs = csep.load_catalog_forecast(str(folder / "catalogs.csv"), region=gridded.region)
    assert catalogs.get_event_counts(verbose=False).tolist() == forecast.catalogs.counts.tolist()
    assert catalogs.get_expected_rates().sum() == pytest.approx(gridded.sum(), rel=1e-3)


def test_a_larger_mainshock_gives_a_larger_forecast(chile):
    def after(magnitude):
        catalog = with_events(chile, ("1985-01-01", magnitude))
        return tamiz.forecast(catalog, at="1985-01-01T01:00", magnitude=5.2, mc=5.2, **QUICK)[0]

    entries = [after(magnitude) for magnitude in (5.7, 6.5, 7.2, 8.0, 8.8)]
    assert (np.diff([entry["expected"] for entry in entries]) > 0).all()
    assert entries[3]["probability"] > 0.8 > 0.5 > entries[0]["probability"]


def test_the_seed_hardly_changes_a_great_sequences_figures(chile):
    catalog = with_events(chile[-140:], ("1985-01-01", 8.8))
    asked = {"at": "1985-01-01T01:00", "magnitude": 7, "horizon": 7, "simulations": 200}
    table = pd.DataFrame([tamiz.forecast(catalog, mc=5.2, seed=s, **asked)[0] for s in range(8)])
    figures = table[["probability", "expected"]]
    assert 0.2 < table["probability"].mean() < 0.8
    assert (figures.std() < 0.05 * figures.mean()).all()


def test_a_zone_that_few_simulated_events_reach_gets_its_share(chile):
    asked = {
        "zone": (-29.5, -68.3, 25),
        "at": "1984",
        "magnitude": 5.2,
        "mc": 5.2,
        "simulations": 2000,
    }
    forecasts = tamiz.forecast(chile, horizon=[1, 30], **asked)
    day, month = forecasts
    assert len(forecasts.zones[0].catalogs.days) < 3
    assert 30 * day["probability"] == pytest.approx(month["probability"], rel=0.4)
    assert forecasts.zones[0].rate_map[1].sum() == pytest.approx(day["expected"], rel=0.05)


def test_a_mainshock_without_a_time_keeps_its_date(chile):
    catalog = with_events(chile.assign(time=chile["time"].dt.floor("D")), ("1985-01-01", 7.8))
    forecast = tamiz.forecast(catalog, at="1985-01-02", mc=5.2, **QUICK).zones[0]
    assert forecast.mainshock.zone.name == "M7.8 sequence of 1985-01-01"


def test_the_mainshock_is_the_one_that_matters_now(chile):
    def named(zone, at, *events):
        forecast = tamiz.forecast(with_events(chile, *events), zone=zone, at=at, mc=5.2, **QUICK)
        return forecast.zones[0].mainshock

    just_outside = named((-33, -70, 120), "1985-01-01T01:00", ("1985-01-01", 7.8))
    assert (just_outside.magnitude, just_outside.active) == (7.8, True)
    long_after = named("Valparaíso", "1995-01-01", ("1985-01-01", 8.5), ("1993-01-01", 6.3))
    assert (long_after.magnitude, long_after.active) == (6.3, False)


def test_a_quiet_year_is_forecast_like_the_years_before(shared):
    catalog = tamiz.read_catalog(shared / "data/catalogs/japan_usgs_2000-2026.csv")
    year = tamiz.forecast(catalog, at="2018-01-01", magnitude=5, horizon=365, simulations=200)[0]
    came = catalog[catalog["magnitude"] >= 5].groupby(catalog["time"].dt.year).size()
    assert year["lower"] < came[2018] < year["upper"]
    assert year["median"] == pytest.approx(came.loc[2015:2017].mean(), rel=0.3)


def test_mc_rises_when_a_catalog_has_lately_stopped_listing_small_events(shared):
    catalog = shared / "data/catalogs/chile_central_south_usgs_2000-2025.csv"
    assert tamiz.forecast(catalog, at="2010-03-06", magnitude=5, **QUICK)[0]["mc"] > 4.1


def test_the_forecast_learns_from_the_sequence_so_far(chile):
    def after(n_aftershocks):
        lags = pd.to_timedelta(np.geomspace(0.02, 0.95, n_aftershocks), unit="D").round("s")
        shock = pd.Timestamp("1985-01-01")
        catalog = with_events(chile, (shock, 7.8), *((shock + lag, 5.3) for lag in lags))
        return tamiz.forecast(catalog, at="1985-01-02", magnitude=5.2, mc=5.2, **QUICK)[1]

    assert after(40)["expected"] > 4 * after(2)["expected"]


def test_nothing_after_the_moment_changes_a_forecast():
    catalog, at = tamiz.read_catalog("example:chile"), pd.Timestamp("1995-07-31", tz="UTC")
    whole, cut = (
        tamiz.forecast(c, at=at, **QUICK) for c in (catalog, catalog[catalog["time"] <= at])
    )
    assert whole == cut == tamiz.forecast(catalog, end=at, **QUICK)
    assert whole != tamiz.forecast(catalog, at=at, seed=1, **QUICK)


def test_a_poisson_catalog_gets_its_own_rate_even_years_after_it_ends():
    catalog = simulate_catalog(replace(CLUSTERED, k=0, mu=0.2), 5000)
    for at, notes in [(catalog["time"].max(), 0), ("2030", 1)]:
        common, rare = tamiz.forecast(catalog, at=at, magnitude=[4, 6.5], horizon=30)[:2]
        assert common["expected"] == pytest.approx(6, rel=0.15)
        assert common["lower"] <= 2 and 11 <= common["upper"] <= 15
        assert rare["probability"] == pytest.approx(6 * 10**-2.5, rel=0.4)
        assert rare["ratio"] == pytest.approx(1, abs=0.35)
        assert sum("The catalog ends" in note for note in common["notes"]) == notes


def test_the_days_after_a_catalog_ends_are_not_taken_for_quiet():
    catalog = simulate_catalog(CLUSTERED, 6000)
    (stale,) = tamiz.forecast(catalog, at="2040", magnitude=4, horizon=365, simulations=400)
    assert stale["fitted_until"][:4] == "2016"
    assert stale["expected"] == pytest.approx(len(catalog) * 365 / 6000, rel=0.3)


def test_one_earthquake_is_enough(chile):
    catalog = with_events(chile[:0], ("1985-01-01T00:01", 7.0))
    entry = tamiz.forecast(catalog, at="1985-01-01T01:00", mc=4, magnitude=5, **QUICK)[0]
    # Reasenberg and Jones's generic models give 1 to 4 here.
    assert 1 < entry["expected"] < 8 and "little history" in entry["notes"][-1]


def test_the_date_line_changes_nothing(chile):
    moved = chile.assign(longitude=(chile["longitude"] + 252 + 180) % 360 - 180, depth=np.nan)
    here, there = (
        tamiz.forecast(catalog, zone=(-33, longitude, 300), at="1984", magnitude=5.5, **QUICK)
        for catalog, longitude in [(chile.assign(depth=np.nan), -72), (moved, 180)]
    )
    assert there[0]["expected"] == pytest.approx(here[0]["expected"], rel=0.3)
    assert there.zones[0].model.n_events == here.zones[0].model.n_events
    assert np.abs(there.zones[0].rate_map[0].west).min() > 176


def test_a_zone_that_cannot_be_served_does_not_stop_the_others(chile):
    served, far = tamiz.forecast(chile, zone=["Talca", "Tokyo"], at="1984", magnitude=6, **QUICK)
    assert served["probability"] > 0 and far["probability"] is None
    assert "No event lies in this zone" in far["notes"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": "1900"}, "no earthquake by 1900.*later `at`"),
        ({"at": "soon"}, "`at` cannot be"),
        ({"magnitude": 3}, "below Mc"),
        ({"horizon": 0}, "`horizon`"),
        ({"simulations": 0}, "`simulations`"),
        ({"zone": "none.geojson"}, "no such file"),
    ],
)
def test_unusable_input_gives_cause_and_remedy(chile, options, message):
    with pytest.raises(tamiz.InputError, match=message):
        tamiz.forecast(chile, **options)


def test_the_command_prints_a_table_and_replaces_only_its_own_files(chile, command, tmp_path):
    chile.to_csv("catalogs.csv", index=False)
    asked = ("forecast", "catalogs.csv", "--zone=-33,-72,99", "--at", 1984, "--simulations", 50)
    status, _, errors = command(*asked, "--out", ".")
    assert status == 2 and "would replace catalogs.csv" in errors
    status, output, _ = command(*asked, "--zone", "Talca", "--horizon", 1, "--out", "out")
    assert status == 0 and "times the usual" in output and "not a public warning" in output
    assert (tmp_path / "out/zones/02-talca/rates.dat").is_file()
    status, output, _ = command(*asked, "--json", "--out", "out")
    assert status == 0 and json.loads(output)[0]["horizon"] == 1
    assert not (tmp_path / "out/zones/02-talca/rates.dat").exists()
