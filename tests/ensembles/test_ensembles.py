"""The loops and their variants, watched through a member that records what it is given."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import tamiz
from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.ensembles.members import support
from tamiz.ensembles.sources import msmote_source
from tamiz.methods.names import names_of
from tamiz.trees import C45Classifier

CLASSIFIERS = names_of("imbalance-aware")
ENSEMBLES = [name for name in CLASSIFIERS if not name.endswith("-cs")]
X, Y = make_classification(200, 5, weights=[0.8], flip_y=0, class_sep=0.5, random_state=0)
N, P = np.bincount(Y)


class Recorder(C45Classifier):
    def fit_rows(self, rows, weight=None):
        self.rows_, self.weight_ = rows, weight
        return super().fit_rows(rows, weight)

    def totals(self):
        return np.bincount(self.rows_.y, self.weight_)


class FixedRule(Recorder):
    """Calls a row positive if its value is above 2."""

    def predict_rows(self, values):
        return (values[:, 0] > 2).astype(np.int64)

    def leaf_weights_rows(self, values):
        return np.where(values > 2, [0.0, 2.0], [2.0, 0.0])  # Laplace: 1/4 against 3/4


def members(name, **parameters):
    return (
        tamiz.make(name, estimator=Recorder(), random_state=0, **parameters).fit(X, Y).estimators_
    )


def on_a_line(values, y):
    return Rows(np.array(values, dtype=float)[:, None], np.zeros(1, dtype=np.int64), np.array(y), 2)


@pytest.mark.parametrize(
    "name, say, second_weights",
    [
        # The rule is wrong on the third row only. Loss 1/5, so the right rows shrink fourfold.
        ("adaboost-m1", np.log(4), [1, 1, 4, 1, 1]),
        # Costs 1, 1, 1.5, 1.5 and 1 make the loss 1.5 / 6.
        ("adac2", np.log(3), [1, 1, 4.5, 1.5, 1]),
        # Pseudo-loss (4/4 + 3/4) / 5 = 7/20, and each weight is multiplied by (7/13) ** support.
        ("adaboost-m2", np.log(13 / 7), (7 / 13) ** np.array([0.75, 0.75, 0.25, 0.75, 0.75])),
    ],
)
def test_boosting_weights_match_a_worked_case(name, say, second_weights):
    given = []

    class Watched(FixedRule):
        def fit_rows(self, rows, weight=None):
            given.append(weight)
            return super().fit_rows(rows, weight)

    model = tamiz.make(name, estimator=Watched(), n_estimators=2)
    model.fit_rows(on_a_line([0, 1, 2, 3, -1], [0, 0, 1, 1, 0]))
    assert model.estimator_weights_[0] == pytest.approx(say)
    np.testing.assert_allclose(
        given, [np.ones(5), 5 * np.divide(second_weights, sum(second_weights))]
    )


def test_adaboost_on_stumps_is_scikit_learns():
    stump = DecisionTreeClassifier(max_depth=1)
    ours = tamiz.make("adaboost", estimator=stump, random_state=0).fit(X, Y)
    theirs = AdaBoostClassifier(stump, n_estimators=10, random_state=0).fit(X, Y)
    np.testing.assert_allclose(ours.estimator_weights_, theirs.estimator_weights_)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


def test_useless_first_member_is_kept_alone():
    model = tamiz.make("adaboost", estimator=FixedRule()).fit_rows(on_a_line([3, 4, 0], [0, 0, 1]))
    assert model.estimator_weights_ == [1.0]
    assert "stopped early" in model.notes_[0]


@pytest.mark.parametrize(
    "name, size, whole",
    [
        ("under-bagging", P, [False, True]),
        ("under-bagging2", P, [False, False]),
        ("over-bagging", N, [True, False]),
        ("over-bagging2", N, [False, False]),
    ],
)
def test_bags_are_balanced(name, size, whole):
    for member in members(name):
        assert member.totals().tolist() == [size, size]
        assert [(member.weight_[code == Y] == 1).all() for code in (0, 1)] == whole


def test_plain_bootstrap_is_not_stratified_and_can_draw_any_row():
    bags = members("bagging", n_estimators=20)
    assert {member.weight_.sum() for member in bags} == {200}
    assert len({member.totals()[1] for member in bags}) > 1
    assert sum(member.weight_ for member in bags).all()


def test_bagging_predicts_by_majority():
    model = tamiz.make("under-bagging", n_estimators=5, random_state=0).fit(X, Y)
    votes = sum(member.predict_rows(X) for member in model.estimators_)
    np.testing.assert_array_equal(model.predict(X), votes >= 3)
    assert model.size_ == sum(member.size_ for member in model.estimators_)


def test_under_over_bags_grow_to_the_larger_class():
    totals = [member.totals().tolist() for member in members("under-over-bagging", n_estimators=4)]
    assert totals == [[N * turn // 4] * 2 for turn in (1, 2, 3, 4)]


def test_smote_bags_go_from_synthetic_to_resampled():
    for turn, member in enumerate(members("smote-bagging"), 1):
        assert member.totals().tolist() == [N, N]
        assert len(member.rows_) - 200 == N - N * turn // 10


def test_rus_boost_trains_on_every_positive_row_and_few_others():
    for member in members("rus-boost"):
        assert member.weight_[Y == 1].all()
        assert np.count_nonzero(member.weight_[Y == 0]) <= P
        assert member.weight_.sum() == pytest.approx(2 * P)


@pytest.mark.parametrize("percent, n_new", [(None, N - P), (200, 2 * P)])
def test_smote_boost_adds_fresh_rows_each_round(percent, n_new):
    first, second = members("smote-boost", n_estimators=2, percent=percent)
    np.testing.assert_allclose(second.weight_[200:], np.ones(n_new))
    assert second.rows_.y[200:].all()
    assert not np.array_equal(first.rows_.values, second.rows_.values)


def test_msmote_types_its_rows():
    safe, border, noise = [0, 1, 2, 3, 4, 5], [50, 50.1], [103.2]
    negatives = [2.5, 51, 52, 53, 54, 55, *range(100, 108)]
    rows = on_a_line(safe + border + noise + negatives, [1] * 9 + [0] * 14)
    kept, parents = msmote_source(rows)
    assert rows.values[~kept, 0].tolist() == [2.5, 51]
    assert parents.allowed.sum(axis=1).tolist() == [5] * 6 + [1, 1, 0]


def test_databoost_balances_weight_within_twice_the_rows():
    first, *later = members("databoost-im")
    assert len(first.rows_) == 200
    assert max(len(member.rows_) for member in later) == 400
    for member in later:
        np.testing.assert_allclose(member.totals(), 100)


def test_easy_ensemble_boosts_on_each_of_four_balanced_bags():
    bags = {id(member.rows_): member.rows_ for member in members("easy-ensemble")}
    assert [bag.y.sum() for bag in bags.values()] == [P] * 4
    assert all(len(bag) <= 2 * P for bag in bags.values())


def test_cascade_narrows_the_negative_rows_to_the_hardest(monkeypatch):
    model, offered = tamiz.make("balance-cascade", random_state=0), []
    add_run = model._add_run
    monkeypatch.setattr(
        model, "_add_run", lambda rows, *rest: offered.append(rows) or add_run(rows, *rest)
    )
    model.fit(X, Y)
    sizes = [len(rows) - P for rows in offered]
    np.testing.assert_allclose(sizes, np.geomspace(N, P, 4), atol=2)
    first = model.estimators_[0]
    alarms = [first.predict_rows(rows.values[rows.y == 0]).mean() for rows in offered]
    assert alarms[1] > alarms[0]


def test_cascade_with_summed_thresholds_moves_the_decision():
    model = tamiz.make("balance-cascade", sum_thresholds=True, random_state=0).fit(X, Y)
    votes = [member.predict_rows(X) for member in model.estimators_]
    share = np.average(votes, axis=0, weights=model.estimator_weights_)
    assert model.threshold_ < 0.5
    np.testing.assert_array_equal(model.predict(X), share > model.threshold_)


def test_iivotes_favours_rows_that_the_vote_gets_wrong():
    values = np.linspace(0, 4, 1000)
    y = ((values > 2) | (values < 0.4)).astype(int)
    model = tamiz.make("iivotes", estimator=FixedRule(), random_state=0)
    drawn = model.fit_rows(on_a_line(values, y)).estimators_[-1].weight_
    assert drawn[values < 0.4].mean() > 3 * drawn[values > 0.4].mean()


def test_support_is_the_laplace_estimate():
    tree = C45Classifier().fit_rows(on_a_line(range(10), [0] * 7 + [1] * 3))
    found = support(tree, np.array([[0.0], [9.0]]), np.array([True, True]))
    np.testing.assert_allclose(found, [[8 / 9, 1 / 9], [1 / 5, 4 / 5]])


@pytest.mark.parametrize("name", ENSEMBLES)
@pytest.mark.parametrize(
    "base", [LogisticRegression(), KNeighborsClassifier(3), LinearSVC(), tamiz.make("naive-bayes")]
)
def test_any_classifier_can_be_the_member(name, base):
    frame = pd.DataFrame({"x": X[:, 0] + 4 * Y, "kind": np.where(X[:, 1] > 0, "a", "b")})
    frame.iloc[::17] = np.nan
    model = tamiz.make(name, estimator=base, n_estimators=2, random_state=0).fit(frame, Y)
    assert model.score(frame, Y) > 0.8
    np.testing.assert_array_equal(
        clone(model).fit(frame, Y).predict_proba(frame), model.predict_proba(frame)
    )


def test_a_regressor_is_refused_as_member():
    with pytest.raises(InputError, match="not a classifier"):
        tamiz.make("bagging", estimator=LinearRegression()).fit(X, Y)


def test_grid_search_reaches_the_members_parameters():
    model = tamiz.make("rus-boost", estimator=C45Classifier(), random_state=0)
    search = GridSearchCV(model, {"estimator__min_leaf": [2, 1000]}, scoring="roc_auc", cv=2)
    assert search.fit(X, Y).best_params_ == {"estimator__min_leaf": 2}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_rows_of_weight_zero_leave_no_trace(name):
    weighted = tamiz.make(name, random_state=0).fit(X, Y, np.arange(200) < 150)
    shortened = tamiz.make(name, random_state=0).fit(X[:150], Y[:150])
    np.testing.assert_array_equal(weighted.predict_proba(X), shortened.predict_proba(X))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_scikit_learn_estimator_checks(name):
    model = tamiz.make(name, **({"n_estimators": 3} if name in ENSEMBLES else {}))
    expected = {}
    if name not in ["c45-cs", "svm-cs", "adaboost", "adaboost-m1", "adaboost-m2", "adac2"]:
        reason = "Random draws differ between a weighted row and a repeated one."
        expected["check_sample_weight_equivalence_on_dense_data"] = reason
    check_estimator(model, expected_failed_checks=expected, on_skip=None)


@pytest.mark.parametrize(
    "pair",
    [
        ("adac2", "adaboost"),
        ("under-bagging2", "over-bagging2"),
        ("smote-boost", "adaboost-m2"),
        ("balance-cascade", "easy-ensemble"),
    ],
)
def test_methods_that_coincide_on_balanced_classes(pair):
    balanced = tamiz.make("rus", random_state=0).fit_resample(X, Y)
    first, second = (tamiz.make(name, random_state=0).fit(*balanced) for name in pair)
    np.testing.assert_allclose(first.predict_proba(X), second.predict_proba(X), atol=1e-12)
