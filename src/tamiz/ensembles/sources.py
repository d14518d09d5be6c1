"""The seeds of the two kinds of SMOTE that ensembles use, found once for all their rounds."""

from dataclasses import replace

import numpy as np

from tamiz.resampling.neighbours import class_rows, neighbours, neighbours_of_positives, outvoted
from tamiz.resampling.synthesis import Parents, parents_of
lazy from tamiz.core.rows import Rows

_K = 5


def smote_source(rows: Rows) -> tuple[np.ndarray, Parents]:
    """Which rows to train on, which is all of them, and the parents of new ones."""
    return np.ones(len(rows), dtype=bool), parents_of(rows, _K)


def msmote_source(rows: Rows) -> tuple[np.ndarray, Parents]:
    """The same for MSMOTE (Hu, Liang, Ma and He 2009), which drops outvoted negative rows.

    A positive row with only positive neighbours is safe, and may take any of them as partner.
    One with none is noise, and never a seed. The rest take their nearest positive row.
    """
    return rows.shared("msmote", lambda: _find_msmote_source(rows))


def _find_msmote_source(rows: Rows) -> tuple[np.ndarray, Parents]:
    parents = parents_of(rows, _K)
    kept = (rows.y == 1) | ~outvoted(rows.y, neighbours(rows, 3))
    if not kept[class_rows(rows, 0)].any():
        kept[:] = True
        note = "Every negative row was outvoted by its neighbours, so all were kept."
        parents = replace(parents, notes=(*parents.notes, note))
    cleaned = rows if kept.all() else rows.take(np.flatnonzero(kept))
    positive = cleaned.y[neighbours_of_positives(cleaned, _K)] == 1
    nearest_only = np.arange(parents.partners.shape[1]) == 0
    allowed = positive.all(axis=1, keepdims=True) | nearest_only
    return kept, replace(parents, allowed=allowed).restricted(
        allowed & positive.any(axis=1, keepdims=True),
        "Every positive row looked like noise, so all were used as seeds.",
    )
