"""Whole commands, by the wall clock, from the start of Python to the last file written."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification


def seconds(*arguments, **environment):
    started = time.perf_counter()
    command = [sys.executable, "-m", "tamiz", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - started


def row(work, ours, peer="", theirs=None):
    scores = {"tamiz_score": None, "peer_score": None}
    return {"work": work, "peer": peer, "tamiz_seconds": ours, "peer_seconds": theirs} | scores


def on_two_cores(scratch, cache, n_rounds):
    """A study of about a minute. The runs take turns, since a machine's speed drifts."""
    X, y = make_classification(4500, 16, n_informative=8, weights=[0.9], random_state=1)
    table = pd.DataFrame(X).assign(y=y)
    table.to_csv(scratch / "whole.csv", index=False)
    table[:300].to_csv(scratch / "few.csv", index=False)

    def study(jobs, file="whole.csv"):
        out = Path(tempfile.mkdtemp(dir=scratch), "run")
        return seconds("compare", scratch / file, "--jobs", jobs, "--out", out, **cache)

    study(1, "few.csv")  # compiles
    two, one = np.mean([(study(2), study(1)) for _ in range(n_rounds)], axis=0)
    return row("`compare`, whole grid, 4,500 × 16, two cores", two, "one core", one)


def measure(quick):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        cache = {"NUMBA_CACHE_DIR": str(scratch / "compiled")}
        japan = ("quake", "example:japan", "--jobs", 2, "--out")
        yield row(
            "`quake example:japan`, two cores, first run", seconds(*japan, scratch / "a", **cache)
        )
        yield row("`quake example:japan`, two cores", seconds(*japan, scratch / "b", **cache))
        yield on_two_cores(scratch, cache, 1 if quick else 3)
        yield row("`--help`", min(seconds("--help") for _ in range(3)))
