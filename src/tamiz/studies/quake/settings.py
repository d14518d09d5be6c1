"""The options that only `quake` has."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tamiz.core.errors import InputError
from tamiz.core.options import listed, option
from tamiz.studies.common.settings import SEARCH, Positive, SearchSettings
from tamiz.tables.options import CatalogOptions

QUESTION = "What to forecast"


def _zones(value: object) -> list[str]:
    """A zone is a name, a file, "LAT,LON,RADIUS_KM", or those three numbers."""
    zones = listed(value)
    if zones and all(isinstance(part, int | float) for part in zones):
        zones = [zones]
    return [",".join(map(str, listed(zone))) for zone in zones]


def _band(value: object) -> list[float]:
    band = listed(value)
    if len(band) != 2 or not all(isinstance(x, int | float) for x in band) or band[0] >= band[1]:
        raise InputError(f"Give two numbers, the lower first, not {value!r}.")
    return band


@dataclass(frozen=True, kw_only=True)
class QuakeSettings(SearchSettings):
    reader = CatalogOptions

    zone: list[str] = option(
        QUESTION,
        "NAME|LAT,LON,KM",
        "A named zone or a circle; by default the whole catalog.",
        [],
        parse=_zones,
    )
    magnitude: list[float] = option(
        QUESTION,
        "M",
        "The least target magnitude; by default a named zone's usual one, else 5.",
        [],
        parse=listed,
    )
    mc: float | None = option(
        QUESTION, "M", "The magnitude of completeness; by default estimated before the test cut."
    )
    horizon: Positive = option(QUESTION, "DAYS", "The window that a forecast covers.", 5.0)
    indicators: Literal["all", "original"] = option(
        SEARCH, "all|original", "`original` uses the published 16 indicators alone.", "all"
    )
    characteristic_band: tuple[float, float] = option(
        None,
        "",
        "How far above Mc the characteristic events of the indicators lie.",
        (0.5, 1.5),
        parse=_band,
    )
