"""How often a default `compare` claims or recommends a model when the target has been shuffled.

Usage: python benchmarks/shuffled.py [TABLES OF EACH KIND]
"""

import sys
from unittest.mock import patch

import numpy as np
import pandas as pd
from dependence import claims
from sklearn.datasets import load_diabetes

import tamiz

N_ROWS = 300


def main(n_tables):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    targets = {
        "numbers": y,
        "three classes": pd.qcut(y, 3, ["low", "fair", "high"]),
        "two classes": pd.qcut(y, [0, 0.75, 1], ["low", "high"]),
    }
    for kind, target in targets.items():
        found = []
        for seed in range(n_tables):
            rng = np.random.default_rng(seed)
            table = X.sample(N_ROWS, random_state=rng).assign(y=rng.permutation(target)[:N_ROWS])
            with patch("tamiz.studies.common.launch.write_report"):
                found.append(claims(tamiz.compare(table, seed=seed, jobs=1, quiet=True).entry()))
        beats, recommended = np.sum(found, axis=0)
        print(f"{kind}: of {n_tables}, {beats} claimed and {recommended} recommended", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
