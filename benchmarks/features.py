"""Every feature with default settings, through the command and through Python, on real inputs.

    python benchmarks/features.py [FEATURE ...]

Times are CPU seconds on one core. A table's baseline is to read it with pandas and fit
scikit-learn's histogram boosting once. A catalog's is the yardstick of benchmarks/spacetime.py.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from spacetime import published
from threadpoolctl import threadpool_limits

import tamiz

DATA = Path(__file__).resolve().parents[2] / "shared/data"
TABLES = {
    "cleveland": "arff/regression/cleveland.arff",
    "ecoli3": "keel/ecoli3/ecoli3.dat",
    "cpu_act": "arff/regression/cpu_act.arff",
    "houses": "arff/regression/houses.arff",
    "fars": "tables/fars.dat.gz",
}
CATALOGS = {
    "Switzerland": "catalogs/switzerland*",
    "Japan": "catalogs/japan_usgs_2000*",
    "California": "catalogs/california*",
}
WORK = {
    "inspect": ["ecoli3", "fars", "Switzerland", "California"],
    "compare": ["ecoli3", "fars"],
    "predict": ["ecoli3", "fars"],
    "report": ["ecoli3", "fars"],
    "noise": ["cleveland", "cpu_act"],
    "relate": ["cleveland", "houses"],
    "quake": ["Switzerland", "Japan"],
    "backtest": ["Switzerland", "Japan"],
    "forecast": ["Switzerland", "California"],
}
FORECAST_AT = "2021-01-01"


def cpu_seconds(work):
    """Of this process and its children."""
    started = time.process_time() + sum(os.times()[2:4])
    work()
    return time.process_time() + sum(os.times()[2:4]) - started


@cache
def files_of(name, scratch):
    """Tables are saved as CSV, which pandas can read too."""
    if name in CATALOGS:
        return sorted(DATA.glob(CATALOGS[name]))
    tamiz.read_table(DATA / TABLES[name]).to_csv(scratch / f"{name}.csv", index=False)
    return [scratch / f"{name}.csv"]


def boost(path):
    table = pd.read_csv(path)
    y = table.pop(table.columns[-1])
    model = HistGradientBoostingClassifier if y.dtype == "str" else HistGradientBoostingRegressor
    model().fit(table.astype(dict.fromkeys(table.select_dtypes("str"), "category")), y)


@cache
def baseline(name, scratch):
    if name in TABLES:
        return cpu_seconds(lambda: boost(*files_of(name, scratch)))
    return yardstick()


@cache
def yardstick():
    return published("ComCat_25")[1]


def ways(feature, name, scratch):
    """The command's arguments, and the same work in Python."""
    files, run = files_of(name, scratch), scratch / f"compare-{name}"
    match feature:
        case "inspect":
            read = tamiz.read_table if name in TABLES else tamiz.read_catalog
            return files[:1], lambda: read(files[0])
        case "predict":
            return [run, *files], lambda: tamiz.Run(run).predict(*files)
        case "report":
            return [run], lambda: tamiz.render(run)
        case "forecast":
            return [*files, "--at", FORECAST_AT], lambda: tamiz.forecast(*files, at=FORECAST_AT)
    arguments = [*files, "--jobs", 1, "--out", scratch / f"{feature}-{name}"]
    return arguments, lambda: getattr(tamiz, feature)(*files, jobs=1, quiet=True)


def main(scratch):
    print("| feature | input | command, s | Python, s | baseline, s | Python, in baselines |")
    print("|---|---|--:|--:|--:|--:|")
    for feature in sys.argv[1:] or WORK:
        for name in WORK[feature]:
            arguments, call = ways(feature, name, scratch)
            line = [sys.executable, "-m", "tamiz", feature, *map(str, arguments)]
            command = cpu_seconds(lambda a=line: subprocess.run(a, check=True, capture_output=True))
            python, peer = cpu_seconds(call), baseline(name, scratch)
            cells = (f"{value:.3g}" for value in (command, python, peer, python / peer))
            print(f"| `{feature}` | {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        main(Path(folder))
