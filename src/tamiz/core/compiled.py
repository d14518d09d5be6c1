"""The decorator for Numba's kernels, with a cache that can neither go stale nor stop a run.

Numba checks a cached kernel against the kernel's own file alone, although its code includes the
functions and constants of other files. So each kernel is cached under a name that holds a digest
of every file of the package that its module imports, directly or not.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit

# A kernel can use neither a lazy import nor an indented one.
_IMPORT = re.compile(r"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


def compiled(
    function: Callable | None = None,
    *,
    fastmath: bool | set[str] = False,
    error_model: str = "python",
    nogil: bool = False,
    inline: str = "never",
) -> Any:
    """Use `@compiled` or `@compiled(...)` in place of `@njit(cache=True)`.

    The parameters are those of `numba.njit`.
    """
    jit = partial(njit, fastmath=fastmath, error_model=error_model, nogil=nogil, inline=inline)
    return partial(_cached, jit) if function is None else _cached(jit, function)


def _cached(jit: Callable, function: Callable) -> Any:
    name, digest = function.__qualname__, _digest(function.__module__)
    function.__qualname__ = f"{name}.{digest}"
    try:
        kernel: Any = jit(cache=True)(function)
    except RuntimeError:  # No folder can be written to.
        return jit()(function)
    if kernel is function:  # NUMBA_DISABLE_JIT is set.
        return kernel
    compile_and_save = kernel.compile

    def compile_despite_a_full_disk(signature: Any) -> Any:
        with suppress(OSError):
            module = function.__module__.rpartition(".")[2]
            for path in Path(kernel.stats.cache_path).glob(f"{module}.{name}[.-]*.nb[ic]"):
                if digest not in path.name:
                    path.unlink()
        try:
            return compile_and_save(signature)
        except OSError:  # The code is in memory by now, so this only looks it up.
            return compile_and_save(signature)

    kernel.compile = compile_despite_a_full_disk
    return kernel


@cache
def _digest(module: str) -> str:
    sources = sorted(_read(name)[0] for name in imported_by(module))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


def imported_by(module: str) -> set[str]:
    """A module, and the names within its own package that importing it also imports."""
    package, found, waiting = module.partition(".")[0], set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name.partition(".")[0] == package:
            found.add(name)
            waiting += [name.rpartition(".")[0], *_read(name)[1]]
    return found


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A module's source and what it imports; nothing if the name is not a module's."""
    package, *parts = module.split(".")
    for folder in getattr(sys.modules.get(package), "__path__", ()):
        place = Path(folder, *parts)
        for path in (place / "__init__.py", place.with_suffix(".py")):
            if path.is_file():
                source, imports = path.read_bytes(), []
                for origin, names, whole in _IMPORT.findall(source.decode()):
                    imports += [whole, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
                return source, imports
    return b"", []
