"""The run folder: claimed by one study, written safely, and resumed."""

from __future__ import annotations

import json
import math
import os
import re
import shutil
import tomllib
import unicodedata
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w
from filelock import FileLock, Timeout

from tamiz.core.errors import InputError
from tamiz.runs import storage

if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

_LOCK = ".lock"
_UNFINISHED = ".unfinished"
_WORK = ".work"


def file_name(position: int, name: str) -> str:
    """A safe, distinct file name for a data set, whatever its own name holds."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join([f"{position + 1:02}", *re.findall(r"[a-z0-9]+", letters[:60])])


def plain(value: Any) -> Any:
    """`value` in JSON's own types, with null for what is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class RunFolder:
    """Every file appears whole or not at all. `summary.json` comes last and marks the end."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def finished(self) -> bool:
        return all(
            (self.path / name).is_file() for name in ("summary.json", "results.csv", "report.html")
        )

    def check(self, record: dict[str, Any]) -> None:
        """Refuse a folder that holds anything but the study in `record`."""
        if not self.path.exists():
            return
        remedy = "Nothing was changed. Choose another --out."
        if not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder. {remedy}")
        held = self._held_record()
        if "provenance" not in held:
            if {entry.name for entry in self.path.iterdir()} - {_LOCK, _UNFINISHED}:
                raise InputError(f"{self.path} already holds other files. {remedy}")
            return
        theirs, ours = held["provenance"], record["provenance"]
        if theirs.get("inputs") != ours["inputs"]:
            raise InputError(f"{self.path} holds a study of other or changed input. {remedy}")
        if theirs.get("fingerprint") != ours["fingerprint"]:
            changed = sorted(k for k in {*held, *record} if held.get(k) != record.get(k))
            names = ", ".join(key for key in changed if key not in ("provenance", "data"))
            raise InputError(f"{self.path} holds a study with other settings ({names}). {remedy}")
        if not self.finished and theirs.get("versions") != ours["versions"]:
            raise InputError(f"{self.path} was started with other library versions. {remedy}")

    @contextmanager
    def claimed(self, record: dict[str, Any]) -> Iterator[None]:
        """Hold the folder for this study. The system frees it if the process dies."""
        lock = FileLock(self.path / _LOCK)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another run is using {self.path}. Wait for it, or choose another --out."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path}: {error.strerror}. Choose another --out."
            ) from error
        try:
            self.check(record)
            if not self._held_record():
                self.write("study.toml", tomli_w.dumps(record))
            yield
        finally:
            lock.release()

    def write(self, name: str, content: str | bytes) -> None:
        unfinished, target = self.path / _UNFINISHED, self.path / name
        try:
            with unfinished.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            target.parent.mkdir(exist_ok=True)
            unfinished.replace(target)
        except OSError as error:
            unfinished.unlink(missing_ok=True)
            raise InputError(
                f"Cannot write {target}: {error.strerror}. Finished work is kept: put that right "
                "and run the same command again."
            ) from error

    def write_json(self, name: str, value: Any, indent: int | None = None) -> None:
        self.write(name, json.dumps(plain(value), indent=indent, ensure_ascii=False) + "\n")

    def has_result(self, key: str) -> bool:
        return (self.path / _WORK / f"{key}.zip").is_file()

    def save_result(self, key: str, result: Any) -> None:
        self.write(f"{_WORK}/{key}.zip", storage.dumps(result))

    def result(self, key: str) -> Any:
        return storage.load(self.path / _WORK / f"{key}.zip")

    def finish(self, summary: dict[str, Any]) -> None:
        self.write_json("summary.json", summary, indent=2)
        shutil.rmtree(self.path / _WORK, ignore_errors=True)

    def _held_record(self) -> dict[str, Any]:
        try:
            return tomllib.loads((self.path / "study.toml").read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return {}
