"""Writing a file so that it appears whole or not at all, and looking at a lock."""

import os
import threading
from pathlib import Path

lazy from filelock import FileLock, Timeout

UNFINISHED = ".unfinished"
# To look at a lock is to take it for an instant, which another thread must not see.
_LOOKING = threading.Lock()


def write_whole(path: Path, content: str | bytes) -> None:
    """Write text as UTF-8, or bytes. A link that lies in the way is replaced, never followed."""
    unfinished = path.with_name(f".{path.name}{UNFINISHED}")
    unfinished.unlink(missing_ok=True)
    try:
        with unfinished.open("xb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def is_held(lock: Path) -> bool:
    """Whether a `filelock.FileLock` on this path is held."""
    if not lock.is_file():
        return False
    try:
        with _LOOKING, FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True
    except OSError:
        return False
