from itertools import combinations

import numpy as np
import pytest

from tamiz.evaluation.bootstrap import corrected_gain
from tamiz.evaluation.global_ensemble import ValidationAlarms, best_third, global_ensemble
from tamiz.evaluation.goal import UNMET, Goal, best_threshold
from tamiz.evaluation.metrics import Truth
from tamiz.evaluation.search import Search


def experts(n_models, n_rows, seed, hit=0.9, false=0.35):
    rng = np.random.default_rng(seed)
    y = (rng.random(n_rows) < 0.15).astype(np.int64)
    return y, (rng.random((n_models, n_rows)) < np.where(y, hit, false)).astype(np.int16)


def search_of(y, alarms, goal=None, **options):
    return Search(goal or Goal("balanced_accuracy"), Truth(y, 2), alarms, alarms, **options)


def balanced(y, alarm):
    return (alarm[y == 1].mean() + 1 - alarm[y == 0].mean()) / 2


@pytest.mark.parametrize("seed", range(4))
def test_the_best_intersection_is_found(seed):
    y, alarms = experts(7, 300, seed)
    teams = [list(team) for size in range(2, 8) for team in combinations(range(7), size)]
    vote, merit = search_of(y, alarms).finalists()[1]
    assert merit == pytest.approx(max(balanced(y, alarms[team].min(axis=0)) for team in teams))
    assert merit == pytest.approx(balanced(y, vote.cast(alarms, alarms)[0]))


def test_a_mixture_of_independent_experts_beats_each():
    y, alarms = experts(9, 2000, 0, hit=0.7, false=0.3)
    vote, merit = search_of(y, alarms).best()
    assert vote.kind == "mixture"
    assert merit == pytest.approx(balanced(y, vote.cast(alarms, alarms)[0]))
    assert merit > 0.85


def test_min_ppv_is_met_or_marked_unmet():
    y, alarms = experts(8, 1000, 1)
    vote, merit = search_of(y, alarms, Goal("balanced_accuracy", 0.95)).best()
    assert merit > UNMET
    assert y[vote.cast(alarms, alarms)[0] == 1].mean() >= 0.95
    assert search_of(y, alarms[:1], Goal("balanced_accuracy", 0.95)).best()[1] <= UNMET


def test_many_alarms_on_one_earthquake_do_not_win_on_ppv():
    y = np.r_[np.ones(30, int), np.zeros(70, int)]
    events = np.r_[np.zeros(20, int), np.arange(1, 11), np.full(70, -1)]
    lucky, steady = np.arange(100) < 20, (np.arange(100) >= 20) & (np.arange(100) < 35)
    alarms = np.array([lucky, steady], dtype=np.int16)
    assert search_of(y, alarms, Goal("ppv"), events=events).best()[0].members == (1,)


def test_the_threshold_is_the_best_of_all():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=120)
    confidence = (y + 2 * rng.random(120)).round(1)
    threshold, merit = best_threshold(Goal("balanced_accuracy"), confidence, y)
    assert merit == pytest.approx(max(balanced(y, confidence >= level) for level in confidence))
    assert merit == pytest.approx(balanced(y, confidence > threshold))


def gain_over_silence(y, alarms):
    silent = search_of(y, np.zeros((1, len(y)), np.int16), votes=False)
    return corrected_gain(search_of(y, alarms), silent, np.arange(len(y)), seed=0)


def test_the_luck_of_462_useless_models_is_corrected():
    trials = [experts(462, 200, seed, hit=0.4, false=0.4) for seed in range(10)]
    gains = [gain_over_silence(*trial) for trial in trials]
    assert np.mean([search_of(*trial).best()[1] for trial in trials]) > 0.7
    assert abs(np.mean([gain.median for gain in gains])) < 0.03
    assert all(gain.lower < 0 for gain in gains)


def test_independent_rows_give_one_model_its_usual_interval():
    y, alarms = experts(1, 2000, 0)
    gain = gain_over_silence(y, alarms).for_all_rows()
    error = np.sqrt(sum(alarms[0, y == k].var() / (y == k).sum() for k in (0, 1))) / 2
    assert gain.upper - gain.lower == pytest.approx(2 * 1.96 * error, rel=0.12)


def test_a_real_gain_survives_the_correction():
    assert gain_over_silence(*experts(20, 400, 0)).lower > 0.2


def test_the_published_cuts_of_the_rank_scale():
    for count, cut in ((320, 213.3), (55, 36.67)):
        higher_is_better = np.array([cut + 0.1, cut + 1, cut + 2, cut - 0.1, *[1] * (count - 4)])
        assert set(best_third(count + 1 - higher_is_better)) == {0, 1, 2}


def test_the_global_ensemble_joins_the_useful_models():
    trials = []
    for seed in range(3):
        y, useful = experts(4, 600, seed, hit=0.98)
        _, useless = experts(8, 600, seed + 10)
        trials.append(ValidationAlarms(Truth(y, 2), np.vstack([useless, useful]), None))
    team, rounds = global_ensemble(trials)
    assert len(team) > 1
    assert set(team) <= {8, 9, 10, 11}
    assert rounds[1]["overall"] > rounds[0]["overall"]
