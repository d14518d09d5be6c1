"""Bagging and boosting for imbalanced classes."""

from tamiz.ensembles.bagging import (
    Bagging,
    IIVotes,
    MSMOTEBagging,
    OverBagging,
    OverBagging2,
    SMOTEBagging,
    UnderBagging,
    UnderBagging2,
    UnderOverBagging,
)
from tamiz.ensembles.boosting import (
    AdaBoost,
    AdaBoostM1,
    AdaBoostM2,
    AdaC2,
    DataBoostIM,
    MSMOTEBoost,
    RUSBoost,
    SMOTEBoost,
)
from tamiz.ensembles.cascade import BalanceCascade, EasyEnsemble

__all__ = [
    "AdaBoost",
    "AdaBoostM1",
    "AdaBoostM2",
    "AdaC2",
    "Bagging",
    "BalanceCascade",
    "DataBoostIM",
    "EasyEnsemble",
    "IIVotes",
    "MSMOTEBagging",
    "MSMOTEBoost",
    "OverBagging",
    "OverBagging2",
    "RUSBoost",
    "SMOTEBagging",
    "SMOTEBoost",
    "UnderBagging",
    "UnderBagging2",
    "UnderOverBagging",
]
