"""Comparing methods across data sets by rank (Demšar 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy import stats

from tamiz.evaluation.verdict import ALPHA


@dataclass(frozen=True)
class RankedMethod:
    """Wins, ties, losses and Holm's p-value are against the control."""

    name: str
    mean_rank: float
    wins: int
    ties: int
    losses: int
    holm_p: float


@dataclass(frozen=True)
class Ranking:
    """`methods` are best first. Data sets that share rows have no tests."""

    n_sets: int
    control: str
    methods: list[RankedMethod]
    friedman: dict[str, float] | None = None
    critical_difference: float | None = None


def ranks(scores: np.ndarray) -> np.ndarray:
    """Ranks along each row: 1 for the highest score, ties shared, and a missing score last."""
    return stats.rankdata(-_comparable(scores), axis=1)


def friedman(mean_ranks: np.ndarray, n_sets: int) -> dict[str, float]:
    """Friedman's statistic and Iman and Davenport's less conservative F, with p-values."""
    k = len(mean_ranks)
    chi2 = 12 * n_sets / (k * (k + 1)) * float(((mean_ranks - (k + 1) / 2) ** 2).sum())
    rest = n_sets * (k - 1) - chi2
    f = (n_sets - 1) * chi2 / rest if rest > 1e-9 else np.inf
    p_chi2 = float(stats.chi2.sf(chi2, k - 1))
    # F is infinite under full agreement, whose exact chance is known and is not zero.
    agreement = float(np.exp(-(n_sets - 1) * np.log(np.arange(1, k + 1)).sum()))
    p_f = max(float(stats.f.sf(f, k - 1, (k - 1) * (n_sets - 1))), agreement)
    return {"chi2": chi2, "chi2_p": p_chi2, "f": f, "f_p": p_f}


def critical_difference(n_methods: int, n_sets: int) -> float:
    """Nemenyi: mean ranks further apart than this differ at the 5% level."""
    q = stats.studentized_range.ppf(1 - ALPHA, n_methods, np.inf) / np.sqrt(2)
    return float(q * _rank_error(n_methods, n_sets))


def holm_against(mean_ranks: np.ndarray, control: int, n_sets: int) -> np.ndarray:
    """Holm-adjusted p-values of each method against the control, whose own is NaN."""
    z = np.abs(mean_ranks - mean_ranks[control]) / _rank_error(len(mean_ranks), n_sets)
    others = np.array([i for i in np.argsort(-z, kind="stable") if i != control])
    scaled = 2 * stats.norm.sf(z[others]) * np.arange(len(others), 0, -1)
    adjusted = np.full(len(mean_ranks), np.nan)
    adjusted[others] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def rank_methods(
    names: Sequence[str], scores: np.ndarray, *, independent: bool, control: str | None = None
) -> Ranking:
    """Mean ranks, best first, from scores of shape (n_sets, n_methods) where more is better.

    Wins, ties and losses are against the control, by default the best ranked. Data sets that share
    rows are not `independent`, and get no p-values.
    """
    n_sets = len(scores)
    mean_ranks = ranks(scores).mean(axis=0)
    chosen = names.index(control) if control in names else int(mean_ranks.argmin())
    p_values = holm_against(mean_ranks, chosen, n_sets) if independent else mean_ranks * np.nan
    level = _comparable(scores)
    control_level = level[:, [chosen]]
    wins, ties = (level > control_level).sum(axis=0), (level == control_level).sum(axis=0)
    losses = n_sets - wins - ties
    methods = [
        RankedMethod(names[i], mean_ranks[i], wins[i], ties[i], losses[i], p_values[i])
        for i in np.argsort(mean_ranks, kind="stable")
    ]
    if not independent:
        return Ranking(n_sets, names[chosen], methods)
    tests = friedman(mean_ranks, n_sets), critical_difference(len(names), n_sets)
    return Ranking(n_sets, names[chosen], methods, *tests)


def _comparable(scores: np.ndarray) -> np.ndarray:
    # Single precision makes ties of scores that differ only by rounding.
    return np.where(np.isnan(scores), -np.inf, scores).astype(np.float32)


def _rank_error(n_methods: int, n_sets: int) -> float:
    return float(np.sqrt(n_methods * (n_methods + 1) / (6 * n_sets)))
