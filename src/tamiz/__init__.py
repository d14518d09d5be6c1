"""Tamiz: run many modelling methods, and learn whether any beats a simple baseline."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `tamiz --help` does not wait for NumPy.
_HOMES = {
    "InputError": "tamiz.core.errors",
    "read_table": "tamiz.tables.reading",
    "read_catalog": "tamiz.seismic.catalogs.reading",
    "make": "tamiz.methods.names",
    "compare": "tamiz.studies.compare",
    "quake": "tamiz.studies.quake",
    "noise": "tamiz.studies.noise",
    "relate": "tamiz.studies.relate",
    "run": "tamiz.studies.from_file",
    "Run": "tamiz.studies.run",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tamiz' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
