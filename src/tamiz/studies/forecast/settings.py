"""The options of `forecast`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from annotated_types import Ge, Interval

from tamiz.core.options import listed, option
from tamiz.seismic.options import QUESTION, EventOptions, date_text, zone_option
from tamiz.studies.common.settings import RUNNING


@dataclass(frozen=True, kw_only=True)
class ForecastSettings(EventOptions):
    zone: list[str] = zone_option()
    at: str | None = option(
        QUESTION,
        "TIME",
        "When the windows start, in UTC; by default --end, or now. No later event is used.",
        parse=date_text,
    )
    magnitude: list[Annotated[float, Interval(le=9.5)]] = option(
        QUESTION,
        "M",
        "The least magnitude; by default each whole one from Mc up.",
        [],
        parse=listed,
    )
    horizon: list[Annotated[float, Interval(gt=0, le=3660)]] = option(
        QUESTION, "DAYS", "A window's length; by default 1, 7, 30 and 365.", [], parse=listed
    )
    simulations: Annotated[int, Interval(ge=1, le=100_000)] | None = option(
        RUNNING,
        "N",
        "Catalogs to simulate for the shortest horizon, and at most for the others; by default "
        "10,000, or fewer where they are large.",
    )
    seed: Annotated[int, Ge(0)] = option(RUNNING, "N", "The seed of all randomness.", 0)
    out: Path | None = option(RUNNING, "DIR", "A folder for the bulletin and the exports.")
