"""Tamiz's own objects as JSON and arrays. Nothing is pickled, and loading runs no stored code."""

from __future__ import annotations

import dataclasses
import io
import json
import math
import zipfile
from collections import defaultdict
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from tamiz.core.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

FORMAT = 1
_PACKAGES = (
    "tables",
    "trees",
    "resampling",
    "ensembles",
    "methods",
    "evaluation",
    "seismic",
    "core",
    "engine",
    "runs",
    "studies",
)
_MOVED = {
    "tamiz.tables.schema": "tamiz.core.schema",
    "tamiz.sweep.models": "tamiz.runs.models",
    "tamiz.sweep.cells": "tamiz.engine.cells",
    "tamiz.sweep.fitting": "tamiz.engine.fitting",
}


class NotStorable(TypeError):
    """The object holds something from another library."""


def _is_ours(cls: Any) -> bool:
    """Whether this is one of Tamiz's estimators or plain records."""
    if not (isinstance(cls, type) and cls.__module__.startswith("tamiz.")):
        return False
    return dataclasses.is_dataclass(cls) or issubclass(cls, tuple) or hasattr(cls, "get_params")


class _Writer:
    """Arrays of one type are laid end to end, since an ensemble has thousands of small ones."""

    def __init__(self) -> None:
        self.pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        self.lengths: dict[str, int] = defaultdict(int)

    def describe(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            return self._array(value)
        cls = type(value)
        if cls is list:
            return [self.describe(item) for item in value]
        if cls is tuple:
            return {"tuple": self.describe(list(value))}
        if cls is dict and all(isinstance(key, str) for key in value):
            return {"dict": {key: self.describe(item) for key, item in value.items()}}
        if not _is_ours(cls):
            raise NotStorable(cls.__name__)
        state = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return {"class": f"{cls.__module__}.{cls.__name__}", "state": self.describe(dict(state))}

    def _array(self, array: np.ndarray) -> Any:
        if array.dtype.kind not in "biuf":
            raise NotStorable(f"array of {array.dtype}")
        kind = array.dtype.name
        start = self.lengths[kind]
        self.pieces[kind].append(array.ravel())
        self.lengths[kind] += array.size
        return {"array": kind, "start": start, "shape": list(array.shape)}


def storable(value: Any) -> bool:
    try:
        _Writer().describe(value)
    except NotStorable:
        return False
    return True


def dumps(value: Any, *, compress: bool = False) -> bytes:
    """A zip archive of `contents.json` and one `.npy` file for each type of array."""
    writer, buffer = _Writer(), io.BytesIO()
    contents = json.dumps({"format": FORMAT, "value": writer.describe(value)})
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        archive.writestr("contents.json", contents)
        for kind, pieces in writer.pieces.items():
            with archive.open(f"{kind}.npy", "w", force_zip64=True) as member:
                np.save(member, np.concatenate(pieces), allow_pickle=False)
    return buffer.getvalue()


def load(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            contents = json.loads(archive.read("contents.json"))
            arrays = {
                name.removesuffix(".npy"): np.load(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            }
        if contents["format"] > FORMAT:
            raise ValueError("it needs a newer Tamiz")
        return _rebuild(contents["value"], arrays)
    except (
        zipfile.BadZipFile,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ImportError,
    ) as e:
        raise InputError(
            f"{path} cannot be read ({e}). Get a fresh copy, or run the study with a new --out."
        ) from e


def _rebuild(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(node, list):
        return [_rebuild(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    if "float" in node:
        return float(node["float"])
    if "tuple" in node:
        return tuple(_rebuild(node["tuple"], arrays))
    if "dict" in node:
        return {key: _rebuild(item, arrays) for key, item in node["dict"].items()}
    if "array" in node:
        start, shape = node["start"], node["shape"]
        return arrays[node["array"]][start : start + math.prod(shape)].reshape(shape)
    return _instance(node["class"], _rebuild(node["state"], arrays))


def _instance(path: str, state: dict[str, Any]) -> Any:
    module, _, name = path.rpartition(".")
    module = _MOVED.get(module, module)
    allowed = module.startswith(tuple(f"tamiz.{package}." for package in _PACKAGES))
    cls: Any = getattr(import_module(module), name) if allowed else None
    if not _is_ours(cls):
        raise ValueError(f"{path} is not one of Tamiz's models")
    if issubclass(cls, tuple):
        return cls(**state)
    instance = object.__new__(cls)
    vars(instance).update(state)
    return instance
