"""Settings that the table seems to call for. They are suggested, never applied unasked."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tamiz.core.schema import is_nominal
from tamiz.core.wording import some

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_GROUPS = 20
# A number with few values may simply drive the others, so it has to fix them exactly.
_ALIKE_BY_LABEL, _ALIKE_BY_NUMBER = 0.5, 0.999


def about_zeros(quantities: pd.DataFrame) -> list[str]:
    """Zeros are suspect where they are common and stand apart from the other values."""
    suspect = []
    for name, column in quantities.items():
        known = column.dropna().to_numpy(float)
        rest = known[known != 0]
        if len(np.unique(rest)) >= 5 and rest.min() > 0 and len(rest) <= 0.9 * len(known):
            counts_up_from_zero = rest.min() == 1 and not (rest % 1).any()
            suspect += [] if counts_up_from_zero else [str(name)]
    if len(suspect) < min(3, max(1, quantities.shape[1] / 4)):
        return []
    return [
        f"Zeros are common in {some(suspect)}, and were taken as real. If they mean "
        '"not recorded", run again with --zero-missing.'
    ]


def about_groups(frame: pd.DataFrame, targets: list[str]) -> list[str]:
    """Whether rows come in batches, such as one for each source or quarter, that are alike."""
    ranks = frame[targets].rank()
    likeness = {}
    for name, column in frame.items():
        if column.notna().all() and _FEWEST_GROUPS <= column.nunique() <= len(column) / 2:
            others = ranks.drop(columns=name, errors="ignore")
            within = others.groupby(column, observed=True).var().mean()
            share = (1 - within / others.var()).median()
            if share > (_ALIKE_BY_LABEL if is_nominal(column) else _ALIKE_BY_NUMBER):
                likeness[str(name)] = share
    if not likeness:
        return []
    name = max(likeness, key=likeness.__getitem__)
    return [
        f"Rows with the same {name} are much alike, and were treated as independent. For a job "
        f'with a new value of it the errors will be larger: --group "{name}" measures them.'
    ]
