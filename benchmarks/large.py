"""The default `compare` on large tables, beside scikit-learn's class-weighted histogram boosting.

Tamiz's time is all of it: the race, the verdict, the final fit and the report. The peer's is one
fit to the same training rows. The score is balanced accuracy on the same test rows.
"""

import time

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import balanced_accuracy_score

import tamiz


def table(n_rows):
    X, y = make_classification(n_rows, 20, n_informative=12, weights=[0.9], random_state=11)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def compared(rows, **options):
    """CPU seconds, the searched model's score, and the test rows."""
    started = time.process_time()
    run = tamiz.compare(rows, jobs=1, quiet=True, **options)
    seconds, score = time.process_time() - started, run.entry()["searched"]["test"]
    return seconds, score["balanced_accuracy"], run.predictions().query("part == 'test'")["row"]


def boosted(rows, test):
    X, y, tested = rows.drop(columns="y"), rows["y"], np.isin(rows.index, test)
    started = time.process_time()
    model = HistGradientBoostingClassifier(class_weight="balanced", random_state=0)
    model.fit(X[~tested], y[~tested])
    return time.process_time() - started, balanced_accuracy_score(
        y[tested], model.predict(X[tested])
    )


def line(work, peer, ours, theirs):
    seconds = {"tamiz_seconds": ours[0], "peer_seconds": theirs[0]}
    return {"work": work, "peer": peer, "tamiz_score": ours[1], "peer_score": theirs[1]} | seconds


def measure(quick):
    compared(table(100))  # compiles
    for n_rows in (100_000,) if quick else (100_000, 1_000_000):
        rows = table(n_rows)
        ours = compared(rows)
        yield line(f"`compare`, {n_rows:,} × 20", "one boosting fit", ours, boosted(rows, ours[2]))
    if not quick:
        rows = table(12_000)
        yield line(
            "`compare`, 12,000 × 20",
            "`--budget none`",
            compared(rows),
            compared(rows, budget="none"),
        )
