"""The model that a default `tamiz compare` recommends, against AutoGluon and CatBoost.

    python benchmarks/portfolio.py split FOLDER     write the training and test files
    python benchmarks/portfolio_peers.py FOLDER     in the peers' own environment
    python benchmarks/portfolio.py run FOLDER       Tamiz, where it has no result yet
    python benchmarks/portfolio.py show FOLDER

Classes are scored by balanced accuracy and numbers by mean absolute error. Tamiz's time is that of
the whole command on one core, with start-up and the report.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from portfolio_tables import DEVELOPMENT, HELD_BACK, tables
from sklearn.model_selection import KFold, StratifiedKFold

HALVES = {"development": DEVELOPMENT, "held back": HELD_BACK}
ABOUT = {name: (h, kind) for h, half in HALVES.items() for kind in half for name in half[kind]}
TOOLS = ["tamiz", "autogluon", "catboost"]


def split(folder, names, n_splits):
    """Each split tests a different third of the rows."""
    for half in HALVES.values():
        for name, kind, frame in tables(half):
            dealer = (KFold if kind == "numbers" else StratifiedKFold)(
                3, shuffle=True, random_state=7
            )
            for number, parts in enumerate(list(dealer.split(frame, frame["y"]))[:n_splits]):
                if names and name not in names:
                    continue
                place = folder / f"split-{number}" / name
                place.mkdir(parents=True, exist_ok=True)
                for part, rows in zip(("train", "test"), parts, strict=True):
                    frame.iloc[rows].to_csv(place / f"{part}.csv", index=False)


def run(folder, names, n_splits):
    for place in sorted(folder.glob("split-*/*")):
        if (place / "tamiz.json").exists() or (names and place.name not in names):
            continue
        metric = "mae" if ABOUT[place.name][1] == "numbers" else "balanced_accuracy"
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, "-m", "tamiz", "compare", place / "train.csv", "--quiet"]
            command += ["--test", place / "test.csv", "--jobs", "1", "--out", f"{out}/run"]
            command += ["--independent", "--metric", metric]
            before = os.times()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
            entry = json.loads(Path(out, "run/summary.json").read_text())["datasets"][0]
        chosen = entry["recommended"]
        result = {
            "score": chosen["test"][metric],
            "seconds": seconds,
            "model": chosen["name"],
        }
        (place / "tamiz.json").write_text(json.dumps(result))


def show(folder, names, n_splits):
    lines = [
        (*ABOUT[path.parent.name], path.parent.name, path.parts[-3], path.stem, *figures)
        for path in folder.glob("split-*/*/*.json")
        for figures in [list(json.loads(path.read_text()).values())[:2]]
    ]
    keys = ["half", "kind", "table", "split"]
    results = pd.DataFrame(lines, columns=[*keys, "tool", "score", "seconds"])
    results = results.pivot(index=keys, columns="tool")
    results = (
        results.dropna(subset=[("score", tool) for tool in TOOLS[:2]]).groupby(keys[:3]).mean()
    )
    scores = results["score"].reindex(columns=TOOLS)
    errors = scores.mul([1 if kind == "numbers" else -1 for _, kind, _ in scores.index], axis=0)
    ranks = errors.round(9).rank(axis=1)
    won = 2 - ranks[TOOLS[:2]].rank(axis=1)["tamiz"]  # a tie is half a win
    for title, table in {
        "Scores": scores,
        "Mean rank, where all three ran": ranks.dropna().groupby(keys[:2]).mean(),
        "Tables won against AutoGluon": won.groupby(keys[:2]).agg(["sum", "count"]),
        "CPU seconds": results["seconds"].groupby(keys[:2]).mean(),
        "CPU seconds, all kinds": results["seconds"].groupby("half").mean(),
    }.items():
        print(f"\n{title}\n{table.round(3).to_string()}")


if __name__ == "__main__":
    steps = {"split": split, "run": run, "show": show}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help="by default, all")
    parser.add_argument("--splits", type=int, default=1)
    arguments = parser.parse_args()
    steps[arguments.step](arguments.folder, arguments.tables, arguments.splits)
