"""Resampling whole blocks of rows, and correcting a winner's score for luck."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from tamiz.core.process import Map
lazy from tamiz.evaluation.search import Search

N_RESAMPLES, _PARTS = 400, 4
_CELLS_AT_ONCE = 4_000_000


def block_weights(blocks: np.ndarray, seed: int, n_resamples: int) -> Iterator[np.ndarray]:
    """Batches of bootstrap weights, of shape (batch, n_rows). Rows of a block go together."""
    rng = np.random.default_rng(seed)
    distinct, block = np.unique(blocks, return_inverse=True)
    n_blocks = len(distinct)
    batch = max(1, _CELLS_AT_ONCE // len(blocks))
    for done in range(0, n_resamples, batch):
        draws = rng.integers(n_blocks, size=(min(batch, n_resamples - done), n_blocks))
        counts = np.stack([np.bincount(draw, minlength=n_blocks) for draw in draws])
        yield counts.astype(np.float32)[:, block]


@dataclass(frozen=True)
class CorrectedGain:
    """What the search gains over the baseline on rows that played no part in choosing."""

    median: float
    lower: float
    upper: float

    def for_all_rows(self) -> CorrectedGain:
        """With the spread of a mean over every row, where rows are independent.

        A resample leaves out 1 / e of the rows, whose mean scatters more. Batches and stretches of
        time keep that margin, since they are seldom quite independent.
        """
        below, above = (np.array([self.lower, self.upper]) - self.median) / math.sqrt(math.e - 1)
        return CorrectedGain(self.median, self.median + float(below), self.median + float(above))


def corrected_gain(
    search: Search, baselines: Search, blocks: np.ndarray, seed: int, map_: Map = map
) -> CorrectedGain:
    """Bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis 2018).

    Each resample repeats the whole choice, votes and baseline included, and scores the two winners
    on the blocks that it left out. The bounds are the 2.5% and 97.5% points of those gains,
    widened as Student's t is for so many blocks.
    """
    seeds = [_PARTS * seed + part for part in range(_PARTS)]
    gains = np.concatenate(list(map_(partial(_gains, search, baselines, blocks), seeds)))
    defined = gains[~np.isnan(gains)]
    if len(defined) < N_RESAMPLES / 2:
        return CorrectedGain(np.nan, np.nan, np.nan)
    median, *bounds = np.quantile(defined, [0.5, 0.025, 0.975]).tolist()
    wider = float(special.stdtrit(max(len(np.unique(blocks)) - 1, 1), 0.975) / special.ndtri(0.975))
    return CorrectedGain(median, *(median + wider * (bound - median) for bound in bounds))


def _gains(search: Search, baselines: Search, blocks: np.ndarray, seed: int) -> list[float]:
    """The gains in one part of the resamples."""
    gains = []
    for weights in block_weights(blocks, seed, N_RESAMPLES // _PARTS):
        winners = zip(weights, search.winners(weights), baselines.winners(weights), strict=True)
        for weight, (vote, _), (baseline, _) in winners:
            left_out = (weight == 0).astype(np.float32)
            gains.append(search.value(vote, left_out) - baselines.value(baseline, left_out))
    return gains
