"""A date that is written as a decimal year, or spread over columns such as year, month and day."""

from collections.abc import Mapping, Sequence

import numpy as np

_LEAP_YEAR = 1972
_MONTHS_IN = {"year": 12, "month": 1}
_MOST_MONTHS = 12 * 100_000


def time_from(
    values: np.ndarray, parts: Mapping[str, int], months: Sequence[int] | None = None
) -> np.ndarray:
    """Each row's time in the unit of the first of its `parts`: 2001.5 for midsummer of 2001.

    Parameters
    ----------
    values : ndarray of shape (n_rows, n_columns)
    parts : dict
        The columns' positions by unit, from "year" or "month" down. A missing part is its first.
    months : list of int, optional
        The month of each code, if that column holds names.
    """
    unit, *finer = parts
    whole = values[:, parts[unit]]
    if not finer:
        return whole
    given = {name: values[:, parts[name]] for name in finer}
    if months and "month" in given:
        given["month"] = np.interp(given["month"], range(len(months)), months)
    passed = {name: np.nan_to_num(column - (name != "hour")) for name, column in given.items()}
    month, quarter, week, day, hour = (
        passed.get(name, 0.0) for name in ("month", "quarter", "week", "day", "hour")
    )
    days = days_at(whole + (month + 3 * quarter) / 12, unit, by_months=True)
    start, end = days_at(whole, unit), days_at(whole + 1, unit)
    return whole + (days + 7 * week + day + hour / 24 - start) / np.maximum(end - start, 1)


def days_at(times: np.ndarray, unit: str, *, by_months: bool = False) -> np.ndarray:
    """Days since 1970, from years or from the months of one year.

    With `by_months`, a twelfth of a year is a month of the calendar, however long.
    """
    origin = -12 * 1970 if unit == "year" else 12 * (_LEAP_YEAR - 1970) - 1
    step = 1 if by_months else _MONTHS_IN[unit]
    months = np.nan_to_num(times * _MONTHS_IN[unit] + origin).clip(-_MOST_MONTHS, _MOST_MONTHS)
    first = (months + 1e-9) // step * step
    start, end = (
        each.astype(np.int64).astype("datetime64[M]").astype("datetime64[D]").astype(float)
        for each in (first, first + step)
    )
    days = start + (months - first) / step * (end - start)
    return np.where(np.isnan(times), np.nan, days.round(5))
