"""Reading and merging earthquake catalogs."""

import os
from collections.abc import Mapping, Sequence
from datetime import tzinfo

import pandas as pd
lazy import polars as pl

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import require_roles
from tamiz.seismic.catalogs.epicentres import epicentres
from tamiz.seismic.catalogs.examples import catalog_path
from tamiz.seismic.catalogs.fields import Fields
from tamiz.seismic.catalogs.formats import fdsn_text, structured_cells, without_lone_quotes
from tamiz.seismic.catalogs.headers import table_cells
from tamiz.seismic.catalogs.labels import event_labels, reasons_to_leave_out
from tamiz.seismic.catalogs.repeats import count_twins, without_repeats
from tamiz.seismic.catalogs.times import origin_times
from tamiz.seismic.catalogs.timezones import parse_timezone
from tamiz.tables.cells import Cells, Repairs, matching_columns
from tamiz.tables.files import naming
from tamiz.tables.options import TableOptions, as_list
from tamiz.tables.sources import frame_cells, load, with_index_as_columns

type Source = str | os.PathLike[str] | pd.DataFrame | pl.DataFrame

COLUMNS = ["time", "latitude", "longitude", "depth", "magnitude"]


def read_catalog(
    *paths: Source,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Sequence[str] = (),
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read one or more earthquake catalogs into one.

    Parameters
    ----------
    *paths : str, Path or frame
        Any table that `read_table` reads, QuakeML, GeoJSON, FDSN text, ZMAP, NDK, ISF, or a
        download from ISC or JMA; a pandas or Polars frame; or "example:japan" or "example:chile".
    columns : dict, optional
        The column for each role that is not recognised, such as ``{"magnitude": "size"}``.
        With several files, a name applies to those that have it.
    timezone : str, optional
        The zone of times that state none, such as "Asia/Tokyo" or "+09:00". By default UTC.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1. By default the first with a table.
    header_row : int, optional
        The number of the row with the column names, or 0 for none. By default it is found.
    decimal : {".", ","}, optional
        The decimal mark, for numbers like 1.100.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order in dates like 03/04/2010.
    missing : list of str, optional
        More marks for a missing value.
    encoding : str, optional
        The text's encoding, such as "shift_jis", if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    DataFrame
        time (UTC), latitude, longitude, depth (km) and magnitude, oldest first. Then come
        magnitude_type and mc_current, the stated magnitude of completeness, if any event has one.
        ``attrs["repairs"]`` counts each kind of repair and of event left out.

    Examples
    --------
    >>> events = pd.DataFrame(
    ...     {
    ...         "Origin time": ["2011-03-11 14:46:18", "2011-03-12 10:00:00"],
    ...         "Lat": ["38°06'N", "36°00'N"],
    ...         "Lon": [142.9, 140.1],
    ...         "Depth": [24, 0],
    ...         "Mw": [9.0, 2.1],
    ...         "Type": ["earthquake", "quarry blast"],
    ...     }
    ... )
    >>> catalog = read_catalog(events, timezone="Asia/Tokyo")
    >>> catalog[["time", "latitude", "magnitude", "magnitude_type"]]
                           time  latitude  magnitude magnitude_type
    0 2011-03-11 05:46:18+00:00      38.1        9.0             Mw
    >>> catalog.attrs["repairs"]["non-earthquakes of type 'quarry blast' dropped"]
    1
    """
    if not paths:
        raise InputError("No catalog was given. Name a file, or try example:japan.")
    options = TableOptions(
        sheet=sheet,
        header_row=header_row,
        decimal=decimal,
        date_order=date_order,
        missing=as_list(missing),
        encoding=encoding,
    )
    zone = parse_timezone(timezone) if timezone else None
    reader = _SourceReader(dict(columns or {}), options, zone, several=len(paths) > 1)
    parts = [reader.read(source).assign(source=i) for i, source in enumerate(paths)]
    if unused := reader.given.keys() - reader.used:
        name = reader.given[min(unused)]
        raise InputError(f"No catalog has the column {name!r}. Check its spelling in --column.")
    return _merged(pd.concat(parts, ignore_index=True), reader.repairs)


def every_event(text: bytes, lenient: bool = False) -> pd.DataFrame:
    """The events in UTF-8 text, with their labels, and with none left out.

    With `lenient`, a value that cannot be right is missing, where it would be an error.
    """
    reader = _SourceReader({}, TableOptions(), None, several=False)
    return reader.events(fdsn_text(text) or reader.cells(text), lenient)


class _SourceReader:
    """Reads sources one by one, keeping the count of repairs over them all."""

    def __init__(
        self, given: dict[str, str], options: TableOptions, zone: tzinfo | None, several: bool
    ) -> None:
        self.given = given
        self.options = options
        self.zone = zone
        self.several = several
        self.used: set[str] = set()
        self.repairs = Repairs()

    def read(self, source: Source) -> pd.DataFrame:
        if isinstance(source, str | os.PathLike):
            with naming(source):
                content = load(catalog_path(source), self.options.encoding, self.repairs)
                return self.events(self.cells(content))
        with naming("The catalog"):
            frame = with_index_as_columns(source) if isinstance(source, pd.DataFrame) else source
            return self.events(frame_cells(frame))

    def cells(self, content: bytes) -> Cells:
        return structured_cells(content) or table_cells(
            without_lone_quotes(content), self.options, self._check, by_number=bool(self.given)
        )

    def _given_for(self, names: list[str]) -> dict[str, str]:
        return {
            role: name
            for role, name in self.given.items()
            if not self.several or matching_columns(names, name)
        }

    def _check(self, names: list[str]) -> None:
        require_roles(names, self._given_for(names))

    def events(self, cells: Cells, lenient: bool = False) -> pd.DataFrame:
        given = self._given_for(list(cells.frame.columns))
        self.used |= given.keys()
        fields = Fields(cells, given, self.options, lenient)
        # Times come first, since a column called M may turn out to hold their minutes.
        times = origin_times(fields, self.zone)
        latitude, longitude = epicentres(fields)
        labels = event_labels(fields)
        events = {
            "time": times,
            "latitude": latitude,
            "longitude": longitude,
            "depth": fields.depths(),
            "magnitude": fields.magnitudes(),
            "mc_current": fields.stated_mc(),
            "id": fields.texts("id"),
            "updated": fields.texts("updated"),
            **labels,
            "left_out_as": reasons_to_leave_out(fields, labels["type"], labels["withdrawn"]),
        }
        self.repairs.update(cells.repairs)
        return pd.DataFrame(events, copy=False)


def _merged(events: pd.DataFrame, repairs: Repairs) -> pd.DataFrame:
    # Repeats go first, so that an event revised into a quarry blast is dropped in every version.
    distinct = without_repeats(events)
    repairs.add("repeated events dropped", len(events) - len(distinct))
    keep = distinct["left_out_as"] == ""
    for what, count in distinct["left_out_as"][~keep].value_counts().items():
        repairs.add(f"{what} dropped", count)
    for what, usable in [
        ("events without a time", distinct["time"].notna()),
        ("events without an epicentre", distinct[["latitude", "longitude"]].notna().all(axis=1)),
        ("events without a magnitude", distinct["magnitude"].notna()),
    ]:
        repairs.add(f"{what} dropped", (keep & ~usable).sum())
        keep &= usable
    # At equal times the largest comes first, so that no aftershock seems to foretell it.
    kept = distinct.loc[keep, [*COLUMNS, "magnitude_type", "mc_current", "source"]].sort_values(
        ["time", "magnitude", "latitude", "longitude", "depth"],
        ascending=[True, False, True, True, True],
        ignore_index=True,
    )
    repairs.add("events kept that may repeat one in another file", count_twins(kept))
    stated = {
        "magnitude_type": kept["magnitude_type"] != "",
        "mc_current": kept["mc_current"].notna(),
    }
    catalog = kept[[*COLUMNS, *(name for name, filled in stated.items() if filled.any())]]
    catalog.attrs["repairs"] = dict(repairs)
    return catalog
