"""Every resampler and imbalance-aware classifier, on the inputs that break other libraries."""

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.core.errors import InputError
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.methods.names import METHODS, names_of

SAMPLERS = [name for name in names_of("resampler") if name != "none"]
CLASSIFIERS = names_of("imbalance-aware")
INTERPOLATING = ["smote", "adasyn", "adoms", "borderline-smote", "safe-level-smote", "smote-rsb"]
pytestmark = pytest.mark.filterwarnings("error")


def table(n_positive=15, n_negative=60, shift=1.5):
    y = np.repeat([1, 0], [n_positive, n_negative])
    X = np.random.default_rng(0).normal(size=(len(y), 3)) + shift * y[:, None]
    return pd.DataFrame(X, columns=list("abc")), pd.Series(y, name="class")


def hard_cases():
    X, y = table()
    rng = np.random.default_rng(1)
    labels = pd.DataFrame(
        {
            "kind": pd.Categorical(rng.choice(["x", "y", None], 75), ["y", "unused", "x"]),
            "text": np.where(X.a > 1, "high", "low"),
            "flag": X.b > 0.5,
        }
    )
    typed = labels.assign(
        count=rng.integers(9, size=75),
        holes=pd.array(rng.choice([1, 5, None], 75), dtype="Int64"),
        single=X.c.astype("float32"),
        day=pd.date_range("2020", periods=75, tz="Europe/Madrid"),
    )
    return {
        **{f"{n} positive rows": table(n) for n in range(1, 6)},
        "two rows": table(1, 1),
        "identical positive rows": (X.mask(y == 1, 1.5), y),
        "all rows identical": (X * 0, y),
        "duplicates": (pd.concat([X] * 3), pd.concat([y] * 3)),
        "contradictions": (pd.concat([X, X[:15]]), pd.concat([y, y[:15] * 0])),
        "constant and empty columns": (X.assign(d=0.1, e=np.nan), y),
        "missing values": (X.mask(rng.random(X.shape) < 0.25), y),
        "missing in one class": (X.assign(d=X.a.where(y == 0)), y),
        "only nominal columns": (labels, y),
        "mixed types": (typed, y),
        "string labels": (X, y.map({0: "quiet", 1: "alarm"})),
        "tiny beside huge": (X * [1e-8, 1e12, 1], y),
        "balanced": table(30, 30),
        "far apart": table(shift=50),
    }


CASES = hard_cases()


def as_rows(X, y):
    return Rows(
        np.ascontiguousarray(X), np.zeros(X.shape[1], dtype=np.int64), y.to_numpy(copy=True), 2
    )


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", SAMPLERS)
def test_sampler_gives_sound_rows(name, case):
    X, y = CASES[case]
    sampler = tamiz.make(name, random_state=0)
    new_X, new_y = sampler.fit_resample(X, y)
    assert len(new_X) == len(new_y)
    assert set(new_y) == set(y)
    assert new_X.dtypes.equals(X.dtypes)
    for column, cells in new_X.items():
        assert X[column].isna().any() or cells.notna().all()
        if cells.dtype.kind in "fiM":
            assert cells.dropna().between(X[column].min(), X[column].max()).all()
        else:
            assert set(cells.dropna()) <= set(X[column])
    if new_X.equals(X.reset_index(drop=True)) and list(new_y) == list(y):
        assert sampler.notes_
    assert not any(character.isdigit() for character in "".join(sampler.notes_))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classifier_gives_sound_predictions(name, case):
    X, y = CASES[case]
    model = tamiz.make(name, random_state=0).fit(X, y)
    proba, predicted = model.predict_proba(X), model.predict(X)
    assert (proba >= 0).all()
    np.testing.assert_allclose(proba.sum(axis=1), 1)
    chosen = proba[np.arange(len(X)), np.searchsorted(model.classes_, predicted)]
    np.testing.assert_allclose(chosen, proba.max(axis=1), atol=1e-8)
    if case == "far apart":
        assert (predicted == y).mean() > 0.9


@pytest.mark.parametrize("name", [*SAMPLERS, "svm-cs", "nn-cs"])
@pytest.mark.parametrize("units", [[2.0**-27, 2.0**40, 1], [2.0**-600, 2.0**600, 1]])
def test_units_change_nothing(name, units):
    X, y = table()
    plain, scaled = (tamiz.make(name, random_state=0) for _ in range(2))
    if name in SAMPLERS:
        expected, found = plain.fit_resample(X, y)[0], scaled.fit_resample(X * units, y)[0] / units
    else:
        expected = plain.fit(X, y).predict_proba(X)
        found = scaled.fit(X * units, y).predict_proba(X * units)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("name", SAMPLERS + CLASSIFIERS)
