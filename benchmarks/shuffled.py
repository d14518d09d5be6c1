"""How often `compare` recommends a model when the target has been shuffled.

Usage: python benchmarks/shuffled.py [TABLES OF EACH KIND]

The methods are a quick part of the default plan, and the blend of them competes as usual.
"""

import sys
import tempfile
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes

import tamiz

BOTH = "gaussian-process,knn,svm,reptree,random-tree"
CLASSIFIERS = f"{BOTH},discriminant,naive-bayes,c45-cs,under-bagging"
N_ROWS = 150


def main(n_tables):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    targets = {
        "two classes": (pd.qcut(y, [0, 0.75, 1], ["low", "high"]), CLASSIFIERS),
        "three classes": (pd.qcut(y, 3, ["low", "fair", "high"]), CLASSIFIERS),
        "numbers": (y, f"{BOTH},tuned-svm,linear,m5p,bagging"),
    }
    for kind, (target, methods) in targets.items():
        recommended = blends = 0
        for seed in range(n_tables):
            rng = np.random.default_rng(seed)
            table = X.sample(N_ROWS, random_state=rng).assign(y=rng.permutation(target)[:N_ROWS])
            options = {"method": methods, "prepare": "none", "repeats": 1, "jobs": 1, "quiet": True}
            with (
                tempfile.TemporaryDirectory() as out,
                patch("tamiz.studies.common.launch.write_report"),
            ):
                entry = tamiz.compare(table, out=f"{out}/run", seed=seed, **options).entry()
            recommended += entry["recommended"]["name"] != entry["baseline"]["name"]
            blends += entry["searched"]["name"].startswith("blend")
        print(
            f"{kind}: {recommended} of {n_tables} recommended; a blend led in {blends}", flush=True
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
