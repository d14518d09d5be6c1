"""Reading a file when it is not yet known whether it is a table or a catalog."""

from collections.abc import Sequence

lazy import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import NotACatalogError
from tamiz.seismic.catalogs.examples import catalog_path
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.tables.options import CatalogOptions, TableOptions
from tamiz.tables.reading import find_column, read_table
lazy from tamiz.tables.options import AnyFileOptions


def read_any(
    files: Sequence[str],
    options: AnyFileOptions,
    nominal: Sequence[str] = (),
    ignore: Sequence[str] = (),
    *,
    as_table: bool = False,
) -> tuple[str, pd.DataFrame]:
    """The kind "catalog" and the files' events, or else "table" and the first file's rows.

    An option that only one of the two kinds has settles which they are.
    """
    reading = options.given()
    only_table = reading.keys() - CatalogOptions.declared().keys()
    only_catalog = reading.keys() - TableOptions.declared().keys()
    if not (as_table or nominal or ignore or only_table):
        try:
            return "catalog", read_catalog(*files, **reading)
        except NotACatalogError:
            if only_catalog:
                raise
    if only_catalog:
        raise InputError("--column and --timezone are for catalogs, not tables.")
    frame = read_table(catalog_path(files[0]), nominal=nominal, ignore=ignore, **reading)
    named = {name: find_column(frame.columns, name) for name in [*nominal, *ignore]}
    return "table", frame.drop(columns=[named[name] for name in ignore])
