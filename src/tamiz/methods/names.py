"""The table of names: every method, and the class that carries it out."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from inspect import signature
from typing import Any, Literal

from tamiz.core.errors import InputError
lazy from tamiz.core.traits import Traits


@dataclass(frozen=True)
class Method:
    """One line of the table. Classes are named, not imported, to keep start-up quick.

    `classifier` and `regressor` are the classes for each task, under `tamiz.`; a resampler or
    preparation names its one class for each task that it serves. All else is declared by the
    class: see `tamiz.core.traits`.
    """

    name: str
    kind: str
    classifier: str | None = None
    regressor: str | None = None

    def load(self, task: str | None = None) -> type[Traits]:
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
        return _class_at(path)

    def traits(self, n_classes: int) -> type[Traits]:
        """The traits for so many classes (0 for numbers), or else those for the other task."""
        path = self.classifier if n_classes else self.regressor
        return _class_at(path) if path else self.load()

    def serves(self, n_classes: int) -> bool:
        """Whether it takes a target of so many classes; 0 stands for numbers."""
        if not n_classes:
            return self.regressor is not None
        return self.classifier is not None and (n_classes == 2 or not self.two_classes_only)

    @property
    def two_classes_only(self) -> bool:
        return not self.load().any_classes

    @property
    def same_as(self) -> str | None:
        return self.load().same_as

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
            "paper": cls.paper,
            "classes": sorted({f"tamiz.{p}" for p in (self.classifier, self.regressor) if p}),
            "parameters": {key: p.default for key, p in signature(cls).parameters.items()},
        }


@cache
def _class_at(path: str) -> type[Traits]:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"tamiz.{module}"), name)


def _resampler(name: str, cls: str) -> Method:
    return Method(name, "resampler", f"resampling.{cls}")


def _imbalanced(name: str, path: str) -> Method:
    return Method(name, "imbalance-aware", path)


def _preparation(name: str, cls: str, *, classes: bool = True) -> Method:
    path = f"methods.preparations.{cls}"
    return Method(name, "preparation", path if classes else None, path)


def _standard(name: str, classifier: str | None, regressor: str | None) -> Method:
    paths = [cls and f"methods.standard.{cls}" for cls in (classifier, regressor)]
    return Method(name, "standard", paths[0], paths[1])


# Default plans follow this order, and a tie goes to the earlier method.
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
    _standard("constant", "ConstantClassifier", "ConstantRegressor"),
    _standard("size-ratio", None, "SizeRatioRegressor"),
    _standard("linear", None, "LinearRegressor"),
    Method("c45", "tree", "trees.C45Classifier"),
    Method("c45-small", "tree", "trees.SmallTreeClassifier"),
    Method("m5p", "tree", None, "trees.M5PRegressor"),
    Method("m5p-regression", "tree", None, "trees.M5RegressionTree"),
    Method("m5rules", "tree", None, "trees.M5RulesRegressor"),
    Method("reptree", "tree", "trees.REPTreeClassifier", "trees.REPTreeRegressor"),
    Method("random-tree", "tree", "trees.RandomTreeClassifier", "trees.RandomTreeRegressor"),
    Method("amt", "tree", None, "trees.AlternatingModelTree"),
    _standard("logistic", "LogisticClassifier", None),
    _standard("naive-bayes", "NaiveBayesClassifier", None),
    _standard("knn", "NeighbourClassifier", "NeighbourRegressor"),
    _standard("linear-svm", "LinearSVMClassifier", "LinearSVMRegressor"),
    _standard("svm", "SVMClassifier", "SVMRegressor"),
    _standard("mlp", "MLPClassifier", "MLPRegressor"),
    _standard("rbf-network", "RBFNetworkClassifier", "RBFNetworkRegressor"),
    _standard("random-forest", "RandomForestClassifier", "RandomForestRegressor"),
    _standard("gradient-boosting", "GradientBoostingClassifier", "GradientBoostingRegressor"),
    _standard("extra-trees", "ExtraTreesClassifier", "ExtraTreesRegressor"),
    _standard("lightgbm", "LightGBMClassifier", "LightGBMRegressor"),
    _standard("discriminant", "DiscriminantClassifier", None),
    _standard("tuned-svm", "TunedSVMClassifier", "TunedSVMRegressor"),
    _standard("gaussian-process", "GaussianProcessClassifier", "GaussianProcessRegressor"),
    _standard("adaboost-r2", None, "AdaBoostR2Regressor"),
    _standard("additive-regression", None, "AdditiveRegressor"),
    _imbalanced("svm-cs", "methods.cost_sensitive.CostSensitiveSVM"),
    _imbalanced("c45-cs", "methods.cost_sensitive.CostSensitiveC45"),
    _imbalanced("nn-cs", "methods.cost_sensitive.CostSensitiveNetwork"),
    _imbalanced("adaboost", "ensembles.AdaBoost"),
    _imbalanced("adaboost-m1", "ensembles.AdaBoostM1"),
    _imbalanced("adaboost-m2", "ensembles.AdaBoostM2"),
    _imbalanced("adac2", "ensembles.AdaC2"),
    Method("bagging", "imbalance-aware", "ensembles.Bagging", "methods.standard.BaggingRegressor"),
    _imbalanced("balance-cascade", "ensembles.BalanceCascade"),
    _imbalanced("databoost-im", "ensembles.DataBoostIM"),
    _imbalanced("easy-ensemble", "ensembles.EasyEnsemble"),
    _imbalanced("iivotes", "ensembles.IIVotes"),
    _imbalanced("msmote-bagging", "ensembles.MSMOTEBagging"),
    _imbalanced("msmote-boost", "ensembles.MSMOTEBoost"),
    _imbalanced("over-bagging", "ensembles.OverBagging"),
    _imbalanced("over-bagging2", "ensembles.OverBagging2"),
    _imbalanced("rus-boost", "ensembles.RUSBoost"),
    _imbalanced("smote-bagging", "ensembles.SMOTEBagging"),
    _imbalanced("smote-boost", "ensembles.SMOTEBoost"),
    _imbalanced("under-bagging", "ensembles.UnderBagging"),
    _imbalanced("under-bagging2", "ensembles.UnderBagging2"),
    _imbalanced("under-over-bagging", "ensembles.UnderOverBagging"),
    _standard("stacking", "StackingClassifier", "StackingRegressor"),
    _standard("voting", "VotingClassifier", "VotingRegressor"),
    _preparation("calendar", "Calendar"),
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
    return [method.name for method in METHODS.values() if method.kind in kinds]


def look_up(name: str) -> Method:
    """The table's line for a name, in any letter case."""
    wanted = name.strip().lower()
    if wanted not in METHODS:
        near = get_close_matches(wanted, METHODS, n=1)
        hint = f"Did you mean {near[0]!r}? " if near else ""
        raise InputError(f"Unknown method {name!r}. {hint}`tamiz methods` lists them all.")
    return METHODS[wanted]


