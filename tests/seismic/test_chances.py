from dataclasses import replace

import numpy as np
import pytest

from tamiz.evaluation.goal import Goal
from tamiz.seismic.alarms import AlarmRule, alarm_periods
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.forecasting.chances import Chances
from tamiz.seismic.forecasting.futures import within
from tamiz.seismic.forecasting.outlooks import Past, outlook
from tamiz.seismic.history import History
from tamiz.seismic.options import day_of
from tamiz.seismic.spacetime.fitting import fit
from tamiz.seismic.spacetime.process import Process
from tamiz.seismic.spacetime.sequence import Variation
from tamiz.seismic.spacetime.simulation import simulate
from tamiz.seismic.zones import Zone

ZONE = Zone("near Maule", -35.5, -72.5, 200)


@pytest.fixture(scope="module")
def process():
    history = History.of(read_catalog("example:chile"), Zone("all"), 5.2, 0.0)
    return Process(fit(history, Zone("all"), until=day_of("2010", ""), richer=False).etas, history)


@pytest.mark.parametrize("when", ["2009-06-01", "2010-03-05"])
def test_the_formula_and_the_simulations_give_the_same_chance(process, when):
    at, law = day_of(when, ""), process.model.magnitudes
    simulated = simulate(process, at, 30, 20_000, variation=Variation.none(process, 20_000))
    simulated, past = within(simulated, ZONE), Past(np.zeros(0), np.zeros(0), 0, 1000, law)
    for magnitude in (6.0, 7.5):
        by_formula = Chances(process, ZONE, magnitude, 30).hazard(np.array([at]))[0]
        summary = outlook(simulated, simulated.counts.mean(), law, past, magnitude, 30)
        assert summary.probability == pytest.approx(-np.expm1(-by_formula), rel=0.2)
        counted = np.mean(summary.counts > 0)
        assert summary.probability == pytest.approx(
            counted, abs=4 * np.sqrt(counted / 20_000) + 1e-4
        )


def test_one_great_sequence_does_not_decide_the_threshold():
    rng = np.random.default_rng(0)
    times, chances = np.sort(rng.uniform(0, 5000, 1000)), rng.beta(1, 12, 1000)
    y, rule = rng.random(1000) < chances, AlarmRule(Goal("balanced_accuracy"), 5.0)
    calm = rule.threshold(times, chances, y, np.arange(1000))
    burst = 5000 + np.linspace(0, 20, 3000), rng.uniform(0.9, 1, 3000), np.ones(3000, bool)
    rows = [np.append(*pair) for pair in zip((times, chances, y), burst, strict=True)]
    assert rule.threshold(*rows, np.arange(4000)) == pytest.approx(calm, rel=0.2)
    assert 0.015 < alarm_periods(times[chances > calm], 5.0)[:, 1].sum() / 5000 < 0.1


def test_an_alarm_stays_alive_when_the_catalog_has_grown_quieter():
    rng, times = np.random.default_rng(0), np.arange(0.0, 7300, 5)
    chances = rng.random(len(times)) * np.where(times < 5000, 0.5, 0.2)
    y = 1 * (rng.random(len(times)) < chances)
    rule = AlarmRule(Goal("balanced_accuracy"), horizon=5)
    threshold = rule.threshold(times, chances, y, np.arange(len(y)))
    assert np.mean(chances[times > 5500] > threshold) == pytest.approx(0.02, abs=0.01)


def test_a_sequence_of_small_events_that_brings_no_target_loses_its_certainty(process):
    history = History.of(read_catalog("example:chile"), Zone("all"), 5.2, 0.0)
    start, n = day_of("2012-01-01", ""), 1500
    swarm = {"days": start + np.linspace(0, 10, n), "magnitudes": 5.3, "depths": 20.0}
    swarm |= {"latitudes": ZONE.latitude, "longitudes": ZONE.longitude}
    columns = {
        name: np.append(getattr(history, name)[history.days < start], np.broadcast_to(values, n))
        for name, values in swarm.items()
    }
    chances = Chances(Process(process.model, replace(history, **columns)), ZONE, 6.0, 5)
    at = np.array([start + 10])
    assert -np.expm1(-chances.hazard(at)[0]) > 0.99
    # The factor then has a mean of 1 / (1 + 4) and a shape of 2/3, whatever number were expected.
    mean = chances.hazard(at)[0] / 5
    assert chances.at(at)[0] == pytest.approx(1 - (1 + 1.5 * mean) ** (-2 / 3), rel=0.02)
