"""Tamiz's own objects as JSON and arrays. Nothing is pickled, and loading runs no stored code.

A file is a zip archive of `contents.json`, one `.npy` file for each type of array, and a digest of
them all. Objects are named by their tags and hold their declared fields (`tamiz.core.stored`).
"""

import hashlib
import io
import json
import math
import zipfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tamiz.core.errors import InputError, printable
from tamiz.core.stored import record_of, record_tagged
from tamiz.runs.migration.models import upgrade

FORMAT = 2
_CONTENTS, _DIGEST = "contents.json", "sha256"
# A file may take this much memory, or this many times its own size if that is more.
_FREE_BYTES, _MOST_EXPANSION = 200e6, 100
_MEMORY_PER_JSON_BYTE = 40


class NotStorable(TypeError):
    """The object holds something that is not declared as stored, such as another library's."""


@cache
def _name_of(dtype: np.dtype) -> str:
    return dtype.name  # NumPy works this out afresh each time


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
        if type(value) is list:
            return [self.describe(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.describe(list(value))}
        if type(value) is dict and all(isinstance(key, str) for key in value):
            return {"dict": {key: self.describe(item) for key, item in value.items()}}
        return self._record(value)

    def _record(self, value: Any) -> Any:
        record = record_of(type(value))
        if record is None:
            raise NotStorable(f"{type(value).__name__} has no tag")
        fitted = [name for name in getattr(value, "__dict__", ()) if name.endswith("_")]
        if undeclared := set(fitted) - set(record.fitted):
            raise NotStorable(f"{record.tag} does not declare {undeclared.pop()}")
        fields = {name: self.describe(getattr(value, name)) for name in record.parameters}
        fields |= {name: self.describe(getattr(value, name)) for name in fitted}
        return {"record": record.tag, "fields": fields}

    def _array(self, array: np.ndarray) -> Any:
        if array.dtype.kind not in "biuf":
            raise NotStorable(f"array of {array.dtype}")
        kind = _name_of(array.dtype)
        start = self.lengths[kind]
        self.pieces[kind].append(array.ravel())
        self.lengths[kind] += array.size
        return {"array": kind, "start": start, "shape": list(array.shape)}


def storable(value: Any) -> bool:
    """Whether `dumps` can write this."""
    try:
        _Writer().describe(value)
    except NotStorable:
        return False
    return True


def dumps(value: Any, *, compress: bool = False) -> bytes:
    """The bytes of a file that `load` reads."""
    writer, buffer = _Writer(), io.BytesIO()
    contents = json.dumps({"format": FORMAT, "value": writer.describe(value)}).encode()
    arrays = {kind: np.concatenate(pieces) for kind, pieces in writer.pieces.items()}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        archive.writestr(_CONTENTS, contents)
        for kind, array in arrays.items():
            with archive.open(f"{kind}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        archive.writestr(_DIGEST, _digest(contents, arrays))
    # A large table of little but zeros shrinks so much that `load` would refuse it.
    return dumps(value) if _expands_too_much(archive, buffer.tell()) else buffer.getvalue()


def load(path: Path) -> Any:
    """What a file holds, whichever release wrote it. A damaged file raises `InputError`."""
    try:
        return _rebuild(*_read(path))
    except Exception as error:  # Damage can show as any error at all.
        cause = printable(str(error).partition("\n")[0][:200] or type(error).__name__)
        raise InputError(
            f"{path} cannot be read ({cause}). Get a fresh copy, or run the study with a new --out."
        ) from error


def _digest(contents: bytes, arrays: dict[str, np.ndarray]) -> bytes:
    digest = hashlib.sha256(contents)
    for kind in sorted(arrays):
        digest.update(f"{kind} {arrays[kind].dtype.str}".encode())
        digest.update(arrays[kind].data)
    return digest.hexdigest().encode()


def _expands_too_much(archive: zipfile.ZipFile, n_bytes: int) -> bool:
    members = archive.infolist()
    memory = sum(
        member.file_size * (_MEMORY_PER_JSON_BYTE if member.filename == _CONTENTS else 1)
        for member in members
    )
    # Python reads no further than the stated size with these two methods alone.
    bounded = all(m.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members)
    return not bounded or memory > max(_FREE_BYTES, _MOST_EXPANSION * n_bytes)


def _read(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    """The description of the value, in today's format, and the arrays that it points into."""
    with zipfile.ZipFile(path) as archive:
        if _expands_too_much(archive, path.stat().st_size):
            raise ValueError(f"it could expand to over {_MOST_EXPANSION} times its size")
        contents = archive.open(_CONTENTS).read(archive.getinfo(_CONTENTS).file_size)
        document = json.loads(contents)
        if document["format"] > FORMAT:
            raise ValueError("it needs a newer Tamiz")
        arrays = {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
            for name in archive.namelist()
            if name.endswith(".npy")
        }
        if document["format"] < FORMAT:
            return upgrade(document["value"]), arrays
        if archive.open(_DIGEST).read(100) != _digest(contents, arrays):
            raise ValueError("it has changed since it was written")
    return document["value"], arrays


def _rebuild(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    match node:
        case list():
            return [_rebuild(item, arrays) for item in node]
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(_rebuild(items, arrays))
        case {"dict": items}:
            return {key: _rebuild(item, arrays) for key, item in items.items()}
        case {"array": kind, "start": start, "shape": shape}:
            return arrays[kind][start : start + math.prod(shape)].reshape(shape)
        case {"record": tag, "fields": fields}:
            return _instance(tag, _rebuild({"dict": fields}, arrays))
        case dict():
            raise ValueError("it holds an entry of an unknown kind")
    return node


def _instance(tag: str, fields: dict[str, Any]) -> Any:
    record = record_tagged(tag)
    if unknown := set(fields) - {*record.parameters, *record.fitted}:
        raise ValueError(f"{tag} has no field {min(unknown)!r}")
    fitted = {name: fields.pop(name) for name in record.fitted if name in fields}
    instance = record.cls(**fields)
    for name, value in fitted.items():
        setattr(instance, name, value)
    if hasattr(instance, "check_loaded"):
        instance.check_loaded()
    return instance
