"""Checks of estimators' parameters, cheap enough to run for every tree of an ensemble."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

from tamiz.core.errors import InputError


def _refuse(name: str, value: Any, wanted: str) -> NoReturn:
    raise InputError(f"{name}={value!r} cannot be used. Give {wanted}.")


def check_number(
    name: str, value: Any, least: float = 0, most: float = math.inf, *, above: float | None = None
) -> float:
    """A finite number from `least`, or `above` a limit, up to `most`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        high_enough = number >= least if above is None else number > above
        if high_enough and number <= most and math.isfinite(number):
            return number
    wanted = f"a number, {least:g} or more" if above is None else f"a number above {above:g}"
    _refuse(name, value, wanted if most == math.inf else f"{wanted} and at most {most:g}")


def check_count(name: str, value: Any, least: int = 1, *, if_none: int | None = None) -> int:
    """A whole number, or None where `if_none` says what that means."""
    if value is None and if_none is not None:
        return if_none
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return min(int(value), 2**62)
    _refuse(name, value, f"a whole number, {least} or more{'' if if_none is None else ', or None'}")


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        _refuse(name, value, "True or False")
    return bool(value)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        _refuse(name, value, f"one of {', '.join(choices)}")