def make(
    name: str,
    task: Literal["classification", "regression"] | None = None,
    *,
    random_state: Any = ...,
    **parameters: object,
) -> Any:
    """Build a method by name: a scikit-learn estimator or an imbalanced-learn sampler.

    Parameters
    ----------
    name : str
        One of the names that `tamiz methods` lists.
    task : {"classification", "regression"}, optional
        Needed for a regressor only where the name serves both. Without it such a name gives the
        classifier, which then refuses a target that looks like a measurement.
    random_state : int, generator or None, optional
        The seed; by default the class's own. A method without randomness ignores it.
    **parameters
        The parameters of the method's class, which `help(type(tamiz.make(name)))` describes.

    Returns
    -------
    estimator
        Not yet fitted.

    Examples
    --------
    >>> import tamiz
    >>> tamiz.make("c45", confidence=0.1)
    C45Classifier(confidence=0.1)
    >>> tamiz.make("reptree", task="regression", max_depth=3)
    REPTreeRegressor(max_depth=3)
    """
    method = look_up(name)
    cls: Any = method.load(task)
    known = _parameter_names(cls)
    if "random_state" in known and random_state is not ...:
        parameters["random_state"] = random_state
    if unknown := sorted(set(parameters) - known):
        raise InputError(
            f"{name} has no parameter {unknown[0]!r}. It has: {', '.join(sorted(known)) or 'none'}."
        )
    made = cls(**parameters)
    if task is None and method.classifier and method.regressor not in (None, method.classifier):
        made._task_was_assumed = True
    return made


@cache
def _parameter_names(cls: type) -> frozenset[str]:
    return frozenset(signature(cls).parameters)
