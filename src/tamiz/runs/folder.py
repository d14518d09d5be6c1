"""The run folder: claimed by one study, written safely, and resumed."""

import json
import re
import shutil
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import tomli_w
lazy from filelock import FileLock, Timeout

from tamiz.core.errors import InputError
from tamiz.core.files import UNFINISHED, is_held, write_whole
lazy from tamiz.runs import storage

FORMAT = 2

Document = dict[str, Any]
"""The contents of a JSON or TOML file."""

_LOCK = ".lock"
_WORK = ".work"


def file_name(position: int, name: str) -> str:
    """A safe, distinct file name for a data set, whatever its own name holds."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join([f"{position + 1:02}", *re.findall(r"[a-z0-9]+", letters[:60])])


class RunFolder:
    """Every file appears whole or not at all. `summary.json` comes last and marks the end."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def finished(self) -> bool:
        return all(
            (self.path / name).is_file() for name in ("summary.json", "results.csv", "report.html")
        )

    @property
    def in_use(self) -> bool:
        """Whether some process holds the folder for writing."""
        return is_held(self.path / _LOCK)

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """A file's path. Whatever goes wrong in making sense of it becomes a message."""
        try:
            yield self.path / name
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"{self.path} has no readable {name} ({type(error).__name__}: {error}). "
                "Get a fresh copy, or run the study with a new --out."
            ) from error

    def document(self, name: str) -> Document:
        with self.reading(name) as path:
            parse = tomllib.loads if path.suffix == ".toml" else json.loads
            return {**parse(path.read_text(encoding="utf-8-sig"))}

    def check(self, record: Document, defaults: Document) -> None:
        """Refuse a folder that holds anything but the study in `record`.

        A setting that the folder's own record lacks is taken to have its value in `defaults`.
        """
        if not self.path.exists():
            return
        remedy = "Nothing was changed. Choose another --out."
        if not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder. {remedy}")
        held = self._held_record()
        if not isinstance(held.get("provenance"), dict):
            if any(
                e.name != _LOCK and not e.name.endswith(UNFINISHED) for e in self.path.iterdir()
            ):
                raise InputError(f"{self.path} already holds other files. {remedy}")
            return
        theirs, ours = held["provenance"], record["provenance"]
        if theirs.get("inputs") != ours["inputs"]:
            raise InputError(f"{self.path} holds a study of other or changed input. {remedy}")
        # Files are known by their contents, so a run still resumes after its folders have moved.
        compared = sorted({*held, *record} - {"provenance", "data", "test"})
        if changed := [
            key for key in compared if held.get(key, defaults.get(key)) != record.get(key)
        ]:
            names = ", ".join(changed)
            raise InputError(f"{self.path} holds a study with other settings ({names}). {remedy}")
        if not self.finished and theirs.get("versions") != ours["versions"]:
            raise InputError(f"{self.path} was started with other library versions. {remedy}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder for writing. The system frees it if the process dies."""
        if link := next((path for path in self.path.rglob("*") if path.is_symlink()), None):
            raise InputError(
                f"{link} is a link, and writing through it could change other files. "
                "Nothing was changed. Delete the link, or choose another --out."
            )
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
            yield
        finally:
            lock.release()

    @contextmanager
    def claimed(self, record: Document, defaults: Document) -> Iterator[None]:
        """Hold the folder for this study."""
        with self.locked():
            self.check(record, defaults)
            if not self._held_record():
                self.write("study.toml", tomli_w.dumps(record))
            yield

    def write(self, name: str, content: str | bytes) -> None:
        target = self.path / name
        # Names can come from a colleague's summary.json.
        if not target.parent.resolve().is_relative_to(self.path.resolve()):
            raise InputError(f"{target} lies outside the run folder, and was not written.")
        try:
            target.parent.mkdir(exist_ok=True)
            write_whole(target, content)
        except OSError as error:
            raise InputError(
                f"Cannot write {target}: {error.strerror}. Finished work is kept: put that right "
                "and run the same command again."
            ) from error

    def write_json(self, name: str, document: Document, indent: int | None = None) -> None:
        self.write(name, json.dumps(document, indent=indent, ensure_ascii=False) + "\n")

    def has_result(self, key: str) -> bool:
        """A damaged result counts as none, so that its work is done again."""
        if not (self.path / _WORK / f"{key}.zip").is_file():
            return False
        try:
            self.result(key)
        except InputError:
            return False
        return True

    def save_result(self, key: str, result: Any) -> None:
        self.write(f"{_WORK}/{key}.zip", storage.dumps(result))

    def result(self, key: str) -> Any:
        return storage.load(self.path / _WORK / f"{key}.zip")

    def finish(self, summary: Document) -> None:
        self.write_json("summary.json", summary, indent=2)
        shutil.rmtree(self.path / _WORK, ignore_errors=True)

    def _held_record(self) -> Document:
        try:
            return self.document("study.toml")
        except InputError:
            return {}
