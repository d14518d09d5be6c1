import numpy as np
import pytest

from tamiz.seismic.completeness import BValue
from tamiz.seismic.features.completeness import magnitude_step


def b_value(*arguments):
    return BValue.of(*arguments).b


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
