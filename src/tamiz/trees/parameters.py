"""Checks of the trees' parameters, cheap enough to run for every tree of an ensemble."""

import math
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

from tamiz.errors import InputError


def _refuse(estimator: Any, name: str, wanted: str) -> NoReturn:
    value = getattr(estimator, name)
    raise InputError(f"{type(estimator).__name__}: {name} is {value!r}, but must be {wanted}.")


def check_number(
    estimator: Any, name: str, *, above: float | None = None, most: float = math.inf
) -> float:
    """A parameter that must be finite and at least 0, or `above` a limit."""
    value = getattr(estimator, name)
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if (
            math.isfinite(number)
            and number <= most
            and (number >= 0 if above is None else number > above)
        ):
            return number
    wanted = "a number, 0 or more" if above is None else f"a number above {above}"
    _refuse(estimator, name, wanted if most == math.inf else f"{wanted} and at most {most}")


def check_count(estimator: Any, name: str, *, least: int, if_none: int | None = None) -> int:
    """A parameter that must be a whole number, or None where `if_none` says what that means."""
    value = getattr(estimator, name)
    if value is None and if_none is not None:
        return if_none
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return min(int(value), 2**62)
    _refuse(
        estimator, name, f"a whole number, {least} or more{'' if if_none is None else ', or None'}"
    )


def check_flag(estimator: Any, name: str) -> bool:
    value = getattr(estimator, name)
    if not isinstance(value, bool | np.bool_):
        _refuse(estimator, name, "True or False")
    return bool(value)
