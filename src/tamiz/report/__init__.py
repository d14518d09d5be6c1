"""Reports, drawn from a run's stored findings. Nothing is computed here."""

from tamiz.report.page import render

__all__ = ["render"]
