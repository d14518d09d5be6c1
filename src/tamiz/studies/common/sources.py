"""The files and frames that a study reads, and how each is named and recognised again."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from tamiz.core.errors import InputError, visible
from tamiz.seismic.catalogs.examples import EXAMPLES, Example, catalog_path
from tamiz.tables.examples import TABLES
from tamiz.tables.files import naming, opened

IN_MEMORY = "<data frame>"


@dataclass(frozen=True)
class Source:
    """A file, a bundled example or a data frame, and the name that it goes by."""

    name: str
    data: Any

    @property
    def is_file(self) -> bool:
        return isinstance(self.data, str | PathLike)

    @property
    def location(self) -> str:
        if not self.is_file:
            return IN_MEMORY
        return (
            str(self.data)
            if str(self.data) in EXAMPLES | TABLES
            else str(Path(self.data).expanduser().resolve())
        )

    @property
    def checksum(self) -> str:
        if not self.is_file:
            frame = self.data if isinstance(self.data, pd.DataFrame) else self.data.to_pandas()
            rows = pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()
            return hashlib.sha256(repr(list(frame.dtypes.items())).encode() + rows).hexdigest()
        with naming(self.data), opened(catalog_path(self.data)) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def sources_of(items: Sequence[Any]) -> list[Source]:
    """Each item is a path, a frame, a list of those, or a mapping from names to them."""
    named: list[tuple[str, Any]] = []
    for item in items:
        if isinstance(item, Mapping):
            named += [(str(name), data) for name, data in item.items()]
        else:
            named += [(_name(d), d) for d in (item if isinstance(item, list | tuple) else [item])]
    if not named:
        raise InputError("There is no data. Give at least one file or data frame.")
    seen: Counter[str] = Counter()
    sources = []
    for name, data in named:
        if not (isinstance(data, str | PathLike | pd.DataFrame) or hasattr(data, "to_pandas")):
            raise InputError(f"Expected a path or a data frame, not {type(data).__name__}.")
        seen[name] += 1
        sources.append(Source(name if seen[name] == 1 else f"{name} ({seen[name]})", data))
    return sources


def example_among(sources: Sequence[Source]) -> Example | None:
    """The bundled catalog, if it is the only source. It has a zone, an Mc and a usual target."""
    return EXAMPLES.get(sources[0].location) if len(sources) == 1 else None


def test_sources(test: object, sources: Sequence[Source]) -> list[Source]:
    """The `test` option as no source or one."""
    if test is None:
        return []
    tests = sources_of([test])
    if len(sources) > 1 or len(tests) > 1:
        raise InputError("--test goes with one table. Run each pair of files separately.")
    return tests


def _name(data: Any) -> str:
    if not isinstance(data, str | PathLike):
        return "table"
    return visible(Path(Path(data).name.removesuffix(".gz")).stem)
