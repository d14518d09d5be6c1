"""The options that only `backtest` has."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Interval

from tamiz.core.options import option
from tamiz.seismic.options import EventOptions, zone_option
from tamiz.studies.common.settings import Settings, number_or_text
from tamiz.tables.options import CatalogOptions

_TEST = "The test"


@dataclass(frozen=True, kw_only=True)
class BacktestSettings(Settings, EventOptions):
    reader = CatalogOptions

    zone: list[str] = zone_option()
    split: float | str | None = option(
        _TEST,
        "DATE|FRACTION",
        "Where the test period starts, or the share of the calendar to learn from; "
        "two thirds by default.",
        parse=number_or_text,
    )
    days: Annotated[int, Ge(0)] | None = option(
        _TEST,
        "N",
        "Evenly spaced days to forecast and put to CSEP's tests; 0 for none. "
        "By default 100, or up to 1,000 if events are rare.",
    )
    simulations: Annotated[int, Interval(ge=100, le=100_000)] = option(
        _TEST, "N", "Catalogs to simulate for each of those days.", 10_000
    )
    refit_every: Annotated[float, Ge(1)] | None = option(
        _TEST, "DAYS", "Fit again this often. By default the models are frozen at the split."
    )
