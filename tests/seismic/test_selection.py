import numpy as np
import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.options import EventOptions, day_of
from tamiz.seismic.selection import select_events
from tamiz.seismic.zones import Zone

YEAR = 365.25


def recorded(threshold, n=60_000, years=30, blur=0.1, floor=1.0, seed=0):
    """A Poisson catalog from 1970 with b of 1. At `threshold(year)`, half the events are seen."""
    rng = np.random.default_rng(seed)
    days = np.sort(rng.uniform(0, years * YEAR, n))
    sizes = floor + rng.exponential(1 / np.log(10), n)
    catalog = pd.DataFrame(
        {
            "time": pd.to_datetime(days, unit="D", utc=True),
            "latitude": rng.uniform(30, 50, n),
            "longitude": rng.uniform(0, 20, n),
            "depth": rng.uniform(0, 100, n),
            "magnitude": sizes.round(1),
        }
    )
    return catalog[sizes > rng.normal(threshold(1970 + days / YEAR), blur, n)]


def select(catalog, until=np.inf, **options):
    return select_events(catalog, Zone("all"), EventOptions.checked(options), until)


@pytest.mark.parametrize("seed", range(3))
def test_a_catalog_cut_at_a_threshold_is_complete_within_a_bin_of_it(seed):
    chosen = select(recorded(lambda _: 0, n=4000, floor=4.45, seed=seed))
    assert chosen.history.mc in (4.5, 4.6) and chosen.notices == []
    assert abs(chosen.quality.b.b - 1) < 3 * chosen.quality.b.error < 0.06


@pytest.mark.parametrize(("blur", "least", "most"), [(0.1, 2.1, 2.3), (0.35, 2.3, 2.7)])
def test_mc_is_high_enough_to_give_the_true_b(blur, least, most):
    chosen = select(recorded(lambda _: 2.0, n=150_000, blur=blur))
    assert least <= chosen.history.mc <= most
    assert chosen.quality.b.b == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize("early", [2.3, 3.8])
def test_incomplete_early_years_only_trigger(early):
    catalog = recorded(lambda year: np.where(year < 1980, early, 1.3))
    chosen = select(catalog)
    assert chosen.start == day_of("1980", "") and chosen.history.mc <= 1.6
    assert chosen.history.days[0] < chosen.start and "1980-01-01" in chosen.notices[0]
    assert select(catalog, mc=1.5).start == chosen.start
    assert select(catalog, mc=4.0).start < day_of("1972", "")


def test_mc_follows_poor_late_years_or_a_notice_says_that_it_does_not():
    catalog = recorded(lambda year: np.where(year < 1985, 1.2, 2.2))
    assert select(catalog).history.mc >= 2.3
    before = select(catalog, until=day_of("1984", ""))
    assert before.history.mc <= 1.5 and "changes in recording" in before.notices[0]
    assert select(catalog, end=1984).notices == []


def test_mc_is_never_below_the_one_that_the_catalog_states():
    catalog = recorded(lambda _: 0, n=10_000)
    catalog["Mc current"] = np.where(catalog["time"].dt.year < 1980, 1.8, 1.5)
    catalog = read_catalog(read_catalog(catalog))
    chosen = select(catalog)
    assert (chosen.start, chosen.history.mc) == (day_of("1980", ""), 1.5)
    assert "that the catalog states" in chosen.notices[1]
    assert select(catalog, start="1970").history.mc == 1.8
    assert select(catalog, mc=1.5).start == chosen.start
    assert select(catalog, mc=1.1).history.mc == 1.1
    coda = catalog.rename(columns={"mc_current": "Mc"})
    assert select(read_catalog(coda)).history.mc < 1.3


def test_learning_starts_after_missing_years_but_not_after_a_lull_between_swarms():
    catalog = recorded(lambda _: 0, n=900, floor=3.95)
    catalog = catalog[~catalog["time"].dt.year.between(1980, 1987)]
    chosen = select(catalog)
    assert 0 < chosen.start - day_of("1988", "") < 60 and "no event from 1979" in chosen.notices[0]
    swarms = catalog.assign(latitude=40.0, longitude=10.0)
    assert select(swarms).start < day_of("1971", "")


def test_a_small_zone_takes_its_completeness_from_around_it():
    catalog, zone = recorded(lambda _: 2.0, blur=0.3), Zone("small", 40, 10, 80)
    chosen = select_events(catalog, zone, until=20 * YEAR)
    assert chosen.zone == zone and len(chosen.events) == zone.contains(catalog).sum() < 60
    assert chosen.history.mc >= 2.2 and chosen.quality.b.error < 0.12
    assert "of its centre were used" in chosen.notices[0]
    known = catalog[catalog["time"] < pd.to_datetime(20 * YEAR, unit="D", utc=True)]
    assert select_events(known, zone).quality.b == chosen.quality.b


def test_later_events_change_no_choice():
    catalog, until = recorded(lambda _: 1.5), 20 * YEAR
    later = catalog["time"] >= pd.to_datetime(until, unit="D", utc=True)
    changed = catalog.assign(magnitude=catalog["magnitude"] + 1.03 * later)
    changed.loc[later, "longitude"] += 5
    first, second = select(catalog, until), select(changed, until)
    assert (first.zone, first.start, first.quality.b) == (
        second.zone,
        second.start,
        second.quality.b,
    )


def test_limits_of_depth_and_the_mix_of_types():
    catalog = recorded(lambda _: 0, n=2000)
    catalog["magnitude_type"] = np.where(catalog["depth"] < 30, "ml", "")
    chosen = select(catalog, min_depth=10, max_depth=40, mc=1.0)
    assert chosen.events["depth"].between(10, 40).all()
    assert list(chosen.quality.magnitude_types) == ["ml", "not stated"]
    with pytest.raises(InputError, match="no depths"):
        select(catalog.assign(depth=np.nan), max_depth=40)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "2010"}, "no event from --start 2010"),
        ({"end": "1960"}, "--end 1960 leaves nothing"),
        ({"start": "1990", "end": "1980"}, "not before"),
        ({"min_depth": 500}, "within those depths"),
        ({"mc": 9}, "leaves no event"),
    ],
)
def test_limits_that_leave_nothing_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        select(recorded(lambda _: 0, n=300), **options)


def test_one_event_can_be_selected():
    assert len(select(recorded(lambda _: 0, n=1)).history.days) == 1


@pytest.mark.parametrize(
    ("file", "mc", "years"),
    [
        ("aegean_gem_extended.csv", (4.2, 4.8), (1960, 1980)),
        ("switzerland_sed_1972-2021.csv", (2.3, 2.7), (1972, 1993)),
        ("japan_usgs_1990-2019_nodepth.csv", (4.5, 4.8), (1990, 1991)),
    ],
)
def test_national_catalogs_get_the_mc_that_their_keepers_state(shared, file, mc, years):
    chosen = select(read_catalog(shared / "data/catalogs" / file))
    assert mc[0] <= chosen.history.mc <= mc[1]
    assert years[0] <= 1970.01 + chosen.start / YEAR <= years[1]
