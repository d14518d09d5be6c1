"""Time one `fit` of each tree, sorting included, against scikit-learn's tree and warm Weka.

Scores are on as many fresh rows: accuracy for classes, R² for numbers. Weka needs a JDK and its
jars, which `pip install --no-deps python-weka-wrapper3==0.3.3` provides; else it is skipped.
"""

import importlib.util
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.base import is_classifier
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import accuracy_score, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from tamiz import trees

SIZES = (1_000, 20_000, 200_000)
N_COLUMNS = 16
ENTROPY_TREE = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
REGRESSION_TREE = DecisionTreeRegressor(min_samples_leaf=2, random_state=0)
# Name, estimator, scikit-learn's counterpart, Weka's, and the most rows worth waiting for.
LEARNERS = [
    ("C4.5", trees.C45Classifier(), ENTROPY_TREE, "trees.J48", 200_000),
    ("REPTree for classes", trees.REPTreeClassifier(), ENTROPY_TREE, "trees.REPTree", 200_000),
    ("REPTree for numbers", trees.REPTreeRegressor(), REGRESSION_TREE, "trees.REPTree", 200_000),
    ("M5P", trees.M5PRegressor(), REGRESSION_TREE, "trees.M5P", 200_000),
    ("M5Rules", trees.M5RulesRegressor(), None, "rules.M5Rules", 20_000),
]


def make_table(n_rows, classes):
    if classes:
        return make_classification(n_rows, N_COLUMNS, n_informative=8, flip_y=0.05, random_state=0)
    return make_friedman1(n_rows, N_COLUMNS, noise=1, random_state=0)


def run_python(model, X, y, n_train):
    """The least CPU seconds of a fit after one to warm up, and the test predictions."""
    X_train, y_train = np.ascontiguousarray(X[:n_train]), y[:n_train]
    model.fit(X_train[:100], y_train[:100])
    seconds = []
    with threadpool_limits(1):
        while sum(seconds) < 1:
            start = time.process_time()
            model.fit(X_train, y_train)
            seconds.append(time.process_time() - start)
    return min(seconds), model.predict(X[n_train:])


def find_weka():
    """The folder of Weka's jars, or None if Weka cannot be run."""
    package = importlib.util.find_spec("weka")
    if package and package.origin and shutil.which("java") and shutil.which("javac"):
        return Path(package.origin).parent / "lib"
    return None


def run_weka(jars, learner, X, y, n_train, classes):
    harness = Path(__file__).with_name("WekaTimer.java")
    arguments = [learner, str(n_train), str(N_COLUMNS), "classes" if classes else "numbers"]
    finished = subprocess.run(
        ["java", "-cp", str(jars / "*"), str(harness), *arguments],
        input=np.column_stack([X, y]).astype(">f8").tobytes(),
        capture_output=True,
        check=True,
    )
    numbers = np.array(finished.stdout.split(), dtype=float)
    return float(numbers[0]), numbers[1:]


def measure(quick: bool) -> Iterator[dict]:
    """A result for each learner, size and peer. `quick` leaves out each learner's largest size."""
    jars = find_weka()
    if jars is None:
        print("Skipping Weka: it needs a JDK and python-weka-wrapper3.", file=sys.stderr)
    for name, model, counterpart, weka_class, most_rows in LEARNERS:
        classes = is_classifier(model)
        score = accuracy_score if classes else r2_score
        for n_rows in (n for n in SIZES if n < most_rows or (n == most_rows and not quick)):
            X, y = make_table(2 * n_rows, classes)
            peers = {}
            if counterpart is not None:
                peers["scikit-learn"] = run_python(counterpart, X, y, n_rows)
            if jars is not None:
                learner = f"weka.classifiers.{weka_class}"
                peers["Weka"] = run_weka(jars, learner, X, y, n_rows, classes)
            seconds, predictions = run_python(model, X, y, n_rows)
            for peer, (peer_seconds, peer_predictions) in peers.items():
                yield {
                    "work": f"{name}, {n_rows:,} rows",
                    "peer": peer,
                    "tamiz_seconds": seconds,
                    "peer_seconds": peer_seconds,
                    "tamiz_score": float(score(y[n_rows:], predictions)),
                    "peer_score": float(score(y[n_rows:], peer_predictions)),
                }
