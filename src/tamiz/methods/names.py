"""The table of names: every method, and the class that carries it out."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from inspect import signature
from typing import Any

from tamiz.core.errors import InputError


@dataclass(frozen=True)
class Method:
    """One line of the table. Classes are named, not imported, to keep start-up quick.

    `classifier` and `regressor` are the classes for each task, under `tamiz.`; a resampler or
    preparation names its one class for each task that it serves. `same_as` names a method that
    gives the same predictions on two classes, so that a sweep fits only one of them.
    """

    name: str
    kind: str
    classifier: str | None = None
    regressor: str | None = None
    two_classes_only: bool = False
    same_as: str | None = None

    def load(self, task: str | None = None) -> type:
        """The class for "classification" or "regression"; by default, the first that exists."""
        paths = {
            None: self.classifier or self.regressor,
            "classification": self.classifier,
            "regression": self.regressor,
        }
        if task not in paths:
            raise InputError(f"Unknown task {task!r}. Use 'classification' or 'regression'.")
        path = paths[task]
        if path is None:
            raise InputError(f"{self.name} does not do {task}. `tamiz methods` lists what does.")
        package, _, name = path.rpartition(".")
        return getattr(import_module(f"tamiz.{package}"), name)

    def describe(self) -> dict[str, Any]:
        """What `tamiz methods` shows."""
        cls = self.load()
        classes = "two classes" if self.two_classes_only else "classes"
        targets = [self.classifier and classes, self.regressor and "numbers"]
        return {
            "name": self.name,
            "kind": self.kind,
            "targets": ", ".join(filter(None, targets)),
            "summary": (cls.__doc__ or "").partition("\n")[0],
            "classes": sorted({f"tamiz.{p}" for p in (self.classifier, self.regressor) if p}),
            "parameters": {key: p.default for key, p in signature(cls).parameters.items()},
        }


def _resampler(name: str, cls: str) -> Method:
    return Method(name, "resampler", f"resampling.{cls}", two_classes_only=True)


def _imbalanced(name: str, path: str, *, any_classes: bool = False, same_as: str = "") -> Method:
    return Method(name, "imbalance-aware", path, None, not any_classes, same_as or None)


def _preparation(name: str, cls: str, *, classes: bool = True) -> Method:
    path = f"methods.preparations.{cls}"
    return Method(name, "preparation", path if classes else None, path)


def _standard(name: str, classifier: str | None, regressor: str | None) -> Method:
    paths = [cls and f"methods.standard.{cls}" for cls in (classifier, regressor)]
    return Method(name, "standard", paths[0], paths[1])


_TABLE = [
    Method("none", "resampler", "resampling.NoResampling", "resampling.NoResampling"),
    _resampler("adasyn", "ADASYN"),
    _resampler("adoms", "ADOMS"),
    _resampler("ahc", "AHC"),
    _resampler("borderline-smote", "BorderlineSMOTE"),
    _resampler("ros", "RandomOverSampler"),
    _resampler("safe-level-smote", "SafeLevelSMOTE"),
    _resampler("smote", "SMOTE"),
    _resampler("smote-enn", "SMOTEENN"),
    _resampler("smote-rsb", "SMOTERSB"),
    _resampler("smote-tl", "SMOTETomek"),
    _resampler("spider", "SPIDER"),
    _resampler("spider2", "SPIDER2"),
    _resampler("cnn", "CondensedNearestNeighbour"),
    _resampler("cnn-tl", "CNNTomek"),
    _resampler("cpm", "ClassPurityMaximization"),
    _resampler("ncl", "NeighbourhoodCleaningRule"),
    _resampler("oss", "OneSidedSelection"),
    _resampler("rus", "RandomUnderSampler"),
    _resampler("sbc", "ClusterBasedUnderSampler"),
    _resampler("tl", "TomekLinks"),
    _imbalanced("svm-cs", "methods.cost_sensitive.CostSensitiveSVM"),
    _imbalanced("c45-cs", "methods.cost_sensitive.CostSensitiveC45", any_classes=True),
    _imbalanced("nn-cs", "methods.cost_sensitive.CostSensitiveNetwork"),
    _imbalanced("adaboost", "ensembles.AdaBoost", same_as="adaboost-m1"),
    _imbalanced("adaboost-m1", "ensembles.AdaBoostM1", any_classes=True),
    _imbalanced("adaboost-m2", "ensembles.AdaBoostM2"),
    _imbalanced("adac2", "ensembles.AdaC2"),
    Method("bagging", "imbalance-aware", "ensembles.Bagging", "methods.standard.BaggingRegressor"),
    _imbalanced("balance-cascade", "ensembles.BalanceCascade"),
    _imbalanced("databoost-im", "ensembles.DataBoostIM"),
    _imbalanced("easy-ensemble", "ensembles.EasyEnsemble"),
    _imbalanced("iivotes", "ensembles.IIVotes"),
    _imbalanced("msmote-bagging", "ensembles.MSMOTEBagging"),
    _imbalanced("msmote-boost", "ensembles.MSMOTEBoost"),
    _imbalanced("over-bagging", "ensembles.OverBagging", any_classes=True),
    _imbalanced("over-bagging2", "ensembles.OverBagging2", any_classes=True),
    _imbalanced("rus-boost", "ensembles.RUSBoost"),
    _imbalanced("smote-bagging", "ensembles.SMOTEBagging"),
    _imbalanced("smote-boost", "ensembles.SMOTEBoost"),
    _imbalanced("under-bagging", "ensembles.UnderBagging", any_classes=True),
    _imbalanced("under-bagging2", "ensembles.UnderBagging2", any_classes=True),
    _imbalanced("under-over-bagging", "ensembles.UnderOverBagging", any_classes=True),
    Method("c45", "tree", "trees.C45Classifier"),
    Method("reptree", "tree", "trees.REPTreeClassifier", "trees.REPTreeRegressor"),
    Method("random-tree", "tree", "trees.RandomTreeClassifier", "trees.RandomTreeRegressor"),
    Method("m5p", "tree", None, "trees.M5PRegressor"),
    Method("m5p-regression", "tree", None, "trees.M5RegressionTree"),
    Method("m5rules", "tree", None, "trees.M5RulesRegressor"),
    Method("amt", "tree", None, "trees.AlternatingModelTree"),
    _standard("constant", "ConstantClassifier", "ConstantRegressor"),
    _standard("linear", None, "LinearRegressor"),
    _standard("logistic", "LogisticClassifier", None),
    _standard("naive-bayes", "NaiveBayesClassifier", None),
    _standard("knn", "NeighbourClassifier", "NeighbourRegressor"),
    _standard("svm", "SVMClassifier", "SVMRegressor"),
    _standard("linear-svm", "LinearSVMClassifier", "LinearSVMRegressor"),
    _standard("mlp", "MLPClassifier", "MLPRegressor"),
    _standard("rbf-network", "RBFNetworkClassifier", "RBFNetworkRegressor"),
    _standard("random-forest", "RandomForestClassifier", "RandomForestRegressor"),
    _standard("gradient-boosting", "GradientBoostingClassifier", "GradientBoostingRegressor"),
    _standard("adaboost-r2", None, "AdaBoostR2Regressor"),
    _standard("additive-regression", None, "AdditiveRegressor"),
    _standard("stacking", "StackingClassifier", "StackingRegressor"),
    _standard("voting", "VotingClassifier", "VotingRegressor"),
    _standard("size-ratio", None, "SizeRatioRegressor"),
    _preparation("log", "LogTarget", classes=False),
    _preparation("trim", "TrimTarget", classes=False),
    _preparation("dendrogram", "DendrogramOutliers"),
    _preparation("select-mi", "SelectByMutualInformation"),
    _preparation("select-chi2", "SelectByChiSquared"),
    _preparation("select-anova", "SelectByAnova"),
    _preparation("mute", "DropMuteColumns"),
    _preparation("zero-missing", "ZeroAsMissing"),
    _preparation("iqr", "InterquartileOutliers"),
    _preparation("grubbs", "GrubbsOutliers"),
    _preparation("dixon", "DixonOutliers"),
    _preparation("impute-mean", "ImputeMean"),
    _preparation("impute-kind", "ImputeKindMean"),
    _preparation("impute-regression", "ImputeByRegression"),
    _preparation("per-size", "PerSize"),
    _preparation("min-max", "MinMaxScale"),
    _preparation("z-score", "StandardScale"),
    _preparation("pca", "PrincipalComponents"),
    _preparation("select-loadings", "SelectByLoadings"),
]
METHODS = {method.name: method for method in _TABLE}


def names_of(*kinds: str) -> list[str]:
    """The names of all methods of these kinds."""
    return [method.name for method in _TABLE if method.kind in kinds]


def look_up(name: str) -> Method:
    """The table's line for a name, in any letter case."""
    wanted = name.strip().lower()
    if wanted not in METHODS:
        near = get_close_matches(wanted, METHODS, n=1)
        hint = f"Did you mean {near[0]!r}? " if near else ""
        raise InputError(f"Unknown method {name!r}. {hint}`tamiz methods` lists them all.")
    return METHODS[wanted]


def make(name: str, task: str | None = None, **parameters: Any) -> Any:
    """Build a method by name: a scikit-learn estimator or an imbalanced-learn sampler.

    Parameters
    ----------
    name : str
        One of the names that `tamiz methods` lists.
    task : {"classification", "regression"}, optional
        Needed for a regressor only where the name serves both.
    **parameters
        Passed to the class. A method without randomness accepts `random_state` and ignores it.
    """
    cls = look_up(name).load(task)
    known = _parameter_names(cls)
    if "random_state" not in known:
        parameters.pop("random_state", None)
    if unknown := sorted(set(parameters) - known):
        raise InputError(
            f"{name} has no parameter {unknown[0]!r}. It has: {', '.join(sorted(known)) or 'none'}."
        )
    return cls(**parameters)


@cache
def _parameter_names(cls: type) -> frozenset[str]:
    return frozenset(signature(cls).parameters)
