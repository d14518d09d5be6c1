"""Standard learners, for tables with nominal columns and missing values."""

from tamiz.methods.standard.baselines import (
    ConstantClassifier,
    ConstantRegressor,
    SizeRatioRegressor,
)
from tamiz.methods.standard.bayes import NaiveBayesClassifier
from tamiz.methods.standard.combined import (
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from tamiz.methods.standard.discriminant import DiscriminantClassifier
from tamiz.methods.standard.extra_trees import ExtraTreesClassifier, ExtraTreesRegressor
from tamiz.methods.standard.forests import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from tamiz.methods.standard.gaussian_process import (
    GaussianProcessClassifier,
    GaussianProcessRegressor,
)
from tamiz.methods.standard.light_boosting import LightGBMClassifier, LightGBMRegressor
from tamiz.methods.standard.linear import (
    LinearRegressor,
    LinearSVMClassifier,
    LinearSVMRegressor,
    LogisticClassifier,
)
from tamiz.methods.standard.neighbours import NeighbourClassifier, NeighbourRegressor
from tamiz.methods.standard.networks import (
    MLPClassifier,
    MLPRegressor,
    RBFNetworkClassifier,
    RBFNetworkRegressor,
)
from tamiz.methods.standard.repeated import AdaBoostR2Regressor, AdditiveRegressor, BaggingRegressor
from tamiz.methods.standard.svm import SVMClassifier, SVMRegressor
from tamiz.methods.standard.tuned_svm import TunedSVMClassifier, TunedSVMRegressor

__all__ = [
    "AdaBoostR2Regressor",
    "AdditiveRegressor",
    "BaggingRegressor",
    "ConstantClassifier",
    "ConstantRegressor",
    "DiscriminantClassifier",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "GaussianProcessClassifier",
    "GaussianProcessRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "LightGBMClassifier",
    "LightGBMRegressor",
    "LinearRegressor",
    "LinearSVMClassifier",
    "LinearSVMRegressor",
    "LogisticClassifier",
    "MLPClassifier",
    "MLPRegressor",
    "NaiveBayesClassifier",
    "NeighbourClassifier",
    "NeighbourRegressor",
    "RBFNetworkClassifier",
    "RBFNetworkRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "SVMClassifier",
    "SVMRegressor",
    "SizeRatioRegressor",
    "StackingClassifier",
    "StackingRegressor",
    "TunedSVMClassifier",
    "TunedSVMRegressor",
    "VotingClassifier",
    "VotingRegressor",
]
