"""Blends and probabilities, from the search to `predict`."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import tamiz
from tamiz.evaluation.choice import choose
from tamiz.evaluation.goal import Goal
from tamiz.evaluation.metrics import Truth
from tamiz.evaluation.search import Search
from tamiz.methods.calibration import Calibration

pytestmark = pytest.mark.usefixtures("without_reports")


def search_of(metric, y, outputs, balanced=None):
    """`outputs` are numbers, or probabilities with a last axis for the class."""
    n_classes = outputs.shape[2] if outputs.ndim == 3 else 0
    predictions = outputs.argmax(axis=2).astype(np.int16) if n_classes else outputs
    confidences = (outputs[..., 1] if n_classes == 2 else outputs).astype(np.float32)
    balanced = np.zeros(len(outputs), bool) if balanced is None else np.array(balanced)
    return Search(Goal(metric), Truth(y, n_classes), predictions, confidences, balanced=balanced)


@pytest.mark.parametrize("metric", ["mae", "rmse"])
def test_weights_follow_the_members_precision(metric):
    rng = np.random.default_rng(0)
    y = rng.normal(size=3000)
    outputs = y + rng.normal(size=(3, 3000)) * np.array([[1], [2**0.5], [30]])
    vote, _ = search_of(metric, y, outputs).best()
    assert (vote.kind, vote.members) == ("blend", (0, 1))
    assert vote.weights[0] / vote.weights[1] == pytest.approx(2, rel=0.2)


def test_a_model_that_nothing_improves_stands_alone():
    y = np.arange(50.0)
    assert [v.kind for v, _ in search_of("mae", y, np.array([y, y + 1, y])).finalists()] == [
        "single"
    ]


@pytest.mark.parametrize("metric", ["balanced_accuracy", "accuracy"])
@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.7, 0.2, 0.1]])
def test_classes_are_blended_at_the_shares_that_suit_the_metric(metric, shares):
    rng = np.random.default_rng(0)
    y = rng.choice(len(shares), 4000, p=shares)
    evidence = np.eye(len(shares))[y] + rng.normal(size=(2, 4000, len(shares)))
    outputs = softmax(evidence + np.log([[shares], [np.ones(len(shares))]]), axis=2)
    search = search_of(metric, y, outputs, balanced=[False, True])
    (_, alone), *_, (blend, together) = search.finalists()
    assert blend.kind == "blend" and together > alone + 0.03 * (metric != "accuracy")
    called_common = np.mean(blend.cast(search.predictions, search.confidences)[0] == 0)
    assert (called_common > shares[0]) == (metric == "accuracy")


def test_rows_left_out_play_no_part_in_a_blend():
    rng = np.random.default_rng(0)
    y, weight = rng.normal(size=200), 1.0 * (np.arange(200) < 100)
    outputs = y + rng.normal(size=(20, 200))
    other = np.where(weight > 0, outputs, y + np.arange(20)[::-1, None])
    first, second = (next(search_of("mae", y, o).winners(weight[None])) for o in (outputs, other))
    assert first[0] == second[0] and first[0].kind == "blend"


def test_a_blend_of_noise_looks_good_but_is_not_trusted():
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3
    search = search_of("balanced_accuracy", y, softmax(rng.normal(size=(60, 90, 3)), axis=2))
    constant = search_of("balanced_accuracy", y, np.ones((1, 90, 3)))
    choice = choose(search, constant, np.arange(90), seed=0)
    assert choice.winner.kind == "blend" and choice.merit > 0.5
    assert not choice.trusted and choice.gain.median < 0.07


@pytest.mark.parametrize("n_classes", [2, 4])
def test_calibration_undoes_overconfidence_and_wrong_shares(n_classes):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(6000, n_classes))
    truth = softmax(scores - np.arange(n_classes), axis=1)
    y = (truth.cumsum(axis=1) < rng.random((6000, 1))).sum(axis=1)
    calibration = Calibration.learn(3 * scores, y, np.bincount(y) / len(y))
    assert calibration.slope == pytest.approx(1 / 3, rel=0.1)
    assert np.abs(calibration.apply(3 * scores) - truth).mean() < 0.01


def rare_faults(n_rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
    chance = expit(1.5 * table["a"] - 3.8)
    return table.assign(y=np.where(rng.random(n_rows) < chance, "fault", "sound")), chance


def test_a_resampled_winner_gives_probabilities_at_the_real_shares(tmp_path):
    options = {"prepare": "smote,rus", "method": "logistic,under-bagging", "jobs": 1}
    run = tamiz.compare(rare_faults(3000, 0)[0], out=tmp_path / "run", **options)
    new, chance = rare_faults(3000, 1)
    for model in ["recommended", "baseline", "rus + under-bagging"]:
        predicted = run.predict(new, model=model)
        assert predicted["probability_fault"].mean() == pytest.approx(chance.mean(), abs=0.015)
        np.testing.assert_allclose(predicted.filter(like="probability_").sum(axis=1), 1)
    predicted = run.predict(new)
    assert (predicted["prediction"] == "fault").mean() > 3 * chance.mean()
    assert np.abs(predicted["probability_fault"] - chance).mean() < 0.03


@pytest.mark.parametrize("target", ["amount", "y", "grade"])
def test_a_saved_blend_predicts_and_keeps_identifiers(target, make_table, tmp_path):
    table = make_table(330).assign(sample=[f"{n:04d}-x" for n in range(330)], plot_id=range(330))
    table["grade"] = pd.qcut(table["amount"], 3, labels=["low", "fair", "high"])
    table[["sample", "plot_id", "a", "b", target]].to_csv(tmp_path / "train.csv", index=False)
    methods = "linear,knn,reptree" if target == "amount" else "logistic,knn,naive-bayes,c45"
    run = tamiz.compare(
        tmp_path / "train.csv", method=methods, prepare="none", out=tmp_path / "run"
    )
    (blend,) = set(run.results.loc[run.results["method"] == "blend", "name"])
    (tmp_path / "new.csv").write_text("b,a,plot_id,sample\n2,2,007,first\n0,-2,008,second\n")
    predicted = run.predict(tmp_path / "new.csv", model=blend)
    assert predicted[["sample", "plot_id"]].to_numpy().tolist() == [
        ["first", "007"],
        ["second", "008"],
    ]
    expected = {"amount": pytest.approx([20, 4], abs=3.5), "y": ["fault", "sound"]}
    assert predicted["prediction"].tolist() == expected.get(target, ["high", "low"])
    if target == "grade":
        assert predicted["probability_high"][0] > 0.8 < predicted["probability_low"][1]
        stored = pd.read_parquet(next((run.path / "predictions").glob("*.confidence.parquet")))
        np.testing.assert_allclose(np.stack(stored[blend]).sum(axis=1), 1, atol=1e-3)
    assert len(run.predict(table[["a", "b"]].head(0), model=blend)) == 0
