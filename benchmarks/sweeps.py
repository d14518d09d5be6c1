"""Grids of resamplers by classifiers: Tamiz beside scikit-learn and imbalanced-learn.

Both sides resample once for each resampler and fit every classifier on the result. Peers get ten
entropy trees to an ensemble and at least two rows to a leaf, as Tamiz's methods do.
"""

import logging
import time
import warnings
from pathlib import Path

import numpy as np
from imblearn import FunctionSampler, combine, ensemble, over_sampling, under_sampling
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import tamiz
from tamiz.core.schema import Schema
from tamiz.engine.dataset import Dataset
from tamiz.engine.predictions import Predictions
from tamiz.engine.tasks import plan_tasks
from tamiz.evaluation.goal import Goal
from tamiz.evaluation.splits import Fold
from tamiz.methods.names import names_of
from tamiz.studies.common.plans import cross

TIMING_TABLE = Path(__file__).resolve().parents[2] / "shared/reference/keel"
TREE = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
TEN = {"estimator": TREE, "n_estimators": 10, "random_state": 0}
SAMPLERS = {
    "none": FunctionSampler(),
    "ros": over_sampling.RandomOverSampler(random_state=0),
    "rus": under_sampling.RandomUnderSampler(random_state=0),
    "smote": over_sampling.SMOTE(random_state=0),
    "adasyn": over_sampling.ADASYN(random_state=0),
    "tl": under_sampling.TomekLinks(),
    "ncl": under_sampling.NeighbourhoodCleaningRule(),
    "borderline-smote": over_sampling.BorderlineSMOTE(random_state=0),
    "smote-enn": combine.SMOTEENN(random_state=0),
    "smote-tl": combine.SMOTETomek(random_state=0),
    "oss": under_sampling.OneSidedSelection(random_state=0),
}
CLASSIFIERS = {
    "c45-cs": clone(TREE).set_params(class_weight="balanced"),
    "svm-cs": make_pipeline(StandardScaler(), LinearSVC(class_weight="balanced")),
    "adaboost-m1": AdaBoostClassifier(**TEN),
    "bagging": BaggingClassifier(**TEN),
    "under-bagging": ensemble.BalancedBaggingClassifier(**TEN),
    "over-bagging": ensemble.BalancedBaggingClassifier(**TEN, sampler=SAMPLERS["ros"]),
    "rus-boost": ensemble.RUSBoostClassifier(**TEN),
    "smote-bagging": ensemble.BalancedBaggingClassifier(**TEN, sampler=SAMPLERS["smote"]),
    "easy-ensemble": ensemble.EasyEnsembleClassifier(4, AdaBoostClassifier(**TEN), random_state=0),
    # About the 10,000 single-row updates that nn-cs makes.
    "nn-cs": make_pipeline(StandardScaler(), MLPClassifier((15, 15), max_iter=7, random_state=0)),
}


def table(n_rows):
    """Training and test rows, 16 columns, one in ten positive."""
    X, y = make_classification(
        n_rows + n_rows // 4, 16, n_informative=8, weights=[0.9], flip_y=0.03, random_state=1
    )
    return X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


def timing_table():
    frames = [tamiz.read_table(TIMING_TABLE / f"timing-{part}.dat") for part in ("tra", "tst")]
    pairs = [
        (f.iloc[:, :-1].to_numpy(), (f.iloc[:, -1] == "positive").to_numpy(int)) for f in frames
    ]
    return (*pairs[0], *pairs[1])


def through_estimators(data, samplers, classifiers):
    """CPU seconds and mean balanced accuracy."""
    X, y, X_test, y_test = data
    started, predictions = time.process_time(), []
    with warnings.catch_warnings(action="ignore"):
        for sampler in samplers:
            resampled = sampler.fit_resample(X, y)
            predictions += [clone(model).fit(*resampled).predict(X_test) for model in classifiers]
    seconds = time.process_time() - started
    return seconds, np.mean([balanced_accuracy_score(y_test, p) for p in predictions])


def through_sweep(data, samplers, classifiers):
    X, y, X_test, y_test = data
    rows = np.arange(len(y) + len(y_test))
    started = time.process_time()
    dataset = Dataset(
        name="",
        target="",
        schema=Schema.numeric(X.shape[1]),
        values=np.ascontiguousarray(np.vstack([X, X_test])),
        y=np.concatenate([y, y_test]),
        classes=["negative", "positive"],
        folds=[Fold(0, "test", rows[: len(y)], rows[len(y) :])],
        origin=rows,
        blocks=rows,
        goal=Goal("balanced_accuracy"),
        seed=0,
        time_limit=3600,
    )
    dataset.plan(cross(samplers, classifiers, {}, 2))
    tasks = plan_tasks(dataset)
    outcomes = {name: o for task in tasks for name, o in task.run(task.training_rows()).items()}
    stored = Predictions(dataset, [outcomes])
    seconds = time.process_time() - started
    if len(stored.cells) < len(dataset.cells):
        raise RuntimeError("A cell failed, so the time means nothing.")
    return seconds, np.mean([balanced_accuracy_score(y_test, p) for p in stored.prediction])


def all_python_samplers():
    """The 18 that exist for Python. Four need `pip install --no-deps smote-variants`."""
    import smote_variants

    logging.getLogger("smote_variants").setLevel(logging.ERROR)
    cnn = under_sampling.CondensedNearestNeighbour(random_state=0)
    names = ("ADOMS", "AHC", "Safe_Level_SMOTE", "SMOTE_RSB")
    return [
        *SAMPLERS.values(),
        cnn,
        make_pipeline(cnn, under_sampling.TomekLinks()),
        under_sampling.ClusterCentroids(random_state=0),
        *(getattr(smote_variants, name)(random_state=0) for name in names),
    ]


def row(work, ours, theirs, peer="scikit-learn and imbalanced-learn"):
    return {
        "work": work,
        "peer": peer,
        "tamiz_seconds": ours[0],
        "peer_seconds": theirs[0],
        "tamiz_score": ours[1],
        "peer_score": theirs[1],
    }


def measure(quick):
    grid = names_of("resampler"), names_of("imbalance-aware")
    through_sweep(table(200), *grid)
    for n_rows, size in [(1500, (7, 7)), (1500, (11, 10))] + [(15_000, (11, 10))] * (not quick):
        data = table(n_rows)
        samplers, classifiers = list(SAMPLERS)[: size[0]], list(CLASSIFIERS)[: size[1]]
        theirs = through_estimators(
            data, [SAMPLERS[name] for name in samplers], [CLASSIFIERS[name] for name in classifiers]
        )
        made = (
            [tamiz.make(name, random_state=0) for name in axis] for axis in (samplers, classifiers)
        )
        work = f"{size[0]} × {size[1]} pairings, {n_rows:,} rows"
        yield row(f"{work}, in a sweep", through_sweep(data, samplers, classifiers), theirs)
        yield row(f"{work}, public estimators", through_estimators(data, *made), theirs)
    try:
        samplers = all_python_samplers()
    except ImportError:
        print("The whole grid is left out: its peer needs smote-variants.")
        return
    data, name = (
        (timing_table(), "KEEL timing table")
        if TIMING_TABLE.is_dir()
        else (table(1500), "1,500 rows")
    )
    theirs = through_estimators(data, samplers, list(CLASSIFIERS.values()))
    yield row(f"all 21 × 22, {name}", through_sweep(data, *grid), theirs, "Python's 18 × 10")
