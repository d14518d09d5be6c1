"""A catalog's cells as checked numbers: epicentres, depths and magnitudes."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import label_text
from tamiz.seismic.catalogs import columns as names
from tamiz.tables.cells import Cells, first_of, is_text
from tamiz.tables.marks import missing_values
from tamiz.tables.numbers import NUMBER, NumberReader, with_plain_signs
from tamiz.tables.options import Options

_UNITS = {
    "latitude": " *[°º]? *[NS]?$",
    "longitude": " *[°º]? *[EWO]?$",
    "depth": " *[kK]?[mM]$",
    "magnitude": r"^[Mm][A-Za-z]{0,3} *| *\(?[Mm][A-Za-z_]{0,5}\)?$",
}
_RANGES = {
    "latitude": (-90, 90),
    "longitude": (-180, 360),
    "magnitude": (-5, 10),
    "depth": (-15, 1000),
    "year": (1, 2999.999),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
    "minute": (0, 60),
    "second": (0, 61),
}
_SMALL = ("latitude", "longitude", "magnitude", "second")
_NO_VALUE = {
    "magnitude": [-9999, -999, -99.9, -99, -9.99, -9.9, -9, 99, 99.9, 999],
    "depth": [-9999, -999],
}


class Fields:
    """The columns of one catalog, by role."""

    def __init__(self, cells: Cells, given: Mapping[str, str], options: Options) -> None:
        self.cells = cells
        self.given = given
        self.options = options
        self.repairs = cells.repairs
        self.roles = names.require_roles(list(cells.frame.columns), given)
        self.numbers = NumberReader(cells, options)

    def column(self, role: str) -> pd.Series:
        return self.cells.frame[self.roles[role]]

    def heading(self, role: str) -> str:
        name = self.roles.get(role, "")
        return f"{name} {self.cells.units.get(name, '')}"

    def texts(self, role: str, n_rows: int | None = None) -> pd.Series:
        """A column, or its first rows, as text that is empty where missing."""
        if role not in self.roles:
            return pd.Series("", index=self.cells.frame.index, dtype="str")
        column = self.column(role).iloc[:n_rows]
        if not is_text(column):
            column = column.astype(object).map(label_text, na_action="ignore").astype("str")
        column = column.fillna("")
        return column.mask(missing_values(column, self.options.missing), "")

    def number(self, role: str, texts: pd.Series | None = None) -> pd.Series:
        """A column's numbers, without any unit or hemisphere written in its cells."""
        if texts is None:
            if pd.api.types.is_any_real_numeric_dtype(self.column(role)):
                return self.column(role).astype(float)
            texts = self.texts(role)
        written = with_plain_signs(texts[texts != ""])
        bare = written
        if not written.str.fullmatch(NUMBER).all():
            bare = written.str.replace(_UNITS.get(role, " +$"), "", regex=True)
            wrong = ~bare.str.fullmatch(NUMBER)
            if wrong.any():
                raise InputError(
                    f"{first_of(written, wrong)} is not a number. Correct it, or use --missing "
                    "if it marks a missing value."
                )
            self.repairs.add("units removed from cells", (bare != written).sum())
        values = self.numbers.read(bare, small=role in _SMALL)
        if bare is not written and role in ("latitude", "longitude"):
            values = values.mask(written.str.contains("[SWO]$"), -values.abs())
        return values.reindex(texts.index)

    def checked(self, role: str, values: pd.Series) -> pd.Series:
        low, high = _RANGES[role]
        wrong = (values < low) | (values > high)
        if wrong.any():
            raise InputError(
                f"{first_of(values, wrong)} is an impossible {role}, outside {low} to {high:.0f}. "
                f"Correct it, or name the right column with --column {role}=NAME."
            )
        return values

    def _measure(self, role: str) -> pd.Series:
        values = self.number(role)
        return values.mask(values.isin(_NO_VALUE[role]))

    def epicentres(self) -> tuple[pd.Series, pd.Series]:
        if "latitude" in self.roles and "longitude" in self.roles and "position" not in self.given:
            north, east = (self._coordinate(role) for role in ("latitude", "longitude"))
        else:
            pairs = self.texts("position")
            gap = r"(?:\s*[;/]\s*|,?\s+)" if pairs.str.contains(r"[\s;/]").any() else ","
            north = self.number("latitude", pairs.str.replace(f"{gap}.*", "", regex=True))
            east = self.number("longitude", pairs.str.replace(f"^.*?{gap}(.*)", r"\1", regex=True))
        north, east = self.checked("latitude", north), self.checked("longitude", east)
        self.repairs.add("longitudes above 180 moved to the west", (east > 180).sum())
        return north, east.mask(east > 180, (east - 360).round(10))

    def _coordinate(self, role: str) -> pd.Series:
        values = self.number(role)
        if names.counts_south_or_west(self.heading(role)) and not (values < 0).any():
            self.repairs.add("degrees south or west made negative", values.count())
            return -values
        return values

    def depths(self) -> pd.Series:
        if "depth" not in self.roles:
            self.repairs.add("events kept without a depth", len(self.cells.frame))
            return pd.Series(np.nan, index=self.cells.frame.index)
        depths = self._measure("depth")
        # No earthquake is 1,000 km deep, so a column with many such depths is in metres.
        unstated = "km" not in self.heading("depth").lower()
        deep = (depths > _RANGES["depth"][1]).sum() > 0.2 * depths.count()
        all_metres = names.is_in_metres(self.heading("depth")) or (unstated and deep)
        metres = depths.notna() & all_metres
        if is_text(self.column("depth")):
            metres |= self.column("depth").str.contains("[0-9] *m$")
            metres &= ~self.column("depth").str.lower().str.endswith("km")
        self.repairs.add("depths converted from metres", metres.sum())
        self.repairs.add("events kept without a depth", depths.isna().sum())
        depths = depths.mask(metres, (depths / 1000).round(10))
        if depths.max() <= 0 and depths.min() < _RANGES["depth"][0]:
            self.repairs.add("depths given as negative heights made positive", depths.count())
            depths = depths.abs()
        return self.checked("depth", depths)

    def magnitudes(self) -> pd.Series:
        rivals = names.candidates(list(self.cells.frame.columns), "magnitude")
        if "magnitude" not in self.given:
            note = f"magnitude columns besides {rivals[0]!r} not read (see --column)"
            self.repairs.add(note, len(rivals) - 1)
        values = self.checked("magnitude", self._measure("magnitude"))
        # 4.4999999 from single precision must count as 4.5 against a bin edge or a target.
        rounded = values.round(3)
        return values.mask((values - rounded).abs() < 6e-7, rounded)
