import numpy as np
import pytest

from tamiz.evaluation import splits
from tamiz.evaluation.metrics import Truth
from tamiz.evaluation.verdict import Difference, Evidence, paired_difference, verdicts


def test_thirds_are_stratified_and_cover_every_row():
    y = np.r_[np.ones(30, int), np.zeros(270, int)]
    masks = splits.random_tests(300, 3, np.random.default_rng(0), strata=y)
    assert [(mask.sum(), y[mask].sum()) for mask in masks] == [(100, 10)] * 3
    assert (np.sum(masks, axis=0) == 1).all()


@pytest.mark.parametrize("share", [0.3, 0.5, 0.7, 0.9])
def test_the_training_share_is_kept(share):
    (mask,) = splits.random_tests(1000, 1, np.random.default_rng(0), share=share)
    assert mask.mean() == pytest.approx(1 - share, abs=0.002)


def test_groups_stay_whole():
    rng = np.random.default_rng(0)
    groups = rng.integers(20, size=200)
    (mask,) = splits.random_tests(200, 1, rng, groups=groups)
    assert not set(groups[mask]) & set(groups[~mask])
    for fold in splits.random_folds(0, np.flatnonzero(~mask), 5, rng, groups=groups):
        assert not set(groups[fold.train]) & set(groups[fold.held])


def test_no_label_window_crosses_a_cut():
    times = np.arange(300.0)
    folds = splits.time_folds(times, 200, np.arange(300) % 2, horizon=5)
    assert [fold.part for fold in folds] == ["validation"] * 3 + ["test"]
    for fold in folds:
        assert times[fold.train].max() + 5 < times[fold.held].min()
    assert times[folds[2].held].max() + 5 < 200
    assert list(folds[3].held) == list(range(200, 300))


def test_windows_are_merged_until_they_hold_both_classes():
    y = np.isin(np.arange(300), [10, 130, 250]).astype(int)
    (validation, _) = splits.time_folds(np.arange(300.0), 200, y)
    assert (validation.held.min(), validation.held.max()) == (80, 199)


def test_one_burst_is_too_few():
    y = (np.arange(400) >= 250).astype(int)
    assert Evidence.of(y, 2, np.arange(400) // 10, in_time=True).n_blocks == 1
    blocks = np.r_[np.zeros(300, int), np.arange(1, 13), np.arange(1, 13)]
    dominated = Evidence.of(np.arange(324) < 312, 2, blocks, in_time=False)
    assert dominated.n_blocks == 12
    assert dominated.too_few


def test_holm_widens_intervals_for_several_data_sets():
    borderline, clear, none = (Difference(v, 1.0, Evidence(1000, 0.01)) for v in (2.1, 5.0, 0.0))
    assert verdicts([borderline])[0][0] == "beats_baseline"
    judged = verdicts([borderline, clear, none, Difference(9.0, 1.0, Evidence(5, 0.2))])
    assert [v for v, _ in judged] == ["no_better", "beats_baseline", "no_better", "too_few"]
    assert judged[0][1][0] < 0


def test_intervals_cover_zero_when_rows_come_in_blocks():
    rng, claims = np.random.default_rng(0), 0
    blocks = np.repeat(np.arange(15), 10)
    for seed in range(200):
        y = rng.normal(size=15)[blocks]
        guesses = rng.normal(size=(2, 15))[:, blocks]
        evidence = Evidence.of(y, 0, blocks, in_time=False)
        difference = paired_difference(
            Truth(y, 0), "mae", guesses, guesses,
            blocks=blocks, splits=np.zeros(150), evidence=evidence, seed=seed,
        )  # fmt: skip
        claims += verdicts([difference])[0][0] == "beats_baseline"
    assert claims <= 10
