"""CSV that a spreadsheet can open safely."""

import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
_NUMBER = re.compile(r"[+-]?\d*\.?\d+([eE][+-]?\d+)?")


def _as_text(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def to_csv(frame: pd.DataFrame) -> str:
    """Text that would be run as a formula gets a leading apostrophe."""
    safe = frame.copy()
    for name, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.astype(object).map(_as_text)
    return safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\n")
