"""What each standard learner does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import tamiz
from tamiz.core.encoding import MAX_INDICATORS, encode
from tamiz.core.errors import InputError
from tamiz.methods.fitting import NOT_CONVERGED
from tamiz.methods.names import make

pytestmark = pytest.mark.filterwarnings("error")


def regressor(name, **parameters):
    return make(name, "regression", **parameters)


def test_encoder_fills_from_training_rows(make_rows):
    rows = make_rows([[1, 0], [3, 1], [np.nan, 2], [np.nan, 2]], range(4), [0, 4])
    encoder, _ = encode(rows)
    new = encoder.transform(np.array([[np.nan, np.nan], [5, 3]]))
    assert new.tolist() == [[0, 0.25, 0.25, 0.5], [3, 0, 0, 0]]


def test_identifiers_do_not_widen_the_matrix(make_rows):
    assert encode(make_rows(range(500), range(500), [500]))[1].shape == (500, MAX_INDICATORS)


def test_constants():
    X, y = np.zeros((4, 1)), [1.0, 2.0, 4.0, 13.0]
    assert regressor("constant").fit(X, y).predict(X)[0] == 5
    assert regressor("constant", strategy="median").fit(X, y).predict(X)[0] == 3
    assert make("constant").fit(X, list("abbc")).predict(X)[0] == "b"


def test_size_ratio_ignores_unrecorded_sizes():
    frame = pd.DataFrame({"other": 1.0, "area": [10, 30, 0, np.nan]})
    model = make("size-ratio", size="area").fit(frame, [20, 60, 999, 999])
    assert model.predict(frame).tolist() == [20, 60, 40, 40]


def test_linear_is_least_squares_until_rows_are_few(rng):
    X, y = rng.normal(size=(40, 30)), rng.normal(size=40)
    narrow = X[:, :3]
    expected = LinearRegression().fit(narrow, y).predict(narrow)
    assert np.allclose(make("linear").fit(narrow, y).predict(narrow), expected)
    wide = make("linear").fit(X, y)
    assert "ridge" in wide.notes_[0]
    new, noises = rng.normal(size=(200, 30)), rng.normal(size=(10, 40))
    ridge, plain = (
        np.mean([make("linear", alpha=alpha).fit(X, noise).predict(new).std() for noise in noises])
        for alpha in (None, 0)
    )
    assert ridge < plain / 2
    assert not hasattr(wide.fit(narrow, y), "notes_")


@pytest.mark.parametrize(
    ("kernel", "n_rows"),
    [("rbf", 100), ("rbf", 1500), ("linear", 100), ("poly", 100), ("sigmoid", 100)],
)
def test_svr_predicts_as_libsvm_does(kernel, n_rows, rng):
    X = StandardScaler().fit_transform(rng.normal(size=(n_rows, 4)))
    y = StandardScaler().fit_transform(X[:, :1] ** 2 + rng.normal(size=(n_rows, 1)))[:, 0]
    new = 2 * rng.normal(size=(300, 4))
    expected = SVR(kernel=kernel).fit(X, y).predict(new)
    assert np.allclose(regressor("svm", kernel=kernel).fit(X, y).predict(new), expected, atol=0.02)


def test_a_hard_svm_stops_and_says_so(rng):
    X, y = rng.normal(size=(200, 10)), rng.normal(size=200)
    model = regressor("svm", kernel="linear", C=1000).fit(X, y)
    assert NOT_CONVERGED in model.notes_
    assert model.n_iter_ <= 20_000
    assert model.C_ < 1000
    assert np.abs(model.predict(X) - y).mean() < np.abs(y - np.median(y)).mean()


def test_a_sampled_svm_keeps_every_class(rng):
    X, y = rng.normal(size=(300, 2)), np.r_[2, np.arange(299) % 2]
    model = make("svm", max_rows=20).fit(X, y)
    assert "sample" in model.notes_[0]
    assert model.predict_proba(X).shape == (300, 3)


def test_naive_bayes_counts_labels_and_skips_holes(rng):
    codes, y = rng.integers(3, size=(60, 2)), np.arange(60) % 2
    frame = pd.DataFrame(codes).astype("category")
    model = make("naive-bayes").fit(frame, y)
    assert np.allclose(
        model.predict_proba(frame), CategoricalNB().fit(codes, y).predict_proba(codes)
    )
    frame[1] = np.nan
    expected = CategoricalNB().fit(codes[:, :1], y).predict_proba(codes[:, :1])
    assert np.allclose(model.predict_proba(frame), expected)


@pytest.mark.parametrize("k", [1, 3, 100])
def test_neighbours_agree_with_an_exhaustive_search(k, make_rows, rng):
    def table(n):
        values = np.column_stack([rng.integers(5, size=(n, 2)), rng.integers(3, size=(n, 2))])
        return np.where(rng.random((n, 4)) < 0.15, np.nan, values)

    rows, new = make_rows(table(80), rng.normal(size=80), [0, 0, 3, 3]), table(50)
    gaps = new[:, None] - rows.values
    distance = np.nan_to_num(gaps[..., :2] / 4, nan=1) ** 2 + (gaps[..., 2:] != 0)
    distance = distance.sum(axis=2)
    votes = distance <= np.sort(distance)[:, [min(k, 80) - 1]]
    predicted = regressor("knn", n_neighbors=k).fit_rows(rows).predict_rows(new)
    assert np.allclose(predicted, votes @ rows.y / votes.sum(axis=1))


@pytest.mark.parametrize("name", ["mlp", "rbf-network"])
def test_networks_learn_a_curve_from_forty_rows(name, rng):
    X = rng.uniform(-2, 2, size=(240, 2))
    y = X[:, 0] ** 2 + rng.normal(0, 0.1, 240)
    assert regressor(name).fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.8


def test_a_large_table_is_learnt_in_batches(rng):
    X = rng.normal(size=(2100, 2))
    assert make("mlp", max_iter=20).fit(X, X[:, 0] > 0).score(X, X[:, 0] > 0) > 0.95


@pytest.mark.parametrize("name", ["bagging", "adaboost-r2", "additive-regression"])
@pytest.mark.parametrize("member", ["m5p", regressor("knn"), KNeighborsRegressor(), SVR()])
def test_any_member_learns_from_labels_and_holes(name, member, rng):
    frame = pd.DataFrame({"site": rng.choice(list("abc"), 90), "dose": rng.random(90)})
    y = 5.0 * (frame["site"] == "b") + frame["dose"]
    frame.loc[::9, "dose"] = np.nan
    assert regressor(name, estimator=member, n_estimators=15).fit(frame, y).score(frame, y) > 0.9


def test_labels_stay_labels_inside_an_ensemble(make_rows):
    rows = make_rows(np.arange(30) % 3, np.arange(30) % 3 == 1, [3])
    model = regressor("bagging", estimator="linear").fit_rows(rows)
    assert np.allclose(model.predict_rows(rows.values), rows.y)


def test_additive_regression_adds_shrunken_fits(rng):
    X = rng.normal(size=(30, 2))
    y = X[:, 0] - X[:, 0].mean()
    model = make("additive-regression", estimator="linear", n_estimators=2, learning_rate=0.5)
    assert np.allclose(model.fit(X, y).predict(X), 0.75 * y)


def test_adaboost_predicts_the_weighted_median(rng):
    X = rng.normal(size=(100, 2))
    model = make("adaboost-r2", estimator="linear").fit(X, X[:, 0] + rng.normal(size=100))
    each = np.array([member.predict_rows(X) for member in model.estimators_])
    assert len(each) > 2
    median = np.quantile(each, 0.5, axis=0, weights=model.estimator_weights_, method="inverted_cdf")
    assert np.array_equal(model.predict(X), median)


def test_stacking_is_not_fooled_by_a_member_that_memorises(rng):
    X = rng.normal(size=(600, 5))
    y = X[:, 0] + rng.normal(size=600)
    stacked, voted = (
        regressor(name, estimators=["knn", "linear"]).fit(X[:300], y[:300]).score(X[300:], y[300:])
        for name in ("stacking", "voting")
    )
    assert stacked > voted + 0.05


def test_a_classifier_without_probabilities_casts_a_whole_vote():
    X, y = np.array([[0.0], [1], [8], [9]]), list("aabb")
    model = make("voting", estimators=["constant", ("ridge", RidgeClassifier())]).fit(X, y)
    assert model.predict_proba(X)[:, 1].tolist() == [0.25, 0.25, 0.75, 0.75]


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("bagging", {"estimator": "c45"}, "does not do regression"),
        ("bagging", {"estimator": "log"}, "cannot be a member"),
        ("voting", {"estimators": "m5p"}, "list of learners"),
        ("svm", {"kernel": "cubic"}, "kernel='cubic'"),
        ("svm", {"max_iter": -1}, "max_iter=-1"),
        ("knn", {"n_neighbors": 0}, "n_neighbors=0"),
        ("constant", {"strategy": "mode"}, "strategy='mode'"),
        ("size-ratio", {"size": "area"}, "size='area'"),
    ],
)
def test_bad_parameters_are_explained(name, parameters, message):
    with pytest.raises(InputError, match=message):
        regressor(name, **parameters).fit(np.eye(3), [1, 2, 3])


@pytest.mark.parametrize("dataset", ["breast-cancer", "credit-g", "soybean", "vehicle", "vote"])
@pytest.mark.parametrize(("name", "in_weka"), [("naive-bayes", "NaiveBayes"), ("knn", "IBk")])
def test_accuracy_is_near_that_of_weka(name, in_weka, dataset, shared):
    summary = pd.read_csv(shared / "reference/weka/summary.csv").set_index("learner").loc[in_weka]
    frame = tamiz.read_table(shared / f"data/arff/classification/{dataset}.arff")
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    accuracy = make(name).fit(X[::2], y[::2]).score(X[1::2], y[1::2])
    assert accuracy == pytest.approx(summary.set_index("dataset").accuracy[dataset], abs=0.02)
