import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import tamiz


def errors(run, name):
    return run.results.query("name == @name and part == 'test'")["error"].to_numpy()


def test_an_estimator_sees_the_same_copies_and_is_never_chosen(study, line):
    run = study(line, method="linear", models={"mine": LinearRegression()}, splits=2)
    assert errors(run, "mine") == pytest.approx(errors(run, "linear"))
    entry = study(line, method="knn", alpha=50, models={"mine": LinearRegression()}).entry()
    assert entry["models"][0]["name"] == "mine"
    assert entry["robust"]["name"] == entry["recommended"]["name"] == "knn"


def test_a_model_fitted_on_the_whole_table_does_not_leak(study, line):
    memory = KNeighborsRegressor(1).fit(line[["a", "b", "c"]], line["y"])
    models = {"mine": memory, "frozen": FrozenEstimator(memory)}
    run = study(line, method="linear", models=models)
    assert errors(run, "mine")[0] > 5
    assert errors(run, "frozen")[0] == 0


@pytest.mark.parametrize("labels", [["wet", "dry"], [True, False], [1, 0]])
def test_a_fitted_pipeline_is_scored_as_it_is_on_the_users_test_rows(study, mixed, labels):
    mixed["state"] = np.where(mixed["state"] == "wet", *labels)
    mixed["day"] = pd.date_range("2020-01-01", periods=200)
    mixed["shaded"] = mixed["depth"] > 0.5
    inputs = ["soil", "shaded", "day", "depth"]
    encoder = make_column_transformer(
        (OneHotEncoder(), ["soil", "shaded"]), ("passthrough", ["depth"])
    )
    model = make_pipeline(encoder, DecisionTreeClassifier(random_state=0))
    model.fit(mixed[inputs][:10], mixed["state"][:10])
    test = mixed[100:]
    run = study(mixed[:100], test=test, target="state", method="knn", models={"mine": model})
    wrong = 100 * np.mean(model.predict(test[inputs]) != test["state"])
    assert errors(run, "mine")[0] == pytest.approx(wrong)
    assert errors(run, "mine")[-1] > wrong > 0


def test_a_saved_runs_model_is_scored(study, mixed):
    saved = study(mixed[:100], method="naive-bayes")
    models = {"saved": saved, "base": (saved.models(), "baseline")}
    as_given = study(mixed[:20], test=mixed[100:], method="knn", models=models)
    wrong = saved.predict(mixed[100:])["prediction"] != mixed["state"][100:]
    assert errors(as_given, "saved")[0] == pytest.approx(100 * wrong.mean())
    assert np.ptp(errors(as_given, "base")) == 0
    refitted = study(mixed, method="naive-bayes", models=models)
    assert errors(refitted, "saved") == pytest.approx(errors(refitted, "naive-bayes"))


def test_a_model_that_breaks_on_noisy_rows_fails_alone(study, line):
    run = study(line, method="linear", kind="missing", models={"mine": LinearRegression()})
    (failed,) = run.results.query("status == 'failed'").itertuples()
    assert failed.name == "mine"
    assert "NaN" in failed.note
    assert errors(run, "linear")[-1] > 10


def test_another_model_is_another_study(study, line, tmp_path):
    study(line, method="linear", models={"mine": KNeighborsRegressor(1)}, out=tmp_path)
    with pytest.raises(tamiz.InputError, match="other settings"):
        study(line, method="linear", models={"mine": KNeighborsRegressor(2)}, out=tmp_path)


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([LinearRegression()], "as a dict"),
        ({"mine": "linear"}, "has no `predict`"),
        ({"knn": LinearRegression()}, "a method's name"),
        ({"mine": LinearRegression().fit(pd.DataFrame({"z": [0, 1]}), [0, 1])}, "column 'z'"),
    ],
)
def test_unusable_models_are_clear_errors(study, line, models, message):
    with pytest.raises(tamiz.InputError, match=message):
        study(line, models=models)
