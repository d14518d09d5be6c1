"""Decision, regression and model trees."""

from tamiz.trees.alternating import AlternatingModelTree
from tamiz.trees.c45 import C45Classifier
from tamiz.trees.m5 import M5PRegressor, M5RegressionTree, M5RulesRegressor
from tamiz.trees.random_tree import RandomTreeClassifier, RandomTreeRegressor
from tamiz.trees.reptree import REPTreeClassifier, REPTreeRegressor
from tamiz.trees.small import SmallTreeClassifier

__all__ = [
    "AlternatingModelTree",
    "C45Classifier",
    "M5PRegressor",
    "M5RegressionTree",
    "M5RulesRegressor",
    "REPTreeClassifier",
    "REPTreeRegressor",
    "RandomTreeClassifier",
    "RandomTreeRegressor",
    "SmallTreeClassifier",
]
