from dataclasses import replace

import numpy as np
import pytest

from tamiz.seismic.grids import Grid
from tamiz.seismic.spacetime.daily import direct_map, score_day
from tamiz.seismic.spacetime.feedback import NO_FEEDBACK
from tamiz.seismic.spacetime.magnitudes import Blindness
from tamiz.seismic.spacetime.process import Process
from tamiz.seismic.spacetime.sequence import Variation
from tamiz.seismic.spacetime.simulation import FirstGeneration, simulate

COLUMNS = ("days", "magnitudes", "latitudes", "longitudes", "depths")


def after_a_mainshock(history, magnitude=6.0):
    changed = replace(history, magnitudes=np.append(history.magnitudes[:-1], magnitude))
    return changed, history.days[-1] + 1e-3


def test_simulated_counts_match_the_rates_integral(model, faulted):
    """Each catalog is scored as a real one, so its events must have had the same kernels."""
    blind = replace(model.magnitudes, blindness=Blindness(1.0, 4.0, 0.75, 8.0))
    model = replace(model, magnitudes=blind)
    history, start = after_a_mainshock(faulted)
    process = Process(model, history)
    catalogs = simulate(process, start, 20, 60, variation=Variation.none(process, 60))
    integral = 0.0
    for own in catalogs.catalog == np.arange(60)[:, None]:
        both = {c: np.append(getattr(history, c), getattr(catalogs, c)[own]) for c in COLUMNS}
        continued = Process(model, replace(history, **both))
        continued.feedback = NO_FEEDBACK
        integral += continued.score(start, start + 20).integrals.sum()
    assert integral > 2000
    assert abs(len(catalogs.days) - integral) < 3 * np.sqrt(integral)


def test_the_first_generation_falls_where_the_rate_is(model, faulted):
    history, start = after_a_mainshock(faulted, 7.0)
    process, grid, at = Process(model, history), Grid.over(model.zone, 0.02), start + 100
    first = FirstGeneration(process, at, 0.01, np.zeros(0, int))
    drawn = direct_map(first, grid, 200_000, np.random.default_rng(0))
    latitudes, longitudes = grid.centres
    rates = process.rate(at, latitudes, longitudes) * grid.area_km2 * 0.01 / process.feedback.at(at)
    east, north = (
        np.abs(longitudes - history.longitudes[-1]),
        np.abs(latitudes - history.latitudes[-1]),
    )
    for near in [(east < 0.1) & (north < 1), (east < 1) & (north < 0.1), north < 9]:
        assert drawn[near].sum() == pytest.approx(rates[near].sum(), rel=0.06)


def test_magnitudes_follow_the_law(fitted, faulted):
    law = replace(fitted.etas.magnitudes, slopes=(1.3, 1.0, 0.7), corner=6.0)
    process = Process(replace(fitted.etas, magnitudes=law), faulted)
    magnitudes = simulate(
        process, 3500, 100, 2000, variation=Variation.none(process, 2000)
    ).magnitudes
    for least in (3.3, 4.0, 5.0, 5.7):
        expected = len(magnitudes) * law.share_above(least - 0.05)
        assert abs(np.sum(magnitudes >= least) - expected) < 4 * np.sqrt(expected) + 0.02 * expected


def test_a_simulation_is_seeded_and_sees_nothing_later(model, faulted):
    known = replace(faulted, **{c: getattr(faulted, c)[faulted.days < 3500] for c in COLUMNS})
    whole, cut, other = (
        simulate(Process(model, history), 3500, 30, 50, seed=seed)
        for history, seed in [(faulted, 1), (known, 1), (known, 2)]
    )
    assert np.array_equal(whole.latitudes, cut.latitudes)
    assert not np.array_equal(whole.counts, other.counts)
    assert model.zone.covers(whole.latitudes, whole.longitudes).all()
    assert np.all((whole.days >= 3500) & (whole.days <= 3530))
    large = simulate(Process(model, known), 3500, 30, 50, seed=1, min_magnitude=4.0)
    assert np.array_equal(large.days, cut.days[cut.magnitudes >= 4.0])


def test_a_supercritical_model_does_not_explode(model, faulted):
    process = Process(replace(model, etas=model.etas._replace(k=3.0)), faulted)
    catalogs = simulate(process, 3500, 365, 2)
    assert catalogs.capped.all()
    assert catalogs.counts.max() < 100_000


def test_a_sequence_cannot_feed_itself_for_longer_than_real_ones_have(model, faulted):
    process = Process(model, faulted)
    feverish = replace(Variation.none(process, 200), future=np.full(200, 4.0))
    counts = simulate(process, 3500, 30, 200, variation=feverish).counts
    assert np.median(counts) < 500


def test_true_forecasts_pass_the_daily_tests(fitted, faulted):
    process, grid = Process(fitted.model, faulted), Grid.over(fitted.model.zone)
    days = [score_day(process, faulted, grid, 3000.0 + 25 * i, 500, i) for i in range(40)]
    assert np.mean([day.number for day in days]) >= 0.9
    direct = process.expected([day.day for day in days], 1.0)
    assert 1 < np.median([day.expected for day in days] / direct) < 1.6
    assert np.isfinite([day.log_likelihood for day in days]).all()
