"""Print Tamiz's balanced accuracy beside KEEL's, on KEEL's own folds.

    python benchmarks/keel_agreement.py FOLDER [--seeds N]

FOLDER holds `reference/keel/balanced_accuracy.csv` and the fold files under `data/keel/`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import tamiz
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.methods.names import names_of

# KEEL's menu entry for AdaBoostM2 runs M1, so the reference lists its M2 code apart.
KEEL_NAMES = {"svm-cs": "C-SVM-CS", "adaboost-m2": "AdaBoostM2-real", "none": "C45"}


def squeeze(name):
    return name.replace("-", "").lower()


def keel_scores(folder):
    """KEEL's score for each method (rows) and data set (columns)."""
    table = pd.read_csv(folder / "reference/keel/balanced_accuracy.csv")
    method = table.resampler.where(table.resampler != "none", table.classifier).map(squeeze)
    scores = table.assign(method=method).pivot(
        index="method", columns="dataset", values="balanced_accuracy_mean"
    )
    names = names_of("resampler", "imbalance-aware")
    return scores.loc[[squeeze(KEEL_NAMES.get(name, name)) for name in names]].set_axis(names)


def read_fold(folder, dataset, fold):
    """The training rows and the test rows."""
    stem = folder / "data/keel" / dataset / f"{dataset}-5-{fold}"
    frames = [tamiz.read_table(f"{stem}{part}.dat") for part in ("tra", "tst")]
    schema = Schema.of(frames[0].iloc[:, :-1])
    return [
        Rows(
            schema.encode(frame.iloc[:, :-1]),
            schema.n_levels,
            (frame.iloc[:, -1] == "positive").to_numpy(dtype=np.int64),
            2,
        )
        for frame in frames
    ]


def score(name, train, test, seed):
    """The balanced accuracy of a classifier, or of C4.5 after a resampler."""
    method = tamiz.make(name, random_state=seed)
    if hasattr(method, "resample_rows"):
        train, method = method.resample_rows(train), tamiz.make("c45")
    right = method.fit_rows(train).predict_rows(test.values) == test.y
    return (right[test.y == 0].mean() + right[test.y == 1].mean()) / 2


def compare(folder, n_seeds):
    """Each method's mean over the data sets, folds and seeds, in both tools."""
    keel = keel_scores(folder)
    folds = [read_fold(folder, dataset, fold) for dataset in keel for fold in range(1, 6)]
    ours = [
        np.mean([score(name, *fold, seed) for fold in folds for seed in range(n_seeds)])
        for name in keel.index
    ]
    return pd.DataFrame({"tamiz": ours, "keel": keel.mean(axis=1)})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    table = compare(arguments.folder, arguments.seeds)
    # KEEL's faults in these three would flatter Tamiz.
    table.loc["mean, without sbc, nn-cs and cpm"] = table.drop(["sbc", "nn-cs", "cpm"]).mean()
    print("| method | Tamiz | KEEL | difference |\n|---|---|---|---|")
    for name, ours, keel in table.itertuples():
        print(f"| {name} | {ours:.3f} | {keel:.3f} | {ours - keel:+.3f} |")


if __name__ == "__main__":
    main()
