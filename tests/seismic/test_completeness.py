import numpy as np
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.features.completeness import (
    b_value,
    completeness_notice,
    estimate_mc,
    magnitude_step,
)


def draw(n, floor, b=1.0, seed=0):
    return floor + np.random.default_rng(seed).exponential(1 / (b * np.log(10)), n)


@pytest.mark.parametrize("step", [0.5, 0.1, 0.01])
def test_the_step_is_found_in_single_precision_too(step):
    rounded = np.round(draw(2000, 3) / step) * step
    assert magnitude_step(rounded) == step
    assert magnitude_step(rounded.astype(np.float32).astype(float)) == step


def test_the_step_of_unrounded_and_mixed_magnitudes():
    exact = draw(2000, 3)
    assert magnitude_step(exact) == 0
    assert magnitude_step(np.append(exact[:1900].round(1), exact[1900:].round(2))) == 0.1
    assert magnitude_step(np.append(exact[:500].round(1), exact[500:].round(2))) == 0.01


@pytest.mark.parametrize("b", [0.8, 1.0, 1.3])
def test_b_is_recovered(b):
    exact = draw(100_000, 2.5, b)
    assert b_value(exact, 3.0, 0.0) == pytest.approx(b, rel=0.03)
    assert b_value(exact.round(1), 3.0, 0.1) == pytest.approx(b, rel=0.03)


def test_b_is_the_same_for_any_mc_that_keeps_the_same_bins():
    rounded = draw(5000, 2.5).round(1)
    assert b_value(rounded, 3.03, 0.1) == b_value(rounded, 3.0, 0.1)


def test_b_is_undefined_without_events_above_mc():
    assert np.isnan(b_value(np.array([2.0, 2.1]), 3.0, 0.1))


def test_a_catalog_cut_at_a_threshold_is_complete_from_it():
    days, magnitudes = np.arange(2000.0), draw(2000, 4.45).round(1)
    assert estimate_mc(days, magnitudes) == 4.5
    assert completeness_notice(days, magnitudes, 4.5) is None


def test_mc_lies_where_a_gradual_loss_of_small_events_ends():
    exact = draw(60_000, 1.0)
    recorded = exact[exact > np.random.default_rng(1).normal(2.0, 0.1, len(exact))].round(1)
    assert 2.1 <= estimate_mc(np.arange(len(recorded), dtype=float), recorded) <= 2.3


def test_mc_follows_the_least_complete_years_and_says_so():
    days, magnitudes = np.linspace(0, 6000, 60_000), draw(60_000, 2.45).round(1)
    kept = (days < 3000) | (magnitudes >= 4)
    days, magnitudes = days[kept], magnitudes[kept]
    mc = estimate_mc(days, magnitudes)
    assert 4.0 <= mc <= 4.1
    assert "holds throughout" in completeness_notice(days, magnitudes, mc)
    assert "changes in recording" in completeness_notice(days, magnitudes, 2.5)


def test_mc_of_one_event_and_of_none():
    assert estimate_mc(np.zeros(1), np.array([4.2])) == 4.2
    with pytest.raises(InputError, match="no events"):
        estimate_mc(np.empty(0), np.empty(0))
