import numpy as np
import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.history import History
from tamiz.seismic.spacetime import training
from tamiz.seismic.spacetime.etas import maximise_posterior
from tamiz.seismic.spacetime.evidence import gather
from tamiz.seismic.spacetime.fitting import fit
from tamiz.seismic.spacetime.gradients import Ledger, Objective, Sources, gradients
from tamiz.seismic.spacetime.magnitudes import fit_magnitudes
from tamiz.seismic.spacetime.memory import N_DIRECTIONS
from tamiz.seismic.spacetime.network import N_OUTPUTS
from tamiz.seismic.spacetime.pairs import LAG_DENSITIES, Pairs
from tamiz.seismic.spacetime.process import Process
from tamiz.seismic.zones import Zone


def history_of(catalog, zone):
    return History.of(catalog, zone, 3.0, 0.1)


def total(model, history):
    scores = Process(model, history).score(3000.0, 4000.0)
    return (scores.time + scores.space).mean()


def test_known_parameters_are_recovered(make_catalog, zone):
    model = fit(history_of(make_catalog(mu=1.5), zone), zone, until=4000.0, richer=False).etas
    etas = model.etas
    assert (etas.mu, etas.k, etas.rho) == pytest.approx((1.5, 0.19, 1.0), rel=0.15)
    assert (etas.alpha, etas.gamma) == pytest.approx((1.6, 1.2), abs=0.12)
    assert (etas.c, etas.d) == pytest.approx((0.01, 1.0), rel=0.3)
    assert (etas.p, model.magnitudes.b) == pytest.approx((1.2, 1.0), abs=0.05)


@pytest.mark.parametrize(
    ("gains", "richer"),
    [
        ([0.2], True),
        ([0.01], False),
        ([0.06, 0.08], True),
        ([0.06, -0.04], False),
        ([0.03] * 3, False),
    ],
)
def test_an_unclear_gain_is_tried_on_more_of_the_time(faulted, zone, monkeypatch, gains, richer):
    """Each trial has 100 events, and an error of 0.05 nats an event."""
    waiting, real = list(gains), training._held_out_gain
    monkeypatch.setattr(
        training, "_held_out_gain", lambda *given: real(*given) and (100 * waiting.pop(0), 25, 100)
    )
    fitted = fit(faulted, zone, until=1000.0)
    assert not waiting
    assert fitted.validation_gain == pytest.approx(np.mean(gains))
    assert (fitted.model.network is not None) == richer


def test_the_richer_model_expects_as_many_events_whatever_the_seed(faulted, zone):
    models = [fit(faulted, zone, until=3000.0, seed=seed).model for seed in range(4)]
    edges = np.append(faulted.days[faulted.days < 3000], 3000.0)
    totals = [Process(m, faulted).expected(edges[:-1], np.diff(edges)).sum() for m in models]
    assert np.ptp(totals) < 0.004 * np.mean(totals)


@pytest.mark.parametrize("seed", range(5))
def test_no_gain_is_claimed_on_plain_etas(make_catalog, zone, seed):
    fitted = fit(history_of(make_catalog(seed), zone), zone, until=4000.0, seed=seed)
    assert fitted.model.network is None
    assert fitted.validation_gain < 0.02


def test_faults_are_learned(fitted, faulted):
    assert total(fitted.model, faulted) > total(fitted.etas, faulted) + 0.4


def test_the_sampled_pairs_give_the_exact_rates(faulted, zone, fitted):
    evidence = gather(faulted, zone, None, 3000.0, np.random.default_rng(0))
    sampled = maximise_posterior(evidence).rates
    ratios = sampled / Process(fitted.etas, faulted).true_rates(slice(len(sampled)))
    assert ratios.mean() == pytest.approx(1, abs=0.01)
    assert ratios.std() < 0.08


def test_the_gradient_is_that_of_the_likelihood():
    rng, n = np.random.default_rng(0), 11
    offsets = rng.normal(0, 2, (2, n)).astype(np.float32)
    lags = rng.integers(400, 1100, n).astype(np.uint16)
    pairs = Pairs(np.array([0, n]), np.arange(n, dtype=np.int32), lags, *offsets, np.ones(n, "f"))
    directions = rng.normal(size=(1, 4, N_DIRECTIONS)).astype(np.float32)
    sources = Sources(np.ones(1), np.ones(1), 0.1, directions, np.full(16, 0.01))
    exposures = rng.random((1, 16))
    objective = Objective(np.ones(n), exposures, np.full(n, 0.01, "f"), LAG_DENSITIES.astype("f"))

    def assess(outputs):
        ledger = Ledger(np.full(n, 1e-30, "f"), np.full(n, 1e-5), np.zeros((1, 16)))
        for _ in range(2):
            slopes = gradients(
                np.zeros(1, int), outputs.astype("f"), sources, pairs, objective, ledger
            )
        return np.log(ledger.rates).sum() - np.vdot(ledger.weights, exposures), slopes[0]

    outputs = rng.normal(0, 0.3, (1, N_OUTPUTS))
    steps = 0.01 * np.eye(N_OUTPUTS)
    numeric = [(assess(outputs + step)[0] - assess(outputs - step)[0]) / 0.02 for step in steps]
    assert assess(outputs)[1] == pytest.approx(numeric, rel=0.02, abs=1e-3)


