"""Over-, under- and hybrid samplers with imbalanced-learn's interface."""

from tamiz.resampling.base import NoResampling, Sampler
from tamiz.resampling.hierarchical import AHC
from tamiz.resampling.hybrid import SMOTEENN, SMOTERSB, SPIDER, SPIDER2, SMOTETomek
from tamiz.resampling.over import (
    ADASYN,
    ADOMS,
    SMOTE,
    BorderlineSMOTE,
    RandomOverSampler,
    SafeLevelSMOTE,
)
from tamiz.resampling.under import (
    ClassPurityMaximization,
    ClusterBasedUnderSampler,
    CNNTomek,
    CondensedNearestNeighbour,
    NeighbourhoodCleaningRule,
    OneSidedSelection,
    RandomUnderSampler,
    TomekLinks,
)

__all__ = [
    "ADASYN",
    "ADOMS",
    "AHC",
    "SMOTE",
    "SMOTEENN",
    "SMOTERSB",
    "SPIDER",
    "SPIDER2",
    "BorderlineSMOTE",
    "CNNTomek",
    "ClassPurityMaximization",
    "ClusterBasedUnderSampler",
    "CondensedNearestNeighbour",
    "NeighbourhoodCleaningRule",
    "NoResampling",
    "OneSidedSelection",
    "RandomOverSampler",
    "RandomUnderSampler",
    "SMOTETomek",
    "SafeLevelSMOTE",
    "Sampler",
    "TomekLinks",
]
