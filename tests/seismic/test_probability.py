import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tamiz.core.schema import to_days
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.correction import Examples
from tamiz.seismic.features.labels import event_times, labels
from tamiz.seismic.history import History
from tamiz.seismic.probability import WITH_INDICATORS, WITH_SIGNALS, fit_forecaster
from tamiz.seismic.simulation import simulate_catalog
from tamiz.seismic.usual_effects import EFFECTS_FILE, usual_effects
from tamiz.seismic.zones import Zone, parse_zone

WINDOWS = [(3000, 4000), (4000, 5000), (5000, 6000)]
CUT = 6000


@pytest.fixture(scope="module")
def mixed_catalog(truth):
    """Shallow swarms among deep events with no aftershocks. ETAS cannot tell them apart."""
    swarms = replace(truth, mu=0.02, k=0.07, alpha=0.2, p=1.3, c=0.05)
    shallow = simulate_catalog(swarms, 90_000, start="1970-01-01")
    deep = simulate_catalog(replace(truth, mu=0.1, k=0.0), 90_000, start="1970-01-01", seed=1)
    both = pd.concat([shallow, deep.assign(depth=300.0, longitude=deep["longitude"] * 5)])
    return both.sort_values("time", ignore_index=True)


@pytest.fixture(scope="module")
def mixed(mixed_catalog):
    return History.of(mixed_catalog, Zone("all"), 3.0, 0.1)


@pytest.fixture(scope="module")
def forecaster(mixed):
    return fit_forecaster(mixed, 4.0, 5, WINDOWS, CUT)


def bits(chance, label):
    return np.log2(np.where(label, chance, 1 - chance)).mean()


@pytest.mark.parametrize("k", [0.0, 0.012, 0.018])
@pytest.mark.parametrize("seed", range(6))
def test_no_gain_is_claimed_on_catalogs_from_etas(truth, simulated, k, seed):
    history = simulated(replace(truth, k=k), CUT, seed)
    fitted = fit_forecaster(history, 4.0, 5, WINDOWS, CUT)
    times = event_times(history)
    assert not fitted.corrected
    assert np.array_equal(
        fitted.probability(history, times), fitted.etas.probability(history, times, 4.0, 5)
    )


def test_a_real_departure_from_etas_is_found_and_holds_later(mixed, forecaster):
    times = event_times(mixed)
    times = times[(times > CUT) & (times < 89_995)]
    label = labels(mixed, times, 4.0, 5)[0]
    assert forecaster.name == WITH_SIGNALS
    assert bits(forecaster.probability(mixed, times), label) > bits(
        forecaster.etas.probability(mixed, times, 4.0, 5), label
    )


def test_nothing_after_the_cut_changes_the_fit_or_earlier_forecasts(
    mixed_catalog, mixed, forecaster
):
    shorter = History.of(
        mixed_catalog[to_days(mixed_catalog["time"]) <= CUT], Zone("all"), 3.0, 0.1
    )
    assert fit_forecaster(shorter, 4.0, 5, WINDOWS, CUT) == forecaster
    times = np.append(event_times(shorter), np.arange(-10.0, CUT, 7))
    assert np.array_equal(
        forecaster.probability(shorter, times), forecaster.probability(mixed, times)
    )


def test_a_forecast_does_not_depend_on_the_other_times_asked_for(mixed, forecaster):
    times = np.array([9000.0, 7000.5, 8000.0])
    alone = [forecaster.probability(mixed, times[[row]])[0] for row in range(3)]
    assert forecaster.probability(mixed, times) == pytest.approx(alone, rel=1e-12)


def test_without_extra_indicators_only_the_16_are_tried(mixed, forecaster):
    fitted = fit_forecaster(mixed, 4.0, 5, WINDOWS, CUT, extra=False)
    assert fitted.trials == {WITH_INDICATORS: forecaster.trials[WITH_INDICATORS]}
    assert fitted.name != WITH_SIGNALS


@pytest.mark.parametrize("windows", [[], [(1, 2)], [(7000, 8000)]])
def test_without_validation_rows_it_is_etas(mixed, windows):
    fitted = fit_forecaster(mixed, 4.0, 5, windows, CUT)
    assert (fitted.corrected, fitted.trials) == (False, {})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "damage",
    [
        lambda catalog: catalog.assign(depth=np.nan),
        lambda catalog: catalog.assign(latitude=np.nan, longitude=np.nan),
        lambda catalog: catalog.assign(time=catalog["time"].dt.floor("D")),
        lambda catalog: catalog.assign(magnitude=3.0),
    ],
    ids=["no depths", "no epicentres", "dates only", "one magnitude"],
)
def test_poor_catalogs_still_give_probabilities(mixed_catalog, forecaster, damage):
    history = History.of(damage(mixed_catalog), Zone("all"), 3.0, 0.1)
    for model in (forecaster, fit_forecaster(history, 4.0, 5, WINDOWS, CUT)):
        chance = model.probability(history, np.append(event_times(history), 95_000))
        assert ((chance > 0) & (chance < 1)).all()


def test_an_empty_catalog_gives_the_background_chance(mixed_catalog, mixed, forecaster):
    empty = History.of(mixed_catalog[:0], Zone("all"), 3.0, 0.1)
    assert forecaster.probability(empty, [9000.0]) == forecaster.probability(mixed, [-1.0])


def test_the_regression_recovers_a_known_effect():
    rng = np.random.default_rng(0)
    inputs = {"x": rng.normal(3, 2, 400_000)}
    hazard = rng.uniform(0.05, 0.5, 400_000)
    label = rng.exponential(size=400_000) < hazard * np.exp(0.25 * inputs["x"] - 0.5)
    examples = Examples(hazard, label, np.ones(400_000))
    for fitted in (examples.learn(inputs), examples.adjust(inputs, {"x": -0.1})):
        assert fitted.effects["x"] == pytest.approx(0.25, abs=0.01)
        assert fitted.intercept == pytest.approx(-0.5, abs=0.04)


def test_the_usual_effects_never_come_from_the_zones_own_region(mixed):
    fitted = json.loads(EFFECTS_FILE.read_text(encoding="utf-8"))
    japan = History.of(read_catalog("example:japan"), Zone("all"), 5.2, 0.0)
    assert usual_effects(japan, japan.days[-1]) == fitted["california+chile"]
    assert usual_effects(mixed, CUT) == fitted["california+chile+japan"]


def test_tokyo_an_hour_after_the_magnitude_9(shared):
    catalog = read_catalog(shared / "data/catalogs/japan_usgs_2000-2026.csv")
    history = History.of(catalog, parse_zone("Tokyo"), 4.5, 0.1)
    moments = ["2005-01-01 00:00", "2010-01-01 00:00", "2011-01-20 00:00", "2011-03-11 06:46"]
    start, cut, quiet, after = to_days(pd.Series(moments))
    fitted = fit_forecaster(history, 5.5, 5, [(start, cut)], cut)
    usual, raised = fitted.probability(history, np.array([quiet, after]))
    assert 10 * usual < raised < 1
