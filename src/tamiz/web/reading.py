"""The files that a page is about, read once and kept for the pages that follow."""

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

lazy import pandas as pd

from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.studies.common.inspection import read_any
from tamiz.studies.common.settings import TableSettings
from tamiz.tables.options import AnyFileOptions, CatalogOptions
from tamiz.tables.profile import ColumnProfile, profile
from tamiz.web.orders import entered, offered, own_part
lazy from tamiz.web.visits import Visit

# The last two get a table past a column that cannot be read.
READING_OPTIONS = [
    *offered(AnyFileOptions),
    *(TableSettings.declared()[name] for name in ("nominal", "ignore")),
]


@dataclass
class Read:
    """All the files as one catalog, or the first as a table."""

    kind: str
    frame: pd.DataFrame

    @cached_property
    def profile(self) -> list[ColumnProfile]:
        return profile(self.frame)

    @property
    def repairs(self) -> dict[str, int]:
        return self.frame.attrs["repairs"]


def read_files(visit: Visit, kind: str = "") -> Read:
    """`kind` is "table" or "catalog"; by default, whichever the files are."""
    files = tuple(visit.files())
    versions = tuple(map(visit.workspace.version, files))
    return _read(files, versions, kind, json.dumps(entered(READING_OPTIONS, visit.texts)))


@lru_cache(maxsize=3)
def _read(files: tuple[str, ...], _versions: object, kind: str, options: str) -> Read:
    given: dict[str, Any] = json.loads(options)
    if kind == "catalog":
        reading = CatalogOptions.checked(own_part(CatalogOptions, given))
        return Read("catalog", read_catalog(*files, **reading.given()))
    nominal, ignore = given.pop("nominal", []), given.pop("ignore", [])
    checked = AnyFileOptions.checked(given)
    return Read(*read_any(files, checked, nominal, ignore, as_table=kind == "table"))
