"""A catalog's cells as checked numbers: depths, magnitudes and the rest."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import label_text
from tamiz.seismic.catalogs import columns as names
from tamiz.tables.cells import Cells, first_of, is_text
from tamiz.tables.marks import missing_values
from tamiz.tables.numbers import NUMBER, NumberReader, to_floats, with_plain_signs
from tamiz.tables.options import TableOptions

_SPACE = "[ \xa0\u202f\u3000]*"
_UNITS = {
    # A star or a letter after a depth says that it was fixed.
    "depth": f"{_SPACE}(?:[kK]?[mM]|[*fFG])$",
    "magnitude": rf"^[Mm][A-Za-z]{{0,3}}{_SPACE}|{_SPACE}[(\[]?[Mm][A-Za-z_]{{0,5}}[)\]]?$",
}
RANGES = {
    "latitude": (-90, 90),
    "longitude": (-180, 360),
    "magnitude": (-5, 10),
    "depth": (-15, 1000),
    "year": (1, 2999.999),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
    # Location programs shift a time without carrying, which leaves a second of -0.12 or 61.3.
    "minute": (-1, 69),
    "second": (-60, 89.999),
    "centisecond": (0, 100),
    "millisecond": (0, 1000),
    "microsecond": (0, 1_000_000),
    "arc minute": (0, 60),
    "arc second": (0, 60),
}
_LARGE = ("depth", "time", "date", "year", "microsecond")
# JMA's word for "unknown".
_UNKNOWN = "不明"
_NO_VALUE = {
    "magnitude": [-9999, -999, -99.9, -99, -9.99, -9.9, -9, 99, 99.9, 999],
    "depth": [-9999, -999],
}
_SAMPLE_ROWS = 1000
_KM_PER_MILE = 1.609344
_LIMIT = "[<>≤≥]"


class Fields:
    """The columns of one catalog, by role.

    A cell that cannot be right is an error, or with `lenient` a missing value.
    """

    def __init__(
        self, cells: Cells, given: Mapping[str, str], options: TableOptions, lenient: bool = False
    ) -> None:
        self.cells = cells
        self.given = given
        self.options = options
        self.lenient = lenient
        self.repairs = cells.repairs
        self.names: list[str] = list(cells.frame.columns)
        self.roles = names.require_roles(self.names, given)
        self.numbers = NumberReader(cells, options)
        self._samples: dict[str, pd.Series] = {}

    def column(self, role: str) -> pd.Series:
        return self.cells.frame[self.roles[role]]

    def heading(self, role: str) -> str:
        name = self.roles.get(role, "")
        return f"{name} {self.cells.units.get(name, '')}"

    def beside(self, name: str | None, step: int = 1) -> str | None:
        """The column that many places to the right of another."""
        at = -1 if name is None else self.names.index(name) + step
        return self.names[at] if 0 <= at < len(self.names) else None

    def spare(self, role: str) -> list[str]:
        """The columns that are named for a role but fill none."""
        return names.candidates([n for n in self.names if n not in self.roles.values()], role)

    def unclaimed(self) -> list[str]:
        """The columns that fill no role and are named for none."""
        return [
            n for n in self.names if n not in self.roles.values() and not names.is_spoken_for(n)
        ]

    def texts(self, role: str) -> pd.Series:
        """A role's column as text that is empty where missing."""
        if role not in self.roles:
            return pd.Series("", index=self.cells.frame.index, dtype="str")
        return self.texts_under(self.roles[role])

    def texts_under(self, name: str) -> pd.Series:
        return self._as_texts(self.cells.frame[name])

    def _as_texts(self, column: pd.Series) -> pd.Series:
        if not is_text(column):
            column = column.astype(object).map(label_text, na_action="ignore").astype("str")
        column = column.fillna("")
        missing = missing_values(column, self.options.missing) | column.str.startswith(_UNKNOWN)
        return column.mask(missing, "") if missing.any() else column

    def sample(self, name: str) -> pd.Series:
        """Up to a thousand of a column's filled cells, to tell what it holds."""
        if name not in self._samples:
            column = self.cells.frame[name]
            filled = column != "" if is_text(column) else column.notna()
            texts = self._as_texts(column.iloc[np.flatnonzero(filled)[:_SAMPLE_ROWS]])
            self._samples[name] = texts[texts != ""]
        return self._samples[name]

    def refuse(self, column: pd.Series, wrong: pd.Series, complaint: str) -> None:
        if wrong.any() and not self.lenient:
            raise InputError(f"{first_of(column, wrong)} {complaint}")

    def number(self, role: str, texts: pd.Series | None = None) -> pd.Series:
        """A column's numbers, without any unit written in its cells."""
        if texts is None:
            if pd.api.types.is_any_real_numeric_dtype(self.column(role)):
                return self.column(role).astype(float)
            texts = self.texts(role)
        # In a column of large numbers, 1.100 may have a thousands mark.
        doubtful = role in _LARGE and texts.str.contains(r"\.[0-9]{3}$").any()
        if not doubtful and (plain := plain_numbers(texts)) is not None:
            return plain
        written = with_plain_signs(texts[texts != ""])
        bare = written
        if not written.str.fullmatch(NUMBER).all() or written.str.match(_LIMIT).any():
            bare = written.str.replace(_UNITS.get(role, " +$"), "", regex=True)
            wrong = ~bare.str.fullmatch(NUMBER) | bare.str.match(_LIMIT)
            if role == "depth":
                self.repairs.add("depths that are not numbers read as missing", wrong.sum())
            else:
                remedy = "Correct it, or use --missing if it marks a missing value."
                self.refuse(written, wrong, f"is not a number. {remedy}")
            self.repairs.add("units removed from cells", ((bare != written) & ~wrong).sum())
            bare = bare[~wrong]
        return self.numbers.read(bare, small=role not in _LARGE).reindex(texts.index)

    def checked(self, role: str, values: pd.Series) -> pd.Series:
        low, high = RANGES[role]
        wrong = (values < low) | (values > high)
        remedy = "" if " " in role else f", or name the right column with --column {role}=NAME"
        outside = f"is an impossible {role}, outside {low} to {high:.0f}. Correct it{remedy}."
        self.refuse(values, wrong, outside)
        return values.mask(wrong) if wrong.any() else values

    def _measure(self, role: str) -> pd.Series:
        values = self.number(role)
        return values.mask(values.isin(_NO_VALUE[role]))

    def depths(self) -> pd.Series:
        if "depth" not in self.roles:
            self.repairs.add("events kept without a depth", len(self.cells.frame))
            return pd.Series(np.nan, index=self.cells.frame.index)
        depths = self._measure("depth")
        if {"mi", "miles"} & set(names.words(self.heading("depth"))):
            self.repairs.add("depths converted from miles", depths.count())
            depths = (depths * _KM_PER_MILE).round(10)
        # No earthquake is 1,000 km deep, so a column with many such depths is in metres.
        unstated = "km" not in self.heading("depth").lower()
        deep = (depths > RANGES["depth"][1]).sum() > 0.2 * depths.count()
        all_metres = names.is_in_metres(self.heading("depth")) or (unstated and deep)
        metres = depths.notna() & all_metres
        if is_text(self.column("depth")):
            metres |= self.column("depth").str.contains(f"[0-9]{_SPACE}m$")
            metres &= ~self.column("depth").str.lower().str.endswith("km")
        self.repairs.add("depths converted from metres", metres.sum())
        self.repairs.add("events kept without a depth", depths.isna().sum())
        depths = depths.mask(metres, (depths / 1000).round(10))
        if depths.max() <= 0 and depths.min() < RANGES["depth"][0]:
            self.repairs.add("depths given as negative heights made positive", depths.count())
            depths = depths.abs()
        return self.checked("depth", depths)

    def stated_mc(self) -> pd.Series:
        """The magnitude of completeness that the catalog's keepers give for each event's time."""
        if "mc_current" not in self.roles:
            return pd.Series(np.nan, index=self.cells.frame.index)
        values = self.number("mc_current")
        return values.where(values.between(*RANGES["magnitude"]))

    def magnitudes(self) -> pd.Series:
        if "magnitude" not in self.given:
            note = f"magnitude columns besides {self.roles['magnitude']!r} not read (see --column)"
            self.repairs.add(note, len(self.spare("magnitude")))
        values = self.checked("magnitude", self._measure("magnitude"))
        # 4.4999999 from single precision must count as 4.5 against a bin edge or a target.
        rounded = values.round(3)
        return values.mask((values - rounded).abs() < 6e-7, rounded)


def mostly(texts: pd.Series, pattern: str) -> bool:
    """Whether most of a sample of cells match."""
    matches = map(re.compile(pattern).fullmatch, texts.tolist())
    return 2 * sum(map(bool, matches)) > len(texts)


def plain_numbers(texts: pd.Series) -> pd.Series | None:
    """Numbers with a decimal point and nothing else, or None if any cell is otherwise."""
    try:
        return to_floats(texts.mask(texts == ""))
    except ValueError:
        return None
