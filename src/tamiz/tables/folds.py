"""Recognising KEEL's partitions, named like glass4-5-1tra.dat and glass4-5-1tst.dat."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tamiz.core.errors import InputError

_FOLD = re.compile(
    r"(?P<set>.+)-(?P<scheme>\d+\w*)-(?P<fold>\d+)(?P<part>tra|tst)(?P<ending>\.dat(?:\.gz)?)",
    re.IGNORECASE,
)


class FoldFiles(NamedTuple):
    """Each set's (training, test) paths in fold order, and the given paths that are no folds."""

    pairs: dict[str, list[tuple[Path, Path]]]
    others: list[Path]


def fold_pairs(paths: Iterable[str | Path]) -> FoldFiles:
    """Pair the fold files among the paths, or directly inside those that are folders.

    Either half of a fold finds the other beside it. A folder without folds is left over.
    """
    files: list[Path] = []
    others = []
    for path in map(Path, paths):
        inside = sorted(path.iterdir()) if path.is_dir() else [path]
        folds = [file for file in inside if _FOLD.fullmatch(file.name)]
        files += folds
        if not folds:
            others.append(path)
    partitions: dict[tuple[str, str, Path], dict[int, tuple[Path, Path]]] = {}
    for file in files:
        for name in _FOLD.finditer(file.name):
            folds_of_set = partitions.setdefault(
                (name["set"], name["scheme"], file.parent.resolve()), {}
            )
            folds_of_set[int(name["fold"])] = (_half(file, name, "tra"), _half(file, name, "tst"))
    return FoldFiles(_by_name(partitions), others)


def _half(file: Path, name: re.Match[str], part: str) -> Path:
    cased = part.upper() if name["part"].isupper() else part
    half = file.with_name(file.name[: name.start("part")] + cased + name["ending"])
    if not half.is_file():
        raise InputError(
            f"{half}: there is no such file. A fold needs its tra and tst files in one folder."
        )
    return half


def _by_name(
    partitions: dict[tuple[str, str, Path], dict[int, tuple[Path, Path]]],
) -> dict[str, list[tuple[Path, Path]]]:
    pairs = {}
    for (name, _, _), folds in partitions.items():
        if name in pairs:
            raise InputError(
                f"There are two partitions of {name!r}, in different folders or with different "
                "numbers of folds. Name the files of one of them."
            )
        pairs[name] = [folds[number] for number in sorted(folds)]
    return pairs
