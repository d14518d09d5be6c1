"""Decision, regression and model trees."""

from tamiz.trees.c45 import C45Classifier

__all__ = ["C45Classifier"]
