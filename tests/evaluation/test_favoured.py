"""The blend of the favoured models wins, unless another model leads by more than luck."""

import numpy as np

from tamiz.evaluation.goal import Goal
from tamiz.evaluation.metrics import Truth
from tamiz.evaluation.search import Search

FAVOURED = np.arange(203) < 3


def winner(errors, favoured):
    y = np.linspace(-1, 1, errors.shape[1])
    truth = Truth(y, 0, np.zeros_like(y))
    blended = {"balanced": np.zeros(len(errors), bool), "favoured": favoured}
    return Search(Goal("mae"), truth, y + errors, 0 * errors, **blended).best()[0]


def test_the_luckiest_of_many_equal_models_does_not_win():
    rng = np.random.default_rng(0)
    errors = rng.normal(size=60) + 0.2 * rng.normal(size=(203, 60))
    assert not FAVOURED[list(winner(errors, None).members)].all()
    assert FAVOURED[list(winner(errors, FAVOURED).members)].all()


def test_a_model_that_is_really_better_wins():
    errors = np.random.default_rng(0).normal(size=(203, 60))
    errors[100] *= 0.1
    assert winner(errors, FAVOURED).members == (100,)
