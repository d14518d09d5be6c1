"""The marks that people and programs write for a missing value."""

from collections.abc import Sequence

import pandas as pd

_SPREADSHEET_ERRORS = {"#N/A", "#N/D", "#DIV/0!", "#¡DIV/0!", "#VALUE!", "#¡VALOR!", "#REF!"}
_SPREADSHEET_ERRORS |= {"#¡REF!", "#NUM!", "#¡NUM!", "#NAME?", "#¿NOMBRE?", "#NULL!"}
DASHES = {"-", "--", "---", "–", "—"}

# Among labels case matters and the list is short: Na is sodium and "none" is a treatment.
_AMONG_LABELS = {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<null>", "<NA>"}
_AMONG_LABELS |= {"n.a.", "n.d.", "n/d", "N/D", "s/d", "S/D", "\\N"} | _SPREADSHEET_ERRORS

AMONG_VALUES = {mark.lower() for mark in _AMONG_LABELS} | DASHES
AMONG_VALUES |= {".", "..", "...", "*", "nd", "nat", "none", "nil", "missing", "unknown"}
AMONG_VALUES |= {"unspecified", "no data", "sin dato", "sin datos", "s.d.", "s/i"}


def missing_values(texts: pd.Series, extra: Sequence[str]) -> pd.Series:
    """Which cells are missing, if the column holds numbers or dates."""
    return texts.str.lower().isin([*AMONG_VALUES, *(mark.lower() for mark in extra)])


def missing_labels(texts: pd.Series, extra: Sequence[str]) -> pd.Series:
    """Which cells are missing, if the column holds labels."""
    dashes = set() if texts.isin(["+", "++"]).any() else DASHES
    return texts.isin([*_AMONG_LABELS, *dashes, *extra])
