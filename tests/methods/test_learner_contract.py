"""What every standard learner promises."""

import numpy as np
import pytest
from sklearn.base import is_classifier
from sklearn.utils.estimator_checks import check_estimator

from tamiz.methods.names import METHODS, make, names_of

CASES = [
    (name, task)
    for name in [*names_of("standard"), "bagging"]
    for task, path in [
        ("classification", METHODS[name].classifier),
        ("regression", METHODS[name].regressor),
    ]
    if path and path.startswith("methods.standard")
]
every_learner = pytest.mark.parametrize(("name", "task"), CASES)

RANDOM = "random draws depend on the number of rows"
SIZED = "defaults depend on the number of rows"
WEIGHTS_ARE_NOT_REPEATS = {
    "linear": "leave-one-out leaves out a whole row, but only one of its repeats",
    "svm": "the solver stops at a tolerance",
    "linear-svm": "the solver stops at a tolerance",
    "mlp": SIZED,
    **dict.fromkeys(["lightgbm", "discriminant", "tuned-svm", "gaussian-process"], SIZED),
    "extra-trees": RANDOM,
    "gradient-boosting": SIZED,
    "rbf-network": RANDOM,
    "random-forest": RANDOM,
    "bagging": RANDOM,
    "adaboost-r2": RANDOM,
    "additive-regression": RANDOM,
    "stacking": RANDOM,
    "voting": RANDOM,
}


def quick(name, task):
    learner = make(name, task)
    if "n_estimators" in learner.get_params():
        learner.set_params(n_estimators=5)
    if "learning_rate" in learner.get_params():
        learner.set_params(learning_rate=0.5)
    return learner


def outputs(learner, values):
    return learner.proba_rows(values) if is_classifier(learner) else learner.predict_rows(values)


@every_learner
def test_scikit_learn_checks(name, task):
    reason = WEIGHTS_ARE_NOT_REPEATS.get(name)
    expected = {"check_sample_weight_equivalence_on_dense_data": reason} if reason else {}
    check_estimator(quick(name, task), expected_failed_checks=expected, on_skip=None)


@every_learner
@pytest.mark.filterwarnings("error")
def test_awkward_tables_give_finite_repeatable_predictions(name, task, awkward_tables):
    for title, rows in awkward_tables(4 if task == "classification" else 0).items():
        before = rows.values.copy()
        new = np.vstack([rows.values, np.full(rows.values.shape[1], np.nan)])
        learner = quick(name, task).fit_rows(rows)
        first = outputs(learner, new)
        assert np.isfinite(first).all(), title
        assert np.array_equal(first, outputs(learner.fit_rows(rows), new)), title
        assert np.array_equal(rows.values, before, equal_nan=True), title
        assert len(learner.predict_rows(new[:0])) == 0
        if rows.n_classes:
            assert first.shape == (len(new), 4)
            assert np.allclose(first.sum(axis=1), 1), title
            assert 1 not in learner.predict_rows(new), title
        if title == "constant target":
            assert np.allclose(learner.predict_rows(rows.values).mean(), 2, atol=0.5)


@every_learner
def test_units_do_not_matter(name, task, make_rows, rng):
    values = rng.gamma(3, size=(120, 3))
    y = values[:, 0] - values[:, 1] + rng.normal(0, 0.3, 120)
    n_classes = 2 if task == "classification" else 0
    # Powers of two rescale without rounding.
    units, y_unit = np.array([2.0**-27, 2.0**40, 1]), 1 if n_classes else 2.0**-27
    y = y > 0 if n_classes else y
    plain = quick(name, task).fit_rows(make_rows(values, y, None, n_classes))
    scaled = quick(name, task).fit_rows(make_rows(values * units, y * y_unit, None, n_classes))
    assert np.allclose(outputs(scaled, values * units) / y_unit, outputs(plain, values))
