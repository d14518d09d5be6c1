"""Steps that clean, scale or reduce a table before a method is fitted on it."""

from tamiz.methods.preparations.calendar import Calendar
from tamiz.methods.preparations.components import (
    Loadings,
    PrincipalComponents,
    SelectByLoadings,
    principal_weights,
)
from tamiz.methods.preparations.dendrogram import DendrogramOutliers
from tamiz.methods.preparations.missing import (
    DropMuteColumns,
    ImputeByRegression,
    ImputeKindMean,
    ImputeMean,
    ZeroAsMissing,
)
from tamiz.methods.preparations.outliers import DixonOutliers, GrubbsOutliers, InterquartileOutliers
from tamiz.methods.preparations.scaling import MinMaxScale, StandardScale
from tamiz.methods.preparations.selection import (
    SelectByAnova,
    SelectByChiSquared,
    SelectByMutualInformation,
)
from tamiz.methods.preparations.targets import LogTarget, PerSize, TrimTarget

__all__ = [
    "Calendar",
    "DendrogramOutliers",
    "DixonOutliers",
    "DropMuteColumns",
    "GrubbsOutliers",
    "ImputeByRegression",
    "ImputeKindMean",
    "ImputeMean",
    "InterquartileOutliers",
    "Loadings",
    "LogTarget",
    "MinMaxScale",
    "PerSize",
    "PrincipalComponents",
    "SelectByAnova",
    "SelectByChiSquared",
    "SelectByLoadings",
    "SelectByMutualInformation",
    "StandardScale",
    "TrimTarget",
    "ZeroAsMissing",
    "principal_weights",
]
