"""Model files of format 1, which named each class by its import path, as format 2."""

from collections.abc import Callable
from typing import Any

# A record's fields as the file describes them: see `tamiz.runs.storage`.
Fields = dict[str, Any]


def _saved_models(fields: Fields) -> Fields:
    """Each model's two residuals are an interval that does not follow the prediction's size."""
    intervals = {
        name: {"record": "intervals", "fields": {"below": [below], "above": [above], "places": [0]}}
        for name, (below, above) in fields.pop("errors")["dict"].items()
    }
    return fields | {"intervals": {"dict": intervals}}


def _zone_model(fields: Fields) -> Fields:
    """Forecasts are fitted afresh, so of the stored models only ETAS's threshold is kept."""
    threshold = fields.pop("thresholds")["dict"]["etas"]
    del fields["forecaster"], fields["usual"]
    return fields | {"threshold": threshold}


# By tag, for each record whose fields have changed: from format 1's fields to today's.
CHANGES: dict[str, Callable[[Fields], Fields]] = {
    "zone-model": _zone_model,
    "saved-models": _saved_models,
}

# Every class that format 1 could hold.
TAGS = {
    "ensembles.bagging.Bagging": "bagging",
    "ensembles.bagging.IIVotes": "iivotes",
    "ensembles.bagging.MSMOTEBagging": "msmote-bagging",
    "ensembles.bagging.OverBagging": "over-bagging",
    "ensembles.bagging.OverBagging2": "over-bagging2",
    "ensembles.bagging.SMOTEBagging": "smote-bagging",
    "ensembles.bagging.UnderBagging": "under-bagging",
    "ensembles.bagging.UnderBagging2": "under-bagging2",
    "ensembles.bagging.UnderOverBagging": "under-over-bagging",
    "ensembles.boosting.AdaBoost": "adaboost",
    "ensembles.boosting.AdaBoostM1": "adaboost-m1",
    "ensembles.boosting.AdaBoostM2": "adaboost-m2",
    "ensembles.boosting.AdaC2": "adac2",
    "ensembles.boosting.DataBoostIM": "databoost-im",
    "ensembles.boosting.MSMOTEBoost": "msmote-boost",
    "ensembles.boosting.RUSBoost": "rus-boost",
    "ensembles.boosting.SMOTEBoost": "smote-boost",
    "ensembles.cascade.BalanceCascade": "balance-cascade",
    "ensembles.cascade.EasyEnsemble": "easy-ensemble",
    "evaluation.search.Vote": "vote",
    "methods.cost_sensitive.CostSensitiveC45": "c45-cs",
    "methods.cost_sensitive.CostSensitiveNetwork": "nn-cs",
    "methods.cost_sensitive.CostSensitiveSVM": "svm-cs",
    "methods.encoding.Encoder": "encoder",
    "methods.preparations.components.Loadings": "loadings",
    "methods.preparations.components.PrincipalComponents": "pca",
    "methods.preparations.components.SelectByLoadings": "select-loadings",
    "methods.preparations.dendrogram.DendrogramOutliers": "dendrogram",
    "methods.preparations.missing.DropMuteColumns": "mute",
    "methods.preparations.missing.ImputeByRegression": "impute-regression",
    "methods.preparations.missing.ImputeKindMean": "impute-kind",
    "methods.preparations.missing.ImputeMean": "impute-mean",
    "methods.preparations.missing.ZeroAsMissing": "zero-missing",
    "methods.preparations.outliers.DixonOutliers": "dixon",
    "methods.preparations.outliers.GrubbsOutliers": "grubbs",
    "methods.preparations.outliers.InterquartileOutliers": "iqr",
    "methods.preparations.scaling.MinMaxScale": "min-max",
    "methods.preparations.scaling.StandardScale": "z-score",
    "methods.preparations.selection.SelectByAnova": "select-anova",
    "methods.preparations.selection.SelectByChiSquared": "select-chi2",
    "methods.preparations.selection.SelectByMutualInformation": "select-mi",
    "methods.preparations.targets.LogTarget": "log",
    "methods.preparations.targets.PerSize": "per-size",
    "methods.preparations.targets.TrimTarget": "trim",
    "methods.standard.baselines.ConstantClassifier": "constant-classifier",
    "methods.standard.baselines.ConstantRegressor": "constant-regressor",
    "methods.standard.baselines.SizeRatioRegressor": "size-ratio",
    "methods.standard.bayes.NaiveBayesClassifier": "naive-bayes",
    "methods.standard.combined.StackingClassifier": "stacking-classifier",
    "methods.standard.combined.StackingRegressor": "stacking-regressor",
    "methods.standard.combined.VotingClassifier": "voting-classifier",
    "methods.standard.combined.VotingRegressor": "voting-regressor",
    "methods.standard.forests.GradientBoostingClassifier": "gradient-boosting-classifier",
    "methods.standard.forests.GradientBoostingRegressor": "gradient-boosting-regressor",
    "methods.standard.forests.RandomForestClassifier": "random-forest-classifier",
    "methods.standard.forests.RandomForestRegressor": "random-forest-regressor",
    "methods.standard.linear.LinearRegressor": "linear",
    "methods.standard.linear.LinearSVMClassifier": "linear-svm-classifier",
    "methods.standard.linear.LinearSVMRegressor": "linear-svm-regressor",
    "methods.standard.linear.LogisticClassifier": "logistic",
    "methods.standard.neighbours.NeighbourClassifier": "knn-classifier",
    "methods.standard.neighbours.NeighbourRegressor": "knn-regressor",
    "methods.standard.networks.MLPClassifier": "mlp-classifier",
    "methods.standard.networks.MLPRegressor": "mlp-regressor",
    "methods.standard.networks.RBFNetworkClassifier": "rbf-network-classifier",
    "methods.standard.networks.RBFNetworkRegressor": "rbf-network-regressor",
    "methods.standard.repeated.AdaBoostR2Regressor": "adaboost-r2",
    "methods.standard.repeated.AdditiveRegressor": "additive-regression",
    "methods.standard.repeated.BaggingRegressor": "bagging-regressor",
    "methods.standard.svm.SVMClassifier": "svm-classifier",
    "methods.standard.svm.SVMRegressor": "svm-regressor",
    "seismic.etas.Etas": "etas",
    "seismic.zones.Zone": "zone",
    "studies.forecast.ZoneModel": "zone-model",
    "studies.noise.tasks.NoisyOutcome": "noisy-outcome",
    "studies.relate.trials.Background": "relate-background",
    "studies.zone_study.Question": "question",
    "sweep.cells.Cell": "cell",
    "sweep.cells.Spec": "spec",
    "sweep.fitting.FittedCell": "fitted-cell",
    "sweep.fitting.Preparation": "fitted-steps",
    "sweep.models.SavedModels": "saved-models",
    "sweep.tasks.Outcome": "outcome",
    "tables.schema.Schema": "schema",
    "trees.alternating.AlternatingModelTree": "amt",
    "trees.alternating.Line": "amt-line",
    "trees.alternating.Splitter": "amt-splitter",
    "trees.c45.C45Classifier": "c45",
    "trees.linear.Coding": "label-ranks",
    "trees.linear.Equations": "equations",
    "trees.m5.M5PRegressor": "m5p",
    "trees.m5.M5RegressionTree": "m5p-regression",
    "trees.m5.M5RulesRegressor": "m5rules",
    "trees.m5.Rule": "m5-rule",
    "trees.nodes.Tree": "tree",
    "trees.random_tree.RandomTreeClassifier": "random-tree-classifier",
    "trees.random_tree.RandomTreeRegressor": "random-tree-regressor",
    "trees.reptree.REPTreeClassifier": "reptree-classifier",
    "trees.reptree.REPTreeRegressor": "reptree-regressor",
}


def upgrade(node: Any) -> Any:
    """The description of a value in format 2, from that in format 1. The arrays are the same."""
    match node:
        case list():
            return [upgrade(item) for item in node]
        case {"tuple": items}:
            return {"tuple": upgrade(items)}
        case {"dict": items}:
            return {"dict": {key: upgrade(item) for key, item in items.items()}}
        case {"class": "tamiz.seismic.probability.Forecaster"}:
            return None
        case {"class": path, "state": state}:
            tag = TAGS.get(path.removeprefix("tamiz."))
            if tag is None:
                raise ValueError(f"{path!r} is not one of Tamiz's models")
            return {"record": tag, "fields": CHANGES.get(tag, dict)(upgrade(state)["dict"])}
    return node
