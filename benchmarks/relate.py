"""`tamiz relate` on 64 holey rows of 26 columns, beside the same fits in plain scikit-learn.

The peer has the same cases, folds and number of fits, each as a pipeline. scikit-learn has no M5P,
Grubbs or Dixon, so a regression tree and the quartile rule stand in. Both run on one core, and
only Tamiz's time includes verdicts, the map and the report. The score is the chosen model's test
error as a share of the median's, averaged over the columns that have a planted relation.
"""

import time
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import tamiz

PLANTED = ["c1", "c3", "c5", "c8"]
PENALTIES = np.logspace(-3, 4, 15)


def holey_table(n_columns):
    rng = np.random.default_rng(0)
    values, noise = rng.normal(size=(2, 64, n_columns))
    values[:, 1] = values[:, 0] + 0.3 * noise[:, 1]
    values[:, 3] = values[:, 2] ** 2 + 0.3 * noise[:, 3]
    values[:, 5] = np.sin(2 * values[:, 4]) + 0.2 * noise[:, 5]
    values[:, 8] = values[:, 6] - values[:, 7] + 0.3 * noise[:, 8]
    values[rng.random(values.shape) < 0.02] += 15
    values[rng.random(values.shape) < 0.15] = np.nan
    return pd.DataFrame(values + 10).add_prefix("c")


class Fences(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        lower, upper = np.nanquantile(X, [0.25, 0.75], axis=0)
        self.low_, self.high_ = lower - 3 * (upper - lower), upper + 3 * (upper - lower)
        return self

    def transform(self, X):
        return np.where((self.low_ > X) | (self.high_ < X), np.nan, X)


def learners(networks):
    yield RidgeCV(PENALTIES)
    yield DecisionTreeRegressor(min_samples_leaf=4, random_state=0)
    if networks:
        yield MLPRegressor(
            hidden_layer_sizes=(8,),
            activation="tanh",
            solver="lbfgs",
            alpha=1,
            max_iter=60,
            random_state=0,
        )
        bells = FunctionTransformer(lambda distances: np.exp(-(distances**2) / 4))
        yield make_pipeline(KMeans(12, n_init=1, random_state=0), bells, RidgeCV(PENALTIES))


def cases():
    """Each default case's pipeline, and whether the networks follow it."""

    def case(last, *, fenced=True, fill=None, scale=StandardScaler):
        steps = [Fences()] * fenced + [fill or SimpleImputer(), scale(), last]
        return make_pipeline(*steps), fenced

    def best(k):
        return SelectKBest(f_regression, k=k)

    by_regression = IterativeImputer(RidgeCV(), max_iter=1, n_nearest_features=6, random_state=0)
    for last in (best(4), best(2), best(1), PCA(0.9)):
        yield *case(last), True
    for other in (
        case("passthrough"),
        case("passthrough", fenced=False),
        case(best(4), fenced=False),
        case(best(4)),
        case(best(4)),
        case(best(4), fill=by_regression),
        case(PCA(0.9), scale=MinMaxScaler),
        case(PCA(0.5)),
    ):
        yield *other, False


def errors(X, y, train, held):
    """Every cell's absolute error on the held rows."""
    found = []
    for pipeline, fenced, networks in cases():
        rows = train
        if fenced:
            rows = train[~np.isnan(Fences().fit_transform(y[train, None])[:, 0])]
        fitted, new = pipeline.fit_transform(X[rows], y[rows]), pipeline.transform(X[held])
        centre = y[rows].mean()
        for learner in learners(networks):
            predicted = learner.fit(fitted, y[rows] - centre).predict(new) + centre
            found.append(np.abs(predicted - y[held]).sum())
    return np.array(found)


def peer_error_share(table, target, repeats):
    known = table.dropna(subset=target)
    X, y = known.drop(columns=target).to_numpy(), known[target].to_numpy()
    chosen = constant = 0.0
    for train, test in RepeatedKFold(n_splits=3, n_repeats=repeats // 3, random_state=0).split(X):
        folds = KFold(5, shuffle=True, random_state=0).split(train)
        validation = sum(errors(X, y, train[a], train[b]) for a, b in folds)
        chosen += errors(X, y, train, test)[validation.argmin()]
        constant += np.abs(np.median(y[train]) - y[test]).sum()
    return chosen / constant


def measure(quick: bool) -> Iterator[dict]:
    """`quick` estimates one of nine columns, on three splits."""
    table, repeats = (holey_table(9), 3) if quick else (holey_table(26), 6)
    targets = ["c5"] if quick else None
    tamiz.relate(holey_table(9), target="c1", repeats=1, jobs=1, quiet=True)  # loads the kernels
    start = time.process_time()
    run = tamiz.relate(table, target=targets, repeats=repeats, jobs=1, quiet=True)
    ours = time.process_time() - start
    shares = {
        entry["name"]: entry["searched"]["test"]["mae"] / entry["baseline"]["test"]["mae"]
        for entry in run.summary["datasets"]
    }
    start = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        peer = {target: peer_error_share(table, target, repeats) for target in shares}
    yield {
        "work": f"relate, 64 rows, {len(shares)} of {table.shape[1]} columns",
        "peer": "scikit-learn pipelines",
        "tamiz_seconds": ours,
        "peer_seconds": time.process_time() - start,
        "tamiz_score": float(np.mean([shares[name] for name in targets or PLANTED])),
        "peer_score": float(np.mean([peer[name] for name in targets or PLANTED])),
    }
