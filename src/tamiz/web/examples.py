"""The data that comes with Tamiz, as the app offers it."""

from typing import NamedTuple

from tamiz.seismic.catalogs.examples import EXAMPLES as CATALOGS
from tamiz.tables.examples import TABLES


class Example(NamedTuple):
    title: str
    kind: str
    about: str


EXAMPLES = {
    name: Example(name.removeprefix("example:").capitalize(), "table", table.description)
    for name, table in TABLES.items()
} | {
    name: Example(
        catalog.zone.name,
        "catalog",
        f"Four decades of large earthquakes in {catalog.zone.name}, from the Global CMT Project.",
    )
    for name, catalog in CATALOGS.items()
}
