"""The studies. Each is a package with its settings and public call, its plan, and its results."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

STUDIES = ("quake", "backtest", "compare", "noise", "relate")


def study_call(name: str) -> Callable[..., Any]:
    """A study's function as it is written: it takes its data, `settings` and `execution`."""
    return inspect.unwrap(getattr(import_module(f"tamiz.studies.{name}"), name))
