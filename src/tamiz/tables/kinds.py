"""Deciding whether a column of text holds numbers, dates or labels, and reading it so."""

import re

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError, visible
from tamiz.core.schema import label_text
from tamiz.tables.cells import Cells, first_of, fold, is_text, tidy, unaccented
from tamiz.tables.dates import DATE, MONTHS, WEEKDAYS, has_zone, order_of, read_dates
from tamiz.tables.marks import missing_labels, missing_values
from tamiz.tables.numbers import NUMBER, NumberReader, with_plain_signs
from tamiz.tables.options import TableOptions
from tamiz.tables.units import split_units, standard_unit

_SENTINELS = (-999.0, -9999.0, -99999.0, -999.9, -9999.9)
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")
_FEW_LABELS = 12
# A spreadsheet's numbers for 1990 and 2035.
_SERIAL_DATES = (32_874, 49_310)
# Plots 1A and 2A, or places 4th and 5th, have no unit.
_CODE = "[0-9]+(?:[A-KM-Z][A-Z0-9]*|[a-fi-kn-ru-z]|st|nd|rd|th)"
# As floats these would lose their last digits, and different codes would become equal.
_LONG_CODE = "[0-9]{16,}"
_MEASUREMENT = "(?:[^0-9]{0,4}[^0-9A-Za-z])?[0-9]+[.,][0-9].{0,20}"
_SAMPLE_ROWS = 200