def test_unusable_input_is_a_clear_error(name):
    X, y = table()
    with pytest.raises(InputError, match="only one class"):
        tamiz.make(name).fit(X, y * 0)
    with pytest.raises(InputError, match="pos_label='yes' is not in the target"):
        tamiz.make(name, pos_label="yes").fit(X, y)
    if METHODS[name].two_classes_only:
        with pytest.raises(InputError, match="has 3 classes"):
            tamiz.make(name).fit(X, np.arange(75) % 3)


@pytest.mark.parametrize(
    "name, parameter", [("smote", "k_neighbors"), ("sbc", "ratio"), ("bagging", "n_estimators")]
)
@pytest.mark.parametrize("value", [0, None, "3"])
def test_unusable_parameter_is_named(name, parameter, value):
    with pytest.raises(InputError, match=parameter):
        tamiz.make(name, **{parameter: value}).fit(*table())


@pytest.mark.parametrize("name", SAMPLERS)
def test_sampler_never_swaps_the_classes(name):
    rows = as_rows(*table(50, 20))
    sampler = tamiz.make(name, random_state=0)
    result = sampler.resample_rows(rows)
    negatives = {tuple(row) for row in rows.values[rows.y == 0]}
    assert {tuple(row) for row in result.values[result.y == 0]} <= negatives
    assert 0 < (result.y == 0).sum() <= 20
    assert result is not rows or sampler.notes_


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classifier_learns_when_positives_lead(name):
    rows = as_rows(*table(60, 15, shift=2.5))
    right = tamiz.make(name, random_state=0).fit_rows(rows).predict_rows(rows.values) == rows.y
    assert min(right[rows.y == 0].mean(), right[rows.y == 1].mean()) > 0.7


@pytest.mark.parametrize("name", [*INTERPOLATING, "smote-enn", "smote-boost", "msmote-bagging"])
@pytest.mark.parametrize(
    "case, words",
    [
        ("1 positive rows", "copies"),
        ("identical positive rows", "copies"),
        ("4 positive rows", "fewer neighbours"),
    ],
)
def test_too_few_parents_are_recorded(name, case, words):
    assert words in " ".join(tamiz.make(name, random_state=0).fit(*CASES[case]).notes_)


@pytest.mark.parametrize("name", ["adasyn", "borderline-smote"])
def test_no_border_falls_back_to_smote(name):
    sampler = tamiz.make(name, random_state=0)
    assert sampler.fit_resample(*CASES["far apart"])[1].mean() == 0.5
    assert "SMOTE was used" in sampler.notes_[0]


@pytest.mark.parametrize("name", ["adaboost", "adaboost-m1", "adac2", "databoost-im"])
def test_perfect_first_tree_is_kept_and_recorded(name):
    model = tamiz.make(name).fit(*CASES["far apart"])
    assert len(model.estimators_) == 1
    assert "no error" in model.notes_[0]


def test_no_method_is_an_alias_of_another():
    X, y = table(40, 200, shift=1)
    samples = [tamiz.make(name, random_state=0).fit_resample(X, y)[0] for name in SAMPLERS]
    assert len({sample.to_numpy().tobytes() for sample in samples}) == len(SAMPLERS)
    outputs = {
        name: tamiz.make(name, random_state=0).fit(X, y).predict_proba(X + 0.3).tobytes()
        for name in CLASSIFIERS
    }
    assert outputs.pop("adaboost") == outputs["adaboost-m1"]
    assert len(set(outputs.values())) == len(outputs)


@pytest.mark.parametrize("name", [n for n in CLASSIFIERS if not METHODS[n].two_classes_only])
def test_many_classes_with_one_declared_but_absent(name):
    y = np.repeat([0, 1, 3], [80, 30, 10])
    X = np.random.default_rng(0).normal(size=(120, 2)) + 4 * y[:, None]
    model = tamiz.make(name, random_state=0).fit_rows(Rows(X, np.zeros(2, dtype=np.int64), y, 5))
    assert (model.predict_rows(X) == y).mean() > 0.9
    assert not model.proba_rows(X)[:, [2, 4]].any()
    assert model.size_ >= 5


@pytest.mark.parametrize("dataset", ["glass4", "flare-F"])
def test_whole_grid_runs(shared, dataset):
    frame = tamiz.read_table(shared / "data/keel" / dataset / f"{dataset}.dat").iloc[::3]
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    schema = Schema.of(X)
    rows = Rows(schema.encode(X), schema.n_levels, (y == "positive").to_numpy(dtype=np.int64), 2)
    for sampler in SAMPLERS:
        resampled = tamiz.make(sampler, random_state=0).resample_rows(rows)
        for name in CLASSIFIERS:
            model = tamiz.make(name, random_state=0).fit_rows(resampled)
            np.testing.assert_allclose(model.proba_rows(rows.values).sum(axis=1), 1)
