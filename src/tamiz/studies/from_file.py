"""Running the study that a study.toml describes."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tamiz
from tamiz.core.errors import InputError
from tamiz.studies.conduct import IN_MEMORY
from tamiz.studies.settings import listed

if TYPE_CHECKING:
    from os import PathLike

    from tamiz.studies.run import Run

_STUDIES = ("quake", "compare", "noise", "relate")


def run(path: str | PathLike[str], **overrides: Any) -> Run:
    """Run a study from its file. Paths in it are relative to the file.

    Keyword arguments, such as `out` and `jobs`, take the place of the file's own.
    """
    path = Path(path)
    try:
        options = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable TOML file: {error}") from error
    options.pop("provenance", None)
    study, data = options.pop("study", None), listed(options.pop("data", None))
    if study not in _STUDIES or not data:
        raise InputError(
            f'{path} needs a line such as study = "compare" (one of {", ".join(_STUDIES)}) '
            'and one such as data = ["table.csv"].'
        )

    def located(name: Any) -> Any:
        if name == IN_MEMORY:
            raise InputError(
                f"{path} was run on a data frame. Save it and put its path in the file."
            )
        return name if str(name).startswith("example:") else path.parent / str(name)

    options |= {key: located(options[key]) for key in ("test", "out") if key in options}
    options |= {key: value for key, value in overrides.items() if value is not None}
    return getattr(tamiz, study)(*map(located, data), **options)
