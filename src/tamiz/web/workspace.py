"""The folder that the app serves. Every name that comes from a browser is resolved here."""

import filecmp
import itertools
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from tamiz.core.errors import InputError, visible
from tamiz.web.examples import EXAMPLES

MAX_UPLOAD_BYTES = 250 * 2**20
TOO_LARGE = (
    f"An upload may be at most {MAX_UPLOAD_BYTES // 2**20} MB. Copy a larger file into the app's "
    "folder, and it will be listed on the first page."
)
UPLOADS = "uploads"

_DATA_FILE = re.compile(
    r"\.([ct]sv|txt|dat|arff|xls[xmb]?|ods|parquet|(geo)?json|xml|quakeml|zmap|ndk|isf|gz)$", re.I
)
_LONGEST_NAME = 60
_UPLOADING = threading.Lock()


class NotFoundError(InputError):
    """A name that stands for nothing in the app's folder."""


@dataclass(frozen=True)
class DataFile:
    """`name` is its path from the app's folder, and `changed` is in seconds since 1970."""

    name: str
    size: int
    changed: float


@dataclass(frozen=True)
class Workspace:
    path: Path

    @classmethod
    def prepare(cls, folder: Path) -> Workspace:
        workspace = cls(folder.expanduser().resolve())
        try:
            workspace.own("scratch")
        except OSError as error:
            raise InputError(
                f"Cannot write to {visible(folder)}: {error.strerror}. Give another folder."
            ) from error
        return workspace

    def own(self, name: str) -> Path:
        """A folder for the app's own use, which no name from a browser can reach."""
        return self._made(f".tamiz/{name}")

    def _made(self, name: str) -> Path:
        path = self.path / name
        if path.resolve() != path:
            raise InputError(
                f"{path} goes through a link, so nothing was written. Delete the link."
            )
        path.mkdir(parents=True, exist_ok=True)
        return path

    def locate(self, name: str) -> Path:
        """Where a name leads, if that is inside the folder, links followed, and is not hidden."""
        try:
            path = (self.path / name).resolve()
            parts = path.relative_to(self.path).parts
            path.exists()
        except OSError, ValueError, RuntimeError:
            parts = ()
        # The readers would take a leading ~ for a home folder.
        if not parts or name.startswith("~") or any(part.startswith(".") for part in parts):
            raise NotFoundError(
                f"{visible(name)} is not in the app's folder. Upload it, or copy it there."
            )
        return path

    def holds(self, name: str) -> bool:
        try:
            return name == visible(name) and self.locate(name).exists()
        except NotFoundError:
            return False

    def require_file(self, name: str) -> None:
        if name not in EXAMPLES and not self.locate(name).is_file():
            raise NotFoundError(f"{visible(name)}: there is no such file in the app's folder.")

    def version(self, name: str) -> tuple[int, int]:
        """What changes whenever a file does."""
        self.require_file(name)
        status = None if name in EXAMPLES else self.locate(name).stat()
        return (status.st_mtime_ns, status.st_size) if status else (0, 0)

    def data_files(self) -> list[DataFile]:
        """The uploads, and the folder's own files that look like data, newest first."""
        own = (name for name in self.matching("*") if _DATA_FILE.search(name))
        files = []
        for name in (*own, *self.matching(f"{UPLOADS}/*"), *self.matching(f"{UPLOADS}/*/*")):
            if (path := self.path / name).is_file():
                files.append(DataFile(name, path.stat().st_size, path.stat().st_mtime))
        return sorted(files, key=lambda file: (-file.changed, file.name))

    def matching(self, pattern: str) -> Iterator[str]:
        names = (path.relative_to(self.path).as_posix() for path in self.path.glob(pattern))
        return filter(self.holds, names)

    def save(self, contents: Mapping[str, BinaryIO]) -> list[str]:
        """Keep files side by side under their own names, replacing none. Returns their paths."""
        try:
            with tempfile.TemporaryDirectory() as scratch, _UPLOADING:
                received = {Path(scratch, _safe(name)): each for name, each in contents.items()}
                for path, content in received.items():
                    with path.open("wb") as file:
                        shutil.copyfileobj(content, file)
                folder = self._room_for(list(received))
                for path in received:
                    if not (self.path / folder / path.name).exists():
                        path.replace(self._made(folder) / path.name)
        except OSError as error:
            raise InputError(f"The upload could not be saved: {error.strerror}.") from error
        return [f"{folder}/{path.name}" for path in received]

    def _room_for(self, files: list[Path]) -> str:
        """The first of uploads, uploads/2 and so on that has no other file by one of the names."""

        def fits(file: Path, there: Path) -> bool:
            same = there.is_file() and filecmp.cmp(file, there, shallow=False)
            return not there.is_symlink() and (same or not there.exists())

        folders = itertools.chain([UPLOADS], (f"{UPLOADS}/{n}" for n in itertools.count(2)))
        return next(
            folder
            for folder in folders
            if not (self.path / folder).is_file()
            and all(fits(file, self.path / folder / file.name) for file in files)
        )


def _safe(name: str) -> str:
    """A browser's name for a file, without its folders or anything that a file system minds."""
    letters = re.sub(r"[^\w .,()+=&'-]", "_", PureWindowsPath(name).name)
    return letters[-_LONGEST_NAME:].strip(". ") or "upload"
