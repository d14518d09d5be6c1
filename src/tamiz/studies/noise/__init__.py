"""The noise study: which model survives noisy inputs, and which measurement matters most."""

from tamiz.studies.noise.study import noise

__all__ = ["noise"]