def test_the_date_line_changes_nothing(make_catalog, faulted, fitted):
    zone = Zone("Pacific", 0.0, 180.0, 301.0)
    history = history_of(make_catalog(faults=True, longitude=180.0), zone)
    moved = fit(history, zone, until=3000.0)
    assert total(moved.etas, history) == pytest.approx(total(fitted.etas, faulted), abs=0.005)
    assert total(moved.model, history) == pytest.approx(total(fitted.model, faulted), abs=0.03)


def test_rounded_epicentres_give_no_gain(make_catalog, zone):
    """The rates at the points of the lattice must add up to no more than the total rate."""
    catalog = make_catalog(faults=True).round({"latitude": 1, "longitude": 1})
    history = history_of(catalog, zone)
    fitted = fit(history, zone, until=3000.0)
    lattice = np.mgrid[-30:31, -30:31].reshape(2, -1) / 10
    for model in (fitted.etas, fitted.model):
        process, at = Process(model, history), history.days[-1] + 1e-3
        assert 11.12**2 * process.rate(at, *lattice).sum() < 1.05 * process.total_rate(at)[0]


def test_shared_epicentres_give_no_gain(make_catalog, zone):
    """Every third event is given the epicentre of the one before, as template matching does."""
    catalog, places = make_catalog(), ["latitude", "longitude"]
    catalog.loc[1::3, places] = catalog[places].shift().loc[1::3]
    history = history_of(catalog, zone)
    process = Process(fit(history, zone, until=3000.0).model, history)
    at, latitude, longitude = history.days[-1] + 1, history.latitudes[-1], history.longitudes[-1]
    here, beside = process.rate(at, [latitude, latitude + 0.001], [longitude, longitude])
    assert here < 1.1 * beside


def test_one_epicentre_is_modelled_in_time_alone(make_catalog):
    history = history_of(make_catalog().assign(latitude=10.0, longitude=20.0), Zone("all"))
    fitted = fit(history, Zone("all"), until=3000.0)
    scores = Process(fitted.model, history).score(3000.0, 4000.0)
    assert scores.space == pytest.approx(-np.log(fitted.model.zone.area_km2))
    assert scores.time.mean() > np.log(len(scores.rate) / 1000) - 1 + 0.2
    assert "only their times" in fitted.notes[-1]


def test_a_fit_at_a_bound_says_why(make_catalog, zone):
    catalog = make_catalog(mu=0.1)
    twice = pd.concat([catalog, catalog.assign(time=catalog["time"] + pd.Timedelta("1ms"))])
    notes = fit(history_of(twice.sort_values("time"), zone), zone, until=4000.0, richer=False).notes
    assert any("c stopped at its limit" in note and "listed twice" in note for note in notes)


def test_too_few_events_are_refused(faulted, zone):
    with pytest.raises(InputError, match=r"at least 10 events.*has 5 .*lower --mc"):
        fit(faulted, zone, until=faulted.days[5])


def test_missed_events_do_not_bias_b():
    rng = np.random.default_rng(0)
    mainshocks = 100.0 * np.arange(20)
    lags = np.append(0, np.geomspace(1e-4, 50, 1000))
    days, excess = np.add.outer(mainshocks, lags), rng.exponential(1 / np.log(10), (20, 1001))
    excess[:, 0] = 5.0
    seen = (lags == 0) | (excess > 0.5 - 0.75 * np.log10(np.maximum(lags, 1e-9)))
    assert 1 / (np.log(10) * excess[seen].mean()) < 0.75
    law = fit_magnitudes(days[seen], excess[seen], 0, floor=2.0, step=0.0)
    assert law.slopes[0] == pytest.approx(1, abs=0.1)
    hour, month = law.recorded(days[seen], excess[seen], np.array([100 + 1 / 24, 130]))
    assert hour < 0.1
    assert month == 1
