"""Holding a new column's values to the kind, unit and scale that it had in training."""

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.tables.cells import Repairs, first_of, listed
from tamiz.tables.dates import COMPACT, compact_dates
from tamiz.tables.records import DATES, ColumnRecord
from tamiz.tables.units import FRACTION, PERCENT, heading_allows, standard_unit

# The serial number that spreadsheets give to 1 January 1970.
_SERIAL_OF_1970 = 25569
_TEN_YEARS = 3653
_FEWEST_TO_SHOW_A_SCALE = 5


def is_plausible(values: pd.Series, record: ColumnRecord) -> bool:
    """Whether a column's median is within the training range, or a factor of 3 from it."""
    if record.low is None or record.high is None:
        return False
    low, high = min(record.low / 3, record.low * 3), max(record.high / 3, record.high * 3)
    return bool(low <= values.median() <= high)


def held_to(values: pd.Series, unit: str, record: ColumnRecord, repairs: Repairs) -> pd.Series:
    """Numbers or dates, written in `unit`, as the training rows had them; or a refusal."""
    if values.isna().all() or record.low is None:
        return values
    if pd.api.types.is_datetime64_any_dtype(values):
        return _from_dates(values, record, repairs)
    if record.kind == DATES:
        return _from_serials(values, record, repairs)
    if unit == FRACTION or standard_unit(unit) == PERCENT:
        return _from_shares(values, unit if unit == FRACTION else PERCENT, record, repairs)
    if unit:
        _check_unit(values, unit, record, repairs)
    _check_scale(values, record, repairs)
    return values


def _refusal(values: pd.Series, cause: str) -> InputError:
    return InputError(f"{first_of(values, values.notna())} {cause}")


def _in_training(record: ColumnRecord) -> str:
    return f"in training it ran from {record.low:.6g} to {record.high:.6g}"


def _in_the_same_years(days: np.ndarray | pd.Series, record: ColumnRecord) -> bool:
    if record.low is None or record.high is None:
        return False
    margin = max(record.high - record.low, _TEN_YEARS)
    return not ((days < record.low - margin) | (days > record.high + margin)).any()


def _from_dates(times: pd.Series, record: ColumnRecord, repairs: Repairs) -> pd.Series:
    days = pd.Series(to_days(times), times.index)
    if record.kind == DATES:
        return times
    serials = days + _SERIAL_OF_1970
    if is_plausible(serials, record) and _in_the_same_years(serials, record):
        repairs.add(
            f"dates in {record.name!r} read as serial numbers, as in training", days.count()
        )
        return serials
    raise _refusal(times, f"is a date, but the column held numbers: {_in_training(record)}.")


def _from_serials(values: pd.Series, record: ColumnRecord, repairs: Repairs) -> pd.Series:
    if record.unit == COMPACT and (dates := compact_dates(values)) is not None:
        return dates
    days = values - _SERIAL_OF_1970
    # Below this, a number is more likely a year.
    if values.min() < 3000 or not _in_the_same_years(days, record):
        raise _refusal(
            values, "is a number, but in training the column held dates. Write them as 2010-04-03."
        )
    repairs.add(f"serial numbers in {record.name!r} read as a spreadsheet's dates", values.count())
    return pd.to_datetime((days * 86_400_000).round(), unit="ms")


def _from_shares(values: pd.Series, unit: str, record: ColumnRecord, repairs: Repairs) -> pd.Series:
    """30% is 30 or 0.3, whichever the training rows had."""
    shown = values if unit == PERCENT else (values * 100).round(10)
    readings = {PERCENT: shown, FRACTION: values if unit == FRACTION else (values / 100).round(12)}
    trained = record.unit if record.unit == FRACTION else standard_unit(record.unit)
    if trained not in readings:
        _check_same_unit(shown, PERCENT, record)
        # Shares that never passed 1 may still be small percentages, such as of nitrogen.
        fitting = [each for each in readings if is_plausible(readings[each], record)]
        if len(fitting) == 2 and (record.high or 0) > 1.5:
            fitting = [PERCENT]
        if len(fitting) != 1:
            raise _refusal(
                shown,
                "is a percentage, and could stand for that number or a hundredth of it: "
                f"{_in_training(record)}. Write plain numbers on that scale.",
            )
        trained = fitting[0]
    if trained != unit:
        example = "30" if trained == PERCENT else "0.3"
        note = f"percentages in {record.name!r} read as in training (30% as {example})"
        repairs.add(note, values.count())
    return readings[trained]


def _check_same_unit(values: pd.Series, unit: str, record: ColumnRecord) -> None:
    if record.unit and standard_unit(record.unit) != standard_unit(unit):
        trained = PERCENT if record.unit == FRACTION else record.unit
        raise _refusal(
            values,
            f"has the unit {unit!r}, but in training it was {trained!r}. Convert the column.",
        )
    possible = {PERCENT, *map(standard_unit, record.table_units)}
    if record.table_units and standard_unit(unit) not in possible:
        known = listed(record.table_units)
        raise _refusal(values, f"has the unit {unit!r}, but in training there was only {known}.")
    if not record.unit and not heading_allows(record.name, unit):
        raise _refusal(values, f"has the unit {unit!r}, unlike its heading. Convert the column.")


def _check_unit(values: pd.Series, unit: str, record: ColumnRecord, repairs: Repairs) -> None:
    _check_same_unit(values, unit, record)
    if record.unit:
        return
    if not is_plausible(values, record):
        raise _refusal(
            values,
            f"has the unit {unit!r}, but {_in_training(record)} with no unit on record. "
            "Write plain numbers in the unit of the training rows.",
        )
    note = f"values of {record.name!r} in {unit!r} taken to be in the unit of the training rows"
    repairs.add(note, values.count())


def _check_scale(values: pd.Series, record: ColumnRecord, repairs: Repairs) -> None:
    """A column far outside the training range is refused if a usual factor explains that."""
    low, high, known = record.low or 0, record.high or 0, values.dropna()
    if is_plausible(known, record):
        if record.unit == PERCENT and high >= 10 and 0 < known.max() < 1:
            raise _refusal(
                values,
                f"could be a fraction or a percentage: {_in_training(record)}%. "
                "Write each with a % sign.",
            )
        return
    is_share = record.unit in (PERCENT, FRACTION) or PERCENT in record.name
    for factor in (100, 0.01) if is_share else (1000, 0.001, 100, 0.01, 10_000, 0.0001):
        scaled = known / factor
        if scaled.between(low, high).mean() < 0.9:
            continue
        times = f"{max(factor, 1 / factor):,.0f} times {'larger' if factor > 1 else 'smaller'}"
        # A few rows, or many that are all alike, may truly lie far outside the range.
        as_varied = scaled.max() - scaled.min() > 0.2 * (high - low)
        if is_share or (known.nunique() >= _FEWEST_TO_SHOW_A_SCALE and as_varied):
            remedy = "Write each with a % sign" if is_share else "Check its unit and decimal mark"
            raise _refusal(
                values,
                f"is on another scale. The column is about {times} than before: "
                f"{_in_training(record)}. {remedy}.",
            )
    note = f"values of {record.name!r} far outside the training range, as if in another unit"
    repairs.add(note, len(known))
