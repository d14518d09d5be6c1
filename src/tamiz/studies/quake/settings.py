"""The options that only `quake` has."""

from dataclasses import dataclass
from typing import Literal

from tamiz.core.errors import InputError
from tamiz.core.options import listed, option
from tamiz.seismic.options import QUESTION, EventOptions, zone_option
from tamiz.studies.common.settings import SEARCH, Positive, SearchSettings, Share
from tamiz.tables.options import CatalogOptions


def _band(value: object) -> list[float]:
    band = listed(value)
    if len(band) != 2 or not all(isinstance(x, int | float) for x in band) or band[0] >= band[1]:
        raise InputError(f"Give two numbers, the lower first, not {value!r}.")
    return band


@dataclass(frozen=True, kw_only=True)
class QuakeSettings(EventOptions, SearchSettings):
    reader = CatalogOptions

    zone: list[str] = zone_option()
    magnitude: list[float] = option(
        QUESTION,
        "M",
        "The least target magnitude; by default a named zone's usual one, else one that is rare "
        "but can still be tested.",
        [],
        parse=listed,
    )
    horizon: Positive = option(QUESTION, "DAYS", "The window that a forecast covers.", 5.0)
    alarm_probability: Share | None = option(
        QUESTION, "P", "Raise ETAS's alarm when its probability is above this."
    )
    alarm_time: Share | None = option(
        QUESTION, "SHARE", "Set ETAS's alarm so that it is on for this share of the training time."
    )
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.alarm_probability is not None and self.alarm_time is not None:
            raise InputError("Give --alarm-probability or --alarm-time, not both.")
