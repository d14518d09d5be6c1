"""The worked example of Demšar (2006), JMLR 7: four variants of C4.5 on 14 data sets."""

import numpy as np
import pytest
from scipy import stats

from tamiz.evaluation import ranking

MEAN_RANKS = np.array([44, 28, 40.5, 27.5]) / 14


def test_friedman_and_iman_davenport():
    test = ranking.friedman(MEAN_RANKS, 14)
    assert (test["chi2"], test["f"]) == pytest.approx((9.28, 3.69), abs=0.01)
    assert test["f_p"] < 0.05


def test_nemenyi():
    assert ranking.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_holm_rejects_two_of_three():
    adjusted = ranking.holm_against(MEAN_RANKS, 0, 14)
    assert adjusted[3] == pytest.approx(3 * 0.016, abs=0.002)
    assert list(adjusted[1:] < 0.05) == [True, False, True]


def test_friedman_matches_scipy():
    scores = np.random.default_rng(0).random((9, 5))
    result = ranking.rank_methods(list("abcde"), scores, independent=True)
    assert result.friedman["chi2_p"] == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)


def test_failures_rank_last_and_shared_rows_get_no_p_value():
    scores = np.array([[0.9, np.nan, 0.9], [0.8, 0.1, 0.7]])
    result = ranking.rank_methods(["a", "b", "c"], scores, independent=False)
    assert result.friedman is None
    assert [(m.name, m.mean_rank, m.ties, m.losses) for m in result.methods] == [
        ("a", 1.25, 2, 0),
        ("c", 1.75, 1, 1),
        ("b", 3, 0, 2),
    ]


def test_agreement_on_two_data_sets_is_not_certainty():
    assert ranking.friedman(np.array([1.0, 2.0]), 2)["f_p"] == pytest.approx(0.5)
