from dataclasses import replace

import numpy as np
import pytest

from tamiz.core.errors import InputError
from tamiz.runs import storage
from tamiz.seismic.history import History
from tamiz.seismic.spacetime import far_field
from tamiz.seismic.spacetime.fitting import fit
from tamiz.seismic.spacetime.plane import to_degrees, to_plane
from tamiz.seismic.spacetime.process import Process, Scores
from tamiz.seismic.spacetime.timescales import remaining
from tamiz.seismic.zones import Zone


def test_the_plane_keeps_areas_and_can_be_undone():
    zone, step = Zone("north", 80.0, 179.0, 2000.0), 0.01
    latitudes, longitudes = np.array([70, 70, 70 + step]), np.array([-160, -160 + step, -160])
    points = to_plane(zone, latitudes, longitudes)
    area = (111.195 * step) ** 2 * np.cos(np.radians(70))
    assert np.linalg.det(points[1:] - points[0]) == pytest.approx(area, rel=1e-3)
    assert np.allclose(to_degrees(zone, points), [latitudes, longitudes])


def test_each_kernel_integrates_to_its_weight(model, faulted):
    process = Process(model, faulted)
    radii = np.geomspace(1e-3, 1e5, 150)
    rings = radii[:, None] * np.exp(2j * np.pi * np.arange(120) / 120)
    areas = np.repeat(radii**2 * np.log(radii[1] / radii[0]) * 2 * np.pi / 120, 120)
    for j in (0, 700, int(faulted.magnitudes.argmax())):
        kernel = process.kernels.part(np.array([j]))
        points = kernel.points + np.column_stack([rings.real.ravel(), rings.imag.ravel()])
        at = kernel.days + 0.5
        held = process.weights[j] * remaining(np.array([0.5]))[0]
        integral = areas @ kernel.rates(process.clock, np.repeat(at, len(points)), points)
        assert integral == pytest.approx(held @ process.clock.density(at)[0], rel=0.005)


def test_etas_follows_its_formula(fitted, faulted):
    etas, process = fitted.etas.etas, Process(fitted.etas, faulted)
    j = int(np.argmax(faulted.magnitudes == 3.5))
    kernel, lags = process.kernels.part(np.array([j])), np.array([0.001, 0.1, 10.0])
    rates = kernel.rates(
        process.clock, kernel.days + lags, kernel.points + np.outer([0, 2, 9], [1, 0])
    )
    size = etas.d * np.exp(etas.gamma * 0.55) + etas.least_size
    formula = (lags + etas.c) ** -etas.p * (np.array([0, 4, 81]) + size) ** (-1 - etas.rho)
    assert rates / rates[0] == pytest.approx(formula / formula[0], rel=0.04)
    assert process.weights[j].sum() == pytest.approx(etas.k * np.exp(etas.alpha * 0.55), rel=1e-5)


def test_scores_are_the_rates_and_their_integral(model, faulted):
    process = Process(model, faulted)
    scores, first = process.score(3000.0, 4000.0), process.count(3000.0)
    for i in (1, 200, len(scores.rate) - 2):
        before, day = faulted.days[first + i - 1 : first + i + 1]
        rate = process.rate(day, faulted.latitudes[first + i], faulted.longitudes[first + i])
        assert scores.rate[i] == pytest.approx(rate[0], rel=1e-4)
        lags = np.geomspace(1e-9, day - before, 3000)
        integral = np.trapezoid(process.total_rate(before + lags), lags)
        assert scores.expected[i] == pytest.approx(integral, rel=2e-3)
    halves = Scores.joined(
        [process.score(*ends) for ends in [(3000, 3500), (3500, 3500.001), (3500.001, 4000)]]
    )
    assert halves.time == pytest.approx(scores.time, rel=1e-4)


def test_a_field_stands_in_for_distant_events(model, faulted, monkeypatch):
    process = Process(model, faulted)
    kernels, rng = process.kernels, np.random.default_rng(0)
    times = np.sort(np.append(kernels.days[1000:], rng.uniform(kernels.days[1000], 4000, 12_000)))
    points = rng.choice(kernels.points, len(times)) + rng.normal(0, 2, (len(times), 2))
    exact = kernels.rates(process.clock, times, points)
    assert np.array_equal(far_field.summed_rates(kernels, process.clock, times, points), exact)
    monkeypatch.setattr(far_field, "_MANY_EVENTS", 1200)
    quick = far_field.summed_rates(kernels, process.clock, times, points)
    assert not np.array_equal(quick, exact)
    assert quick == pytest.approx(exact, rel=1e-3)


def test_feedback_learns_that_no_event_is_listed_just_after_another(make_catalog, zone, fitted):
    catalog = make_catalog(faults=True)
    listed = catalog[~(catalog["time"].diff().dt.total_seconds() < 128)]
    days = (history := History.of(listed, zone, 3.0, 0.1)).days[-200:]
    feedback = Process(fitted.model, history).feedback
    assert feedback.at(days + 60 / 86_400).mean() < 0.4
    assert feedback.at(days + 600 / 86_400).mean() == pytest.approx(1, abs=0.25)


def test_later_events_change_no_earlier_rate(make_catalog, zone, faulted, fitted):
    catalog = make_catalog(faults=True)
    catalog.loc[faulted.days >= 3400, ["magnitude", "latitude"]] = [6.0, 0.5]
    changed = History.of(catalog.iloc[:-50], zone, 3.0, 0.1)
    again = fit(changed, zone, until=3000.0)
    for role in ("etas", "model"):
        ours = Process(getattr(fitted, role), faulted).score(3000.0, 4000.0)
        theirs = Process(getattr(again, role), changed).score(3000.0, 4000.0)
        n = int(np.sum((faulted.days >= 3000) & (faulted.days < 3400)))
        assert np.array_equal(ours.rate[:n], theirs.rate[:n])
        assert np.array_equal(ours.total_rate[: n + 1], theirs.total_rate[: n + 1])


def test_a_larger_mainshock_gives_more_and_wider_aftershocks(model, faulted):
    counts, far = [], []
    for magnitude in (5.5, 6.5, 7.5, 9.0):
        history = replace(faulted, magnitudes=np.append(faulted.magnitudes[:-1], magnitude))
        process = Process(model, history)
        counts.append(process.expected(faulted.days[-1], 7)[0])
        far.append(1 / process.kernels.shapes[-1, 0, 5])
    assert np.all(np.diff(np.log(counts)) > 1)
    assert np.all(np.diff(far) > 0)


def test_a_stored_network_of_the_wrong_shape_is_refused(fitted, tmp_path):
    network = fitted.model.network._replace(first=fitted.model.network.first[:5])
    (tmp_path / "model.zip").write_bytes(storage.dumps(replace(fitted.model, network=network)))
    with pytest.raises(InputError, match="wrong shape"):
        storage.load(tmp_path / "model.zip")


def test_a_stored_model_gives_the_same_rates(model, faulted, tmp_path):
    (tmp_path / "model.zip").write_bytes(storage.dumps(model))
    loaded = storage.load(tmp_path / "model.zip")
    assert Process(loaded, faulted).rate(3500, 0.7, 1) == Process(model, faulted).rate(3500, 0.7, 1)
