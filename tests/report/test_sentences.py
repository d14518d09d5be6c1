"""Each sentence says what its figures show, and no more."""

from dataclasses import replace
from math import nan

import pytest

from tamiz.evaluation.bootstrap import CorrectedGain
from tamiz.report.sentences import common
from tamiz.runs.results import common as results

SEARCHED = results.Tested("m5p", {"mae": 1.25})
CONSTANT = results.Tested("constant", {"mae": 4.0})
WON = results.Entry(
    name="plots",
    file="01-plots",
    target="yield",
    metric="mae",
    verdict="beats_baseline",
    difference=2.75,
    interval=[2.1, 3.4],
    n_blocks=40,
    largest_block_share=0.03,
    searched=SEARCHED,
    baseline=CONSTANT,
    recommended=SEARCHED,
    hindsight=SEARCHED,
    validation_gain=CorrectedGain(2.5, 2.0, 3.0),
    notices=[],
)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.12345, "0.123"),
        (12.345, "12.3"),
        (12345.6, "12,346"),
        (3.0, "3"),
        (nan, "–"),
        (None, "–"),
    ],
)
def test_numbers(value, text):
    assert common.number(value) == text


@pytest.mark.parametrize(
    ("verdict", "difference", "interval", "text"),
    [
        ("beats_baseline", 2.0, [1.0, 3.0], "beats a constant"),
        ("no_better", -2.0, [-3.0, -1.0], "does worse than a constant"),
        ("no_better", 0.03, [-0.14, 0.2], "not shown to beat a constant"),
        ("no_better", -0.03, [-0.2, 0.14], "not shown to beat a constant"),
        ("too_few", 2.0, [1.0, 3.0], "too little independent test data"),
    ],
)
def test_the_headline_follows_the_interval(verdict, difference, interval, text):
    entry = replace(WON, verdict=verdict, difference=difference, interval=interval)
    assert text in common.headline(entry)


def test_the_evidence_gives_both_scores_or_the_reason_for_no_interval():
    assert common.evidence(WON) == (
        "Test MAE is 1.25 for m5p against the baseline's 4: "
        "a gain of +2.75 (95% interval +2.10 to +3.40)."
    )
    assert "is 3, and about 10" in common.evidence(replace(WON, verdict="too_few", n_blocks=3))
    lopsided = replace(WON, verdict="too_few", largest_block_share=0.8)
    assert "holds 80% of the evidence" in common.evidence(lopsided)


def test_the_recommendation_admits_when_validation_and_test_disagree():
    assert common.recommendation(WON).startswith("Recommended: m5p.")
    assert "do not confirm" not in common.recommendation(WON)
    assert "do not confirm" in common.recommendation(replace(WON, verdict="no_better"))
    unlucky = replace(WON, recommended=CONSTANT, validation_gain=CorrectedGain(1, -1, 2))
    assert common.recommendation(unlucky).startswith("Recommended: a constant.")
    assert "by luck" in common.recommendation(unlucky)
    assert "never used to choose" in common.recommendation(unlucky)
    unknown = replace(unlucky, validation_gain=CorrectedGain(nan, nan, nan))
    assert "too few independent groups" in common.recommendation(unknown)


def test_several_data_sets_are_counted():
    entries = [replace(WON, verdict=v) for v in ("beats_baseline", "no_better", "too_few")]
    assert common.overall(entries) == (
        "The best model found beats the baseline in 1 of 3 data sets. "
        "In 1 there is too little independent test data to tell."
    )
