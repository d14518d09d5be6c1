from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from tamiz.core.errors import InputError
from tamiz.seismic.etas import fit_etas
from tamiz.seismic.features.labels import event_times, labels
from tamiz.seismic.likelihood import Likelihood, Point
from tamiz.seismic.omori import omori
from tamiz.seismic.simulation import simulate_catalog


@pytest.mark.parametrize(("c", "p"), [(1e-4, 1.0), (0.01, 1.15), (0.5, 1.5)])
def test_the_exponentials_add_up_to_omoris_law(c, p):
    lags = np.append(0, np.geomspace(1e-5, 3000, 50))
    values = omori(c, p, 1000).sums(np.zeros(1), np.ones(1), lags)
    assert values == pytest.approx((lags + c) ** -p * np.exp(-lags / 1000), rel=4e-3)


def test_the_gradient_is_that_of_the_likelihood(truth, simulated):
    history = simulated(truth, 1000)
    days = history.days.round(2)  # makes some events simultaneous
    likelihood = Likelihood(days, history.magnitudes - 2.95, 1001, 4.0, 1000)
    point = Point(-2.0, -0.5, 0.7, -4.0, 1.2, 1.1, -5.0)
    numeric = approx_fprime(point, lambda x: likelihood.evaluate(Point(*x))[0], 1e-7)
    assert likelihood.evaluate(point)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-3)


def test_known_parameters_are_recovered(truth, simulated):
    fitted = fit_etas(simulated(replace(truth, mu=0.5), 30_000), 30_000)
    assert fitted.mu == pytest.approx(0.5, rel=0.1)
    assert fitted.k == pytest.approx(truth.k, rel=0.1)
    assert fitted.c == pytest.approx(truth.c, rel=0.25)
    for name in ("alpha", "p", "b"):
        assert getattr(fitted, name) == pytest.approx(getattr(truth, name), abs=0.03)
    assert fitted.blind_days < 1e-4


def test_events_missed_after_large_ones_do_not_bias_the_fit(truth, simulated):
    history = simulated(replace(truth, blind_days=0.005), 60_000)
    fitted = fit_etas(history, 60_000)
    assert fitted.blind_days == pytest.approx(0.005, rel=0.3)
    assert fitted.b == pytest.approx(1.0, abs=0.02)
    assert fitted.alpha == pytest.approx(truth.alpha, abs=0.05)


def test_a_poisson_catalog_gives_the_poisson_probability(truth, simulated):
    history = simulated(replace(truth, k=0.0, mu=0.5), 10_000)
    chance = fit_etas(history, 10_000).probability(history, event_times(history), 4.0, 5)
    assert np.quantile(chance, [0.01, 0.99]) == pytest.approx(1 - np.exp(-0.5 * 0.1 * 5), rel=0.1)


def test_the_branching_ratio_stays_below_one_on_a_runaway_catalog(history_of):
    days = np.log(np.arange(1, 2000)) * 100
    magnitudes = (2.95 + np.random.default_rng(0).exponential(0.43, len(days))).round(1)
    assert fit_etas(history_of(days, magnitudes), days[-1]).branching_ratio < 1


def any_target(etas, mainshock, wait, target, horizon, rng, runs):
    """Simulates windows by inverting the untapered law, with none of the model's own code."""

    def integral(t):
        return -((t + etas.c) ** (1 - etas.p)) / (etas.p - 1)

    def children(run, born, magnitudes):
        low, high = integral(np.maximum(-born, 0)), integral(horizon - born)
        n = rng.poisson(etas.k * 10 ** (etas.alpha * (magnitudes - etas.floor)) * (high - low))
        level = rng.uniform(low.repeat(n), high.repeat(n))
        return run.repeat(n), born.repeat(n) + (level * (1 - etas.p)) ** (1 / (1 - etas.p)) - etas.c

    run, born = children(np.arange(runs), np.full(runs, -wait), np.full(runs, mainshock))
    background = np.arange(runs).repeat(rng.poisson(etas.mu * horizon, runs))
    run, born = (
        np.append(run, background),
        np.append(born, rng.uniform(0, horizon, len(background))),
    )
    hit = np.zeros(runs, dtype=bool)
    while len(run):
        magnitudes = etas.floor + rng.exponential(1 / (etas.b * np.log(10)), len(run))
        hit[run[magnitudes >= target - 0.05]] = True
        going = ~hit[run]
        run, born = children(run[going], born[going], magnitudes[going])
    return hit.mean()


@pytest.mark.parametrize(
    ("mainshock", "wait", "target"), [(6, 0.0, 4.5), (7, 1.0, 5.5), (3, 99.0, 4)]
)
def test_window_probabilities_match_simulation(truth, history_of, mainshock, wait, target):
    etas = replace(truth, k=0.018)
    expected = any_target(etas, mainshock, wait, target, 5, np.random.default_rng(0), 40_000)
    chance = etas.probability(history_of([0.0], [mainshock]), np.array([wait]), target, 5)
    assert chance[0] == pytest.approx(expected, abs=0.006)


def test_probabilities_are_calibrated_on_a_simulated_catalog(truth, simulated):
    history = simulated(truth, 200_000)
    times = np.arange(1000.0, 199_000, 5)
    chance, label = truth.probability(history, times, 4.0, 5), labels(history, times, 4.0, 5)[0]
    for rows in (chance < 0.15, chance >= 0.15):
        assert label[rows].mean() == pytest.approx(chance[rows].mean(), rel=0.06)


def test_a_magnitude_9_makes_a_target_likely_but_not_certain(truth, history_of):
    before, after = truth.probability(history_of([1.0], [9.0]), np.array([0.9, 1.04]), 5.5, 5)
    assert before < 0.01
    assert 0.9 < after < 1


def test_too_few_events_are_refused(history_of):
    with pytest.raises(InputError, match="at least 10 events"):
        fit_etas(history_of(np.arange(20), np.full(20, 3.0)), 5)


def test_simulation_is_seeded_and_refuses_to_explode(truth):
    assert simulate_catalog(truth, 500, seed=1).equals(simulate_catalog(truth, 500, seed=1))
    assert not simulate_catalog(truth, 500, seed=1).equals(simulate_catalog(truth, 500, seed=2))
    with pytest.raises(InputError, match="branching ratio"):
        simulate_catalog(replace(truth, k=1.0), 500)
