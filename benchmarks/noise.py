"""Time `tamiz.noise` against a plain scikit-learn loop, at equal repeats on one core.

Both sides score the same kinds of model on as many splits, layouts, levels and noisy copies. Only
Tamiz also validates, ranks the columns and writes a report. The score is the mean error over all
models, layouts and levels, which should agree. M5 is left out, since scikit-learn lacks it.
"""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR, LinearSVR
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import tamiz

LEVELS = np.arange(5, 55, 5)
AXES = {"rows": 1, "columns": 0, "matrix": None}
REPEATS = 100


def standardised(regressor):
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), regressor), transformer=StandardScaler()
    )


CLASSIFIERS = {
    "c45": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
    "naive-bayes": GaussianNB(),
    "knn": make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)),
    "constant": DummyClassifier(),
}
REGRESSORS = {
    "linear": LinearRegression(),
    "knn": make_pipeline(MinMaxScaler(), KNeighborsRegressor(1)),
    "svm": standardised(SVR()),
    "linear-svm": standardised(LinearSVR(epsilon=0.1, tol=1e-3, max_iter=20_000, random_state=0)),
    "constant": DummyRegressor(),
}


def noisy_copy(X, deviation, axis, level, rng):
    """Whole-array NumPy, so that the loop is plain and not needlessly slow."""
    length = X.size if axis is None else X.shape[axis]
    turn = rng.random(X.shape).argsort(axis).reshape(X.shape)
    offset = rng.random(X.sum(axis, keepdims=True).shape)
    struck = turn + offset < length * level / 100
    return X + struck * rng.normal(0, deviation, X.shape)


def plain_loop(X, y, models, n_splits):
    classes, rng, errors = models is CLASSIFIERS, np.random.default_rng(0), []
    for split in range(n_splits):
        train, test, train_y, test_y = train_test_split(
            X, y, test_size=0.5, random_state=split, stratify=y if classes else None
        )
        fitted = [clone(model).fit(train, train_y) for model in models.values()]
        full = 1 if classes else np.abs(test_y - train_y.mean()).mean()
        deviation = np.ptp(train, axis=0) / 2
        for axis in AXES.values():
            for level in LEVELS:
                for _ in range(REPEATS // n_splits):
                    noisy = noisy_copy(test, deviation, axis, level, rng)
                    for model in fitted:
                        guess = model.predict(noisy)
                        loss = guess != test_y if classes else np.abs(guess - test_y)
                        errors.append(100 * loss.mean() / full)
    return float(np.mean(errors))


def study(X, y, models, n_splits, repeats=REPEATS):
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    nominal = ["y"] if models is CLASSIFIERS else []
    options = {"splits": n_splits, "repeats": repeats, "precision": 0, "jobs": 1, "quiet": True}
    results = tamiz.noise(frame, method=list(models), nominal=nominal, **options).results
    noisy = results.query("part == 'test' and level > 0 and preparation == 'none'")
    return float(noisy["error"].mean())


def timed(function, *arguments):
    with threadpool_limits(1):
        start = time.process_time()
        score = function(*arguments)
        return time.process_time() - start, score


def measure(quick: bool) -> Iterator[dict]:
    """One line for each table. `quick` runs the two small ones only."""
    tables = [
        ("wine", datasets.load_wine(return_X_y=True), CLASSIFIERS, 4),
        ("diabetes", datasets.load_diabetes(return_X_y=True), REGRESSORS, 20),
        (
            "synthetic classes",
            datasets.make_classification(3000, 10, random_state=0),
            CLASSIFIERS,
            4,
        ),
        ("Friedman 1", datasets.make_friedman1(2000, noise=1, random_state=0), REGRESSORS, 20),
    ]
    for name, (X, y), models, n_splits in tables[:2] if quick else tables:
        study(X[::2], y[::2], models, 1, repeats=1)  # loads the kernels
        ours, our_score = timed(study, X, y, models, n_splits)
        theirs, their_score = timed(plain_loop, X, y, models, n_splits)
        yield {
            "work": f"noise study of {name}, {len(y):,} rows, {REPEATS} repeats",
            "peer": "a scikit-learn loop",
            "tamiz_seconds": ours,
            "peer_seconds": theirs,
            "tamiz_score": our_score,
            "peer_score": their_score,
        }
