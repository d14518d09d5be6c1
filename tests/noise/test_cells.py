import numpy as np
import pytest

from tamiz.studies.noise.cells import CellNoise, onsets
from tamiz.studies.noise.copies import NoisyCopies, losses

LAYOUT_AXES = {"rows": 2, "columns": 1, "matrix": (1, 2)}
NUMERIC = np.zeros(4, dtype=int)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("layout", LAYOUT_AXES)
@pytest.mark.parametrize("level", [0, 10, 50, 100])
def test_a_whole_number_of_cells_is_struck_exactly(layout, level, rng):
    changeable = np.ones((5, 30, 20), dtype=bool)
    struck, axis = onsets(changeable, layout, rng) < level, LAYOUT_AXES[layout]
    assert (100 * struck.sum(axis) == level * changeable.sum(axis)).all()


@pytest.mark.parametrize("layout", LAYOUT_AXES)
def test_less_than_one_cell_is_right_on_average(layout, rng):
    struck = onsets(np.ones((20_000, 3, 4), dtype=bool), layout, rng) < 5
    assert struck.sum(LAYOUT_AXES[layout]).max() == 1
    assert struck.mean(axis=0) == pytest.approx(0.05, abs=0.006)


@pytest.mark.parametrize("layout", LAYOUT_AXES)
def test_the_share_is_of_the_cells_that_can_change(layout, rng):
    changeable, axis = rng.random((4, 30, 6)) < 0.6, LAYOUT_AXES[layout]
    struck = onsets(changeable, layout, rng) < 35
    assert not (struck & ~changeable).any()
    assert (np.abs(struck.sum(axis) - 0.35 * changeable.sum(axis)) < 1).all()


def test_the_deviation_is_the_training_range_over_alpha(rng):
    training = np.array([[0.0, 5, 1, np.nan], [8, 5, 3, np.nan]])
    noise = CellNoise.learn(training, NUMERIC, "mixed", alpha=4)
    held = rng.normal(0, 1000, (20_000, 4))
    change = noise.strike(held, rng) - held
    assert change.std(axis=0) == pytest.approx([2, 0, 0.5, 0], rel=0.02)
    assert change.mean(axis=0) == pytest.approx(0, abs=0.04)
    assert noise.columns.tolist() == [True, False, True, False]


def test_a_label_becomes_each_other_training_label_equally_often(rng):
    training = np.array([[0.0, 1], [2, 1], [3, 1], [np.nan, 1]])
    noise = CellNoise.learn(training, np.array([5, 2]), "mixed", alpha=2)
    for label, expected in [(2, [3, 0, 0, 3]), (1, [2, 0, 2, 2]), (4, [2, 0, 2, 2])]:
        struck = noise.strike(np.tile([float(label), 1], (6000, 1)), rng)
        assert np.bincount(struck[:, 0].astype(int)) / 1000 == pytest.approx(expected, abs=0.15)
        assert (struck[:, 1] == 1).all()


@pytest.mark.parametrize(
    ("kind", "changed"),
    [("mixed", [1, 1]), ("numeric", [1, 0]), ("nominal", [0, 1]), ("missing", [1, 1])],
)
def test_each_kind_changes_its_own_columns_and_missing_stays_missing(kind, changed, rng):
    values = np.array([[0.0, 0], [1, 1], [np.nan, np.nan]])
    struck = CellNoise.learn(values, np.array([0, 2]), kind, alpha=2).strike(values, rng)
    assert (struck[:2] != values[:2]).tolist() == [changed, changed]
    assert np.isnan(struck[2]).all()
    assert np.isnan(struck[:2]).any() == (kind == "missing")


def trial_of(predictors, values, y, kind="mixed", sample=5000):
    clean = losses(np.array([predict(values) for predict in predictors]), y, 0)
    return NoisyCopies(
        values, y, 0, predictors, clean, CellNoise.learn(values, NUMERIC, kind, 2), sample
    )


@pytest.mark.parametrize("layout", LAYOUT_AXES)
@pytest.mark.parametrize("sample", [10, 5000])
def test_models_are_scored_on_as_many_changed_cells_as_the_level_says(layout, sample, rng):
    def blanks(values):
        return np.isnan(values).sum(axis=1)

    values = rng.random((40, 4))
    trial = trial_of([blanks], values.copy(), np.zeros(40), "missing", sample)
    assert (trial.by_level(layout, [0, 50, 100], 3, rng) == [0, 80, 160]).all()
    assert (trial.by_column(3, rng) == 40).all()
    assert np.array_equal(trial.values, values)


def test_every_model_sees_the_same_copies_whatever_its_company(rng):
    def total(values):
        return values.sum(axis=1)

    values, y = rng.random((40, 4)), rng.random(40)
    alone, (first, second) = (
        trial_of([total] * count, values, y).by_level("rows", [0, 30], 5, np.random.default_rng(1))
        for count in (1, 2)
    )
    assert np.array_equal(first, second)
    assert np.array_equal(first, alone[0])
    assert len(np.unique(first[:, 1])) == 5
