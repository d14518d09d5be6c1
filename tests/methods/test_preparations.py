"""What each preparation does."""

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif, f_regression

from tamiz.core.errors import InputError
from tamiz.methods.names import make
from tamiz.methods.preparations import principal_weights
from tamiz.methods.preparations.outliers import dixon_critical_value

pytestmark = pytest.mark.filterwarnings("error")
NAN = np.nan
every_outlier_test = pytest.mark.parametrize("name", ["iqr", "grubbs", "dixon"])
every_ranking = pytest.mark.parametrize("name", ["select-mi", "select-chi2", "select-anova"])


def test_log_restores_within_bounds_and_refuses_negatives(make_rows):
    step, rows = make("log"), make_rows([0, 1], [0, 9])
    assert np.allclose(step.prepare_rows(rows).y, [0, np.log(10)])
    assert np.allclose(step.restore(np.array([-5.0, 1e6]), rows.values), [0, 99])
    with pytest.raises(InputError, match=r"-0\.5"):
        step.prepare_rows(make_rows([0, 1], [-0.5, 9]))


def test_trim_takes_the_extremes_of_either_tail(make_rows, rng):
    y = np.r_[-50, 60, rng.normal(size=198)]
    step = make("trim")
    assert np.array_equal(step.prepare_rows(make_rows(y, y)).y, y[2:])
    assert step.changes_ == {"rows removed": 2}


def test_trim_never_leaves_a_constant_target(make_rows):
    rows = make_rows(range(100), np.r_[7, np.zeros(99)])
    assert make("trim").prepare_rows(rows) is rows


@pytest.mark.parametrize("metric", ["manhattan", "euclidean", "cosine"])
def test_dendrogram_removes_strays_and_keeps_groups(metric, make_rows, rng):
    centres = np.repeat([[0, 0, 9], [9, 0, 0], [0, 9, 0]], [2, 100, 98], axis=0)
    rows = make_rows(centres + rng.normal(0, 0.1, (200, 3)), np.ones(200))
    after = make("dendrogram", metric=metric).prepare_rows(rows)
    assert np.array_equal(after.values, rows.values[2:])


def test_dendrogram_examines_every_row_of_a_large_table(make_rows, rng):
    values = np.r_[rng.normal(size=4499), 50]
    after = make("dendrogram").prepare_rows(make_rows(values, np.ones(4500)))
    assert len(after) == 4455
    assert after.values.max() < 50


@every_outlier_test
def test_outlying_inputs_go_missing_and_outlying_targets_go(name, make_rows, rng):
    values, y = rng.uniform(10, 20, (40, 2)), rng.uniform(10, 20, 40)
    values[[0, 1], 0], values[2, 1], y[3] = [500, 510], -300, 900
    step = make(name)
    after = step.prepare_rows(make_rows(values, y))
    assert step.changes_ == {"rows removed": 1, "cells made missing": 3}
    assert np.array_equal(after.y, np.delete(y, 3))
    assert np.isnan(step.transform_rows(np.array([[400, 20.5]]))).tolist() == [[True, False]]


@every_outlier_test
def test_mostly_zero_columns_keep_their_values(name, make_rows):
    sparse = np.r_[np.zeros(50), np.linspace(100, 120, 9), 9000]
    after = make(name).prepare_rows(make_rows(np.c_[sparse, sparse > 115], np.arange(60)))
    assert np.argwhere(np.isnan(after.values)).tolist() == [[59, 0]]


@pytest.mark.parametrize("name", ["grubbs", "dixon"])
@pytest.mark.parametrize("n_rows", [8, 40])
def test_false_alarms_are_near_alpha(name, n_rows, make_rows, rng):
    after = make(name).prepare_rows(make_rows(rng.normal(size=(n_rows, 1500)), range(n_rows)))
    assert 0.03 < np.isnan(after.values).any(axis=0).mean() < 0.075


@pytest.mark.parametrize(("n", "printed"), [(5, 0.710), (7, 0.568), (10, 0.534), (20, 0.491)])
def test_dixon_critical_values_match_the_printed_table(n, printed):
    assert dixon_critical_value(n, 0.05) == pytest.approx(printed, abs=0.007)


def test_mute_and_zeros(make_rows):
    rows = make_rows([[0, 0, 0], [0, 1, 0], [0, 0, 0], [5, 1, 1]], range(4), [0, 0, 2])
    emptied = make("zero-missing").prepare_rows(rows)
    assert np.isnan(emptied.values).sum(axis=0).tolist() == [3, 0, 0]
    assert np.array_equal(make("mute").prepare_rows(emptied).values, rows.values[:, 1:])


