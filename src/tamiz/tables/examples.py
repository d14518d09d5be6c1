"""A real table that comes with Tamiz."""

import os
from pathlib import Path
from typing import NamedTuple

from tamiz.core.errors import InputError


class ExampleTable(NamedTuple):
    path: Path
    description: str
    credit: str


TABLES = {
    "example:fires": ExampleTable(
        Path(__file__).parent / "data" / "fires.csv",
        "The burned area of 517 forest fires in Portugal, with their place and weather.",
        'Cortez and Morais, "A data mining approach to predict forest fires using meteorological '
        'data", 2007, from the UCI Machine Learning Repository',
    )
}


def table_path(source: str | os.PathLike[str]) -> Path:
    """The file that a table's name stands for."""
    name = os.fspath(source)
    if name in TABLES:
        return TABLES[name].path
    if name.startswith("example:"):
        raise InputError(f"there is no such example table. Use {' or '.join(TABLES)}.")
    return Path(name)