class ColumnReader:
    """Gives a type to each text column of one table."""

    def __init__(self, cells: Cells, options: TableOptions) -> None:
        self.options = options
        self.repairs = cells.repairs
        self.numbers = NumberReader(cells, options)
        self.units = cells.units
        self.date_orders: dict[str, str] = {}

    def read(self, texts: pd.Series) -> pd.Series:
        present = texts[~missing_values(texts, self.options.missing)]
        if present.empty:
            has_labels = not missing_labels(texts, self.options.missing).all()
            return self.labels(texts) if has_labels else pd.Series(np.nan, index=texts.index)
        if not present.str.contains("[0-9\uff10-\uff19]|[iI]nf").any():  # spares the slow searches
            return self.labels(texts)
        values = self._as_numbers(present)
        if values is None:
            values = self._as_dates(present)
        if values is None:
            self._point_out_measurements(present.iloc[:_SAMPLE_ROWS])
            return self.labels(texts)
        self.repairs.add("marks read as missing values", (texts != "").sum() - len(present))
        return values.reindex(texts.index)

    def _point_out_measurements(self, texts: pd.Series) -> None:
        """Labels recur, and seldom have decimals as 4.5 ± 0.2 or PLN 12.50 do."""
        wrapped = texts.str.fullmatch(_MEASUREMENT) & ~texts.str.fullmatch(NUMBER)
        is_explained = any(f"(column {texts.name!r}" in note for note in self.repairs)
        if texts[wrapped].nunique() > len(texts) / 4 and not is_explained:
            place = first_of(texts, wrapped)
            self.repairs.add(f"text beside numbers makes a column nominal ({place})")

    def _as_numbers(self, texts: pd.Series) -> pd.Series | None:
        texts = with_plain_signs(texts)
        fits = texts.str.fullmatch(NUMBER)
        units = texts.iloc[:0]
        if fits.mean() < 0.5:
            texts, units = self._without_shared_unit(texts)
            fits = texts.str.fullmatch(NUMBER)
        if not self._all_fit(texts, fits, "number"):
            return None
        # Cells that are all like <40 or >=40 are classes, and no laboratory's limits.
        below, above = texts.str.match("[<≤]"), texts.str.match("[>≥]")
        is_classed = below.any() and above.any() and (below | above).all()
        if is_classed or texts.str.fullmatch(_LONG_CODE).all():
            return None
        values = self.numbers.read(texts)
        if len(units):
            self.units[str(texts.name)] = tidy(units.iloc[0])
            self.repairs.add(f"units {units.iloc[0]!r} removed from cells", len(units))
        elif values.between(*_SERIAL_DATES).all() and values.nunique() > 3:
            note = f"numbers in {texts.name!r} kept as such, though they may be serial dates"
            self.repairs.add(note, len(values))
        sentinel = values.isin(_SENTINELS)
        if sentinel.any() and not (values[~sentinel] < -100).any():
            self.repairs.add("codes such as -999 read as missing values", sentinel.sum())
            return values.mask(sentinel)
        whole = (values.abs() < 2**53) & (values == values.round())
        return values.astype("int64") if whole.all() else values

    def _without_shared_unit(self, texts: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The cells less the one unit that they share, and its spellings; else as they are."""
        unchanged = texts, texts.iloc[:0]
        if (
            texts.iloc[:_SAMPLE_ROWS].str.contains(f"^[A-Za-z]{{4}}|^[^0-9]*$|^{DATE}$").mean()
            > 0.5
        ):
            return unchanged
        bare, units = split_units(texts)
        units = units[units != ""]
        spellings = units.unique()
        if not 0 < len(spellings) <= _FEW_LABELS or bare.str.fullmatch(NUMBER).mean() < 0.8:
            return unchanged
        if texts[units.index].str.fullmatch(_CODE).all():
            return unchanged
        standard = units.map({unit: standard_unit(unit) for unit in spellings})
        if standard.nunique() > 1:
            place = first_of(texts[units.index], standard != standard.iloc[0])
            self.repairs.add(f"cells in mixed units make a column nominal ({place})", len(units))
            return unchanged
        return bare, units

    def _as_dates(self, texts: pd.Series) -> pd.Series | None:
        if not self._all_fit(texts, texts.str.fullmatch(DATE), "date"):
            return None
        times = read_dates(texts, self.options.date_order, self.repairs)
        if order := order_of(texts, self.options.date_order):
            self.date_orders[str(texts.name)] = order
        return times if has_zone(texts).any() else times.dt.tz_localize(None)

    def _all_fit(self, texts: pd.Series, fits: pd.Series, kind: str) -> bool:
        """Whether the column is of this kind. One that nearly is has a mistake in it."""
        if fits.all() or not fits.any():
            return bool(fits.all())
        odd = texts[~fits]
        n_values, n_odd = texts[fits].nunique(), odd.nunique()
        measured = n_values > 0.25 * fits.sum() and texts[fits].str.contains("[.,]").mean() > 0.5
        mostly_marks = n_odd <= 2 and (measured or n_values > _FEW_LABELS)
        if fits.mean() < 0.5 and not mostly_marks:
            return False
        # Sizes such as 2, 3, 4, "5 or more" are labels: their words recur or are varied.
        recur = len(odd) >= 3 * n_odd and n_values <= _FEW_LABELS
        if len(odd) >= 0.05 * len(texts) and (recur or n_odd >= 5) and not measured:
            place = first_of(texts, ~fits)
            self.repairs.add(f"words among {kind}s make a column nominal ({place})", len(odd))
            return False
        raise InputError(
            f"{first_of(texts, ~fits)} is not a {kind}, unlike {fits.sum():,} other cells there. "
            "Correct it; or use --missing if it marks a missing value, or --nominal if the "
            "column holds labels."
        )

    def labels(self, texts: pd.Series) -> pd.Series:
        """A categorical in which each label has its most common spelling."""
        absent = missing_labels(texts, self.options.missing)
        self.repairs.add("marks read as missing values", (absent & (texts != "")).sum())
        codes, distinct = pd.factorize(texts.mask(absent))
        counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
        own = list(map(tidy, distinct.tolist()))
        usual = own if self.options.keep_case else _usual_spellings(own, counts)
        self.repairs.add(
            "labels merged with another spelling (see --keep-case)",
            sum(count for count, a, b in zip(counts, own, usual, strict=True) if a != b),
        )
        if _opens_groups(absent.to_numpy()):
            note = f"empty cells in {texts.name!r} read as missing, not as the label above them"
            self.repairs.add(note, absent.sum())
        order, ordered = _in_order(set(usual))
        categories = pd.Index(order, dtype="str")
        new_codes = np.append(categories.get_indexer(usual), -1)[codes]
        return pd.Series(pd.Categorical.from_codes(new_codes, categories, ordered), texts.index)


def typed_labels(column: pd.Series) -> pd.Series:
    """A column that its source has typed, as labels."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype("category").cat.rename_categories(label_text)
    return visible_labels(column)


def visible_labels(column: pd.Series) -> pd.Series:
    """A column that its source has typed, with any control codes in its labels spelled out."""
    if not is_text(column) and not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    labels = column.dropna().unique() if is_text(column) else column.cat.categories
    changes = {x: visible(x) for x in labels if isinstance(x, str) and visible(x) != x}
    if not changes:
        return column
    return column.replace(changes) if is_text(column) else column.cat.rename_categories(changes)


def _opens_groups(absent: np.ndarray) -> bool:
    """Whether each label is followed by gaps, as merged cells are once they are saved as CSV."""
    starts = np.flatnonzero(~absent)
    return len(starts) > 1 and not absent[0] and bool(np.diff(starts, append=len(absent)).min() > 1)


def _usual_spellings(labels: list[str], counts: np.ndarray) -> list[str]:
    keys = [fold(label).removesuffix(".") for label in labels]
    if all(_GENOTYPE.fullmatch(key) for key in keys):
        return labels
    usual: dict[str, str] = {}
    for at in np.argsort(-counts, kind="stable"):
        usual.setdefault(keys[at], labels[at])
    return [usual[key] for key in keys]


def _in_order(labels: set[str]) -> tuple[list[str], bool]:
    """The labels in order, and whether it is that of the calendar."""
    for names in (MONTHS, WEEKDAYS):
        place = {name: i for i, spellings in enumerate(names) for name in spellings.split("|")}
        if labels and all(unaccented(label).rstrip(".") in place for label in labels):
            return sorted(labels, key=lambda s: (place[unaccented(s).rstrip(".")], s)), True
    if all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", label) for label in labels):
        return sorted(labels, key=lambda label: (float(label), label)), False
    return sorted(labels), False
