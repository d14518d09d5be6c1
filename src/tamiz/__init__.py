"""Tamiz: run many modelling methods, and learn whether any beats a simple baseline."""

from importlib import import_module
from types import FunctionType
from typing import Any

__version__ = "0.2.0"

# Loaded on first use, so that `tamiz --help` does not wait for NumPy.
_HOMES = {
    "InputError": "tamiz.core.errors",
    "read_table": "tamiz.tables.reading",
    "read_catalog": "tamiz.seismic.catalogs.reading",
    "make": "tamiz.methods.names",
    "compare": "tamiz.studies.compare",
    "quake": "tamiz.studies.quake",
    "backtest": "tamiz.studies.backtest",
    "forecast": "tamiz.studies.forecast",
    "noise": "tamiz.studies.noise",
    "relate": "tamiz.studies.relate",
    "render": "tamiz.report.page",
    "Cancelled": "tamiz.engine.events",
    "run": "tamiz.studies.common.from_file",
    "Run": "tamiz.runs.run",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tamiz' has no attribute {name!r}")
    found = getattr(import_module(_HOMES[name]), name)
    if isinstance(found, FunctionType) and not hasattr(found, "__wrapped__"):
        # The package also uses these functions itself, and then their errors must name flags.
        found = import_module("tamiz.core.calls").python_call(found)
        found.__module__ = __name__
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return sorted(__all__)
