"""Score CatBoost and AutoGluon on the splits that `portfolio.py split` wrote.

AutoGluon needs pandas 2, so this runs in an environment of its own, without Tamiz:

    pip install "autogluon.tabular[lightgbm,catboost,xgboost]==1.6.3"
    python benchmarks/portfolio_peers.py FOLDER

Each result is a file in FOLDER, and is not computed again. Times leave out the imports.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor
from catboost import CatBoostClassifier, CatBoostRegressor
from sklearn.metrics import balanced_accuracy_score, mean_absolute_error

SECONDS = 25


def autogluon(train, test, classes):
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            "y",
            problem_type=None if classes else "regression",
            eval_metric="balanced_accuracy" if classes else "mean_absolute_error",
            sample_weight="balance_weight" if classes else None,
            learner_kwargs={"label_count_threshold": 1},
            path=folder,
            verbosity=0,
        )
        predictor.fit(
            train,
            time_limit=SECONDS,
            num_bag_folds=5,
            num_cpus=1,
            excluded_model_types=["NN_TORCH", "FASTAI"],
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        return predictor.predict(test)


def catboost(train, test, classes):
    nominal = list(test.select_dtypes(object))
    options = {"thread_count": 1, "verbose": 0, "allow_writing_files": False}
    model = CatBoostRegressor(**options)
    if classes:
        # Its usual coding of labels takes twenty minutes on a small table with many classes.
        options |= {"one_hot_max_size": 64} if train["y"].nunique() > 2 else {}
        model = CatBoostClassifier(auto_class_weights="Balanced", **options)
    blank = dict.fromkeys(nominal, "")
    model.fit(train.drop(columns="y").fillna(blank), train["y"], cat_features=nominal)
    return np.ravel(model.predict(test.fillna(blank)))


def main():
    # AutoGluon's limit then counts CPU seconds, so a busy machine does not cut it short.
    started = time.time()
    time.time = lambda: started + time.process_time()
    peers = {"autogluon": autogluon, "catboost": catboost}
    for name in sys.argv[2:] or peers:
        for split in sorted(Path(sys.argv[1]).glob("split-*/*")):
            if (split / f"{name}.json").exists():
                continue
            train, test = (pd.read_csv(split / f"{part}.csv") for part in ("train", "test"))
            y, before = test.pop("y"), time.process_time()
            classes = y.dtype == object
            prediction = peers[name](train, test, classes)
            score = (balanced_accuracy_score if classes else mean_absolute_error)(y, prediction)
            result = {"score": score, "seconds": time.process_time() - before}
            (split / f"{name}.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main()
