"""Records of the training columns for format 1, which kept none, from what it did keep."""

import re

from tamiz.core.schema import Schema
from tamiz.tables.records import ColumnRecord, records_from_rows
lazy from tamiz.runs.models import SavedModels
lazy from tamiz.runs.results.common import TableDescription


def column_records(models: SavedModels, tables: list[TableDescription]) -> list[ColumnRecord]:
    """Profiles tell which columns held dates, and repairs which units the table had."""
    dates = {each["name"] for table in tables for each in table.profile if each["kind"] == "date"}
    repairs = "\n".join(repair for table in tables for repair in table.repairs)
    units = re.findall("^units '(.+)' removed from cells$", repairs, re.MULTILINE)
    target = Schema([models.target], [models.classes])
    return [
        *records_from_rows(models.schema, models.values, dates, units),
        *records_from_rows(target, models.y[:, None], units=units),
    ]