def test_means_by_kind_fall_back_to_the_column(make_rows):
    rows = make_rows([[0, 2], [0, 4], [1, 12], [2, NAN], [NAN, 2]], range(5), [4, 0])
    new = np.array([[0, NAN], [1, NAN], [2, NAN], [3, NAN], [NAN, NAN]])
    by_kind, overall = make("impute-kind", kind=0), make("impute-mean")
    by_kind.prepare_rows(rows)
    overall.prepare_rows(rows)
    assert by_kind.transform_rows(new)[:, 1].tolist() == [3, 12, 5, 5, 5]
    assert overall.transform_rows(new)[-1].tolist() == [0, 5]
    assert overall.changes_ == {"cells filled": 2}


def test_regression_fills_from_inputs_and_never_from_the_target(make_rows, rng):
    values = rng.uniform(size=(40, 6))
    values[:, 0] = truth = 3 * values[:, 1] + 1
    values[:4, 0] = NAN
    filled = make("impute-regression").prepare_rows(make_rows(values, truth)).values
    assert np.allclose(filled[:4, 0], truth[:4].clip(truth[4:].min(), truth[4:].max()))
    blind = make("impute-regression").prepare_rows(make_rows(values, np.zeros(40))).values
    assert np.array_equal(filled, blind)


def test_per_size_with_unrecorded_sizes(make_rows):
    sizes = np.array([1, 2, 3, 4, 5, 0, NAN])
    step = make("per-size", size=1)
    after = step.prepare_rows(make_rows(np.c_[2 * sizes, sizes], np.r_[7 * sizes[:5], 1, 1]))
    assert after.values.tolist() == [[2, size] for size in range(1, 6)]
    assert after.y.tolist() == [7] * 5
    new = np.array([[12.0, 6], [12, 0], [12, NAN]])
    assert step.transform_rows(new)[:, 0].tolist() == [2, 4, 4]
    assert step.restore(np.full(3, 7.0), new).tolist() == [42, 21, 21]


def test_scalings_leave_labels_and_holes(make_rows):
    rows = make_rows([[2, 2], [6, 1], [NAN, 1]], range(3), [0, 3])
    for name, expected in [("min-max", [0, 1, NAN]), ("z-score", [-1, 1, NAN])]:
        after = make(name).prepare_rows(rows).values
        assert np.array_equal(after, np.c_[expected, [2, 1, 1]], equal_nan=True)


@every_ranking
@pytest.mark.parametrize("n_classes", [0, 2])
def test_rankings_find_the_signal_and_not_an_identifier(name, n_classes, make_rows, rng):
    values = np.c_[np.arange(300), rng.normal(size=(300, 2)), rng.integers(3, size=(300, 2))]
    y = values[:, 2] + 2 * (values[:, 4] == 1) + rng.normal(0, 0.3, 300)
    values[rng.random(values.shape) < 0.1] = NAN
    step = make(name, k=2)
    step.prepare_rows(make_rows(values, y > 0.5 if n_classes else y, [300, 0, 0, 3, 3], n_classes))
    assert step.kept_.tolist() == [2, 4]


def test_scores_agree_with_scikit_learn_and_scipy(make_rows, rng):
    values, y = rng.integers(3, size=(90, 2)), rng.integers(3, size=90)
    for n_classes, reference in [(0, f_regression), (3, f_classif)]:
        step = make("select-anova")
        step.prepare_rows(make_rows(values, y, None, n_classes))
        assert np.allclose([step.scores_, step.p_values_], reference(values, y))
    step = make("select-chi2")
    step.prepare_rows(make_rows(values, y, [3, 3], 3))
    table = stats.contingency.crosstab(values[:, 0], y).count
    assert step.scores_[0] == pytest.approx(stats.chi2_contingency(table).statistic)


def test_mutual_information_sees_a_curve(make_rows, rng):
    values = rng.uniform(-1, 1, (60, 8))
    step = make("select-mi", k=1)
    step.prepare_rows(make_rows(values, values[:, 5] ** 2))
    assert step.kept_.tolist() == [5]


@pytest.mark.parametrize("variance", [0.9, "elbow"])
def test_components_count_the_hidden_factors(variance, make_rows, rng):
    values = np.repeat(rng.normal(size=(200, 2)), 4, axis=1) + rng.normal(0, 0.1, (200, 8))
    values[rng.random(values.shape) < 0.02] = NAN
    after = make("pca", variance=variance).prepare_rows(
        make_rows(values * 10.0 ** np.arange(8), range(200))
    )
    assert after.values.shape == (200, 2)
    assert np.corrcoef(after.values.T)[0, 1] == pytest.approx(0, abs=1e-9)


def test_loadings_favour_the_columns_of_the_leading_component(make_rows, rng):
    values = rng.normal(size=(200, 5))
    values[:, 2:] += 3 * rng.normal(size=(200, 1))
    loadings = principal_weights(values, 0.5)
    assert np.allclose([loadings.shares.sum(), loadings.weights.sum()], 1)
    step = make("select-loadings", variance=0.5)
    step.prepare_rows(make_rows(values, range(200)))
    assert step.kept_.tolist() == [2, 3, 4]
