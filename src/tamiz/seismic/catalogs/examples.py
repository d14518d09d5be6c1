"""Two real catalogs that come with Tamiz."""

import os
from dataclasses import dataclass
from pathlib import Path

from tamiz.core.errors import InputError
from tamiz.seismic.zones import Zone
from tamiz.tables.examples import TABLES, table_path

_FOLDER = Path(__file__).parents[1] / "data"
_CREDIT = (
    "Global CMT Project (Dziewonski et al. 1981; Ekström et al. 2012), "
    "as distributed by the USGS in usgs-strec 2.3.14 (CC0)"
)


@dataclass(frozen=True)
class Example:
    """A bundled catalog with a zone, a target magnitude and a magnitude of completeness."""

    path: Path
    zone: Zone
    magnitude: float
    mc: float
    credit: str = _CREDIT


EXAMPLES = {
    "example:japan": Example(
        _FOLDER / "japan.csv", Zone("Japan", 35.68, 139.69, 800.0), magnitude=6.0, mc=5.2
    ),
    "example:chile": Example(
        _FOLDER / "chile.csv", Zone("Chile", -33.45, -70.67, 1500.0), magnitude=6.0, mc=5.2
    ),
}


def catalog_path(source: str | os.PathLike[str]) -> Path:
    """The file that a catalog's name stands for."""
    name = os.fspath(source)
    if name in TABLES or not name.startswith("example:"):
        return table_path(name)
    if name not in EXAMPLES:
        raise InputError(f"there is no such example. Use {' or '.join([*EXAMPLES, *TABLES])}.")
    return EXAMPLES[name].path
