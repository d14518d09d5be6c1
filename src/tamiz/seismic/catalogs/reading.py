"""Reading and merging earthquake catalogs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import tzinfo
from typing import Any

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import candidates, require_roles
from tamiz.seismic.catalogs.examples import catalog_path
from tamiz.seismic.catalogs.fields import Fields
from tamiz.seismic.catalogs.formats import as_zmap, structured_cells
from tamiz.seismic.catalogs.repeats import count_twins, without_repeats
from tamiz.seismic.catalogs.times import origin_times, parse_timezone
from tamiz.tables.cells import Cells, Repairs, matching_columns
from tamiz.tables.files import naming
from tamiz.tables.options import Options, as_list
from tamiz.tables.sources import file_cells, frame_cells, load, with_index_as_columns

COLUMNS = ["time", "latitude", "longitude", "depth", "magnitude"]

# QuakeML's other event types, by a word of each, and the usual abbreviations.
_NOT_EARTHQUAKE = (
    "blast|explos|quarry|cantera|voladura|mining|collapse|burst|nuclear|sonic|slide|avalanche|"
    "ice.?quake|eruption|tremor|not.existing|not.locatable|duplicate|other.event|meteor|crash|"
    "thunder|acoustic|atmospheric|anthropogenic|road.cut|levee|debris|^(?:qb|ex|nt|sn|ls)$"
)


def read_catalog(
    *paths: Any,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Sequence[str] = (),
) -> pd.DataFrame:
    """Read one or more earthquake catalogs into one.

    Parameters
    ----------
    *paths : str, Path or frame
        Any table that `read_table` reads, FDSN text, QuakeML, GeoJSON or ZMAP; a pandas or
        Polars frame; or "example:japan" or "example:chile".
    columns : dict, optional
        The column for each role that is not recognised, such as ``{"magnitude": "size"}``.
        With several files, a name applies to those that have it.
    timezone : str, optional
        The zone of times that state none, such as "Asia/Tokyo" or "+09:00". By default UTC.
    sheet, header_row, decimal, date_order, missing
        As for `read_table`.

    Returns
    -------
    DataFrame
        time (UTC), latitude, longitude, depth (km) and magnitude, oldest first.
        ``attrs["repairs"]`` counts each kind of repair and of event left out.
    """
    if not paths:
        raise InputError("No catalog was given. Name a file, or try example:japan.")
    options = Options(sheet, header_row, decimal, date_order, missing=as_list(missing))
    zone = parse_timezone(timezone) if timezone else None
    reader = _SourceReader(dict(columns or {}), options, zone, several=len(paths) > 1)
    parts = [reader.read(source).assign(source=i) for i, source in enumerate(paths)]
    if unused := reader.given.keys() - reader.used:
        name = reader.given[min(unused)]
        raise InputError(f"No catalog has the column {name!r}. Check its spelling in --column.")
    return _merged(pd.concat(parts, ignore_index=True), reader.repairs)


def every_event(text: bytes) -> pd.DataFrame:
    """The catalog columns, `id`, `updated` and `type` of UTF-8 text, with no event left out."""
    reader = _SourceReader({}, Options(), None, several=False)
    return reader.events(reader.cells(text))


class _SourceReader:
    """Reads sources one by one, keeping the count of repairs over them all."""

    def __init__(
        self, given: dict[str, str], options: Options, zone: tzinfo | None, several: bool
    ) -> None:
        self.given = given
        self.options = options
        self.zone = zone
        self.several = several
        self.used: set[str] = set()
        self.repairs = Repairs()

    def read(self, source: Any) -> pd.DataFrame:
        if isinstance(source, str | os.PathLike):
            with naming(source):
                return self.events(self.cells(load(catalog_path(source))))
        with naming("The catalog"):
            is_pandas = isinstance(source, pd.DataFrame)
            return self.events(frame_cells(with_index_as_columns(source) if is_pandas else source))

    def cells(self, content: bytes) -> Cells:
        cells = structured_cells(content) or file_cells(content, self.options, self._needed)
        return cells if cells.has_header or self.given else as_zmap(cells)

    def _given_for(self, names: list[str]) -> dict[str, str]:
        return {
            role: name
            for role, name in self.given.items()
            if not self.several or matching_columns(names, name)
        }

    def _needed(self, names: list[str]) -> list[str]:
        roles = require_roles(names, self._given_for(names))
        return [*roles.values(), *candidates(names, "magnitude"), *candidates(names, "time")]

    def events(self, cells: Cells) -> pd.DataFrame:
        given = self._given_for(list(cells.frame.columns))
        self.used |= given.keys()
        fields = Fields(cells, given, self.options)
        latitude, longitude = fields.epicentres()
        events = {
            "time": origin_times(fields, self.zone),
            "latitude": latitude,
            "longitude": longitude,
            "depth": fields.depths(),
            "magnitude": fields.magnitudes(),
            "id": fields.texts("id"),
            "updated": fields.texts("updated"),
            "type": fields.texts("type"),
        }
        self.repairs.update(cells.repairs)
        return pd.DataFrame(events, copy=False)


def _merged(events: pd.DataFrame, repairs: Repairs) -> pd.DataFrame:
    # Repeats go first, so that an event revised into a quarry blast is dropped in every version.
    distinct = without_repeats(events)
    repairs.add("repeated events dropped", len(events) - len(distinct))
    keep = pd.Series(True, index=distinct.index)
    for what, usable in [
        (
            "non-earthquakes (quarry blasts and the like)",
            ~distinct["type"].str.lower().str.contains(_NOT_EARTHQUAKE),
        ),
        ("events without a time", distinct["time"].notna()),
        ("events without an epicentre", distinct[["latitude", "longitude"]].notna().all(axis=1)),
        ("events without a magnitude", distinct["magnitude"].notna()),
    ]:
        repairs.add(f"{what} dropped", (keep & ~usable).sum())
        keep &= usable
    # At equal times the largest comes first, so that no aftershock seems to foretell it.
    kept = distinct.loc[keep, [*COLUMNS, "source"]].sort_values(
        ["time", "magnitude", "latitude", "longitude", "depth"],
        ascending=[True, False, True, True, True],
        ignore_index=True,
    )
    repairs.add("events kept that may repeat one in another file", count_twins(kept))
    catalog = kept[COLUMNS]
    catalog.attrs["repairs"] = dict(repairs)
    return catalog
