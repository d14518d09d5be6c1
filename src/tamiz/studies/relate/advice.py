"""Settings that the table seems to call for. They are suggested, never applied unasked."""

import numpy as np
lazy import pandas as pd

from tamiz.core.wording import some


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
