import numpy as np
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.features.indicators import ORIGINAL, indicators
from tamiz.seismic.features.labels import event_times


@pytest.fixture
def history(history_of):
    rng = np.random.default_rng(3)
    return history_of(
        np.cumsum(rng.exponential(0.7, 160)), (2.95 + rng.exponential(0.5, 160)).round(1)
    )


def by_the_definitions(days, magnitudes, now):
    def b_ending(lag):
        return np.log10(np.e) / (magnitudes[: len(magnitudes) - lag][-50:].mean() - 2.95)

    t, m = days[-50:], magnitudes[-50:]
    log_n = np.log10([(m >= each).sum() for each in m])
    slope, a = np.polyfit(m, log_n, 1)
    gaps = np.diff(t[(m >= 3.5) & (m <= 4.5)])
    return {
        **{f"x{i + 1}": b_ending(4 * i) - b_ending(4 * i + 4) for i in range(5)},
        "x6": max(magnitudes[days > now - 7], default=2.95),
        "log_x7": np.log10(10 ** (-b_ending(0) * (6 - 3))),
        "log_T": np.log10(t[-1] - t[0]),
        "mean_magnitude": m.mean(),
        "log_energy_rate": np.log10(np.sqrt(10 ** (11.8 + 1.5 * m)).sum() / (t[-1] - t[0])),
        "b": -slope,
        "a": a,
        "eta": ((log_n - a - slope * m) ** 2).sum() / 49,
        "magnitude_deficit": m.max() + a / slope,
        "log_mu": np.log10(gaps.mean()),
        "c": gaps.std() / gaps.mean(),
    }


def test_the_16_follow_their_definitions(history):
    times = np.append(event_times(history), history.days[-1] + np.array([30, 3]))
    table = indicators(history, times, 4.5, extra=False)
    assert tuple(table) == ORIGINAL
    assert len(ORIGINAL) == 16
    for row, now in enumerate(times):
        seen = history.days <= now
        expected = by_the_definitions(history.days[seen], history.magnitudes[seen], now)
        assert table.iloc[row].to_dict() == pytest.approx(expected, abs=1e-9)


def test_the_extra_indicators_follow_their_definitions(history):
    now = history.days[-1] + 0.2
    row = indicators(history, np.array([now]), 4.5).iloc[0]
    ago = now - history.days
    omori_sum = (10 ** (0.8 * (history.magnitudes - 3)) * (ago + 0.1) ** -1.1).sum()
    assert 10 ** row["log_omori_0.1d"] == pytest.approx(omori_sum, rel=2e-3)
    assert 10 ** row["log_count_30d"] == pytest.approx(1 + (ago < 30).sum())
    since = ago[history.magnitudes >= 4.5].min()
    assert 10 ** row["log_days_since_target"] == pytest.approx(since, abs=1e-3)


def test_b_positive_recovers_b(history_of):
    magnitudes = (2.95 + np.random.default_rng(0).exponential(1 / np.log(10), 20_000)).round(1)
    history = history_of(np.arange(20_000), magnitudes)
    table = indicators(history, event_times(history), 5.0)
    assert table["b_positive"].mean() == pytest.approx(1.0, abs=0.04)


def test_the_characteristic_band_is_a_setting(history):
    row = indicators(history, history.days[-1:], 4.5, characteristic_band=(0, 9)).iloc[0]
    assert 10 ** row["log_mu"] == pytest.approx(np.diff(history.days[-50:]).mean())


def test_later_events_change_no_earlier_row(history, history_of):
    shorter = history_of(history.days[:110], history.magnitudes[:110])
    earlier = indicators(shorter, event_times(shorter), 4.5)
    assert indicators(history, event_times(history), 4.5).iloc[: len(earlier)].equals(earlier)


@pytest.mark.parametrize(("magnitude", "delta_m"), [(3.0, 0.0), (3.0, 0.1), (3.7, 0.1)])
def test_equal_times_and_magnitudes_give_finite_values(history_of, magnitude, delta_m):
    history = history_of(np.zeros(80), np.full(80, magnitude), delta_m=delta_m)
    assert np.isfinite(indicators(history, np.array([0.0, 5000.0]), 5.0).to_numpy()).all()


def test_a_time_before_the_70th_event_is_refused(history):
    with pytest.raises(InputError, match="need 70 earlier events"):
        indicators(history, history.days[68:], 4.5)
