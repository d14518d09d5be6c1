"""Whole commands, by the wall clock, from the start of Python to the last file written."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def measure(quick):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        cache = {"NUMBA_CACHE_DIR": str(scratch / "compiled")}
        japan = ("quake", "example:japan", "--jobs", 2, "--out")
        yield row(
            "`quake example:japan`, two cores, first run", seconds(*japan, scratch / "a", **cache)
        )
        yield row("`quake example:japan`, two cores", seconds(*japan, scratch / "b", **cache))
        table = scratch / "table.csv"
        X, y = make_classification(6500, 16, n_informative=8, weights=[0.9], random_state=1)
        pd.DataFrame(X).assign(y=y).to_csv(table, index=False)
        two = seconds("compare", table, "--jobs", 2, "--out", scratch / "c", **cache)
        one = (
            None
            if quick
            else seconds("compare", table, "--jobs", 1, "--out", scratch / "d", **cache)
        )
        yield row("`compare`, whole grid, 6,500 × 16, two cores", two, "one core", one)
        yield row("`--help`", min(seconds("--help") for _ in range(3)))
