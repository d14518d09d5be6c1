"""Whole commands, by the wall clock, from the start of Python to the last file written."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sklearn.datasets import load_breast_cancer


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
        load_breast_cancer(as_frame=True).frame.to_csv(table, index=False)
        two = seconds("compare", table, "--jobs", 2, "--out", scratch / "c", **cache)
        one = (
            None
            if quick
            else seconds("compare", table, "--jobs", 1, "--out", scratch / "d", **cache)
        )
        yield row("`compare`, whole grid, 569 × 30, two cores", two, "one core", one)
        for arguments in (
            ["--help"],
            ["forecast", scratch / "b", "example:japan"],
            ["predict", scratch / "c", table],
            ["inspect", table],
        ):
            yield row(f"`{arguments[0]}`", min(seconds(*arguments, **cache) for _ in range(3)))
