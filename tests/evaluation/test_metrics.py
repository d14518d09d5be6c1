import numpy as np
import pytest
from sklearn import metrics as sk

from tamiz.evaluation.metrics import Counts, Truth
from tamiz.evaluation.probability import molchan, reliability


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((27, 0, 65, 23), (0.5400, 1, 1, 0.7386, 0.8197)),
        ((41, 9, 18, 0), (1, 0.6667, 0.8200, 1, 0.8717)),
        ((314, 8, 220, 207), (0.6027, 0.9649, 0.9752, 0.5152, 0.7645)),
    ],
)
def test_published_rows(counts, expected):
    confusion = Counts(*np.array(counts, dtype=float))
    names = ("sensitivity", "specificity", "ppv", "npv", "overall")
    assert [confusion.score(name) for name in names] == pytest.approx(expected, abs=6e-5)


def test_a_model_that_never_alarms_has_no_ppv():
    table = Truth(np.array([1, 0, 0, 0]), 2).table(np.zeros((1, 4)), np.zeros((1, 4)))
    assert np.isnan([table["ppv"], table["overall"], table["mcc"]]).all()
    assert table["balanced_accuracy"] == 0.5


def test_weighted_class_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    y, weight = rng.integers(2, size=200), rng.integers(4, size=200).astype(float)
    confidence = (y + 2 * rng.random(200)).round(1)
    alarm = (confidence > 1.4).astype(int)
    for name, peer, given in [
        ("balanced_accuracy", sk.balanced_accuracy_score, alarm),
        ("mcc", sk.matthews_corrcoef, alarm),
        ("roc_auc", sk.roc_auc_score, confidence),
        ("average_precision", sk.average_precision_score, confidence),
    ]:
        ours = Truth(y, 2).score(name, alarm[None], confidence[None], weight[None])
        assert ours[0, 0] == pytest.approx(peer(y, given, sample_weight=weight))


def test_many_classes_match_scikit_learn():
    y, guess = np.random.default_rng(0).choice(4, (2, 90), p=[0.6, 0.2, 0.1, 0.1])
    table = Truth(y, 5).table(guess[None], guess[None])
    assert table["balanced_accuracy"] == pytest.approx(sk.balanced_accuracy_score(y, guess))
    assert table["accuracy"] == pytest.approx(sk.accuracy_score(y, guess))


def test_regression_scores():
    y = np.array([1.0, 2, 4, 9])
    guesses = np.array([[2.0, 2, 2, 5], [0.1, 0.1, 0.1, 0.1]])
    table = Truth(y, 0, np.full(4, 3.0), tolerance=1).table(guesses, guesses)
    assert table["mae"][0] == 7 / 4
    assert table["rmse"][0] == pytest.approx(np.sqrt(21 / 4))
    assert table["rae"][0] == pytest.approx(100 * 7 / 10)
    assert table["within_tolerance"][0] == 0.5
    assert table["correlation"][0] == pytest.approx(np.corrcoef(y, guesses[0])[0, 1])
    assert np.isnan(table["correlation"][1])


def test_true_probabilities_are_reliable():
    rng = np.random.default_rng(0)
    chance = rng.random(50_000)
    bins = reliability(chance, rng.random(50_000) < chance)
    assert bins["observed"] == pytest.approx(bins["forecast"], abs=0.02)


def test_molchan_of_a_perfect_forecast_hugs_the_corner():
    curve = molchan(np.r_[np.zeros(95), np.ones(5)], np.ones(5))
    assert curve["time"][curve["missed"] == 0].min() == pytest.approx(0.05)
